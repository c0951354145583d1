// Package release lists the versions of a function, and rolls it back to one. It needs only a tenant's rights.
package release

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/client/cluster"
	"lodge.dev/lodge/internal/model/releases"
	"lodge.dev/lodge/internal/protocol/manage"
)

// History is a Function with its versions, oldest first.
type History struct {
	Function *fissionv1.Function
	Versions []*fissionv1.FunctionVersion
}

// Read returns the history of the Function at key.
func Read(ctx context.Context, c *cluster.Cluster, key client.ObjectKey) (History, error) {
	fn, err := c.Function(ctx, key)
	h := History{Function: fn}
	if err != nil {
		return h, err
	}
	var list fissionv1.FunctionVersionList
	if err := c.List(ctx, &list, client.InNamespace(key.Namespace)); err != nil {
		return h, fmt.Errorf("list versions: %w", err)
	}
	for i := range list.Items {
		h.Versions = append(h.Versions, &list.Items[i])
	}
	h.Versions = releases.Of(h.Function, h.Versions)
	return h, nil
}

// List describes the versions, newest first.
func (h History) List(ctx context.Context, c *cluster.Cluster) ([]manage.Release, error) {
	var aliases fissionv1.FunctionAliasList
	if err := c.List(ctx, &aliases, client.InNamespace(h.Function.Namespace)); err != nil {
		return nil, fmt.Errorf("list aliases: %w", err)
	}
	return h.describe(aliases.Items), nil
}

func (h History) describe(aliases []fissionv1.FunctionAlias) []manage.Release {
	named, list := h.aliasNames(aliases), []manage.Release{}
	for i, v := range slices.Backward(h.Versions) {
		r := manage.Release{
			Number: v.Spec.Sequence, Name: v.Name, Published: v.Spec.PublishedAt.UTC(), Description: v.Annotations[fissionv1.AnnotationDescription],
			Aliases: named[v], Serving: v.Name == h.Function.Status.Version,
		}
		if v.Spec.PackageDigest != releases.Digest("") {
			r.Code = v.Spec.PackageDigest
		}
		if i > 0 && h.Versions[i-1].Spec.Sequence == r.Number-1 {
			r.Changed = changes(h.Versions[i-1], v)
		}
		if same := slices.IndexFunc(h.Versions[:i], func(earlier *fissionv1.FunctionVersion) bool { return len(changes(earlier, v)) == 0 }); same >= 0 {
			r.SameAs = h.Versions[same].Spec.Sequence
		}
		list = append(list, r)
	}
	return list
}

// aliasNames returns each version's aliases. One that splits its calls is followed by the version's share.
func (h History) aliasNames(aliases []fissionv1.FunctionAlias) map[*fissionv1.FunctionVersion][]string {
	named := map[*fissionv1.FunctionVersion][]string{}
	for i := range aliases {
		alias := &aliases[i]
		if alias.Spec.FunctionName != h.Function.Name {
			continue
		}
		primary, secondary, _ := releases.Resolve(alias, h.Versions) // the alias's own status tells of a fault
		if weight := alias.Spec.Weight; weight != nil {
			named[primary] = append(named[primary], fmt.Sprintf("%s (%d%%)", alias.Name, *weight))
			named[secondary] = append(named[secondary], fmt.Sprintf("%s (%d%%)", alias.Name, 100-*weight))
		} else {
			named[primary] = append(named[primary], alias.Name)
		}
	}
	return named
}

// changes names what differs between two versions, in a user's words.
func changes(from, to *fissionv1.FunctionVersion) (changed []string) {
	a, b := releases.Essence(from.Spec.Snapshot), releases.Essence(to.Spec.Snapshot)
	note := func(part string, same bool) {
		if !same {
			changed = append(changed, part)
		}
	}
	equal := equality.Semantic.DeepEqual
	note("code", from.Spec.PackageDigest == to.Spec.PackageDigest)
	note("variables", equal(a.Env, b.Env) && equal(a.EnvFrom, b.EnvFrom))
	note("secrets", equal(a.Secrets, b.Secrets) && equal(a.ConfigMaps, b.ConfigMaps))
	note("environment", a.Environment.Name == b.Environment.Name)
	a.Env, a.EnvFrom, a.Secrets, a.ConfigMaps, a.Environment.Name = b.Env, b.EnvFrom, b.Secrets, b.ConfigMaps, b.Environment.Name
	note("settings", equal(a, b) && maps.Equal(releases.Settings(from), releases.Settings(to)))
	return changed
}

// Pick returns the version that a user means by 3, v3 or its full name. By nothing, they mean the one before that which serves.
func (h History) Pick(name string) (*fissionv1.FunctionVersion, error) {
	fn := h.Function
	if len(h.Versions) == 0 {
		return nil, manage.NotFoundf("%s has no versions: %s", fn.Name, h.WhyNone())
	}
	if name == "" || name == manage.PreviousRelease {
		serving := slices.Index(h.Versions, releases.Find(h.Versions, fn.Status.Version))
		if serving < 0 {
			serving = len(h.Versions) - 1
		}
		if serving == 0 {
			return nil, manage.NotFoundf("%s has no version before %s", fn.Name, h.Versions[0].Name)
		}
		return h.Versions[serving-1], nil
	}
	if number, err := strconv.ParseInt(strings.TrimPrefix(name, "v"), 10, 64); err == nil {
		name = releases.Name(fn.Name, number)
	}
	if v := releases.Find(h.Versions, name); v != nil {
		return v, nil
	}
	var have []string
	for _, v := range h.Versions {
		have = append(have, fmt.Sprintf("v%d", v.Spec.Sequence))
	}
	missing := releases.NotFound(fn.Name, name)
	missing.Detail += "; it has " + strings.Join(have, ", ")
	return nil, missing
}

// Refusal returns why the Function's next version cannot be published, if that is so.
func (h History) Refusal() string {
	if refused := cluster.Current(h.Function, lodgev1.ConditionVersioned); refused != nil {
		return cluster.Cause(refused)
	}
	return ""
}

// WhyNone explains a history without versions.
func (h History) WhyNone() string {
	switch {
	case h.Refusal() != "":
		return h.Refusal()
	case h.Function.Spec.Versioning == nil:
		return "versioning is off; a deploy turns it on, and so does spec.versioning"
	case !releases.Automatic(h.Function):
		return "its versioning is manual, and none has been published"
	default:
		return "none of its code has been built and loaded yet"
	}
}
