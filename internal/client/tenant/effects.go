package tenant

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/model/podspec"
	"lodge.dev/lodge/internal/model/queues"
	"lodge.dev/lodge/internal/model/runtimes"
	"lodge.dev/lodge/internal/protocol/manage"
)

// holdings are what a tenant has that a plan bears on.
type holdings struct {
	runtimes     map[string]lodgev1.RuntimeImages
	environments []*fissionv1.Environment
	functions    []*fissionv1.Function
	versions     []*fissionv1.FunctionVersion
	routes       []*fissionv1.HTTPTrigger
	timers       []*fissionv1.TimeTrigger
	watches      []*fissionv1.KubernetesWatchTrigger
	queues       []*fissionv1.MessageQueueTrigger
	canaries     []*fissionv1.CanaryConfig
	pods         []*corev1.Pod
}

// forecast gathers the effects of one change.
type forecast struct {
	holdings
	from, to membership.Plan
	effects  []manage.Effect
}

// effects judges each object under both plans, by the rules that the executor goes by. What
// is refused already is not the change's doing, and is left out. What would stop comes first.
func effects(has holdings, from, to membership.Plan) []manage.Effect {
	f := &forecast{holdings: has, from: from, to: to}
	f.refuse("", "", membership.Plan.Closed)
	for _, env := range f.environments {
		f.refuse("Environment", env.Name, func(plan membership.Plan) *problem.Problem { return f.refusalOfEnvironment(env, plan) })
	}
	for _, fn := range f.functions {
		f.function(fn)
	}
	counted(f, "HTTPTrigger", f.routes, Routes, func(p membership.Plan) int { return p.Routes })
	counted(f, "TimeTrigger", f.timers, Timers, func(p membership.Plan) int { return p.Timers })
	counted(f, "KubernetesWatchTrigger", f.watches, Watches, func(p membership.Plan) int { return p.Watches })
	running := slices.DeleteFunc(slices.Clone(f.canaries), (*fissionv1.CanaryConfig).Ended)
	counted(f, "CanaryConfig", running, Canaries, func(p membership.Plan) int { return p.Canaries })
	for _, trigger := range f.queues {
		f.queue(trigger)
	}
	f.room()
	f.terms()

	stops := slices.DeleteFunc(slices.Clone(f.effects), func(e manage.Effect) bool { return !e.Stops })
	return append(stops, slices.DeleteFunc(f.effects, func(e manage.Effect) bool { return e.Stops })...)
}

// refuse records a refusal that only the new plan has, and returns whether that plan serves the object.
func (f *forecast) refuse(kind, name string, refusal func(membership.Plan) *problem.Problem) (served bool) {
	why := refusal(f.to)
	if why != nil && refusal(f.from) == nil {
		f.effects = append(f.effects, manage.Effect{Stops: true, Kind: kind, Name: name, Reason: why.Reason, Message: why.Detail})
	}
	return why == nil
}

func (f *forecast) note(kind, name, format string, args ...any) {
	f.effects = append(f.effects, manage.Effect{Kind: kind, Name: name, Message: fmt.Sprintf(format, args...)})
}

func overLimit[T metav1.Object](obj T, siblings []T, limit string, allowed int) *problem.Problem {
	if membership.WithinLimit(obj, siblings, allowed) {
		return nil
	}
	return membership.OverLimit(limit, int64(allowed))
}

func counted[T metav1.Object](f *forecast, kind string, objects []T, limit string, allowed func(membership.Plan) int) {
	for _, obj := range objects {
		f.refuse(kind, obj.GetName(), func(plan membership.Plan) *problem.Problem { return overLimit(obj, objects, limit, allowed(plan)) })
	}
}

func (f *forecast) refusalOfEnvironment(env *fissionv1.Environment, plan membership.Plan) *problem.Problem {
	env, _ = runtimes.Effective(env, f.runtimes) // a runtime that is not on offer is no matter of the plan's
	_, err := podspec.Config{}.Pool(env, plan)
	if err != nil || env.Spec.Builder.Image == "" {
		return problem.As(err)
	}
	if _, err = (podspec.Config{}).Build(env, plan, podspec.Job{}); err == nil && plan.ConcurrentBuilds == 0 {
		return membership.OverLimit(ConcurrentBuilds, 0)
	}
	return problem.As(err)
}

func (f *forecast) function(fn *fissionv1.Function) {
	const kind = "Function"
	served := f.refuse(kind, fn.Name, func(plan membership.Plan) *problem.Problem {
		return cmp.Or(overLimit(fn, f.functions, Functions, plan.Functions), f.refusalOfPods(fn, plan))
	})
	if !served {
		return
	}
	if today := min(fn.Spec.Timeout(), f.from.Timeout); f.to.Timeout < today {
		f.note(kind, fn.Name, "its calls are ended after %s, where they now have %s", f.to.Timeout, today)
	}
	versions := 0
	for _, version := range f.versions {
		if version.Spec.FunctionName == fn.Name {
			versions++
		}
	}
	if f.to.Versions < min(versions, f.from.Versions) {
		f.note(kind, fn.Name, "it has %d versions and may have %d, so the oldest are deleted", versions, f.to.Versions)
	}
}

// refusalOfPods follows the executor: a function that is still on an earlier image of its runtime needs only one
// of the two to be allowed, unless it has failed on the catalogue's.
func (f *forecast) refusalOfPods(fn *fissionv1.Function, plan membership.Plan) *problem.Problem {
	var stored *fissionv1.Environment
	if i := slices.IndexFunc(f.environments, func(env *fissionv1.Environment) bool { return env.Name == fn.Spec.Environment.Name }); i >= 0 {
		stored = f.environments[i]
	}
	env, _ := runtimes.Effective(stored, f.runtimes)
	refusal, on := refusalOn(env, fn, plan), fn.Status.Runtime
	if !runtimes.Behind(on, runtimes.Followed(stored, f.runtimes)) {
		return refusal
	}
	held := meta.FindStatusCondition(fn.Status.Conditions, lodgev1.ConditionRuntimeCurrent)
	if refusal == nil && held == nil {
		return nil
	}
	former, _ := runtimes.Effective(stored, map[string]lodgev1.RuntimeImages{on.Name: {Image: on.Image}})
	return refusalOn(former, fn, plan)
}

// refusalOn makes the function's pod. Without its Environment there is none under any plan.
func refusalOn(env *fissionv1.Environment, fn *fissionv1.Function, plan membership.Plan) *problem.Problem {
	var (
		pod *corev1.PodTemplateSpec
		err error
	)
	switch executor := fn.Spec.Executor(); {
	case executor == fissionv1.ExecutorContainer:
		pod, err = podspec.Config{}.Deployment(fn, nil, plan)
	case env == nil:
		return nil
	case executor == fissionv1.ExecutorDeployment:
		pod, err = podspec.Config{}.Deployment(fn, env, plan)
	case podspec.AsksOwnPod(fn):
		pod, err = podspec.Config{}.OwnPod(fn, env, plan)
	default:
		pod, err = podspec.Config{}.Pool(env, plan)
	}
	if err == nil && podspec.SizeUnder(&pod.Spec, plan).OverTotal(plan) {
		return problem.New(0, lodgev1.ReasonQuotaExceeded, "one of its pods takes more than the plan's resources.total")
	}
	return problem.As(err)
}

func (f *forecast) queue(trigger *fissionv1.MessageQueueTrigger) {
	const kind = "MessageQueueTrigger"
	usesBroker := !queues.BuiltIn(trigger)
	served := f.refuse(kind, trigger.Name, func(plan membership.Plan) *problem.Problem {
		if usesBroker && plan.Pods < queues.MinPods {
			return queues.TooSmall(plan)
		}
		return overLimit(trigger, f.queues, QueueTriggers, plan.QueueTriggers)
	})
	if lost := lostReach(f.from, f.to); served && usesBroker && lost != "" {
		f.note(kind, trigger.Name, "it stops if its broker is %s", lost)
	}
}

// room compares the pods that the tenant has, and those that it keeps at all times, with what the plan allows.
func (f *forecast) room() {
	var size podspec.Size
	pods, kept := 0, 0
	for _, pod := range f.pods {
		if pod.DeletionTimestamp == nil && pod.Status.Phase != corev1.PodSucceeded && pod.Status.Phase != corev1.PodFailed {
			pods, size = pods+1, size.Plus(podspec.SizeOf(&pod.Spec))
		}
	}
	for _, fn := range f.functions {
		pods += int(fn.Status.SharedPods)
		if fn.Spec.Executor() != fissionv1.ExecutorPool {
			kept += fn.Spec.InvokeStrategy.ExecutionStrategy.MinScale
		}
	}
	switch {
	case f.to.Pods >= f.from.Pods:
	case kept > f.to.Pods:
		f.note("", "", "the functions' MinScale adds up to %d pods and the plan allows %d, so some function may get none", kept, f.to.Pods)
	case pods > f.to.Pods:
		f.note("", "", "it has %d pods and may have %d, so some go", pods, f.to.Pods)
	}
	if size.OverTotal(f.to) && !size.OverTotal(f.from) {
		f.note("", "", "its pods take more than the plan's resources.total, so some go")
	}
}

// terms lists what bears on code and on load, of which objects tell nothing.
func (f *forecast) terms() {
	if lost := lostReach(f.from, f.to); lost != "" {
		f.note("", "", "egress becomes %s, so functions and builds no longer reach what is %s", f.to.Egress(), lost)
	}
	if f.to.Spec.PodSecurity == "restricted" && f.from.Spec.PodSecurity != "restricted" {
		f.note("", "", "pods become restricted, so code that needs root fails")
	}
	if podspec.Terms(f.from) != podspec.Terms(f.to) {
		f.note("", "", "warm pods are replaced, since the images, sandbox, placement or security that the plan asks for differ")
	}
	if f.to.Spec.SharedSpares && !f.from.Spec.SharedSpares {
		f.note("", "", "functions may run in shared spares, which cannot count on reaching the tenant's own Services")
	}
	_, oldSizes := podspec.Defaults(f.from.Spec.Resources)
	_, sizes := podspec.Defaults(f.to.Spec.Resources)
	for _, name := range slices.Sorted(maps.Keys(sizes)) {
		if before, bounded := oldSizes[name]; !bounded || before.Cmp(sizes[name]) > 0 {
			f.note("", "", "a container that names no limit on %s gets %s", name, new(sizes[name]))
		}
	}
	before := map[string]int64{}
	for _, limit := range Limits(f.from, nil) {
		before[limit.Name] = *limit.Allowed
	}
	for _, limit := range Limits(f.to, nil) {
		if was, bounded := before[limit.Name]; !bounded {
			f.note("", "", "%s becomes %s", limit.Name, spell(limit, *limit.Allowed))
		} else if *limit.Allowed < was {
			f.note("", "", "%s falls from %s to %s", limit.Name, spell(limit, was), spell(limit, *limit.Allowed))
		}
	}
}

func spell(limit manage.Limit, amount int64) string {
	switch {
	case limit.Unit == unitBytes:
		return resource.NewQuantity(amount, resource.BinarySI).String()
	case strings.HasSuffix(limit.Name, ".cpu"):
		return resource.NewMilliQuantity(amount, resource.DecimalSI).String()
	default:
		return strconv.FormatInt(amount, 10)
	}
}

// lostReach words what pods can connect to under one plan and not under the other, or returns "".
func lostReach(from, to membership.Plan) string {
	switch [2]lodgev1.Egress{from.Egress(), to.Egress()} {
	case [2]lodgev1.Egress{lodgev1.EgressOpen, lodgev1.EgressExternal}:
		return "in another namespace or at a private address"
	case [2]lodgev1.Egress{lodgev1.EgressOpen, lodgev1.EgressClosed}:
		return "outside the tenant's namespace"
	case [2]lodgev1.Egress{lodgev1.EgressExternal, lodgev1.EgressClosed}:
		return "on the internet"
	default:
		return ""
	}
}
