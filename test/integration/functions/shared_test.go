package functions

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/test/framework"
)

func startSharing(t *testing.T, spec lodgev1.TenantPlanSpec) (*framework.Cluster, framework.Sharing) {
	t.Parallel()
	c := framework.Shared(t)
	return c, c.Share(t, spec)
}

func TestSharedSpareServesAsAnOwnPodDoes(t *testing.T) {
	c, sharing := startSharing(t, lodgev1.TenantPlanSpec{Resources: lodgev1.Resources{
		DefaultLimits: corev1.ResourceList{corev1.ResourceMemory: resource.MustParse("200Mi")},
	}})
	tenant := sharing.Tenant(t, "binary", func(env *fissionv1.Environment) {
		env.Spec.TerminationGracePeriod = 7
		env.Spec.Runtime.Container = &corev1.Container{Name: env.Name} // as Fission's CLI writes it
		env.Spec.Runtime.PodSpec = &corev1.PodSpec{Containers: []corev1.Container{{Name: env.Name}}}
	})
	c.Create(t, password(tenant, "first"), &corev1.ConfigMap{ObjectMeta: framework.Meta(tenant, "site"), Data: map[string]string{"title": "shop"}})
	script := `echo "$LODGE_TENANT $PASSWORD $(cat $LODGE_ROOT/secrets/` + tenant + `/db/PASSWORD) $(cat $LODGE_ROOT/configs/` + tenant + `/site/title)"`
	fn := c.Deploy(t, tenant, "web", script, with(t, `secrets: [{name: db}], configmaps: [{name: site}], envFrom: [{secretRef: {name: db}}]`))
	c.AwaitBody(t, tenant, "/web", tenant+" first first shop")

	first := c.AwaitBorrowed(t, tenant, 1)[0]
	awaitPods(t, c, tenant, nil, 0)
	if got := first.Spec.Containers[0].Resources.Limits.Memory(); got.String() != "200Mi" {
		t.Errorf("the runtime's limit is %s, want the plan's default", got)
	}
	for _, volume := range first.Spec.Volumes {
		if volume.Projected != nil {
			t.Errorf("the pod has the volume %s, which may hold a token", volume.Name)
		}
	}
	framework.Await(t, c, fn, func(fn *fissionv1.Function) error {
		if fn.Status.Pods != 1 || fn.Status.SharedPods != 1 {
			return fmt.Errorf("has %d pods, %d of them shared", fn.Status.Pods, fn.Status.SharedPods)
		}
		return nil
	})
	framework.Eventually(t, func() error {
		charged := fmt.Sprintf(`lodge_usage_pod_seconds_total{function="web",tenant=%q}`, tenant)
		if !strings.Contains(scrape(t, c, c.Lodge.Executors[0]), charged) {
			return fmt.Errorf("the executor exports no %s", charged)
		}
		return nil
	})

	setPassword(t, c, tenant, "second")
	c.AwaitBody(t, tenant, "/web", tenant+" second second shop")
	c.AwaitGone(t, &first)
}

func TestSharedPodEndsWithItsUse(t *testing.T) {
	namespace := func(tenant string) *corev1.Namespace {
		return &corev1.Namespace{ObjectMeta: framework.Meta("", tenant)}
	}
	for name, end := range map[string]func(*testing.T, *framework.Cluster, framework.Sharing, *fissionv1.Function){
		"idle": func(t *testing.T, c *framework.Cluster, _ framework.Sharing, fn *fissionv1.Function) {
			framework.Update(t, c, fn, with(t, "idletimeout: 1"))
		},
		"suspended": func(t *testing.T, c *framework.Cluster, _ framework.Sharing, fn *fissionv1.Function) {
			framework.Update(t, c, namespace(fn.Namespace), func(ns *corev1.Namespace) { ns.Labels[lodgev1.Suspended] = "true" })
		},
		"offboarded": func(t *testing.T, c *framework.Cluster, _ framework.Sharing, fn *fissionv1.Function) {
			c.Unlabel(t, fn.Namespace)
		},
		"namespace deleted": func(t *testing.T, c *framework.Cluster, _ framework.Sharing, fn *fissionv1.Function) {
			c.Delete(t, namespace(fn.Namespace))
		},
		"egress closed": func(t *testing.T, c *framework.Cluster, sharing framework.Sharing, _ *fissionv1.Function) {
			framework.Update(t, c, sharing.Plan, func(plan *lodgev1.TenantPlan) { plan.Spec.Egress = lodgev1.EgressClosed })
		},
	} {
		t.Run(name, func(t *testing.T) {
			c, sharing := startSharing(t, lodgev1.TenantPlanSpec{})
			tenant := sharing.Tenant(t, "binary")
			fn := c.Deploy(t, tenant, "web", "echo hello")
			c.AwaitBody(t, tenant, "/web", "hello")
			pod := c.AwaitBorrowed(t, tenant, 1)[0]
			end(t, c, sharing, fn)
			c.AwaitGone(t, &pod)
		})
	}
}

func TestSharedPodsCountAgainstThePlan(t *testing.T) {
	for name, spec := range map[string]lodgev1.TenantPlanSpec{
		"pods": {Limits: lodgev1.Limits{Pods: new(int32(1))}},
		"total": {Resources: lodgev1.Resources{
			DefaultLimits: corev1.ResourceList{corev1.ResourceMemory: resource.MustParse("200Mi")},
			Total:         corev1.ResourceList{corev1.ResourceLimitsMemory: resource.MustParse("400Mi")},
		}},
	} {
		t.Run(name, func(t *testing.T) {
			c, sharing := startSharing(t, spec)
			tenant := sharing.Tenant(t, "binary")
			c.Deploy(t, tenant, "first", "echo first")
			c.Deploy(t, tenant, "second", "echo second")
			c.AwaitBody(t, tenant, "/first", "first")
			first := c.AwaitBorrowed(t, tenant, 1)[0]
			c.AwaitBody(t, tenant, "/second", "second")
			for _, pod := range pods(t, c, framework.SharedNamespace, nil) {
				if pod.UID == first.UID {
					t.Error("the second function has a pod, and the first still has its own")
				}
			}
		})
	}
}

func TestWhatCannotShareSaysWhy(t *testing.T) {
	c, sharing := startSharing(t, lodgev1.TenantPlanSpec{})
	tenant := sharing.Tenant(t, "binary")
	own := c.Deploy(t, tenant, "own", "echo own", annotated(lodgev1.AnnotationOwnPod, "true"))
	tuned := c.Environment(tenant, "tuned", func(env *fissionv1.Environment) {
		env.Spec.Runtime.Container = &corev1.Container{Env: []corev1.EnvVar{{Name: "COLOUR", Value: "red"}}}
	})
	c.Create(t, tuned)
	c.DeployOn(t, tuned.Name, tenant, "colour", "echo $COLOUR")
	c.AwaitBody(t, tenant, "/own", "own")
	c.AwaitBody(t, tenant, "/colour", "red")
	awaitPods(t, c, tenant, nil, 2)
	wantContains(t, c.AwaitCondition(t, tuned, lodgev1.ConditionSharedSpares, metav1.ConditionFalse, lodgev1.ReasonNeedsOwnPods).Message, "spec.runtime.container")
	wantContains(t, c.AwaitCondition(t, own, lodgev1.ConditionSharedSpares, metav1.ConditionFalse, lodgev1.ReasonNeedsOwnPods).Message, lodgev1.AnnotationOwnPod)
}

func TestOwnSpareGoesFirst(t *testing.T) {
	c, sharing := startSharing(t, lodgev1.TenantPlanSpec{})
	tenant := sharing.Tenant(t, "binary", poolsize(1))
	awaitSpares(t, c, c.Environment(tenant, "binary"), 1)
	c.Deploy(t, tenant, "web", "echo hello")
	c.AwaitBody(t, tenant, "/web", "hello")
	awaitPods(t, c, tenant, of("web"), 1)
}

func TestPoolEndsWithItsLastUser(t *testing.T) {
	c, sharing := startSharing(t, lodgev1.TenantPlanSpec{})
	tenant := sharing.Tenant(t, "binary")
	c.Delete(t, c.Environment(tenant, "binary"))
	framework.Eventually(t, func() error {
		for _, pod := range pods(t, c, framework.SharedNamespace, nil) {
			if pod.Annotations["lodge.dev/shared-plan"] == sharing.Plan.Name {
				return fmt.Errorf("pod %s is left", pod.Name)
			}
		}
		return nil
	})
}

// It stops the shared executor, so it is not parallel.
func TestSharedPodsKeepTheirTenantsUnderANewLeader(t *testing.T) {
	c := framework.Shared(t)
	sharing := c.Share(t, lodgev1.TenantPlanSpec{})
	warm, loading, late := sharing.Tenant(t, "binary"), sharing.Tenant(t, "binary"), sharing.Tenant(t, "binary")
	c.Deploy(t, warm, "web", "echo $LODGE_TENANT")
	c.Deploy(t, late, "web", "echo $LODGE_TENANT")
	c.AwaitBody(t, warm, "/web", warm)
	warmPod := c.AwaitBorrowed(t, warm, 1)[0]

	asked, resume := make(chan struct{}), make(chan struct{})
	began, finish := sync.OnceFunc(func() { close(asked) }), sync.OnceFunc(func() { close(resume) })
	files := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		began()
		<-resume
		fmt.Fprint(w, "echo $LODGE_TENANT")
	}))
	defer files.Close()
	defer finish()
	c.Create(t, framework.Package(loading, "web", "binary", "", func(pkg *fissionv1.Package) { pkg.Spec.Deployment = fissionv1.Archive{URL: files.URL} }),
		framework.Function(loading, "web", "binary", annotated(lodgev1.AnnotationPreload, "true")), framework.HTTPTrigger(loading, "web", "/web"))
	framework.Eventually(t, func() error {
		select {
		case <-asked:
			return nil
		default:
			return fmt.Errorf("no pod has begun to load")
		}
	})
	c.Lodge.Restart(t, c.Lodge.Executors[0])
	c.AwaitBody(t, late, "/web", late)
	finish()

	c.AwaitBody(t, loading, "/web", loading)
	c.AwaitBorrowed(t, loading, 1)
	c.AwaitBody(t, warm, "/web", warm)
	if after := c.AwaitBorrowed(t, warm, 1)[0]; after.UID != warmPod.UID {
		t.Errorf("pod %s serves, want %s still", after.Name, warmPod.Name)
	}
}
