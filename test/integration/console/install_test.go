package console_test

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/console"
	"lodge.dev/lodge/internal/model/rights"
	"lodge.dev/lodge/test/framework"
)

const installPolicy = "lodge-console-namespaces"

func installNamespace(name string) *corev1.Namespace {
	return &corev1.Namespace{ObjectMeta: framework.Meta("", name)}
}

// installOwn returns a namespace as the console may create it.
func installOwn(name string) *corev1.Namespace {
	ns := installNamespace(name)
	ns.Labels = map[string]string{fissionv1.LabelNamespaceManaged: "true", "lodge.dev/created-by": "console"}
	ns.Annotations = map[string]string{}
	return ns
}

func installBinding(tenant string) *rbacv1.RoleBinding {
	return &rbacv1.RoleBinding{ObjectMeta: framework.Meta(tenant, rights.ConsoleBinding)}
}

func installPatch(metadata string) client.Patch {
	return client.RawPatch(types.MergePatchType, []byte(`{"metadata":`+metadata+`}`))
}

// installClient has the console's ServiceAccount. It returns once the policy is in force.
func installClient(t *testing.T, c *framework.Cluster) client.Client {
	t.Helper()
	api := framework.NewClient(t, c.Account(t, framework.ConsoleAccount))
	framework.Eventually(t, func() error {
		return installRefused(installPolicy, api.Create(t.Context(), installNamespace("bare"), client.DryRunAll))
	})
	return api
}

func installRefused(cause string, err error) error {
	if apierrors.IsForbidden(err) && strings.Contains(err.Error(), cause) {
		return nil
	}
	return errors.Join(fmt.Errorf("want a refusal that says %q", cause), err)
}

func installWantRefusal(t *testing.T, attempt, cause string, err error) {
	t.Helper()
	if err := installRefused(cause, err); err != nil {
		t.Errorf("%s: %v", attempt, err)
	}
}

func TestConsoleReachesNothingOutsideTenants(t *testing.T) {
	t.Parallel()
	c, ctx := framework.Shared(t), t.Context()
	api, tenant, outside := installClient(t, c), c.Tenant(t), c.Namespace(t)
	reads := func() []client.ObjectList {
		return []client.ObjectList{&corev1.SecretList{}, &corev1.ConfigMapList{}, &corev1.PodList{}, &fissionv1.FunctionList{}, &fissionv1.PackageList{}}
	}
	for _, list := range reads() {
		framework.Must(t, api.List(ctx, list, client.InNamespace(tenant)))
	}
	for _, ns := range []string{outside, "kube-system", framework.LodgeNamespace, lodgev1.SharedNamespace(framework.LodgeNamespace), metav1.NamespaceAll} {
		for _, list := range reads() {
			installWantRefusal(t, fmt.Sprintf("list %T in %q", list, ns), "cannot", api.List(ctx, list, client.InNamespace(ns)))
		}
	}
	key := client.ObjectKey{Namespace: framework.LodgeNamespace, Name: "lodge-mesh-key"}
	installWantRefusal(t, "read the mesh key", "cannot", api.Get(ctx, key, &corev1.Secret{}))
	installWantRefusal(t, "write a Function outside", "cannot", api.Create(ctx, framework.Function(outside, "f", "binary")))
	installWantRefusal(t, "write a plan", "cannot", api.Create(ctx, &lodgev1.TenantPlan{ObjectMeta: framework.Meta("", "mine")}))
	binding := installBinding(outside)
	binding.RoleRef = rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: rights.ConsoleRole}
	installWantRefusal(t, "bind its role outside", "cannot", api.Create(ctx, binding))
}

func TestConsoleGainsNothingInsideATenant(t *testing.T) {
	t.Parallel()
	c, ctx := framework.Shared(t), t.Context()
	api, tenant := installClient(t, c), c.Tenant(t)
	token := func(account string) error {
		return api.SubResource("token").Create(ctx, &corev1.ServiceAccount{ObjectMeta: framework.Meta(tenant, account)}, &authenticationv1.TokenRequest{})
	}
	framework.Must(t, token(string(rights.Fetcher)))
	installWantRefusal(t, "another account's token", "cannot", token("default"))
	meta := framework.Meta(tenant, "mine")
	for _, obj := range []client.Object{
		&corev1.Pod{ObjectMeta: meta}, &corev1.ServiceAccount{ObjectMeta: meta}, &rbacv1.RoleBinding{ObjectMeta: meta},
		&networkingv1.NetworkPolicy{ObjectMeta: meta}, &corev1.ResourceQuota{ObjectMeta: meta},
	} {
		installWantRefusal(t, fmt.Sprintf("create %T", obj), "cannot", api.Create(ctx, obj))
	}

	// This is a tenant in the middle of its offboarding: the label has gone, and the binding has not.
	leaving := c.Namespace(t)
	shipped := framework.Await(t, c, installBinding(tenant), nil)
	c.Create(t, &rbacv1.RoleBinding{ObjectMeta: framework.Meta(leaving, "left"), RoleRef: shipped.RoleRef, Subjects: shipped.Subjects})
	for _, ns := range []string{tenant, leaving} {
		secret := &corev1.Secret{ObjectMeta: framework.Meta(ns, "token"), Type: corev1.SecretTypeServiceAccountToken}
		secret.Annotations = map[string]string{corev1.ServiceAccountNameKey: "default"}
		framework.Eventually(t, func() error { return installRefused("lodge-token-secrets", api.Create(ctx, secret, client.DryRunAll)) })
	}
}

func TestConsoleCannotMakeANamespaceATenant(t *testing.T) {
	t.Parallel()
	c, ctx := framework.Shared(t), t.Context()
	api, outside := installClient(t, c), c.Namespace(t)
	declined := c.Namespace(t, func(ns *corev1.Namespace) { ns.Labels[fissionv1.LabelNamespaceManaged] = "false" })
	for _, name := range []string{outside, declined, "kube-system", framework.LodgeNamespace, lodgev1.SharedNamespace(framework.LodgeNamespace)} {
		for _, metadata := range []string{
			`{"labels":{"fission.io/managed":"true"}}`, `{"labels":{"fission.io/enabled":"true"}}`,
			`{"labels":{"fission.io/managed":"true","lodge.dev/created-by":"console"}}`, `{"annotations":{"lodge.dev/plan":"any"}}`,
		} {
			installWantRefusal(t, name+" "+metadata, installPolicy, api.Patch(ctx, installNamespace(name), installPatch(metadata)))
		}
		if err := api.Create(ctx, installOwn(name)); !apierrors.IsAlreadyExists(err) {
			installWantRefusal(t, "create "+name+" again", installPolicy, err)
		}
		installWantRefusal(t, "write the status of "+name, "cannot", api.Status().Patch(ctx, installNamespace(name), installPatch(`{"labels":{"fission.io/managed":"true"}}`)))
	}
	installWantRefusal(t, "delete another's", installPolicy, api.Delete(ctx, installNamespace(outside)))
	installWantRefusal(t, "delete Lodge's", installPolicy, api.Delete(ctx, installNamespace(framework.LodgeNamespace), client.DryRunAll))
}

func TestConsoleWritesOnlyLodgesKeys(t *testing.T) {
	t.Parallel()
	c, ctx := framework.Shared(t), t.Context()
	api := installClient(t, c)
	tenant := c.Tenant(t, func(ns *corev1.Namespace) {
		ns.Labels["pod-security.kubernetes.io/enforce"], ns.Annotations["owner"] = "baseline", "sales"
	})
	// The namespace "default" is a tenant by the install's list.
	for _, name := range []string{tenant, corev1.NamespaceDefault} {
		for _, metadata := range []string{
			`{"annotations":{"lodge.dev/plan":"pro","lodge.dev/hosts":"a.test","lodge.dev/host-claims":"b.test"}}`,
			`{"annotations":{"lodge.dev/suspended":"true","lodge.dev/suspension-reason":"unpaid"}}`,
			`{"labels":{"lodge.dev/suspended":"true"}}`, `{"labels":{"fission.io/managed":null,"fission.io/enabled":null}}`,
		} {
			framework.Must(t, api.Patch(ctx, installNamespace(name), installPatch(metadata), client.DryRunAll))
		}
		for _, metadata := range []string{
			`{"labels":{"team":"a"}}`, `{"labels":{"pod-security.kubernetes.io/enforce":"privileged"}}`, `{"labels":{"fission.io/enabled":"true"}}`,
			`{"labels":{"fission.io/managed":"false"}}`, `{"labels":{"lodge.dev/created-by":"console"}}`, `{"labels":{"lodge.dev/plan":"pro"}}`,
			`{"annotations":{"owner":"me"}}`, `{"annotations":{"lodge.dev/sign-up":"key"}}`, `{"annotations":{"lodge.dev/plan":"pro","other":""}}`,
			`{"finalizers":["example.com/stay"]}`, `{"generateName":"x"}`,
			`{"ownerReferences":[{"apiVersion":"v1","kind":"Namespace","name":"gone","uid":"1"}]}`,
		} {
			installWantRefusal(t, name+" "+metadata, installPolicy, api.Patch(ctx, installNamespace(name), installPatch(metadata), client.DryRunAll))
		}
	}
	for _, metadata := range []string{`{"labels":{"pod-security.kubernetes.io/enforce":null}}`, `{"labels":null}`, `{"annotations":null}`} {
		installWantRefusal(t, metadata, installPolicy, api.Patch(ctx, installNamespace(tenant), installPatch(metadata)))
	}
	installWantRefusal(t, "delete a tenant that it did not create", installPolicy, api.Delete(ctx, installNamespace(tenant)))

	framework.Must(t, api.Patch(ctx, installNamespace(tenant), installPatch(`{"labels":{"fission.io/managed":null}}`)))
	installWantRefusal(t, "take a tenant back", installPolicy, api.Patch(ctx, installNamespace(tenant), installPatch(`{"labels":{"fission.io/managed":"true"}}`)))
}

func TestConsoleCreatesAndDeletesOnlyItsOwn(t *testing.T) {
	t.Parallel()
	c, ctx := framework.Shared(t), t.Context()
	api, name := installClient(t, c), framework.Unique("own")
	for attempt, edit := range map[string]func(*corev1.Namespace){
		"no tenant":          func(ns *corev1.Namespace) { delete(ns.Labels, fissionv1.LabelNamespaceManaged) },
		"not marked":         func(ns *corev1.Namespace) { delete(ns.Labels, "lodge.dev/created-by") },
		"Kubernetes' name":   func(ns *corev1.Namespace) { ns.Name = "kube-" + name },
		"named at install":   func(ns *corev1.Namespace) { ns.Name = corev1.NamespaceDefault },
		"reserved":           func(ns *corev1.Namespace) { ns.Name = lodgev1.SharedNamespace(framework.LodgeNamespace) },
		"Pod Security":       func(ns *corev1.Namespace) { ns.Labels["pod-security.kubernetes.io/enforce"] = "privileged" },
		"another annotation": func(ns *corev1.Namespace) { ns.Annotations["scheduler.alpha.kubernetes.io/node-selector"] = "" },
		"a finalizer":        func(ns *corev1.Namespace) { ns.Finalizers = []string{"example.com/stay"} },
		"one in the spec":    func(ns *corev1.Namespace) { ns.Spec.Finalizers = []corev1.FinalizerName{"example.com/stay"} },
		"an owner": func(ns *corev1.Namespace) {
			ns.OwnerReferences = []metav1.OwnerReference{{APIVersion: "v1", Kind: "Namespace", Name: "gone", UID: "1"}}
		},
	} {
		ns := installOwn(name)
		edit(ns)
		installWantRefusal(t, attempt, installPolicy, api.Create(ctx, ns, client.DryRunAll))
	}

	own := installOwn(name)
	own.Annotations["lodge.dev/sign-up"] = "key"
	framework.Must(t, api.Create(ctx, own))
	c.AwaitReady(t, framework.TenantOf(name))
	installWantRefusal(t, "disown it", installPolicy, api.Patch(ctx, own, installPatch(`{"labels":{"lodge.dev/created-by":null}}`)))
	framework.Must(t, api.Patch(ctx, own, installPatch(`{"labels":{"fission.io/managed":null}}`)))
	framework.Must(t, api.Delete(ctx, own))
}

func TestConsoleBindingFollowsTheTenant(t *testing.T) {
	t.Parallel()
	c, ctx := framework.Shared(t), t.Context()
	api, tenant := installClient(t, c), c.Tenant(t)
	first := framework.Await(t, c, installBinding(tenant), nil).DeepCopy()
	restored := func(binding *rbacv1.RoleBinding) error {
		if binding.UID == first.UID || len(binding.Subjects) != 1 {
			return fmt.Errorf("it is %s, with %v", binding.UID, binding.Subjects)
		}
		return nil
	}
	c.Delete(t, installBinding(tenant))
	framework.Await(t, c, installBinding(tenant), restored)
	framework.Update(t, c, installBinding(tenant), func(binding *rbacv1.RoleBinding) {
		binding.Subjects = append(binding.Subjects, rbacv1.Subject{Kind: rbacv1.UserKind, Name: "eve"})
	})
	framework.Await(t, c, installBinding(tenant), restored)

	executor := framework.NewClient(t, c.Account(t, framework.ExecutorAccount))
	const pinned = "lodge-executor-bindings"
	elsewhere := installBinding(c.Namespace(t))
	elsewhere.RoleRef, elsewhere.Subjects = first.RoleRef, first.Subjects
	installWantRefusal(t, "bind outside tenants", pinned, executor.Create(ctx, elsewhere))
	other := client.RawPatch(types.MergePatchType, []byte(`{"subjects":[{"kind":"User","name":"eve"}]}`))
	installWantRefusal(t, "bind someone else", pinned, executor.Patch(ctx, installBinding(tenant), other))

	c.Unlabel(t, tenant)
	c.AwaitGone(t, installBinding(tenant))
	framework.Eventually(t, func() error {
		return installRefused("cannot", api.List(ctx, &corev1.SecretList{}, client.InNamespace(tenant)))
	})
}

func TestConsoleHostServesNoFunction(t *testing.T) {
	t.Parallel()
	c := framework.Shared(t)
	custom := framework.Unique("own") + ".test"
	tenant := c.Tenant(t, func(ns *corev1.Namespace) {
		ns.Annotations[lodgev1.AnnotationHosts] = custom + ", " + strings.ToUpper(console.LocalHost) + ".:80"
	})
	c.Deploy(t, tenant, "hello", "echo hello")
	c.AwaitBody(t, tenant, "/hello", "hello")
	if hosts := framework.Await(t, c, framework.TenantOf(tenant), nil).Status.Hosts; len(hosts) != 2 || hosts[1] != custom {
		t.Errorf("the tenant has the hosts %q", hosts)
	}
	for _, request := range []framework.Request{
		{Path: "/hello"}, {Path: "/hello", Internal: true}, {Path: "/fission-function/" + tenant + "/hello", Internal: true}, {Path: "/_version"},
	} {
		request.Host = custom
		if got := c.Call(t, request); got.Status != http.StatusOK {
			t.Errorf("%+v: %s", request, got)
		}
		for _, request.Host = range []string{console.LocalHost, console.LocalHost + ":8888", strings.ToUpper(console.LocalHost) + "."} {
			if got := c.Call(t, request); got.Status != http.StatusNotFound || got.Reason() != lodgev1.ReasonRouteNotFound {
				t.Errorf("%+v: %s", request, got)
			}
		}
	}
}

// It is not parallel, since it stops the console.
func TestCallsDoNotNoticeThatTheConsoleIsDown(t *testing.T) {
	c := framework.Shared(t)
	tenant := c.Tenant(t)
	c.Deploy(t, tenant, "warm", "echo warm")
	c.AwaitBody(t, tenant, "/warm", "warm")

	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		c.Lodge.Console.Stop()
	}()
	defer c.Lodge.Restart(t, c.Lodge.Console)
	for i := range 50 {
		if got := c.Call(t, framework.Request{Tenant: tenant, Path: "/warm", Router: i}); got.Text() != "warm" {
			t.Fatalf("call %d: %s", i, got)
		}
		if i == 25 {
			<-stopped
		}
	}
	if got, err := c.Do(t.Context(), framework.Request{BaseURL: c.ConsoleURL(), Path: "/api/v1/openapi.json"}); err == nil {
		t.Fatalf("the console still answers: %s", got)
	}

	// Neither do onboarding and cold starts.
	fresh := c.Tenant(t)
	c.Deploy(t, fresh, "cold", "echo cold")
	c.AwaitBody(t, fresh, "/cold", "cold")
}
