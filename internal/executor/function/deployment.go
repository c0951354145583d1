package function

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/http"
	"time"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/executor/deployment"
	"lodge.dev/lodge/internal/executor/fleet"
	"lodge.dev/lodge/internal/model/membership"
)

// scaleDeployment keeps the Deployment of a newdeploy or container function, and
// removes that of a function which has stopped or has become a poolmgr one.
func (p *pass) scaleDeployment(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	if p.rev == nil || p.rev.Pooled() {
		replicas := deployment.Replicas(p.deployment)
		p.Fleet.Reserve(p.key, replicas, replicas, 0)
	}
	switch {
	case !p.stopping.IsZero():
		return p.removeDeployment(ctx, p.stopping)
	case p.rev != nil && !p.rev.Pooled():
		return errors.Join(p.loadDeployed(ctx), p.applyDeployment(ctx))
	case p.deployment == nil, p.fn == nil:
		return nil
	case p.rev != nil && (p.cutOver || p.outdated == 0):
		return p.removeDeployment(ctx, cmp.Or(p.loaded, p.Now))
	case p.needsReplicas() || p.rev == nil && p.fn.Spec.InvokeStrategy.ExecutionStrategy.MinScale > 0:
		return nil // it runs the last working revision
	default:
		return p.Deployments.Resize(ctx, p.deployment, 0)
	}
}

func (p *pass) applyDeployment(ctx context.Context) error {
	plan, current := p.tenant.Plan, deployment.Replicas(p.deployment)
	if p.deployment == nil || current > 0 && fleet.RevisionOf(&p.deployment.Spec.Template) != p.rev.ID {
		p.woke = p.Now
	}
	scale := deployment.ScaleOf(p.fn, plan.Pods)
	replicas := scale.Replicas(current, p.needsReplicas())
	p.obstacle = deployment.Obstacle(p.deployment)
	if excess := p.excess(); len(excess) > 0 && p.outdated == 0 {
		own := p.count(func(pod *fleet.Pod) bool { return !pod.Pooled() && !pod.Leaving })
		if over := p.count(func(pod *fleet.Pod) bool { return !pod.Pooled() && excess[pod.Key.Name] }); over > 0 {
			replicas = min(replicas, own-over)
		}
	}
	if granted := p.Fleet.Reserve(p.key, current, replicas, plan.Pods); granted < replicas || plan.Pods == 0 {
		replicas, p.obstacle = granted, membership.OverLimit("pods", int64(plan.Pods))
	}
	if replicas > current {
		p.woke = p.Now
	}

	err := p.Deployments.Apply(ctx, p.deployment, p.rev, plan, replicas)
	if refusal := problem.As(err); refusal != nil {
		p.obstacle = refusal
		p.Fleet.Reserve(p.key, current, current, plan.Pods)
		return nil
	}
	if err == nil && p.deployment != nil && p.squeezed() {
		err = p.Deployments.Squeeze(ctx, p.deployment)
	}
	err = errors.Join(err, p.autoscale(ctx, scale))
	// The kubelet keeps trying such a pod by itself, so its fault stands for as long as it lasts.
	for _, pod := range p.pods {
		if p.current(&pod) && !pod.Leaving && pod.Fault != nil && pod.Phase != fleet.Failed && (!pod.Served || pod.Restarts > 1) {
			p.obstacle = cmp.Or(p.obstacle, pod.Fault)
		}
	}
	return err
}

// autoscale keeps the HPA. A function whose HPA is refused still serves, at its least scale.
func (p *pass) autoscale(ctx context.Context, scale deployment.Scale) error {
	if p.unscaled != nil && p.unscaledGeneration == p.fn.Generation {
		return nil
	}
	err := p.Deployments.Autoscale(ctx, p.rev, scale)
	if p.unscaled, p.unscaledGeneration = problem.As(err), p.fn.Generation; p.unscaled != nil {
		return nil
	}
	return err
}

// needsReplicas reports whether a Deployment that may scale to zero should have pods.
func (p *pass) needsReplicas() bool {
	yield := p.takeYield()
	if p.preloading() || p.usage.Demand > 0 && p.Reached(p.retryAt) {
		return true
	}
	if p.deployment == nil {
		return true
	}
	if deployment.Replicas(p.deployment) == 0 || yield {
		return false
	}
	if p.woke.IsZero() {
		p.woke = p.Now // adopted
	}
	last := latest(p.woke, p.usage.LastCall)
	for i := range p.pods {
		if pod := &p.pods[i]; pod.Usable() {
			last = latest(last, p.lastUsed(pod))
		}
	}
	return !p.Reached(last.Add(max(p.fn.Spec.Idle(), minIdle)))
}

// loadDeployed gives the Deployment's new pods their order, and replaces those that have failed.
func (p *pass) loadDeployed(ctx context.Context) error {
	for _, pod := range p.pods {
		switch {
		case pod.Pooled(), pod.Leaving, !p.current(&pod):
		case pod.Phase == fleet.Failed:
			// Until someone wants it again, or its fault may have passed, the pod stays for its log.
			if pod.Served || (p.usage.Demand > 0 || pod.Fault.Transient()) && p.Reached(p.retryAt) {
				p.Fleet.Delete(pod, fleet.ExitGrace)
			}
		case pod.Phase == fleet.Loading && p.rev.Environment == nil && pod.Running && p.Reached(pod.Since.Add(p.fn.Spec.LoadTimeout())):
			_, port, _ := net.SplitHostPort(pod.Target.Runtime)
			p.Fleet.Fail(pod, problem.New(http.StatusInternalServerError, lodgev1.ReasonContainerFailed,
				"the container runs, but has not listened on its port %s within %s", port, p.fn.Spec.LoadTimeout()))
			p.queue.Add(p.key)
		case pod.Phase == fleet.Spare && p.rev.Environment != nil:
			order, err := p.Resolver.Order(ctx, p.rev)
			if err != nil {
				return err
			}
			p.Fleet.Load(pod, order)
		}
	}
	return nil
}

// removeDeployment deletes the Deployment once its pods, withdrawn since then, have drained.
func (p *pass) removeDeployment(ctx context.Context, since time.Time) error {
	held := p.count(func(pod *fleet.Pod) bool {
		use := p.usage.Pods[pod.Target.UID]
		return !pod.Pooled() && use.Held && !use.Fenced
	})
	if held > 0 && !p.Reached(since.Add(p.drainLimit())) {
		return nil
	}
	return p.Deployments.Delete(ctx, p.key)
}
