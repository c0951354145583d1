package function

import (
	"cmp"
	"context"
	"net/http"

	"k8s.io/apimachinery/pkg/types"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/model/releases"
	"lodge.dev/lodge/internal/protocol/lease"
)

// versionOf returns the version of fn that has this key, if one does.
func (s *Scaler) versionOf(fn *fissionv1.Function, key lease.Function) *fissionv1.FunctionVersion {
	for _, v := range s.VersionsOf(fn) {
		if v.UID == key.UID && v.Spec.FunctionUID == string(fn.UID) {
			return v
		}
	}
	return nil
}

// withVersions adds to a Function's target which version it is, and which would stand in for it.
func (s *Scaler) withVersions(ctx context.Context, t target) (target, error) {
	if t.fn.Spec.Versioning == nil {
		return t, nil
	}
	automatic := releases.Automatic(t.fn)
	if t.rev != nil {
		all, _ := releases.AsBuilt(t.fn, s.VersionsOf(t.fn), s.Resolver.Packages.Get)
		name, published := releases.Current(t.fn, t.rev.Code(), all)
		if automatic {
			t.rev = t.rev.As(name)
		}
		if published {
			t.published = name
		}
	}

	last, ok := s.Versions.Get(t.fn.Namespace, t.fn.Status.Version)
	if !ok || last.Spec.FunctionUID != string(t.fn.UID) || last.Name == t.published {
		return t, nil
	}
	restored := releases.Restored(t.fn, last)
	delete(restored.Annotations, lodgev1.AnnotationPreload) // it is known to load
	fallback, err := s.Resolver.ResolveOn(ctx, restored, t.tenant.Plan, t.fn.Status.Runtime)
	switch {
	case problem.As(err) != nil:
		return t, nil
	case err != nil:
		// Until it is known whether the version can stand in, nothing is decided.
		return target{fn: t.fn, tenant: t.tenant}, err
	case automatic:
		fallback = fallback.As(last.Name)
	}
	t.fallback = fallback
	if awaited := t.fn.Annotations[lodgev1.AnnotationAwaitsCode]; t.rev != nil && awaited != "" && awaited == t.rev.Code() {
		t.rev, t.published = nil, ""
		t.fault = problem.New(http.StatusServiceUnavailable, lodgev1.ReasonUpdating, "the spec waits for its Package's new code")
	}
	return t, nil
}

func (s *Scaler) versionChanged(before, after *fissionv1.FunctionVersion) {
	s.queue.Add(keyOfVersion(cmp.Or(after, before)))
	if before == nil || after == nil || before.UID != after.UID {
		s.requeueVersion(cmp.Or(before, after))
	}
}

// requeueVersion also queues the version's Function, for which it may be standing in.
func (s *Scaler) requeueVersion(v *fissionv1.FunctionVersion) {
	s.queue.Add(keyOfVersion(v))
	s.queue.Add(lease.Function{Namespace: v.Namespace, Name: v.Spec.FunctionName, UID: types.UID(v.Spec.FunctionUID)})
}

func keyOfVersion(v *fissionv1.FunctionVersion) lease.Function {
	return lease.Function{Namespace: v.Namespace, Name: v.Spec.FunctionName, UID: v.UID}
}
