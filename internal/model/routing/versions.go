package routing

import (
	"sync/atomic"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/model/releases"
)

// shelf is a tenant's [Shelf]. Its maps are made when they are first needed.
type shelf struct {
	versions map[string]*version
	aliases  map[string]*fissionv1.FunctionAlias
}

// version makes its Function at the first call, since most versions never get one.
type version struct {
	*fissionv1.FunctionVersion
	made atomic.Pointer[fissionv1.Function]
}

func (v *version) function() *fissionv1.Function {
	if v.made.Load() == nil {
		v.made.Store(releases.AsFunction(v.FunctionVersion))
	}
	return v.made.Load()
}

func (s *shelf) Alias(name string) *fissionv1.FunctionAlias { return s.aliases[name] }

func (s *shelf) Version(name string) *fissionv1.FunctionVersion {
	if v := s.versions[name]; v != nil {
		return v.FunctionVersion
	}
	return nil
}

// settingsOf returns the spec that serves fn's calls: its last good version's, while its own is not known to.
func (s *shelf) settingsOf(fn *fissionv1.Function) *fissionv1.FunctionSpec {
	if fn.Status.Version == "" || specServes(fn) {
		return &fn.Spec
	}
	if v := s.Version(fn.Status.Version); ownsVersion(fn, v) {
		return &v.Spec.Snapshot
	}
	return &fn.Spec
}

func specServes(fn *fissionv1.Function) bool {
	if fn.Status.ObservedGeneration < fn.Generation {
		return false
	}
	if ready := meta.FindStatusCondition(fn.Status.Conditions, lodgev1.ConditionReady); ready != nil && ready.Reason == lodgev1.ReasonUpdating {
		return false
	}
	loaded := meta.FindStatusCondition(fn.Status.Conditions, lodgev1.ConditionLoaded)
	if loaded == nil || loaded.Status == metav1.ConditionTrue {
		return true
	}
	return loaded.Status == metav1.ConditionUnknown && loaded.Reason == lodgev1.ReasonNotLoadedYet
}

// SetVersion adds or replaces a version. It ignores one whose namespace is no tenant.
func (t *Table) SetVersion(v *fissionv1.FunctionVersion) {
	t.shelve(v.Namespace, func(s *shelf) { s.versions = with(s.versions, v.Name, &version{FunctionVersion: v}) })
}

// RemoveVersion removes a version, if it is there.
func (t *Table) RemoveVersion(namespace, name string) {
	t.shelve(namespace, func(s *shelf) { delete(s.versions, name) })
}

// SetAlias adds or replaces an alias. It ignores one whose namespace is no tenant.
func (t *Table) SetAlias(alias *fissionv1.FunctionAlias) {
	t.shelve(alias.Namespace, func(s *shelf) { s.aliases = with(s.aliases, alias.Name, alias) })
}

// RemoveAlias removes an alias, if it is there.
func (t *Table) RemoveAlias(namespace, name string) {
	t.shelve(namespace, func(s *shelf) { delete(s.aliases, name) })
}

// Versions returns those of a function, in no order.
func (t *Table) Versions(fn *fissionv1.Function) (versions []*fissionv1.FunctionVersion) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	if tn := t.tenants[fn.Namespace]; tn != nil {
		for _, v := range tn.shelf.versions {
			if ownsVersion(fn, v.FunctionVersion) {
				versions = append(versions, v.FunctionVersion)
			}
		}
	}
	return versions
}

func (t *Table) shelve(namespace string, change func(*shelf)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if tn := t.tenants[namespace]; tn != nil {
		change(&tn.shelf)
	}
}

func with[T any](all map[string]T, name string, value T) map[string]T {
	if all == nil {
		all = map[string]T{}
	}
	all[name] = value
	return all
}
