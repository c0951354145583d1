package deployment

import (
	"cmp"
	"context"
	"errors"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/executor/capacity"
	"lodge.dev/lodge/internal/executor/fleet"
	"lodge.dev/lodge/internal/executor/revision"
	"lodge.dev/lodge/internal/executor/supply"
	"lodge.dev/lodge/internal/protocol/lease"
)

const requestTimeout = 5 * time.Second

// Source is the [supply.Source] of newdeploy and container functions.
type Source struct {
	*Writer
	Fleet    *fleet.Fleet
	Capacity *capacity.Capacity
	Resolver *revision.Resolver
	// Wake tells a function that it may add a replica. It must not block.
	Wake func(lease.Function)

	ramps ramps
}

// OnChange calls changed for each function whose Deployment or HPA has changed.
func (s *Source) OnChange(changed func(lease.Function)) error {
	_, err := s.Deployments.OnChange(func(before, after *appsv1.Deployment) { changed(ownerOf(cmp.Or(after, before))) })
	if err == nil {
		_, err = s.Autoscalers.OnChange(func(before, after *autoscalingv2.HorizontalPodAutoscaler) { changed(ownerOf(cmp.Or(after, before))) })
	}
	return err
}

// Stock returns what fn's Deployment asks for.
func (s *Source) Stock(fn lease.Function) supply.Stock { return stockOf(s.get(fn)) }

// Provide writes the Deployment and its HPA, and gives new pods their code.
func (s *Source) Provide(ctx context.Context, want supply.Want) (supply.Answer, error) {
	current := s.get(want.Function)
	if stockOf(current) != want.Stock {
		return want.Last, supply.ErrMoved // or the HPA's latest count would be undone
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	if want.Revision != nil {
		loadErr := s.load(ctx, want)
		answer, err := s.run(ctx, current, want)
		return answer, errors.Join(loadErr, err)
	}
	s.hold(want, want.Stock.Pods)
	s.leaveLine(want.Function)
	switch {
	case want.End:
		return supply.Answer{}, s.remove(ctx, want.Function)
	case current == nil:
		return supply.Answer{}, nil
	default:
		return supply.Answer{}, s.resize(ctx, current, want.Pods)
	}
}

// run makes the Deployment run the wanted revision, with as many of the wanted replicas as there is room for.
func (s *Source) run(ctx context.Context, current *appsv1.Deployment, want supply.Want) (supply.Answer, error) {
	fn := want.Revision.Function
	scale := capacity.ScaleOf(fn, want.Plan)
	answer := supply.Answer{Generation: fn.Generation}
	if want.Stock.Revision == want.Revision.ID {
		answer.Obstacle = obstacleOf(current)
	}
	replicas := s.Capacity.Reserve(want.Function, want.Stock.Pods, want.Pods, want.Plan)
	switch {
	case replicas < want.Pods, scale.Max == 0:
		answer.Obstacle = capacity.Full(want.Plan)
	case answer.Obstacle != nil && !answer.Obstacle.Transient():
		s.hold(want, 0) // replicas that will never come keep no room from others
	}

	allowed, busy := s.inTurn(want, replicas)
	if answer.Busy = busy; allowed < replicas {
		if allowed == 0 && current == nil {
			return answer, nil // one that is made without replicas would pass for idle, and never show whether it works
		}
		scale.Min = min(scale.Min, max(allowed, 1)) // or the HPA would add the rest at once
	}

	err := s.apply(ctx, current, want.Revision, want.Plan, allowed)
	if refusal := problem.As(err); refusal != nil {
		answer.Obstacle = refusal
		s.hold(want, want.Stock.Pods)
		return answer, nil
	}
	if err == nil && current != nil && want.Squeeze {
		err = s.squeeze(ctx, current)
	}

	// A function whose HPA is refused still serves, at its least scale.
	if want.Last.Unscaled != nil && want.Last.Generation == fn.Generation {
		answer.Unscaled = want.Last.Unscaled
		return answer, err
	}
	scaleErr := s.autoscale(ctx, want.Revision, scale)
	if answer.Unscaled = problem.As(scaleErr); answer.Unscaled != nil {
		return answer, err
	}
	return answer, errors.Join(err, scaleErr)
}

// hold keeps room for replicas that have been granted already.
func (s *Source) hold(want supply.Want, replicas int) {
	s.Capacity.Reserve(want.Function, replicas, replicas, want.Plan)
}

// load gives the Deployment's new pods their order. A container function needs none.
func (s *Source) load(ctx context.Context, want supply.Want) error {
	if want.Revision.Environment == nil {
		return nil
	}
	for _, pod := range s.Fleet.In(want.Function.Namespace) {
		current := pod.Owner() == want.Function && pod.Assignment.Revision == want.Revision.ID
		if !current || pod.Pooled() || pod.Leaving || pod.Phase != fleet.Spare {
			continue
		}
		order, err := s.Resolver.Order(ctx, want.Revision)
		if err != nil {
			return err
		}
		pod.Target.Version = want.Revision.Version
		s.Fleet.Load(pod, order)
	}
	return nil
}

func stockOf(d *appsv1.Deployment) supply.Stock {
	if d == nil {
		return supply.Stock{}
	}
	return supply.Stock{Exists: true, Pods: replicasOf(d), Revision: fleet.RevisionOf(&d.Spec.Template)}
}

func ownerOf(obj metav1.Object) lease.Function {
	labels := obj.GetLabels()
	return lease.Function{Namespace: obj.GetNamespace(), Name: labels[fissionv1.LabelFunctionName], UID: types.UID(labels[fissionv1.LabelFunctionUID])}
}
