//go:build e2e

package e2e_test

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/test/framework"
)

// onPlan creates a plan for as long as the test runs, and returns the edit that puts a Namespace on it.
func onPlan(t *testing.T, c *framework.Cluster, spec lodgev1.TenantPlanSpec) func(*corev1.Namespace) {
	plan := &lodgev1.TenantPlan{ObjectMeta: framework.Meta("", framework.Unique(t.Name())), Spec: spec}
	c.Create(t, plan)
	t.Cleanup(func() { framework.Must(t, c.Client.Delete(context.Background(), plan)) })
	return func(ns *corev1.Namespace) {
		metav1.SetMetaDataAnnotation(&ns.ObjectMeta, lodgev1.AnnotationPlan, plan.Name)
	}
}

// freePlan is the first plan of the docs, but for this cluster's images.
func freePlan(t *testing.T) lodgev1.TenantPlanSpec {
	page, err := os.ReadFile("../../docs/host/plans.md")
	framework.Must(t, err)
	_, example, _ := strings.Cut(string(page), "```yaml\n")
	example, _, _ = strings.Cut(example, "---\n")
	var plan lodgev1.TenantPlan
	framework.Must(t, yaml.UnmarshalStrict([]byte(example), &plan))
	if plan.Name != "free" {
		t.Fatalf("the first plan in the docs is %q, want free", plan.Name)
	}
	plan.Spec.AllowedImages = nil
	return plan.Spec
}

// deployEcho deploys a function that answers with its name, to the Environment "binary".
func deployEcho(t *testing.T, c *framework.Cluster, tenant, name string, edits ...func(*fissionv1.Function)) (path string) {
	return deploy(t, c, framework.Function(tenant, name, "binary", edits...), framework.Package(tenant, name, "binary", "echo "+name))
}

// allPods includes those that are being deleted.
func allPods(t *testing.T, c *framework.Cluster, tenant string) []corev1.Pod {
	var pods corev1.PodList
	framework.Must(t, c.Client.List(t.Context(), &pods, client.InNamespace(tenant)))
	return pods.Items
}

// lostNode registers a Node without a kubelet, so that a pod on it never finishes
// terminating. A finalizer would not do: the kubelet would mark the pod as ended.
func lostNode(t *testing.T, c *framework.Cluster) string {
	name := framework.Unique("lost")
	node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{corev1.LabelHostname: name}}}
	node.Spec.Taints = []corev1.Taint{{Key: name, Effect: corev1.TaintEffectNoSchedule}}
	node.Status.Capacity = corev1.ResourceList{
		corev1.ResourcePods: resource.MustParse("10"), corev1.ResourceCPU: resource.MustParse("10"),
		corev1.ResourceMemory: resource.MustParse("10Gi"), corev1.ResourceEphemeralStorage: resource.MustParse("100Gi"),
	}
	c.Create(t, node)
	// Kubernetes then deletes its pods.
	t.Cleanup(func() { framework.Must(t, c.Client.Delete(context.Background(), node)) })
	return name
}

// It is not parallel: a tenant's spares start last, so they would wait for all the other tests' pods.
func TestLostNode(t *testing.T) {
	const limit = 4
	c := framework.Shared(t)
	node := lostNode(t, c)
	tenant := c.Tenant(t, onPlan(t, c, lodgev1.TenantPlanSpec{Limits: lodgev1.Limits{Pods: new(int32(limit))}}))
	stranded := c.Environment(tenant, "stranded", func(env *fissionv1.Environment) {
		env.Spec.Poolsize = limit
		env.Spec.Runtime.PodSpec = &corev1.PodSpec{
			Containers:   []corev1.Container{},
			NodeSelector: map[string]string{corev1.LabelHostname: node},
			Tolerations:  []corev1.Toleration{{Operator: corev1.TolerationOpExists}},
		}
	})
	awaitStranded := func(terminating bool) {
		t.Helper()
		framework.Eventually(t, func() error {
			count := 0
			for _, pod := range allPods(t, c, tenant) {
				if pod.Spec.NodeName == node && terminating == (pod.DeletionTimestamp != nil) {
					count++
				}
			}
			if count != limit {
				return fmt.Errorf("%d pods are on the lost node with terminating=%t, want %d", count, terminating, limit)
			}
			return nil
		})
	}
	c.Create(t, stranded)
	awaitStranded(false)
	framework.Await(t, c, &corev1.ResourceQuota{ObjectMeta: framework.Meta(tenant, "lodge")}, func(quota *corev1.ResourceQuota) error {
		if used := quota.Status.Used.Pods().Value(); used != limit {
			return fmt.Errorf("counts %d pods, want %d", used, limit)
		}
		return nil
	})
	c.Delete(t, stranded)
	awaitStranded(true)

	c.Create(t, c.Environment(tenant, "binary"))
	c.AwaitBody(t, tenant, deployEcho(t, c, tenant, "hello"), "hello")
}

// It is not parallel, for the same reason: its build and its preload yield to other tenants' first calls.
func TestBuildRoom(t *testing.T) {
	c := framework.Shared(t)
	plan := freePlan(t)
	tenant := c.Tenant(t, onPlan(t, c, plan))
	c.Create(t, c.Environment(tenant, "binary"))
	paths := map[string]string{}
	for i := range *plan.Limits.Pods {
		name := fmt.Sprint("warm", i)
		paths[name] = deployEcho(t, c, tenant, name)
	}
	awaitAll := func() {
		t.Helper()
		for name, path := range paths {
			c.AwaitBody(t, tenant, path, name)
		}
	}
	awaitAll()
	if pods := c.Pods(t, tenant, nil); len(pods) != len(paths) {
		t.Fatalf("the tenant has %d pods, want all %d of its plan", len(pods), len(paths))
	}

	// The calls keep every pod from idling out.
	var callers sync.WaitGroup
	t.Cleanup(callers.Wait)
	for _, path := range paths {
		callers.Go(func() {
			for {
				select {
				case <-t.Context().Done():
					return
				case <-time.After(10 * time.Second):
					_, _ = c.Do(t.Context(), framework.Request{Tenant: tenant, Path: path})
				}
			}
		})
	}
	dir := t.TempDir()
	framework.Must(t, os.CopyFS(dir, fstest.MapFS{"build.sh": {Data: []byte("echo 'echo built' >main.sh")}, "main.sh": {Data: []byte("echo source")}}))
	customer := framework.WriteKubeconfig(t, c.Editor(t, tenant), tenant)
	lodge(t, customer, "deploy", dir, "--name", "new", "--env", "binary", "--runtime", "binary", "--route", "/"+tenant+"/new", "--timeout", framework.Timeout.String())
	// Four functions now take turns on three pods, so any one call may be asked to come again.
	c.AwaitBody(t, tenant, "/"+tenant+"/new", "built")
	awaitAll()
}

func TestDowngrade(t *testing.T) {
	t.Parallel()
	c := framework.Shared(t)
	free := onPlan(t, c, freePlan(t))
	tenant := c.Tenant(t, onPlan(t, c, lodgev1.TenantPlanSpec{}))
	c.Create(t, c.Environment(tenant, "binary"))
	c.AwaitBody(t, tenant, deployEcho(t, c, tenant, "big", framework.Scaled(fissionv1.ExecutorDeployment, 2, 2), func(fn *fissionv1.Function) {
		fn.Spec.Resources = corev1.ResourceRequirements{Requests: memory("32Mi"), Limits: memory("1Gi")}
	}), "big")
	big := framework.Await(t, c, framework.Function(tenant, "big", ""), func(fn *fissionv1.Function) error {
		if fn.Status.Pods != 2 {
			return fmt.Errorf("has %d pods, want 2", fn.Status.Pods)
		}
		return nil
	})
	pods, small := allPods(t, c, tenant), deployEcho(t, c, tenant, "small")

	framework.Update(t, c, &corev1.Namespace{ObjectMeta: framework.Meta("", tenant)}, free)
	for _, pod := range pods {
		c.AwaitGone(t, &pod)
	}
	framework.Await(t, c, big, func(fn *fissionv1.Function) error {
		ready := meta.FindStatusCondition(fn.Status.Conditions, lodgev1.ConditionReady)
		if ready.Status != metav1.ConditionFalse || !strings.Contains(ready.Message, "memory") {
			return fmt.Errorf("does not say that it has too much memory: %+v", ready)
		}
		return nil
	})
	c.AwaitBody(t, tenant, small, "small")
}
