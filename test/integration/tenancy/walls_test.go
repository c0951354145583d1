package tenancy

import (
	"fmt"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/model/rights"
	"lodge.dev/lodge/test/framework"
)

// idlePod is never scheduled.
func idlePod(namespace, name string, labels map[string]string) *corev1.Pod {
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name, Labels: labels},
		Spec: corev1.PodSpec{
			Containers:      []corev1.Container{{Name: "main", Image: "none"}},
			SchedulingGates: []corev1.PodSchedulingGate{{Name: "example.com/never"}},
		},
	}
}

func deploymentOf(namespace, name string, podLabels map[string]string) *appsv1.Deployment {
	return &appsv1.Deployment{ObjectMeta: framework.Meta(namespace, name), Spec: appsv1.DeploymentSpec{
		Replicas: new(int32(0)),
		Selector: &metav1.LabelSelector{MatchLabels: podLabels},
		Template: corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: podLabels}, Spec: idlePod("", "", nil).Spec},
	}}
}

func mergePatch(text string) client.Patch { return client.RawPatch(types.MergePatchType, []byte(text)) }

// wantRefusal checks who refused, too: an admission policy by its name, or RBAC by "cannot".
func wantRefusal(t *testing.T, attempt, by string, err error) {
	t.Helper()
	if !apierrors.IsForbidden(err) || !strings.Contains(err.Error(), by) {
		t.Errorf("%s: got %v, want a refusal with %q", attempt, err, by)
	}
}

func TestExecutorReachesNothingOutsideTenants(t *testing.T) {
	t.Parallel()
	c, ctx := framework.Shared(t), t.Context()
	tenant, outside := c.Tenant(t), c.Namespace(t)
	executor := framework.NewClient(t, c.Account(t, framework.ExecutorAccount))
	secret := &corev1.Secret{ObjectMeta: framework.Meta(outside, "private")}
	grant := func(namespace, name, role, accountNamespace, account string) *rbacv1.RoleBinding {
		b := binding(namespace, name)
		b.RoleRef = rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: role}
		b.Subjects = []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: accountNamespace, Name: account}}
		return b
	}
	own := func(namespace string) *rbacv1.RoleBinding {
		return grant(namespace, rights.ExecutorBinding, rights.ExecutorRole, framework.LodgeNamespace, framework.ExecutorAccount)
	}
	others := grant(outside, rights.FetcherBinding, "view", outside, "default")
	c.Create(t, secret, others)

	const pinned = "lodge-executor-bindings"
	framework.Eventually(t, func() error {
		err := executor.Create(ctx, own(outside), client.DryRunAll)
		return unless(apierrors.IsForbidden(err), "the policy is not in force: %v", err)
	})
	for _, ns := range []string{outside, "kube-system", framework.LodgeNamespace} {
		wantRefusal(t, "bind in "+ns, pinned, executor.Create(ctx, own(ns)))
		wantRefusal(t, "list Secrets of "+ns, "cannot", executor.List(ctx, &corev1.SecretList{}, client.InNamespace(ns)))
		wantRefusal(t, "run a pod in "+ns, "cannot", executor.Create(ctx, idlePod(ns, "pod", nil)))
	}
	wantRefusal(t, "read a Secret", "cannot", executor.Get(ctx, client.ObjectKeyFromObject(secret), secret))
	wantRefusal(t, "label a namespace", "cannot", executor.Patch(ctx, namespace(outside), mergePatch(`{"metadata":{"labels":{"fission.io/managed":"true"}}}`)))
	wantRefusal(t, "delete another's binding", pinned, executor.Delete(ctx, others))
	wantRefusal(t, "bind cluster-wide", "cannot", executor.Create(ctx, &rbacv1.ClusterRoleBinding{
		ObjectMeta: framework.Meta("", outside), RoleRef: own("").RoleRef, Subjects: own("").Subjects,
	}))

	extra := own(tenant)
	extra.Subjects = append(extra.Subjects, rbacv1.Subject{Kind: rbacv1.GroupKind, Name: "system:authenticated"})
	for attempt, b := range map[string]*rbacv1.RoleBinding{
		"another name":             grant(tenant, "other", rights.ExecutorRole, framework.LodgeNamespace, framework.ExecutorAccount),
		"another subject":          grant(tenant, rights.ExecutorBinding, rights.ExecutorRole, tenant, "default"),
		"one more subject":         extra,
		"another tenant's fetcher": grant(tenant, rights.FetcherBinding, rights.FetcherRole, "default", "fission-fetcher"),
		"the roles crossed":        grant(tenant, rights.FetcherBinding, rights.ExecutorRole, tenant, "fission-fetcher"),
	} {
		wantRefusal(t, attempt, pinned, executor.Create(ctx, b))
	}
	wantRefusal(t, "change a subject", pinned, executor.Patch(ctx, own(tenant), mergePatch(`{"subjects":[{"kind":"User","name":"eve"}]}`)))
	wantRefusal(t, "another role", "attempting to grant", executor.Create(ctx, grant(tenant, "admin", "admin", tenant, "default")))
}

func TestTenantCannotUseLodgesLabel(t *testing.T) {
	t.Parallel()
	c, ctx := framework.Shared(t), t.Context()
	tenant := c.Tenant(t)
	editor := framework.NewClient(t, c.Editor(t, tenant))
	workloads := func(labels map[string]string) []client.Object {
		d := deploymentOf(tenant, "own", labels)
		job := batchv1.JobSpec{Template: *d.Spec.Template.DeepCopy()}
		job.Template.Spec.RestartPolicy = corev1.RestartPolicyNever
		return []client.Object{
			d,
			&appsv1.ReplicaSet{ObjectMeta: d.ObjectMeta, Spec: appsv1.ReplicaSetSpec{Selector: d.Spec.Selector, Template: d.Spec.Template}},
			&appsv1.StatefulSet{ObjectMeta: d.ObjectMeta, Spec: appsv1.StatefulSetSpec{Selector: d.Spec.Selector, Template: d.Spec.Template}},
			&appsv1.DaemonSet{ObjectMeta: d.ObjectMeta, Spec: appsv1.DaemonSetSpec{Selector: d.Spec.Selector, Template: d.Spec.Template}},
			&batchv1.Job{ObjectMeta: d.ObjectMeta, Spec: job},
			&batchv1.CronJob{ObjectMeta: d.ObjectMeta, Spec: batchv1.CronJobSpec{Schedule: "@daily", JobTemplate: batchv1.JobTemplateSpec{Spec: job}}},
			&corev1.ReplicationController{ObjectMeta: d.ObjectMeta, Spec: corev1.ReplicationControllerSpec{Template: &d.Spec.Template}},
			idlePod(tenant, "own", labels),
		}
	}
	forged := func() map[string]string { return map[string]string{lodgev1.LabelRole: lodgev1.RolePool} }
	for i := range workloads(nil) {
		framework.Must(t, editor.Create(ctx, workloads(map[string]string{"app": "own"})[i], client.DryRunAll))
		obj := workloads(forged())[i]
		wantRefusal(t, fmt.Sprintf("forge a %T", obj), "are Lodge's own", editor.Create(ctx, obj, client.DryRunAll))
	}

	pod, deployment := idlePod(tenant, "own", nil), deploymentOf(tenant, "own", map[string]string{"app": "own"})
	c.Create(t, pod, deployment)
	const label = `{"metadata":{"labels":{"lodge.dev/role":"pool"}}}`
	wantRefusal(t, "label a pod later", "lodge-objects", editor.Patch(ctx, pod, mergePatch(label)))
	wantRefusal(t, "label a template later", "lodge-pod-templates", editor.Patch(ctx, deployment, mergePatch(`{"spec":{"template":`+label+`}}`)))
}

func TestTenantCannotChangeLodgesObjects(t *testing.T) {
	t.Parallel()
	c, ctx := framework.Shared(t), t.Context()
	_, onPlan := newPlan(t, c, lodgev1.TenantPlanSpec{Resources: lodgev1.Resources{Max: memory("1Gi"), Total: memory("9Gi")}})
	tenant := c.Tenant(t, onPlan)
	c.Deploy(t, tenant, "hello", "echo hello", framework.Scaled(fissionv1.ExecutorDeployment, 1, 1))
	c.AwaitBody(t, tenant, "/hello", "hello")
	var deployments appsv1.DeploymentList
	var replicaSets appsv1.ReplicaSetList
	framework.Must(t, c.Client.List(ctx, &deployments, client.InNamespace(tenant)))
	framework.Must(t, c.Client.List(ctx, &replicaSets, client.InNamespace(tenant)))
	pod := &c.Pods(t, tenant, nil)[0]
	unlabel := mergePatch(`{"metadata":{"labels":{"lodge.dev/role":null}}}`)

	for _, role := range []string{"edit", "admin"} {
		user := framework.NewClient(t, c.User(t, tenant, role))
		guarded := []client.Object{policy(tenant), account(tenant), &deployments.Items[0], &replicaSets.Items[0]}
		if role == "admin" {
			guarded = append(guarded, binding(tenant, rights.ExecutorBinding))
		}
		for _, obj := range guarded {
			wantRefusal(t, fmt.Sprintf("%s deletes %T", role, obj), "lodge-objects", user.Delete(ctx, obj))
			wantRefusal(t, fmt.Sprintf("%s unlabels %T", role, obj), "forbidden", user.Patch(ctx, obj, unlabel))
		}
		wantRefusal(t, "delete all policies", "lodge-objects", user.DeleteAllOf(ctx, policy(tenant), client.InNamespace(tenant)))
		wantRefusal(t, "change a pod", "lodge-objects", user.Patch(ctx, pod, mergePatch(`{"metadata":{"labels":{"functionName":"other"}}}`)))
		for _, obj := range []client.Object{quota(tenant), limitRange(tenant), framework.TenantOf(tenant)} {
			wantRefusal(t, fmt.Sprintf("%s deletes %T", role, obj), "cannot", user.Delete(ctx, obj))
		}
		framework.Must(t, user.Delete(ctx, pod, client.DryRunAll))
		framework.Must(t, user.SubResource("eviction").Create(ctx, pod, &policyv1.Eviction{
			DeleteOptions: &metav1.DeleteOptions{DryRun: []string{metav1.DryRunAll}},
		}))
	}
}

// Such a Secret would reach code through spec.secrets, a variable or an overlay's volume.
func TestTenantCannotMakeATokenSecret(t *testing.T) {
	t.Parallel()
	c, ctx := framework.Shared(t), t.Context()
	tenant, outside := c.Tenant(t), c.Namespace(t)
	token := func(namespace string) *corev1.Secret {
		secret := &corev1.Secret{ObjectMeta: framework.Meta(namespace, "token"), Type: corev1.SecretTypeServiceAccountToken}
		secret.Annotations = map[string]string{corev1.ServiceAccountNameKey: "fission-fetcher"}
		return secret
	}
	const pinned = "lodge-token-secrets"
	developer := framework.NewClient(t, c.User(t, tenant, "lodge-developer"))
	framework.Must(t, developer.Create(ctx, &corev1.Secret{ObjectMeta: framework.Meta(tenant, "plain")}))
	wantRefusal(t, "create one", pinned, developer.Create(ctx, token(tenant)))

	c.Create(t, token(tenant))
	wantRefusal(t, "turn the operator's to another account", pinned,
		developer.Patch(ctx, token(tenant), mergePatch(`{"metadata":{"annotations":{"kubernetes.io/service-account.name":"default"}}}`)))
	framework.Must(t, framework.NewClient(t, c.Editor(t, outside)).Create(ctx, token(outside)))
}

func TestClusterWideWritersAreNotLockedOut(t *testing.T) {
	t.Parallel()
	c := framework.Shared(t)
	tenant := c.Tenant(t)
	c.Create(t, &corev1.ServiceAccount{ObjectMeta: framework.Meta(tenant, "operator")}, &rbacv1.ClusterRoleBinding{
		ObjectMeta: framework.Meta("", tenant),
		RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: "cluster-admin"},
		Subjects:   []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: tenant, Name: "operator"}},
	})
	operator := framework.NewClient(t, c.AccountIn(t, tenant, "operator"))
	framework.Eventually(t, func() error {
		return operator.Patch(t.Context(), policy(tenant), mergePatch(`{"metadata":{"annotations":{"note":"mine"}}}`))
	})
	framework.Must(t, operator.Delete(t.Context(), policy(tenant)))
}

func TestForeignReferences(t *testing.T) {
	t.Parallel()
	c := framework.Shared(t)
	victim, tenant := c.Tenant(t), c.Tenant(t)
	c.Deploy(t, victim, "hello", "echo private")
	c.Create(t, &corev1.Secret{ObjectMeta: framework.Meta(victim, "key")}, &corev1.ConfigMap{ObjectMeta: framework.Meta(victim, "key")})
	key := []fissionv1.Reference{{Namespace: victim, Name: "key"}}
	for name, edit := range map[string]func(*fissionv1.Function){
		"environment": func(fn *fissionv1.Function) { fn.Spec.Environment.Namespace = victim },
		"package": func(fn *fissionv1.Function) {
			fn.Spec.Package.PackageRef = fissionv1.PackageReference{Namespace: victim, Name: "hello"}
		},
		"secret":    func(fn *fissionv1.Function) { fn.Spec.Secrets = key },
		"configmap": func(fn *fissionv1.Function) { fn.Spec.ConfigMaps = key },
	} {
		fn := c.Deploy(t, tenant, name, "echo own", edit)
		if message := c.AwaitNotReady(t, fn, lodgev1.ReasonForeignReference); message == "" {
			t.Errorf("%s: the condition has no message", name)
		}
		c.AwaitResponse(t, framework.Request{Tenant: tenant, Path: "/" + name}, func(answer framework.Response) error {
			return unless(answer.Reason() == lodgev1.ReasonForeignReference, "want %s", lodgev1.ReasonForeignReference)
		})
	}
	if pods := podUIDs(t, c, tenant); len(pods) > 0 {
		t.Errorf("%d pods started", len(pods))
	}

	// A reference that turns foreign later is not followed either.
	fn := c.Deploy(t, tenant, "hello", "echo own")
	c.AwaitBody(t, tenant, "/hello", "own")
	framework.Update(t, c, fn, func(fn *fissionv1.Function) { fn.Spec.Package.PackageRef.Namespace = victim })
	c.AwaitNotReady(t, fn, lodgev1.ReasonForeignReference)
	if answer := c.Get(t, tenant, "/hello"); strings.Contains(answer.Body, "private") {
		t.Errorf("the other tenant's code answered: %s", answer)
	}
}
