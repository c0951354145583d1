// Package canary moves an HTTPTrigger's weight to a new function, or its alias's to a
// new version, round by round. It moves it back if too many of the new one's calls fail.
//
// All that a rollout knows is in its status, so any leader can carry it on.
package canary

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"net/http"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/kube"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/base/status"
	"lodge.dev/lodge/internal/executor/trigger"
	"lodge.dev/lodge/internal/model/membership"
)

const workers = 2

// Options are what the controller needs of the executor.
type Options struct {
	Directory *membership.Directory
	Status    status.Writer
	// Routers returns the mesh addresses of those that take calls.
	Routers func() []string
	TLS     *tls.Config
}

type reconciler struct {
	Options
	client   client.Client
	mesh     *http.Client
	canaries kube.View[*fissionv1.CanaryConfig]
	triggers kube.View[*fissionv1.HTTPTrigger]
	targets  trigger.Targets
}

// Setup adds the controller to mgr.
func Setup(ctx context.Context, mgr manager.Manager, opts Options) (err error) {
	r := &reconciler{
		Options: opts, client: mgr.GetClient(),
		mesh: &http.Client{Transport: &http.Transport{TLSClientConfig: opts.TLS, IdleConnTimeout: 10 * time.Second}},
	}
	if r.canaries, err = kube.NewView(ctx, mgr.GetCache(), &fissionv1.CanaryConfig{}); err != nil {
		return err
	}
	if r.triggers, err = kube.NewView(ctx, mgr.GetCache(), &fissionv1.HTTPTrigger{}); err != nil {
		return err
	}
	if r.targets, err = trigger.NewTargets(ctx, mgr.GetCache()); err != nil {
		return err
	}
	return builder.ControllerManagedBy(mgr).Named("canary").WithOptions(kube.FairOptions(workers)).
		For(&fissionv1.CanaryConfig{}).
		WatchesRawSource(membership.Requeue(opts.Directory, r.canaries)).
		WatchesRawSource(kube.Source(r.onTriggerChange)).
		WatchesRawSource(trigger.TargetSource(r.targets, r.canaries, func(c *fissionv1.CanaryConfig, function string) bool {
			return c.Spec.NewFunction == function || c.Spec.OldFunction == function || r.referenceOf(c).Function == function
		})).
		Complete(r)
}

// onTriggerChange queues the rollouts of a trigger when it changes, or when one of them makes way, as it may for one over the limit.
func (r *reconciler) onTriggerChange(enqueue kube.Enqueue) error {
	rolloutsOf := func(namespace, name string) {
		for _, canary := range r.canaries.In(namespace) {
			reason := status.Ready(canary).Reason
			if canary.Spec.Trigger == name || reason == lodgev1.ReasonLimitExceeded || reason == lodgev1.ReasonCanaryConflict {
				enqueue(namespace, canary.Name)
			}
		}
	}
	_, err := r.triggers.OnChange(func(before, after *fissionv1.HTTPTrigger) {
		rolloutsOf(cmp.Or(after, before).Namespace, cmp.Or(after, before).Name)
	})
	if err != nil {
		return err
	}
	_, err = r.canaries.OnChange(func(before, after *fissionv1.CanaryConfig) {
		if before == nil {
			return
		}
		if after == nil || after.Generation != before.Generation || after.Ended() != before.Ended() {
			rolloutsOf(before.Namespace, before.Spec.Trigger)
		}
	})
	return err
}

// Reconcile takes a rollout one step further. Each write of status brings the next call.
func (r *reconciler) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	canary, ok := r.canaries.Get(req.Namespace, req.Name)
	if !ok {
		return reconcile.Result{}, nil
	}
	if canary.Ended() {
		return reconcile.Result{}, r.update(ctx, canary, describeEnd)
	}
	held, length, why := r.check(canary)
	if why != nil {
		return reconcile.Result{}, r.update(ctx, canary, func(c *fissionv1.CanaryConfig) { status.SetProblem(c, why) })
	}

	round := roundOf(canary)
	switch {
	case round != nil && round.Failure != "":
		return r.apply(ctx, canary, held, outcome{weights{0, fullWeight}, fissionv1.CanaryFailed, round.Failure}, nil)
	case round != nil && status.Ready(canary).Reason == lodgev1.ReasonRollingOut && time.Until(round.Ends.Time) > 0:
		return reconcile.Result{RequeueAfter: time.Until(round.Ends.Time)}, nil
	default:
		return r.turn(ctx, canary, held, length)
	}
}

// turn ends the round, if there is one, and starts the next.
func (r *reconciler) turn(ctx context.Context, canary *fissionv1.CanaryConfig, held scale, length time.Duration) (reconcile.Result, error) {
	routers := r.Routers()
	if len(routers) == 0 {
		// They have yet to find a new leader.
		return reconcile.Result{RequeueAfter: minRound}, nil
	}
	counts, err := r.counts(ctx, routers, canary)
	if err != nil {
		return reconcile.Result{}, err
	}
	now := held.weights
	result := hold(canary.Spec, now)
	if round := roundOf(canary); round != nil {
		calls, failed := since(round.Counts, counts)
		verdict := judge(canary.Spec, now, calls, failed)
		// A round earns a step only if it ran whole at one weight. So a step is not
		// taken twice when status could not be written after it.
		whole := now.new == canary.Status.Weight && status.Ready(canary).Reason == lodgev1.ReasonRollingOut
		if whole || verdict.state == fissionv1.CanaryFailed {
			result = verdict
		}
		counts = baseline(round.Counts, counts)
	}
	next := &fissionv1.CanaryRound{Ends: metav1.NewMicroTime(time.Now().Add(length)), Counts: counts}

	if result.state == fissionv1.CanaryFailed {
		// The verdict is stored first. Weights of 0 and 100 alone would look like a rollout that is yet to start.
		next.Failure = result.message
		return reconcile.Result{}, r.update(ctx, canary, func(c *fissionv1.CanaryConfig) {
			c.Status.Round = next
			status.SetProblem(c, &problem.Problem{Reason: lodgev1.ReasonRollingBack, Detail: result.message})
		})
	}
	return r.apply(ctx, canary, held, result, next)
}

// apply writes an outcome to the scale, and then to status.
func (r *reconciler) apply(ctx context.Context, canary *fissionv1.CanaryConfig, held scale, result outcome, next *fissionv1.CanaryRound) (reconcile.Result, error) {
	if result.weights != held.weights {
		err := r.client.Patch(ctx, held.with(result.weights), client.MergeFromWithOptions(held.object, client.MergeFromWithOptimisticLock{}))
		if apierrors.IsConflict(err) || apierrors.IsNotFound(err) {
			return reconcile.Result{}, nil // its change brings another call
		} else if err != nil {
			return reconcile.Result{}, fmt.Errorf("set weights of %s %q: %w", held.kind, held.object.GetName(), err)
		}
	}
	return reconcile.Result{}, r.update(ctx, canary, func(c *fissionv1.CanaryConfig) {
		c.Status.Status, c.Status.Weight, c.Status.Round = result.state, result.weights.new, nil
		switch result.state {
		case fissionv1.CanaryFailed:
			status.SetProblem(c, &problem.Problem{Reason: lodgev1.ReasonRolledBack, Detail: result.message})
		case fissionv1.CanarySucceeded:
			status.SetReady(c, lodgev1.ReasonRolledOut, result.message)
		default:
			c.Status.Round = next
			status.SetReady(c, lodgev1.ReasonRollingOut, result.message)
		}
	})
}

// update writes status. A spec that has changed starts the rollout again, from the present weights.
func (r *reconciler) update(ctx context.Context, canary *fissionv1.CanaryConfig, change func(*fissionv1.CanaryConfig)) error {
	return status.Update(ctx, r.Status, canary, func(c *fissionv1.CanaryConfig) {
		if !c.Ended() {
			c.Status.Status, c.Status.Round = fissionv1.CanaryPending, roundOf(c)
		}
		change(c)
	})
}
