package build

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/code"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/base/status"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/model/podspec"
	"lodge.dev/lodge/internal/protocol/ticket"
)

// cachePatience is how long a pod that was created may be missing from the cache
// before it is taken to have been deleted.
const cachePatience = 10 * time.Second

// stallPause is how often a build looks at a pod that is not set up, since the cause comes with no change to the pod.
const stallPause = 2 * time.Second

// reconciliation is one reconcile of one Package.
type reconciliation struct {
	*reconciler

	key client.ObjectKey
	now time.Time
	// pkg is a copy, whose status the pass fills in.
	pkg  *fissionv1.Package
	plan membership.Plan
	// owned are the Package's build pods.
	owned []*corev1.Pod
	// again is how soon the next reconciliation is due, if no event comes first.
	again time.Duration
}

// Reconcile brings a Package's status and build pod in line with its spec.
func (r *reconciler) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	r.adopt.Do(r.countRunning)
	p := &reconciliation{reconciler: r, key: req.NamespacedName, now: time.Now(), owned: r.podsOf(req.NamespacedName)}
	cached, exists := r.packages.Get(req.Namespace, req.Name)
	if !exists {
		return p.result(p.rest(ctx))
	}
	p.pkg = cached.DeepCopy()
	err := p.sync(ctx)
	if p.pkg.Status.BuildStatus != cached.Status.BuildStatus || p.pkg.Status.BuildInputs != cached.Status.BuildInputs {
		p.pkg.Status.LastUpdateTimestamp = &metav1.Time{Time: p.now}
	}
	return p.result(errors.Join(err, status.Update(ctx, r.Status, cached, func(next *fissionv1.Package) { next.Status = p.pkg.Status })))
}

// countRunning makes the last leader's builds count before any new one is let in.
func (r *reconciler) countRunning() {
	for _, pod := range r.pods.All() {
		if key, ok := packageOf(pod); ok && pod.DeletionTimestamp == nil {
			r.turns.hold(key)
		}
	}
}

func (p *reconciliation) sync(ctx context.Context) error {
	tenant, standing := p.Directory.Active(p.key.Namespace)
	if standing != nil {
		halt(p.pkg, standing)
		return p.rest(ctx)
	}
	p.plan = tenant.Plan
	env, _ := p.environments.Get(p.key.Namespace, p.pkg.Spec.Environment.Name)
	if build := assess(p.pkg, env); build != nil {
		return p.advance(ctx, build)
	}
	return p.rest(ctx)
}

// rest leaves the Package without pods, and passes its turn on once they are gone.
func (p *reconciliation) rest(ctx context.Context) error {
	p.efforts.forget(p.key)
	clean, err := p.removePods(ctx, "")
	if clean {
		p.turns.leave(p.key)
	}
	return err
}

// advance takes a build one step further.
func (p *reconciliation) advance(ctx context.Context, build *recipe) error {
	effort := p.efforts.of(p.key, p.podName(build))
	// A new pull secret, say, is no new build, but is worth a try at once.
	if effort.environment != build.env.Generation {
		effort.environment, effort.fault, effort.pause, effort.nextTry = build.env.Generation, nil, 0, time.Time{}
	}
	clean, err := p.removePods(ctx, effort.pod)
	for _, pod := range p.owned {
		effort.created = time.Time{}
		if pod.Name == effort.pod && pod.DeletionTimestamp == nil {
			p.turns.hold(p.key)
			return errors.Join(err, p.follow(ctx, build, effort, pod))
		}
	}
	switch report, _ := p.tenants.Get(p.key.Namespace, p.key.Namespace); {
	case p.before(effort.created.Add(cachePatience)):
		p.building(effort)
	case !clean:
		p.queued(effort, "the previous build is being stopped")
	case !provisioned(report):
		p.turns.leave(p.key)
		p.queued(effort, "the tenant is not ready yet")
	case p.before(effort.nextTry):
		p.turns.leave(p.key)
		hinder(p.pkg, effort.fault)
	default:
		return errors.Join(err, p.start(ctx, build, effort))
	}
	return err
}

// start creates the build's pod if it is the Package's turn.
func (p *reconciliation) start(ctx context.Context, build *recipe, effort *effort) error {
	pod, err := p.newPod(build, effort.pod)
	fault := problem.As(err)
	if p.plan.ConcurrentBuilds == 0 {
		fault = membership.OverLimit("concurrentBuilds", 0)
		fault.RetryAfter = 0
	}
	// Only a change of the Environment or the plan mends these, and either brings another reconcile.
	if fault != nil {
		p.turns.leave(p.key)
		hinder(p.pkg, fault)
		return nil
	}
	if !p.turns.enter(p.key, p.plan.ConcurrentBuilds) {
		p.queued(effort, fmt.Sprintf("the build waits for its turn; the tenant's plan limits concurrentBuilds to %d", p.plan.ConcurrentBuilds))
		return nil
	}
	room, err := p.CreatePod(ctx, pod, p.plan.Pods)
	switch refusal := podspec.Refusal(err); {
	case !room:
		p.retry(effort, membership.OverLimit("pods", int64(p.plan.Pods)))
	case refusal != nil:
		p.retry(effort, refusal)
	case client.IgnoreAlreadyExists(err) != nil:
		p.turns.leave(p.key)
		p.queued(effort, "the API server has not accepted the build's pod yet")
		return fmt.Errorf("create build pod %q: %w", pod.Name, err)
	default:
		effort.created = p.now
		p.within(cachePatience)
		p.building(effort)
		return nil
	}
	p.turns.leave(p.key)
	return nil
}

// follow reports on the build's pod. A pod that has ended for good stays until
// the cache shows its outcome in the Package, so that outcome cannot be lost.
func (p *reconciliation) follow(ctx context.Context, build *recipe, effort *effort, pod *corev1.Pod) error {
	v := judge(pod, !p.before(pod.CreationTimestamp.Add(p.Timeout)), p.Timeout)
	if !v.ended {
		if builderStarted(pod) {
			effort.fault = nil
		}
		p.building(effort)
		if v.fault == nil && podspec.Creating(pod) {
			v.fault = p.Stall(pod)
			p.within(stallPause)
		}
		if v.fault != nil {
			hinder(p.pkg, v.fault)
		}
		return nil
	}
	fresh := effort.judged != pod.UID
	if effort.judged = pod.UID; fresh {
		p.ended.WithLabelValues(v.reason()).Inc()
		p.Log.InfoContext(ctx, "build ended", "tenant", p.key.Namespace, "package", p.key.Name, "reason", v.reason())
	}
	p.pkg.Status.BuildLog = p.buildLog(ctx, pod, v)
	switch {
	case v.fault == nil:
		p.pkg.Status.Artifact = &fissionv1.Artifact{
			// By the Service's name, which is still known as storage's if its address changes.
			URL: ticket.ArchiveURL("http://storagesvc."+p.Namespace, v.result.ArchiveID), SHA256: v.result.SHA256,
			Supersedes: code.Digest(p.pkg.Spec.Deployment), Inputs: build.inputs,
		}
		succeed(p.pkg)
	case v.final:
		fail(p.pkg, v.fault.Reason, v.fault.Detail)
	default:
		if fresh {
			p.retry(effort, v.fault)
		}
		hinder(p.pkg, v.fault)
		return p.deletePod(ctx, pod)
	}
	return nil
}

func (p *reconciliation) retry(effort *effort, fault *problem.Problem) {
	effort.backOff(fault, p.now)
	p.within(effort.pause)
	hinder(p.pkg, fault)
}

// queued keeps showing the last try's fault, if there was one: it says more.
func (p *reconciliation) queued(effort *effort, why string) {
	if effort.fault != nil {
		hinder(p.pkg, effort.fault)
		return
	}
	underWay(p.pkg, fissionv1.BuildPending, lodgev1.ReasonBuildQueued, why)
}

// building does the same for a fault that the user has to mend, so that the
// status does not flicker with each try.
func (p *reconciliation) building(effort *effort) {
	if effort.fault != nil && !effort.fault.Transient() {
		hinder(p.pkg, effort.fault)
		return
	}
	underWay(p.pkg, fissionv1.BuildRunning, lodgev1.ReasonBuilding, fmt.Sprintf("pod %q is building the source", effort.pod))
}

// before reports whether deadline is still ahead, and then asks for a pass at that time.
func (p *reconciliation) before(deadline time.Time) bool {
	if deadline.After(p.now) {
		p.within(deadline.Sub(p.now))
	}
	return deadline.After(p.now)
}

func (p *reconciliation) within(delay time.Duration) {
	if p.again == 0 || delay < p.again {
		p.again = delay
	}
}

func (p *reconciliation) result(err error) (reconcile.Result, error) {
	if err != nil {
		return reconcile.Result{}, err
	}
	return reconcile.Result{RequeueAfter: p.again}, nil
}
