package functions

import (
	"fmt"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/executor/deployment"
	"lodge.dev/lodge/test/framework"
)

func objectsOf(fn *fissionv1.Function) (*appsv1.Deployment, *autoscalingv2.HorizontalPodAutoscaler) {
	meta := framework.Meta(fn.Namespace, deployment.Name(fn.Name, fn.UID))
	return &appsv1.Deployment{ObjectMeta: meta}, &autoscalingv2.HorizontalPodAutoscaler{ObjectMeta: meta}
}

func TestScaleToZeroAndBack(t *testing.T) {
	c, tenant := start(t)
	c.Deploy(t, tenant, "hello", "echo hello", framework.Scaled(fissionv1.ExecutorDeployment, 0, 2), func(fn *fissionv1.Function) {
		fn.Spec.IdleTimeout = new(0)
	})
	c.AwaitBody(t, tenant, "/hello", "hello")
	awaitPods(t, c, tenant, nil, 0)
	if r := c.Get(t, tenant, "/hello"); r.Text() != "hello" {
		t.Errorf("the call that wakes it got %s", r)
	}
	var services corev1.ServiceList
	framework.Must(t, c.Client.List(t.Context(), &services, client.InNamespace(tenant)))
	if len(services.Items) > 0 {
		t.Errorf("the function has Services: %v", services.Items)
	}
}

func TestReplicasWithinTheRangeAreTheAutoscalers(t *testing.T) {
	c, tenant := start(t)
	fn := c.Deploy(t, tenant, "hello", "echo one", framework.Scaled(fissionv1.ExecutorDeployment, 1, 3), func(fn *fissionv1.Function) {
		fn.Spec.InvokeStrategy.ExecutionStrategy.TargetCPUPercent = 60
	})
	d, hpa := objectsOf(fn)
	framework.Await(t, c, hpa, nil)
	if *hpa.Spec.MinReplicas != 1 || hpa.Spec.MaxReplicas != 3 || *hpa.Spec.Metrics[0].Resource.Target.AverageUtilization != 60 {
		t.Errorf("HPA = %+v", hpa.Spec)
	}

	// The local cluster has no HPA controller, so the test scales as one would.
	framework.Update(t, c, d, func(d *appsv1.Deployment) { d.Spec.Replicas = new(int32(2)) })
	setCode(t, c, fn, "echo two")
	awaitLive(t, c, fn, "echo two")
	framework.Await(t, c, fn, func(fn *fissionv1.Function) error {
		if fn.Status.Pods != 2 {
			return fmt.Errorf("has %d pods, want 2", fn.Status.Pods)
		}
		return nil
	})
	if framework.Await(t, c, d, nil); *d.Spec.Replicas != 2 {
		t.Errorf("after an update there are %d replicas, want the HPA's 2", *d.Spec.Replicas)
	}

	framework.Update(t, c, fn, framework.Scaled(fissionv1.ExecutorDeployment, 1, 1))
	c.AwaitGone(t, hpa)
	awaitPods(t, c, tenant, nil, 1)
}

func TestBadAutoscalerMetricsGetACondition(t *testing.T) {
	c, tenant := start(t)
	fn := c.Deploy(t, tenant, "hello", "echo hello", framework.Scaled(fissionv1.ExecutorDeployment, 1, 2), func(fn *fissionv1.Function) {
		fn.Spec.InvokeStrategy.ExecutionStrategy.Metrics = []autoscalingv2.MetricSpec{{Type: "Guess"}}
	})
	c.AwaitBody(t, tenant, "/hello", "hello")
	wantContains(t, c.AwaitCondition(t, fn, lodgev1.ConditionScalable, "False", lodgev1.ReasonAutoscalerRefused).Message, "Guess")
}

func TestChangingTheExecutorTypeLosesNoCall(t *testing.T) {
	c, tenant := start(t)
	fn := c.Deploy(t, tenant, "hello", "echo hello")
	c.AwaitBody(t, tenant, "/hello", "hello")
	load := startTraffic(t, c, tenant, "/hello")

	for _, to := range []fissionv1.ExecutorType{fissionv1.ExecutorDeployment, fissionv1.ExecutorPool} {
		from := fn.Spec.Executor()
		framework.Update(t, c, fn, framework.Scaled(to, 1, 2))
		awaitLive(t, c, fn, "echo hello")
		awaitPods(t, c, tenant, client.MatchingLabels{fissionv1.LabelExecutorType: string(from)}, 0)
		load.next(t, 4)
	}
	d, hpa := objectsOf(fn)
	c.AwaitGone(t, d)
	c.AwaitGone(t, hpa)
}

func TestContainerFunction(t *testing.T) {
	framework.NeedsProgram(t, "node")
	c, tenant := start(t)
	secret := &corev1.Secret{ObjectMeta: framework.Meta(tenant, "db"), Data: map[string][]byte{"PASSWORD": []byte("one")}}
	container := func(name, image string) *fissionv1.Function {
		return framework.Function(tenant, name, "", framework.Scaled(fissionv1.ExecutorContainer, 1, 1), func(fn *fissionv1.Function) {
			fn.Spec.Package, fn.Spec.Secrets = fissionv1.FunctionPackage{}, []fissionv1.Reference{{Name: "db"}}
			fn.Spec.PodSpec = &corev1.PodSpec{Containers: []corev1.Container{{
				Name: name, Image: image, Ports: []corev1.ContainerPort{{ContainerPort: 8000}},
				Command: []string{"node", "-e", `require("http").createServer((_, res) => res.end(process.env.PASSWORD)).listen(process.env.PORT, "127.0.0.1")`},
			}}}
		})
	}
	foreign := container("foreign", "example.com/web:1")
	c.Create(t, secret, container("web", c.Images["node"].Image), framework.HTTPTrigger(tenant, "web", "/web"), foreign)
	wantContains(t, c.AwaitNotReady(t, foreign, lodgev1.ReasonImagePullFailed), "example.com/web:1")

	c.AwaitBody(t, tenant, "/web", "one")
	startTraffic(t, c, tenant, "/web")
	framework.Update(t, c, secret, func(s *corev1.Secret) { s.Data["PASSWORD"] = []byte("two") })
	c.AwaitBody(t, tenant, "/web", "two")
}
