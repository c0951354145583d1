package build

import (
	"cmp"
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
	"lodge.dev/lodge/internal/base/kube"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/base/status"
	"lodge.dev/lodge/internal/executor/capacity"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/model/podspec"
	"lodge.dev/lodge/internal/model/runtimes"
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
	kube.Soonest

	key client.ObjectKey
	// pkg is a copy, whose status the reconciliation fills in.
	pkg  *fissionv1.Package
	plan membership.Plan
	// owned are the Package's build pods.
	owned []*corev1.Pod
}

// Reconcile brings a Package's status and build pod in line with its spec.
func (r *reconciler) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	r.adopt.Do(r.countRunning)
	this := &reconciliation{reconciler: r, Soonest: kube.Soonest{Now: time.Now()}, key: req.NamespacedName, owned: r.podsOf(req.NamespacedName)}
	if err := this.run(ctx); err != nil {
		return reconcile.Result{}, err
	}
	return reconcile.Result{RequeueAfter: this.Delay}, nil
}

func (r *reconciliation) run(ctx context.Context) error {
	cached, exists := r.packages.Get(r.key.Namespace, r.key.Name)
	if !exists {
		return r.rest(ctx)
	}
	r.pkg = cached.DeepCopy()
	err := r.sync(ctx)
	if r.pkg.Status.BuildStatus != cached.Status.BuildStatus || r.pkg.Status.BuildInputs != cached.Status.BuildInputs {
		r.pkg.Status.LastUpdateTimestamp = &metav1.Time{Time: r.Now}
	}
	return errors.Join(err, status.Update(ctx, r.Status, cached, func(next *fissionv1.Package) { next.Status = r.pkg.Status }))
}

// countRunning makes the last leader's builds count before any new one is let in.
func (r *reconciler) countRunning() {
	for _, pod := range r.pods.All() {
		if key, ok := packageOf(pod); ok && pod.DeletionTimestamp == nil {
			r.turns.hold(key)
			if pkg, ok := r.packages.Get(key.Namespace, key.Name); ok {
				r.errands.take(key, pkg.Status.BuildInputs)
			}
		}
	}
}

func (r *reconciliation) sync(ctx context.Context) error {
	tenant, standing := r.Directory.Active(r.key.Namespace)
	if standing != nil {
		halt(r.pkg, standing)
		return r.rest(ctx)
	}
	r.plan = tenant.Plan
	stored, _ := r.environments.Get(r.key.Namespace, r.pkg.Spec.Environment.Name)
	env, unknown := runtimes.Effective(stored, r.Runtimes)
	if unknown != nil {
		return r.settle(ctx, env, unknown)
	}
	used, former := chooseBuilder(r.pkg, stored, env)
	err := r.settle(ctx, used, nil)
	noteBuilder(r.pkg, used)
	if lacksBuilder(r.pkg) && builderOf(env) != nil {
		changeBuilder(r.pkg, r.packages.In(r.key.Namespace), env, former)
	}
	return err
}

// settle gives the Package what it needs on an effective Environment. Unknown is set if that follows no runtime on offer.
func (r *reconciliation) settle(ctx context.Context, env *fissionv1.Environment, unknown *problem.Problem) error {
	r.noteLosses(r.pkg)
	switch build := assess(r.pkg, env); {
	case build == nil:
	case unknown != nil:
		notReady(r.pkg, fissionv1.BuildFailed, unknown.Reason, unknown.Detail)
	case !r.borrow(build) && r.mayRun(build):
		r.errands.drop(r.key, build.inputs)
		err := r.advance(ctx, build)
		// The fault may be this Package's alone, and if it is not, each that waits for it should say it too.
		if status.Ready(r.pkg).Status == metav1.ConditionFalse {
			r.errands.drop(r.key, "")
		}
		return err
	}
	return r.rest(ctx)
}

// mayRun holds back, and reports, the replacement of an artifact that is lost too often.
func (r *reconciliation) mayRun(build *recipe) bool {
	if build.lostURL == "" {
		return true
	}
	next := r.rebuilds.admit(r.pkg.UID, build.lostURL, r.Now)
	if r.Reached(next) {
		return true
	}
	notReady(r.pkg, fissionv1.BuildPending, lodgev1.ReasonArchiveNotFound, fmt.Sprintf(
		"storage has lost the built code after %d rebuilds within an hour; the next is at %s, or when annotation %s changes",
		maxRebuilds, next.UTC().Format(time.RFC3339), lodgev1.AnnotationRebuild))
	return false
}

// rest leaves the Package without pods, and passes its turn on once they are gone.
func (r *reconciliation) rest(ctx context.Context) error {
	r.efforts.forget(r.key)
	r.errands.drop(r.key, "")
	clean, err := r.removePods(ctx, "")
	if clean {
		r.turns.leave(r.key)
	}
	return err
}

// advance takes a build one step further.
func (r *reconciliation) advance(ctx context.Context, build *recipe) error {
	effort := r.efforts.of(r.key, r.podName(build))
	// A new pull secret, say, is no new build, but is worth a try at once.
	if effort.environment != build.env.Generation {
		effort.environment, effort.fault, effort.pause, effort.nextTry = build.env.Generation, nil, 0, time.Time{}
	}
	clean, err := r.removePods(ctx, effort.pod)
	for _, pod := range r.owned {
		effort.created = time.Time{}
		if pod.Name == effort.pod && pod.DeletionTimestamp == nil {
			r.turns.hold(r.key)
			return errors.Join(err, r.follow(ctx, build, effort, pod))
		}
	}
	switch report, _ := r.tenants.Get(r.key.Namespace, r.key.Namespace); {
	case !r.Reached(effort.created.Add(cachePatience)):
		r.building(effort)
	case !clean:
		r.queued(effort, "the previous build is being stopped")
	case !provisioned(report):
		r.turns.leave(r.key)
		r.queued(effort, "the tenant is not ready yet")
	case !r.Reached(effort.nextTry):
		r.turns.leave(r.key)
		hinder(r.pkg, effort.fault)
	default:
		return errors.Join(err, r.start(ctx, build, effort))
	}
	return err
}

// start creates the build's pod if it is the Package's turn.
func (r *reconciliation) start(ctx context.Context, build *recipe, effort *effort) error {
	pod, err := r.newPod(build, effort.pod)
	fault := problem.As(err)
	if r.plan.ConcurrentBuilds == 0 {
		fault = membership.OverLimit("concurrentBuilds", 0)
		fault.RetryAfter = 0
	}
	// Only a change of the Environment or the plan mends these, and either brings another reconcile.
	if fault != nil {
		r.turns.leave(r.key)
		hinder(r.pkg, fault)
		return nil
	}
	if build.shareable {
		if runner := r.errands.take(r.key, build.inputs); runner != r.key {
			r.turns.leave(r.key)
			underWay(r.pkg, fissionv1.BuildPending, lodgev1.ReasonBuildQueued, fmt.Sprintf("Package %q is building the same source", runner.Name))
			return nil
		}
		// Its last runner may have ended since this reconcile began.
		if r.borrow(build) {
			return r.rest(ctx)
		}
	}
	if !r.turns.enter(r.key, r.plan.ConcurrentBuilds) {
		r.queued(effort, fmt.Sprintf("the build waits for its turn; the tenant's plan limits concurrentBuilds to %d", r.plan.ConcurrentBuilds))
		return nil
	}
	err = r.CreatePod(ctx, r.key.Name, pod, r.plan, func() { r.turns.wake(r.key) })
	switch refusal := cmp.Or(problem.As(err), podspec.Refusal(err)); {
	case errors.Is(err, capacity.ErrQueued):
		r.queued(effort, "the build's pod waits for its turn to start")
		return nil
	case refusal != nil:
		r.retry(effort, refusal)
	case client.IgnoreAlreadyExists(err) != nil:
		r.turns.leave(r.key)
		r.queued(effort, "the API server has not accepted the build's pod yet")
		return fmt.Errorf("create build pod %q: %w", pod.Name, err)
	default:
		effort.created = r.Now
		r.Within(cachePatience)
		r.building(effort)
		return nil
	}
	r.turns.leave(r.key)
	return nil
}

// follow reports on the build's pod. A pod that has ended for good stays until
// the cache shows its outcome in the Package, so that outcome cannot be lost.
func (r *reconciliation) follow(ctx context.Context, build *recipe, effort *effort, pod *corev1.Pod) error {
	v := judge(pod, r.Reached(pod.CreationTimestamp.Add(r.Timeout)), r.Timeout)
	if !v.ended {
		if builderStarted(pod) {
			effort.fault = nil
		}
		r.building(effort)
		if v.fault == nil && podspec.Creating(pod) {
			v.fault = r.Stall(pod)
			r.Within(stallPause)
		}
		if v.fault != nil {
			hinder(r.pkg, v.fault)
		}
		return nil
	}
	fresh := effort.judged != pod.UID
	if effort.judged = pod.UID; fresh {
		r.ended.WithLabelValues(v.reason()).Inc()
		r.Log.InfoContext(ctx, "build ended", "tenant", r.key.Namespace, "package", r.key.Name, "reason", v.reason())
	}
	r.pkg.Status.BuildLog = r.buildLog(ctx, pod, v)
	switch {
	case v.fault == nil:
		// By the Service's name, which is still known as storage's if its address changes.
		r.deliver(build, ticket.ArchiveURL("http://storagesvc."+r.Namespace, v.result.ArchiveID), v.result.SHA256)
	case v.final:
		fail(r.pkg, v.fault.Reason, v.fault.Detail+podspec.RootHint(r.plan, v.fault.Detail+r.pkg.Status.BuildLog))
	default:
		if fresh {
			r.retry(effort, v.fault)
		}
		hinder(r.pkg, v.fault)
		return r.deletePod(ctx, pod)
	}
	return nil
}

// deliver makes an archive the result of the build.
func (r *reconciliation) deliver(build *recipe, url, sha256 string) {
	r.pkg.Status.Artifact = &fissionv1.Artifact{
		URL: url, SHA256: sha256, Supersedes: code.Digest(r.pkg.Spec.Deployment),
		Inputs: build.inputs, Builder: build.builder, Rebuild: r.pkg.Annotations[lodgev1.AnnotationRebuild],
	}
	r.noteLosses(r.pkg)
	succeed(r.pkg)
}

func (r *reconciliation) retry(effort *effort, fault *problem.Problem) {
	effort.backOff(fault, r.Now)
	r.Within(effort.pause)
	hinder(r.pkg, fault)
}

// queued keeps showing the last try's fault, if there was one: it says more.
func (r *reconciliation) queued(effort *effort, why string) {
	if effort.fault != nil {
		hinder(r.pkg, effort.fault)
		return
	}
	underWay(r.pkg, fissionv1.BuildPending, lodgev1.ReasonBuildQueued, why)
}

// building does the same for a fault that the user has to mend, so that the
// status does not flicker with each try.
func (r *reconciliation) building(effort *effort) {
	if effort.fault != nil && !effort.fault.Transient() {
		hinder(r.pkg, effort.fault)
		return
	}
	underWay(r.pkg, fissionv1.BuildRunning, lodgev1.ReasonBuilding, fmt.Sprintf("pod %q is building the source", effort.pod))
}
