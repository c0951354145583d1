package cli_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/client/doctor"
	"lodge.dev/lodge/test/framework"
)

// fault is what a test expects of a check. Its detail and remedy are parts of the real ones.
type fault struct{ link, reason, detail, remedy string }

func (f fault) is(check doctor.Check) bool {
	return check.Verdict == doctor.Fault && check.Link == f.link && check.Reason == f.reason &&
		strings.Contains(check.Detail, f.detail) && check.Remedy != "" && strings.Contains(check.Remedy, f.remedy)
}

func (u user) doctor(args ...string) (doctor.Report, *command) {
	u.t.Helper()
	run := u.run(append([]string{"doctor", "-o", "json"}, args...)...)
	var report doctor.Report
	if err := json.Unmarshal([]byte(run.stdout.String()), &report); err != nil || report.Healthy != (run.status == 0) {
		u.t.Fatalf("exit status %d, %v: %s", run.status, err, run)
	}
	return report, run
}

// finds waits until the doctor reports each of some faults, and returns the first.
func (u user) finds(namespace string, faults ...fault) (first doctor.Check) {
	u.t.Helper()
	framework.Eventually(u.t, func() error {
		report, run := u.doctor(namespace)
		for _, want := range slices.Backward(faults) {
			i := slices.IndexFunc(report.Checks, want.is)
			if i < 0 || report.Healthy {
				return fmt.Errorf("want %+v: %s", want, run)
			}
			first = report.Checks[i]
		}
		return nil
	})
	return first
}

func (u user) findsNothing(namespace string) {
	u.t.Helper()
	framework.Eventually(u.t, func() error {
		if report, run := u.doctor(namespace); !report.Healthy || report.Count(doctor.Warning) > 0 {
			return fmt.Errorf("want nothing amiss: %s", run)
		}
		return nil
	})
}

func preload(fn *fissionv1.Function) {
	fn.Annotations = map[string]string{lodgev1.AnnotationPreload: "true"}
}

func namespaceOf(name string) *corev1.Namespace {
	return &corev1.Namespace{ObjectMeta: framework.Meta("", name)}
}

func TestDoctorFindsTheLabel(t *testing.T) {
	t.Parallel()
	const key = fissionv1.LabelNamespaceManaged
	for detail, plant := range map[string]func(*corev1.Namespace){
		"lacks the label":                      func(*corev1.Namespace) {},
		`label fission.io/managed="True"`:      func(ns *corev1.Namespace) { ns.Labels[key] = "True" },
		`label fission.io/managed="yes"`:       func(ns *corev1.Namespace) { ns.Labels[key] = "yes" },
		`annotation fission.io/managed="true"`: func(ns *corev1.Namespace) { ns.Annotations[key] = "true" },
		`label fission.io.managed="true"`:      func(ns *corev1.Namespace) { ns.Labels["fission.io.managed"] = "true" },
	} {
		t.Run(strings.ReplaceAll(detail, "/", " "), func(t *testing.T) {
			t.Parallel()
			c := framework.Shared(t)
			op, namespace := operator(t, c), c.Namespace(t, plant)
			c.Deploy(t, namespace, namespace, "echo")
			op.finds(namespace, fault{"label", lodgev1.ReasonNotATenant, detail, "lodge tenant add " + namespace})
			op.run("doctor").says("label " + namespace + ": NotATenant")
			op.ok("tenant", "add", namespace)
			op.findsNothing(namespace)
		})
	}
}

func TestDoctorFindsPlantedFaults(t *testing.T) {
	t.Parallel()
	c := framework.Shared(t)
	tests := map[string]struct {
		plant func(t *testing.T, tenant string)
		want  fault
	}{
		"wrong image": {func(t *testing.T, tenant string) {
			c.Create(t, c.Environment(tenant, "binary", func(env *fissionv1.Environment) { env.Spec.Runtime.Image = "local/missing:1" }))
			c.Deploy(t, tenant, "hello", "echo", preload)
		}, fault{"Function", lodgev1.ReasonImagePullFailed, "local/missing:1", "kubectl edit environments"}},
		"full quota": {func(t *testing.T, tenant string) {
			quota := &corev1.ResourceQuota{ObjectMeta: framework.Meta(tenant, "tight")}
			quota.Spec.Hard = corev1.ResourceList{corev1.ResourcePods: resource.MustParse("0")}
			c.Create(t, quota)
			operator(t, c).finds(tenant, fault{"quota", lodgev1.ReasonQuotaExceeded, "pods 0 of 0", ""})
			c.Deploy(t, tenant, "hello", "echo", preload)
		}, fault{"Function", lodgev1.ReasonQuotaExceeded, "tight", "kubectl describe resourcequota"}},
		"Pod Security": {func(t *testing.T, tenant string) {
			framework.Update(t, c, namespaceOf(tenant), func(ns *corev1.Namespace) { ns.Labels["pod-security.kubernetes.io/enforce"] = "restricted" })
			c.Create(t, c.Environment(tenant, "binary"))
			operator(t, c).finds(tenant, fault{"Environment", lodgev1.ReasonPodRefused, "would violate PodSecurity", ""})
			c.Deploy(t, tenant, "hello", "echo", preload)
		}, fault{"Function", lodgev1.ReasonPodRefused, "PodSecurity", "podSecurity: restricted"}},
		"missing Secret": {func(t *testing.T, tenant string) {
			c.Deploy(t, tenant, "hello", "echo", func(fn *fissionv1.Function) { fn.Spec.Secrets = []fissionv1.Reference{{Name: "db"}} })
		}, fault{"Function", lodgev1.ReasonSecretNotFound, `"db"`, "kubectl create secret"}},
		"syntax error": {func(t *testing.T, tenant string) {
			c.Deploy(t, tenant, "hello", "if", preload)
		}, fault{"Function", lodgev1.ReasonLoadFailed, "sh cannot run", "lodge logs hello"}},
		"failed build": {func(t *testing.T, tenant string) {
			c.Create(t, c.Environment(tenant, "binary"), framework.Package(tenant, "hello", "binary", "", func(pkg *fissionv1.Package) {
				pkg.Spec.Source, pkg.Spec.Deployment, pkg.Spec.BuildCommand = framework.Literal("echo"), fissionv1.Archive{}, "false"
			}))
		}, fault{"Package", lodgev1.ReasonBuildFailed, "", "kubectl get package hello"}},
		"missing Function": {func(t *testing.T, tenant string) {
			c.Create(t, framework.HTTPTrigger(tenant, "ghost", "/"+tenant))
		}, fault{"HTTPTrigger", lodgev1.ReasonFunctionNotFound, "ghost", "lodge deploy"}},
		"suspension": {func(t *testing.T, tenant string) {
			operator(t, c).ok("tenant", "suspend", tenant)
		}, fault{"suspension", lodgev1.ReasonSuspended, "", "lodge tenant resume"}},
		"unknown plan": {func(t *testing.T, tenant string) {
			framework.Update(t, c, namespaceOf(tenant), func(ns *corev1.Namespace) { ns.Annotations = map[string]string{lodgev1.AnnotationPlan: "gold"} })
		}, fault{"plan", lodgev1.ReasonPlanNotFound, "gold", "--plan"}},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			tenant := c.Tenant(t)
			operator(t, c).findsNothing(tenant)
			tt.plant(t, tenant)
			operator(t, c).finds(tenant, tt.want)
			customer(t, c, tenant, "edit").finds(tenant, tt.want)
		})
	}
}

// The route answers on the tenant's own host, so the tenant works.
func TestDoctorWarnsOfARouteLostToAnotherTenant(t *testing.T) {
	t.Parallel()
	c := framework.Shared(t)
	tenant := c.Tenant(t)
	rival, name := c.Tenant(t), framework.Unique("contested")
	c.Deploy(t, rival, name, "echo")
	c.AwaitReady(t, framework.HTTPTrigger(rival, name, ""))
	// Age is counted in seconds.
	older := framework.Await(t, c, framework.HTTPTrigger(rival, name, ""), nil).CreationTimestamp
	framework.Eventually(t, func() error {
		probe := &corev1.ConfigMap{ObjectMeta: framework.Meta(tenant, "clock")}
		framework.Must(t, c.Client.Create(t.Context(), probe, client.DryRunAll))
		if probe.CreationTimestamp.Sub(older.Time).Seconds() < 2 {
			return fmt.Errorf("the server's clock reads %s", probe.CreationTimestamp)
		}
		return nil
	})
	c.Deploy(t, tenant, name, "echo")
	for _, u := range []user{operator(t, c), customer(t, c, tenant, "edit")} {
		framework.Eventually(t, func() error {
			return u.run("doctor", tenant).has("WARNING HTTPTrigger "+tenant+"/"+name+": RouteConflict", "kubectl edit httptrigger", "FAULTS=0")
		})
		u.ok("doctor", tenant)
	}
	customer(t, c, tenant, "edit").ok("doctor").omits(rival)
}

func TestDoctorFindsAPlanThatAllowsNoCall(t *testing.T) {
	t.Parallel()
	none := new(int32(0))
	for limit, limits := range map[string]lodgev1.Limits{"pods": {Pods: none}, "callsInFlight": {CallsInFlight: none}, "callsPerSecond": {CallsPerSecond: none}} {
		t.Run(limit, func(t *testing.T) {
			t.Parallel()
			c := framework.Shared(t)
			plan := &lodgev1.TenantPlan{ObjectMeta: framework.Meta("", framework.Unique("closed")), Spec: lodgev1.TenantPlanSpec{Limits: limits}}
			c.Create(t, plan)
			tenant := c.Tenant(t, func(ns *corev1.Namespace) { ns.Annotations[lodgev1.AnnotationPlan] = plan.Name })
			c.Deploy(t, tenant, "hello", "echo")
			for _, u := range []user{operator(t, c), customer(t, c, tenant, "edit")} {
				u.finds(tenant,
					fault{"plan", lodgev1.ReasonLimitExceeded, limit + " to 0", "--plan"},
					fault{"Function", lodgev1.ReasonLimitExceeded, limit + " to 0", ""},
					fault{"HTTPTrigger", lodgev1.ReasonLimitExceeded, "hello does not answer", ""})
			}
			framework.Update(t, c, plan, func(plan *lodgev1.TenantPlan) { plan.Spec.Limits = lodgev1.Limits{} })
			customer(t, c, tenant, "edit").findsNothing(tenant)
		})
	}
}

// The tests below disturb the whole install, so they do not run in parallel.

func TestDoctorChecksThePlatformAlone(t *testing.T) {
	c := framework.Shared(t)
	plan := &lodgev1.TenantPlan{ObjectMeta: framework.Meta("", framework.Unique("open"))}
	c.Create(t, plan)
	defer c.Delete(t, plan)
	op, tenant := operator(t, c), c.Tenant(t)
	c.Deploy(t, tenant, "typo", "if", preload)
	op.finds(tenant, fault{"Function", lodgev1.ReasonLoadFailed, "", ""})

	op.fails("doctor").says("FAULT Function " + tenant + "/typo")
	op.ok("doctor", "--platform").says("WARNING strangers "+plan.Name+": OpenToStrangers", "ok connectors", "add --probe-network", "FAULTS=0").omits("typo")
	op.fails("doctor", "--platform", tenant).says("takes no NAMESPACE")
	op.ok("doctor", "--platform", "--probe-network").says("skipped network: NetworkPolicies were not tried", "executor's Deployment")
	customer(t, c, tenant, "edit").ok("doctor", "--platform", "--probe-network").says("were not tried: you may not create pods")
}

func TestDoctorFindsAndMendsMissingRights(t *testing.T) {
	c := framework.Shared(t)
	for _, tt := range []struct {
		role, verb, resource, link string
		stopsOnboarding            bool
	}{
		{"lodge-executor", "bind", "clusterroles", "rights", true},
		{"lodge-tenant-executor", "create", "localsubjectaccessreviews", "grants", true},
		{"lodge-router", "list", "namespaces", "rights", false},
	} {
		t.Run(tt.verb+" "+tt.resource, func(t *testing.T) {
			op, role := operator(t, c), &rbacv1.ClusterRole{ObjectMeta: framework.Meta("", tt.role)}
			framework.Update(t, c, role, func(role *rbacv1.ClusterRole) {
				for i := range role.Rules {
					if rule := &role.Rules[i]; slices.Contains(rule.Resources, tt.resource) {
						rule.Verbs[slices.Index(rule.Verbs, tt.verb)] = "nothing"
					}
				}
			})
			missing := fault{tt.link, lodgev1.ReasonMissingRight, tt.verb + " " + tt.resource, "kubectl patch clusterrole " + tt.role}
			op.finds("default", missing)

			tenant := c.Namespace(t, framework.Managed)
			if tt.stopsOnboarding {
				customer(t, c, tenant, "edit").finds(tenant, fault{"Tenant", lodgev1.ReasonMissingRight, missing.detail, ""})
			}
			patch := regexp.MustCompile(`-p '(.*)'`).FindStringSubmatch(op.finds(tenant, missing).Remedy)[1]
			framework.Must(t, c.Client.Patch(t.Context(), role, client.RawPatch(types.JSONPatchType, []byte(patch))))
			op.findsNothing(tenant)
		})
	}
}

func TestWhileTheExecutorIsDown(t *testing.T) {
	c := framework.Shared(t)
	op, tenant := operator(t, c), c.Tenant(t)
	c.AwaitReady(t, c.Deploy(t, tenant, "cold", "echo"), c.Deploy(t, tenant, "warm", "echo hi"))
	c.AwaitBody(t, tenant, "/warm", "hi")
	framework.Await(t, c, framework.Function(tenant, "warm", "binary"), func(fn *fissionv1.Function) error {
		if labelled := c.Pods(t, tenant, map[string]string{fissionv1.LabelFunctionName: "warm"}); fn.Status.Pods == 0 || len(labelled) == 0 {
			return fmt.Errorf("it has no pod: %+v", fn.Status)
		}
		return nil
	})
	c.Lodge.Executors[0].Stop()
	defer c.Lodge.Restart(t, c.Lodge.Executors[0])

	fresh := c.Namespace(t, framework.Managed)
	c.Deploy(t, tenant, "secretive", "echo", func(fn *fissionv1.Function) { fn.Spec.Secrets = []fissionv1.Reference{{Name: "db"}} })
	c.Create(t, framework.Function(tenant, "homeless", "nope"), framework.HTTPTrigger(tenant, "ghost", "/ghost"))
	before := written(t, c, tenant)
	verify, add := op.start("verify", "--timeout", "15s"), op.start("tenant", "add", fresh, "--timeout", "15s")
	op.finds(tenant,
		fault{"component", doctor.ReasonComponentDown, "no executor", "kubectl logs"},
		fault{"Function", doctor.ReasonComponentDown, "no call is answered", ""},
		fault{"HTTPTrigger", doctor.ReasonComponentDown, "cold does not answer", ""},
		fault{"Function", lodgev1.ReasonSecretNotFound, "db", ""},
		fault{"Function", lodgev1.ReasonEnvironmentNotFound, "nope", ""},
		fault{"HTTPTrigger", lodgev1.ReasonFunctionNotFound, "ghost", ""})
	op.fails("doctor", tenant).says("ok Function " + tenant + "/warm")
	if !slices.Equal(before, written(t, c, tenant)) {
		t.Error("the doctor changed something")
	}
	op.finds(fresh, fault{"Tenant", doctor.ReasonNotReported, "", ""})
	op.ok("tenant", "list").says(fresh + " Unknown")
	add.exits(1).says("timed out", "lodge doctor "+fresh)
	verify.exits(1).says("FAIL 3. Lodge picks it up", "the executor has not picked up", "PASS=2 FAIL=1")
}

func TestOwnNamespace(t *testing.T) {
	c := framework.Shared(t)
	op := operator(t, c)
	for _, name := range []string{framework.LodgeNamespace, "kube-system"} {
		// The cluster says where Lodge is, whatever the flag does.
		op.fails("tenant", "add", name, "--lodge-namespace=elsewhere").says("can never be a tenant")
		op.fails("tenant", "describe", name).says("can never be a tenant")
		if labels := framework.Await(t, c, namespaceOf(name), nil).Labels; labels[fissionv1.LabelNamespaceManaged] != "" {
			t.Errorf("%s was labelled", name)
		}

		framework.Update(t, c, namespaceOf(name), framework.Managed)
		op.finds(name, fault{"label", lodgev1.ReasonNotATenant, "can never be a tenant", "lodge tenant remove " + name})
		op.fails("doctor").says("label " + name + ": NotATenant")
		op.ok("tenant", "list").omits(name)
		op.ok("tenant", "remove", name)
		op.run("doctor").omits("label " + name)
	}

	overwritten := &networkingv1.NetworkPolicy{ObjectMeta: framework.Meta(framework.LodgeNamespace, "overwritten")}
	overwritten.Labels = map[string]string{"app.kubernetes.io/part-of": "lodge", lodgev1.LabelRole: lodgev1.RoleTenant}
	c.Create(t, overwritten)
	defer c.Delete(t, overwritten)
	op.finds("default", fault{"NetworkPolicy", doctor.ReasonNotInstalled, "overwritten", "kubectl delete networkpolicy"})
}
