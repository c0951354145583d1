package revision

import (
	"context"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/model/podspec"
	"lodge.dev/lodge/internal/model/references"
)

// Values is a keyed digest of the Secrets and ConfigMaps that an Environment's variables come from.
// The kubelet reads those when a pod starts, so a change calls for new pods. It is empty if there are none.
type Values string

// ValuesOf returns env's Values at this moment.
func (r *Resolver) ValuesOf(ctx context.Context, env *fissionv1.Environment) (Values, error) {
	return r.values(ctx, env.Namespace, sourcesOf(env))
}

// Template returns the digest of a pod of env that has these values, given that of its spec.
// The first release knew no values, so those that Lodge saw first leave the digest as it is.
func (v Values) Template(env *fissionv1.Environment, spec string) string {
	if first := Values(env.Status.FirstValues); first == "" || v == "" || v == first {
		return spec
	}
	return digest([]any{spec, v})[:len(spec)]
}

func (r *Resolver) values(ctx context.Context, namespace string, sources []references.Config) (Values, error) {
	if len(sources) == 0 {
		return "", nil
	}
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	var parts []string
	for _, source := range sources {
		// One that is missing is for the kubelet to report, which knows whether it is optional.
		found, err := r.configs.get(ctx, r.reader(), namespace, source)
		if err != nil {
			return "", err
		}
		parts = append(parts, source.Kind, source.Name, found.digest)
	}
	return Values(r.Key.Token("values", namespace, digest(parts))[:16]), nil
}

// template returns the digest of rev's pods.
func (r *Resolver) template(ctx context.Context, rev *Revision, plan membership.Plan) (string, error) {
	digestOf := podspec.DeploymentDigest
	switch {
	case podspec.AsksOwnPod(rev.Function):
		digestOf = podspec.OwnPodDigest
	case rev.Pooled():
		digestOf = func(_ *fissionv1.Function, env *fissionv1.Environment, plan membership.Plan) (string, error) {
			return r.digests.of(env, plan)
		}
	}
	fn, env := rev.Function, rev.Environment
	spec, p := templateDigest(digestOf(fn, env, plan))
	switch {
	case p != nil:
		return "", p
	case env == nil:
		return spec, nil
	case podspec.AsksOwnPod(fn):
		values, err := r.values(ctx, fn.Namespace, append(sourcesOf(env), references.PodSources(nil, fn.Spec.PodSpec)...))
		return digest([]any{spec, values})[:len(spec)], err
	default:
		values, err := r.ValuesOf(ctx, env)
		return values.Template(env, spec), err
	}
}

func sourcesOf(env *fissionv1.Environment) []references.Config {
	return references.PodSources(env.Spec.Runtime.Container, env.Spec.Runtime.PodSpec)
}

// HasValues reports whether the kubelet gives the revision's pods variables from a Secret or ConfigMap that are followed.
func (r *Revision) HasValues() bool {
	if r == nil || r.Environment == nil {
		return false
	}
	inOwnPod := podspec.AsksOwnPod(r.Function) && len(references.PodSources(nil, r.Function.Spec.PodSpec)) > 0
	return inOwnPod || len(sourcesOf(r.Environment)) > 0
}
