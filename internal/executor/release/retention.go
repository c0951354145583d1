package release

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/internal/model/releases"
)

const defaultRetain = 10

// history is a Function with its versions, oldest first.
type history struct {
	fn       *fissionv1.Function
	versions []*fissionv1.FunctionVersion
}

// histories returns that of each Function, by its name.
func histories(functions []*fissionv1.Function, versions []*fissionv1.FunctionVersion) map[string]history {
	named := map[string][]*fissionv1.FunctionVersion{}
	for _, v := range versions {
		named[v.Spec.FunctionName] = append(named[v.Spec.FunctionName], v)
	}
	all := map[string]history{}
	for _, fn := range functions {
		all[fn.Name] = history{fn, releases.Of(fn, named[fn.Name])}
	}
	return all
}

// pins are the names of the versions that an alias or a trigger names, or whose Package a Function runs.
type pins sets.Set[string]

func pinsOf(all map[string]history, aliases []*fissionv1.FunctionAlias, refs []fissionv1.FunctionReference) pins {
	pinned, run := sets.New[string](), sets.New[string]()
	for _, ref := range refs {
		pinned.Insert(ref.Version)
	}
	for _, alias := range aliases {
		pinned.Insert(alias.Spec.SecondaryVersion, alias.Status.ResolvedVersion)
		if primary, _, _ := releases.Resolve(alias, all[alias.Spec.FunctionName].versions); primary != nil {
			pinned.Insert(primary.Name)
		}
	}
	for _, h := range all {
		run.Insert(h.fn.Spec.Package.PackageRef.Name)
	}
	for _, h := range all {
		for _, v := range h.versions {
			if run.Has(releases.PackageName(v.Name)) {
				pinned.Insert(v.Name)
			}
		}
	}
	return pins(pinned)
}

func (p pins) has(v *fissionv1.FunctionVersion) bool { return sets.Set[string](p).Has(v.Name) }

func (p pins) among(versions []*fissionv1.FunctionVersion) (count int) {
	for _, v := range versions {
		if p.has(v) {
			count++
		}
	}
	return count
}

// triage returns the versions that are beyond their Function's retain or the plan's limit, and
// those that may give way if the tenant needs room, oldest first. A version in use is in neither.
func triage(all map[string]history, pinned pins, limit int) (excess, spare []*fissionv1.FunctionVersion) {
	for _, h := range all {
		retain, over := limit, len(h.versions)-limit
		if versioning := h.fn.Spec.Versioning; versioning != nil {
			retain = ptr.Deref(versioning.Retain, defaultRetain)
		}
		for i, v := range h.versions {
			newer := len(h.versions) - 1 - i
			// The newest would only be published again, and its number must not be given twice.
			isCurrent := newer == 0 && limit > 0
			switch {
			case isCurrent, pinned.has(v), v.Name == h.fn.Status.Version:
			case newer >= retain, over > 0:
				excess = append(excess, v)
				over--
			default:
				spare = append(spare, v)
			}
		}
	}
	slices.SortFunc(spare, func(a, b *fissionv1.FunctionVersion) int {
		return cmp.Or(a.Spec.PublishedAt.Compare(b.Spec.PublishedAt.Time), cmp.Compare(a.Spec.Sequence, b.Spec.Sequence), cmp.Compare(a.Name, b.Name))
	})
	return excess, spare
}
