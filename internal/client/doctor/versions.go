package doctor

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/internal/base/status"
	"lodge.dev/lodge/internal/model/references"
	"lodge.dev/lodge/internal/model/releases"
)

// A function keeps many versions that nothing calls, each with a Package. Together they get one line.

// pinned is the key in [site.mute] of a function's version or alias.
func pinned(function, versionOrAlias string) string { return function + ":" + versionOrAlias }

// isCopy reports whether a Package only holds a version's code, so that the verdict on the version covers it.
func (s *site) isCopy(pkg *fissionv1.Package) bool {
	return slices.ContainsFunc(s.versions[s.name], func(v *fissionv1.FunctionVersion) bool {
		return releases.PackageName(v.Name) == pkg.Name && v.Spec.Snapshot.Package.PackageRef.Name == pkg.Name
	})
}

// standsIn reports whether the last version answers for a Function whose spec cannot run.
func standsIn(fn *fissionv1.Function) bool {
	return strings.Contains(status.Ready(fn).Message, releases.StillServes(fn.Status.Version))
}

// judgeVersions sums up each function's versions. One gets a line of its own if it is amiss and gets calls.
func (s *site) judgeVersions(kind string) {
	byFunction := map[string][]*fissionv1.FunctionVersion{}
	for _, v := range s.versions[s.name] {
		byFunction[v.Spec.FunctionName] = append(byFunction[v.Spec.FunctionName], v)
	}
	for _, function := range slices.Sorted(maps.Keys(byFunction)) {
		versions := byFunction[function]
		slices.SortFunc(versions, func(a, b *fissionv1.FunctionVersion) int { return int(a.Spec.Sequence - b.Spec.Sequence) })
		summary := s.check(subject{kind, s.name, function}, OK, "", "%d kept; the newest is %s", len(versions), versions[len(versions)-1].Name)
		for _, v := range versions {
			switch check := s.judgeVersion(subject{kind, s.name, v.Name}, v); {
			case check.Verdict == OK:
			case s.called(v):
				s.checks = append(s.checks, check)
				if check.Verdict == Fault {
					s.mute[pinned(function, v.Name)] = check
				}
			case check.Verdict == Fault:
				summary = inherit(summary, check, Warning, fmt.Sprintf("a rollback to %s would fail", v.Name))
			}
		}
		s.checks = append(s.checks, summary)
	}
}

func (s *site) judgeVersion(about subject, v *fissionv1.FunctionVersion) Check {
	_, found := references.Follow(releases.AsFunction(v), references.Objects{Environment: s.environments.lookup(), Package: s.packages.lookup()})
	if found == nil && status.Ready(v).Status != metav1.ConditionFalse {
		return s.check(about, OK, "", "nothing is known against it")
	}
	check := s.judge(about, v, found)
	// Remedies speak of a Function, whose logs are also its versions'.
	if !blamesDisk(check.Reason, check.Detail) {
		check.Remedy = s.remedy(check.Reason, subject{"Function", s.name, v.Spec.FunctionName})
	}
	return check
}

// called reports whether a version has pods, or an alias or a trigger names it.
func (s *site) called(v *fissionv1.FunctionVersion) bool {
	return v.Status.Pods > 0 || slices.ContainsFunc(s.kinds, func(kind kindShelf) bool {
		return slices.ContainsFunc(kind.shelf[s.name], func(obj status.Object) bool {
			if alias, ok := obj.(*fissionv1.FunctionAlias); ok {
				return alias.Status.ResolvedVersion == v.Name || alias.Spec.SecondaryVersion == v.Name
			}
			return referenceOf(obj).Version == v.Name
		})
	})
}

// judgeAlias gives an alias the fault of its version, and remembers it for its triggers.
func (s *site) judgeAlias(alias *fissionv1.FunctionAlias, check Check) Check {
	function := alias.Spec.FunctionName
	if cause, mute := s.mute[pinned(function, alias.Status.ResolvedVersion)]; mute && check.Verdict != Fault {
		check = inherit(check, cause, Fault, fmt.Sprintf("its version %s does not answer", cause.Name))
	}
	if check.Verdict == Fault {
		s.mute[pinned(function, alias.Name)] = check
	}
	return check
}

func referenceOf(obj status.Object) fissionv1.FunctionReference {
	switch trigger := obj.(type) {
	case *fissionv1.HTTPTrigger:
		return trigger.Spec.FunctionReference
	case *fissionv1.TimeTrigger:
		return trigger.Spec.FunctionReference
	case *fissionv1.MessageQueueTrigger:
		return trigger.Spec.FunctionReference
	case *fissionv1.KubernetesWatchTrigger:
		return trigger.Spec.FunctionReference
	default:
		return fissionv1.FunctionReference{}
	}
}
