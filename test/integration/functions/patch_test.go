package functions

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/status"
	"lodge.dev/lodge/internal/cli"
	"lodge.dev/lodge/internal/executor"
	"lodge.dev/lodge/test/framework"
)

const (
	oldImage, newImage = "patch/binary-env:1", "patch/binary-env:2"
	// No shell script loads on unfitImage.
	unfitImage, missingImage = "patch/node-env:2", "patch/missing:2"
)

// patchRound counts the changes of the catalogue.
var patchRound atomic.Int32 //nolint:gochecknoglobals // the shared executor reads it at each start

func offerPatchedRuntimes(config *executor.Config) {
	round := patchRound.Load()
	for name, images := range map[string][]string{
		"good": {oldImage, newImage, newImage, newImage}, "unfit": {oldImage, unfitImage, unfitImage, newImage},
		"missing": {oldImage, missingImage, missingImage, newImage},
	} {
		builder := strings.Replace(images[round], "-env", "-builder", 1)
		config.Runtimes[name] = lodgev1.RuntimeImages{Image: images[round], Builder: builder, Native: true}
	}
}

func follows(runtime string) func(*fissionv1.Environment) {
	return func(env *fissionv1.Environment) {
		env.Annotations, env.Spec.Poolsize = map[string]string{lodgev1.AnnotationRuntime: runtime}, 0
	}
}

// awaitImage waits until status says that fn is ready on an image, and held there for a reason or not at all.
func awaitImage(t *testing.T, c *framework.Cluster, fn *fissionv1.Function, image, reason string) {
	t.Helper()
	framework.Await(t, c, fn, func(fn *fissionv1.Function) error {
		var held string
		if condition := meta.FindStatusCondition(fn.Status.Conditions, lodgev1.ConditionRuntimeCurrent); condition != nil {
			held = condition.Reason
		}
		ready := meta.IsStatusConditionTrue(fn.Status.Conditions, lodgev1.ConditionReady)
		if on := fn.Status.Runtime; on == nil || on.Image != image || held != reason || !ready {
			return fmt.Errorf("it is on %+v with %+v, want %s and %q", on, fn.Status.Conditions, image, reason)
		}
		return nil
	})
}

// podsFor also finds those that were shared spares.
func podsFor(t *testing.T, c *framework.Cluster, fn *fissionv1.Function) []corev1.Pod {
	t.Helper()
	return pods(t, c, "", client.MatchingLabels{fissionv1.LabelFunctionUID: string(fn.UID)})
}

func awaitOnly(t *testing.T, c *framework.Cluster, fn *fissionv1.Function, images ...string) {
	t.Helper()
	framework.Eventually(t, func() error {
		var got []string
		for _, pod := range podsFor(t, c, fn) {
			got = append(got, pod.Spec.Containers[0].Image)
		}
		if slices.Sort(got); !slices.Equal(slices.Compact(got), images) {
			return fmt.Errorf("%s has pods on %v, want %v", fn.Name, got, images)
		}
		return nil
	})
}

func runLodge(t *testing.T, c *framework.Cluster, args ...string) string {
	t.Helper()
	var out bytes.Buffer
	root := cli.New(func(string) string { return "" })
	root.SetOut(&out)
	root.SetErr(&out)
	root.SetArgs(append(args, "--kubeconfig", c.Kubeconfig))
	cli.Execute(t.Context(), root)
	return strings.Join(strings.Fields(out.String()), " ")
}

func TestPatchingARuntime(t *testing.T) {
	c := framework.Shared(t)
	nextRound := func() { patchRound.Add(1); c.Lodge.Restart(t, c.Lodge.Executors[0]) }
	defer func() { patchRound.Store(0); c.Lodge.Restart(t, c.Lodge.Executors[0]) }()
	busy, idle := c.Tenant(t), c.Tenant(t)
	sharing := c.Share(t, lodgev1.TenantPlanSpec{})
	borrower := c.Tenant(t, func(ns *corev1.Namespace) { ns.Annotations[lodgev1.AnnotationPlan] = sharing.Plan.Name })
	onlyOld := &lodgev1.TenantPlan{ObjectMeta: framework.Meta("", framework.Unique("only-old")), Spec: lodgev1.TenantPlanSpec{AllowedImages: []string{oldImage}}}
	c.Create(t, onlyOld)
	confined := c.Tenant(t, func(ns *corev1.Namespace) { ns.Annotations[lodgev1.AnnotationPlan] = onlyOld.Name })
	deploy := func(tenant, runtime, name string, edits ...func(*fissionv1.Function)) *fissionv1.Function {
		framework.Must(t, client.IgnoreAlreadyExists(c.Client.Create(t.Context(), c.Environment(tenant, runtime, follows(runtime)))))
		return c.DeployOn(t, runtime, tenant, name, "echo it works", edits...)
	}
	roomy := func(fn *fissionv1.Function) { fn.Spec.RequestsPerPod = 10 }
	brief := func(fn *fissionv1.Function) { fn.Spec.IdleTimeout = new(0) }
	preloaded := func(fn *fissionv1.Function) {
		fn.Annotations, fn.Spec.Versioning = map[string]string{lodgev1.AnnotationPreload: "true"}, &fissionv1.Versioning{}
	}
	scaled := framework.Scaled(fissionv1.ExecutorDeployment, 1, 1)
	coldCall := func(fn *fissionv1.Function) {
		t.Helper()
		awaitOnly(t, c, fn)
		if got := c.Get(t, fn.Namespace, "/"+fn.Name); got.Text() != "it works" {
			t.Fatalf("a cold call to %s got %s", fn.Name, got)
		}
	}

	type outcome struct{ image, reason string }
	moved, rejected, delayed := outcome{newImage, ""}, outcome{oldImage, lodgev1.ReasonRuntimeRejected}, outcome{oldImage, lodgev1.ReasonRuntimeDelayed}
	warm := map[*fissionv1.Function]outcome{
		deploy(busy, "good", "good", roomy): moved, deploy(busy, "good", "good-scaled", scaled): moved,
		deploy(busy, "unfit", "unfit", roomy): rejected, deploy(busy, "unfit", "unfit-scaled", scaled): rejected,
		deploy(busy, "missing", "missing", roomy): delayed,
	}
	cold := map[*fissionv1.Function]outcome{
		deploy(idle, "good", "good", brief, preloaded): moved, deploy(idle, "unfit", "unfit", brief, preloaded): rejected,
		deploy(idle, "missing", "missing", brief): delayed, deploy(borrower, "unfit", "unfit", brief): rejected,
	}
	sourceIn := func(tenant, name string) *fissionv1.Package {
		return framework.Package(tenant, name, "missing", "", func(pkg *fissionv1.Package) {
			pkg.Spec.Source, pkg.Spec.Deployment = framework.Literal("echo "+name), fissionv1.Archive{}
		})
	}
	source := sourceIn(idle, "source")
	// Status has no image while an Environment follows no runtime, which is also how an earlier release has left it.
	earlier := c.Environment(idle, "earlier", func(env *fissionv1.Environment) {
		env.Spec.Runtime.Image, env.Spec.Builder.Image = oldImage, "patch/binary-builder:1"
	})
	c.Create(t, source, earlier)
	unrecorded := c.DeployOn(t, earlier.Name, idle, "unrecorded", "echo it works", brief, preloaded)
	c.AwaitReady(t, source, unrecorded)
	cold[unrecorded] = rejected
	awaitImage(t, c, deploy(confined, "missing", "first", brief), oldImage, "")
	var loads []*traffic
	for fn := range warm {
		c.AwaitBody(t, busy, "/"+fn.Name, "it works")
		awaitImage(t, c, fn, oldImage, "")
	}
	for fn := range cold {
		c.AwaitBody(t, fn.Namespace, "/"+fn.Name, "it works")
	}
	for fn := range cold {
		awaitOnly(t, c, fn)
		framework.Await(t, c, fn, func(fn *fissionv1.Function) error {
			if fn.Status.Pods > 0 || !meta.IsStatusConditionTrue(fn.Status.Conditions, lodgev1.ConditionLoaded) {
				return fmt.Errorf("it has not come to rest: %+v", fn.Status)
			}
			return nil
		})
	}
	for fn := range warm {
		loads = append(loads, startTraffic(t, c, busy, "/"+fn.Name))
	}
	for _, load := range loads {
		load.next(t, 4)
	}

	nextRound()
	for fn, want := range warm {
		awaitImage(t, c, fn, want.image, want.reason)
		awaitOnly(t, c, fn, want.image)
	}
	untouched := []client.Object{source}
	for fn := range cold {
		untouched = append(untouched, fn)
	}
	for _, obj := range untouched {
		before := obj.GetResourceVersion()
		if framework.Must(t, c.Client.Get(t.Context(), client.ObjectKeyFromObject(obj), obj)); obj.GetResourceVersion() != before {
			t.Errorf("an idle tenant's %s has been written: %+v", obj.GetName(), obj)
		}
	}
	if found := pods(t, c, idle, client.MatchingLabels{}); len(found) > 0 {
		t.Errorf("the idle tenant has the pod %s", found[0].Name)
	}
	wantContains(t, runLodge(t, c, "runtime", "list"), "good "+newImage+" yes 1 2 0 0 0", "good "+oldImage+" no 1 1 0 1 0", "unfit "+oldImage+" no 3 4 0 2 2")
	wantContains(t, runLodge(t, c, "runtime", "list", "missing"), busy+" missing Held it stays on "+oldImage, "cannot pull", idle+" missing Idle")
	wantContains(t, runLodge(t, c, "runtime", "list", "-n", idle, "-o", "json"), `"state": "Idle"`)
	wantContains(t, runLodge(t, c, "runtime", "list", "cobol"), `no runtime "cobol"`, "good")
	wantContains(t, runLodge(t, c, "doctor", busy), lodgev1.ReasonRuntimeRejected, "it stays on "+oldImage)

	framework.Update(t, c, earlier, follows("unfit"))
	awaitImage(t, c, unrecorded, oldImage, "")
	if found := podsFor(t, c, unrecorded); len(found) > 0 {
		t.Errorf("a function without a recorded image has got the pod %s", found[0].Name)
	}

	sharing.AwaitFull(t, unfitImage)
	for fn, want := range cold {
		coldCall(fn)
		awaitImage(t, c, fn, want.image, want.reason)
	}
	// Neither a new function nor a new build needs the image that cannot be pulled, or that the plan does not allow.
	for _, tenant := range []string{busy, confined} {
		c.AwaitBody(t, tenant, "/"+deploy(tenant, "missing", "fresh", brief).Name, "it works")
	}
	firstBuild := sourceIn(idle, "first")
	c.Create(t, firstBuild)
	c.AwaitReady(t, firstBuild)
	// A new tenant has no way back, and has to recover with no call once the catalogue is mended.
	newcomer := c.Tenant(t)
	stranded := []status.Object{deploy(newcomer, "missing", "preloaded", preloaded), deploy(newcomer, "missing", "scaled", scaled), sourceIn(newcomer, "source")}
	c.Create(t, stranded[2])
	wantContains(t, c.AwaitNotReady(t, stranded[2], lodgev1.ReasonImagePullFailed), "only the operator can mend")
	for _, obj := range stranded {
		c.AwaitNotReady(t, obj, lodgev1.ReasonImagePullFailed)
	}
	wantContains(t, runLodge(t, c, "runtime", "list", "missing", "-n", newcomer), "preloaded Current it is not ready: cannot pull")
	built := source.Status.Artifact.Inputs
	framework.Update(t, c, source, func(pkg *fissionv1.Package) { pkg.Spec.Source = framework.Literal("echo again") })
	framework.Await(t, c, source, func(pkg *fissionv1.Package) error {
		if pkg.Status.Artifact.Inputs == built {
			return fmt.Errorf("it has not been built: %+v", pkg.Status.Conditions)
		}
		return nil
	})

	nextRound() // which is only a restart
	for fn, want := range cold {
		if want == rejected {
			coldCall(fn)
			awaitImage(t, c, fn, want.image, want.reason)
		}
	}

	nextRound()
	c.AwaitReady(t, stranded...)
	for fn := range warm {
		awaitImage(t, c, fn, newImage, "")
		awaitOnly(t, c, fn, newImage)
	}
	for fn := range cold {
		coldCall(fn)
		awaitImage(t, c, fn, newImage, "")
		if fn.Spec.Versioning != nil && fn.Status.Version != fn.Name+"-v1" {
			t.Errorf("a new image has made the version %q", fn.Status.Version)
		}
	}
	c.AwaitCondition(t, c.Environment(busy, "missing"), lodgev1.ConditionReady, metav1.ConditionTrue, lodgev1.ReasonAvailable)

	patchRound.Store(0) // which undoes it all
	c.Lodge.Restart(t, c.Lodge.Executors[0])
	for fn := range warm {
		awaitImage(t, c, fn, oldImage, "")
	}
	for _, load := range loads {
		load.next(t, 2)
		load.stop()
	}
}
