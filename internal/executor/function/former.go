package function

import (
	"context"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/model/runtimes"
)

// withFormer adds to a target the same revision on the image that the function has been running, if the catalogue has moved on.
func (s *Scaler) withFormer(ctx context.Context, t target) (target, error) {
	if t.rev == nil || t.rev.Runtime == nil {
		return t, nil
	}
	image, guessed := s.formerImage(t)
	if !runtimes.Behind(image, t.rev.Runtime) {
		return t, nil
	}
	former, err := s.Resolver.ResolveOn(ctx, t.fn, t.tenant.Plan, image)
	switch {
	case problem.As(err) != nil:
		return t, nil
	case err != nil:
		// Until it is known whether there is a way back, nothing is decided.
		return target{fn: t.fn, tenant: t.tenant}, err
	case t.rev.Version != "":
		former = former.As(t.rev.Version)
	}
	if wrongGuess := guessed && former.ID != t.fn.Status.Revision; former.Former && !wrongGuess {
		t.former, former.Unshared = former, t.rev.Unshared
	}
	return t, nil
}

func (s *Scaler) formerImage(t target) (image *fissionv1.RuntimeImage, guessed bool) {
	switch status := &t.fn.Status; {
	case status.Revision == t.rev.ID:
		return status.PreviousRuntime, false
	case status.Runtime != nil:
		return status.Runtime, false
	case status.Revision == "":
		return s.imageOfNeighbour(t), false
	}
	// An earlier release recorded no image, but a deploy has left the catalogue's of that time in the Environment.
	env, exists := s.Resolver.Environments.Get(t.fn.Namespace, t.fn.Spec.Environment.Name)
	if !exists {
		return nil, false
	}
	written := env.Spec.Runtime.Image
	return &fissionv1.RuntimeImage{Name: t.rev.Runtime.Name, Image: written, Native: t.rev.Runtime.Native && !runtimes.Stock(written)}, true
}

// imageOfNeighbour gives a new function or version a way back too: the earlier image that another of its Environment is on.
func (s *Scaler) imageOfNeighbour(t target) *fissionv1.RuntimeImage {
	env, _ := s.Resolver.Environments.Get(t.fn.Namespace, t.fn.Spec.Environment.Name)
	offered := runtimes.Followed(env, s.Resolver.Runtimes)
	var newest *fissionv1.Function
	for _, fn := range s.Functions.In(t.fn.Namespace) {
		related := fn.Spec.Environment.Name == t.fn.Spec.Environment.Name
		if t.version != nil {
			related = fn.Name == t.fn.Name
		}
		newer := newest == nil || newest.CreationTimestamp.Before(&fn.CreationTimestamp)
		if related && newer && runtimes.Behind(fn.Status.Runtime, offered) {
			newest = fn
		}
	}
	if newest == nil {
		return nil
	}
	return newest.Status.Runtime
}
