package releases_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/test/framework"
)

func TestOnlyWhatLoadsIsPublished(t *testing.T) {
	s := newSite(t, lodgev1.TenantPlanSpec{})
	s.deploy("one", preloaded)
	s.awaitServing("hello-v1")

	s.setCode(framework.Literal("PK\x03\x04 is no zip"))
	s.AwaitCondition(t, s.fn, lodgev1.ConditionLoaded, metav1.ConditionFalse, "")
	s.awaitVersions(1)
	s.AwaitBody(t, s.name, "/hello", "one")

	s.say("two")
	s.awaitServing("hello-v2")
	s.awaitVersions(1, 2)
	if got := framework.Await(t, s.Cluster, s.pkg("hello-v2-pkg"), nil).Spec.Deployment.Literal; string(got) != "echo two" {
		t.Errorf("the second version has the code %q", got)
	}

	s.Delete(t, s.fn)
	s.awaitVersions()
}

func TestRetainSparesWhatIsNamed(t *testing.T) {
	s := newSite(t, lodgev1.TenantPlanSpec{})
	s.deploy("one", func(fn *fissionv1.Function) { fn.Spec.Versioning.Retain = new(1) })
	stable := s.alias("stable", "hello-v1")
	s.Create(t, stable)
	s.AwaitReady(t, stable)
	s.say("two")
	s.awaitVersions(1, 2)
	s.say("three")
	s.awaitVersions(1, 3)
	awaitRefusal(t, "the alias stable names this version", func() error { return s.Client.Delete(t.Context(), s.version("hello-v1"), client.DryRunAll) })

	framework.Update(t, s.Cluster, stable, func(a *fissionv1.FunctionAlias) { a.Spec.Version = "hello-v3" })
	s.AwaitReady(t, stable)
	if got := stable.Status; got.ResolvedVersion != "hello-v3" || len(got.History) != 1 || got.History[0].Version != "hello-v1" {
		t.Errorf("the alias has the status %+v", got)
	}
	s.awaitVersions(3)

	framework.Update(t, s.Cluster, stable, func(a *fissionv1.FunctionAlias) { a.Spec.Version = "hello-v9" })
	s.AwaitNotReady(t, stable, lodgev1.ReasonVersionNotFound)

	s.Create(t, s.alias("last", "hello-v3"))
	awaitRefusal(t, "the alias last names this version", func() error { return s.Client.Delete(t.Context(), s.version("hello-v3"), client.DryRunAll) })
	s.Delete(t, s.fn)
	s.awaitVersions()
}

func TestOldVersionsGiveWayToAQuota(t *testing.T) {
	s := newSite(t, lodgev1.TenantPlanSpec{Resources: lodgev1.Resources{Total: corev1.ResourceList{"count/packages.fission.io": resource.MustParse("5")}}})
	framework.Eventually(t, func() error { // a new quota refuses everything until it has counted
		return s.Client.Create(t.Context(), framework.Package(s.name, "hello", "binary", "echo"), client.DryRunAll)
	})
	s.deploy("one")
	s.awaitVersions(1)
	s.say("two")
	s.awaitVersions(1, 2)
	s.say("three")
	s.awaitVersions(2, 3)
	s.awaitEvent(lodgev1.ReasonVersionPruned, "hello-v1")
	s.Create(t, framework.Package(s.name, "other", "binary", "echo"))
	s.awaitVersions(3)
}

func TestPlanWithoutVersions(t *testing.T) {
	s := newSite(t, lodgev1.TenantPlanSpec{Limits: lodgev1.Limits{Versions: new(int32(0))}})
	s.deploy("one")
	s.AwaitCondition(t, s.fn, lodgev1.ConditionVersioned, metav1.ConditionFalse, lodgev1.ReasonLimitExceeded)
	s.awaitEvent(lodgev1.ReasonLimitExceeded, "limits versions to 0")
	s.AwaitReady(t, s.fn)
	s.awaitVersions()
}

func TestRefusedVersionSaysWhy(t *testing.T) {
	s := newSite(t, lodgev1.TenantPlanSpec{})
	squatter := framework.Package(s.name, "hello-v1-pkg", "binary", "echo mine")
	s.Create(t, squatter)
	s.deploy("one")
	s.AwaitCondition(t, s.fn, lodgev1.ConditionVersioned, metav1.ConditionFalse, lodgev1.ReasonPublishRefused)
	s.awaitEvent(lodgev1.ReasonPublishRefused, `another Package has the name "hello-v1-pkg"`)
	s.Delete(t, squatter)
	s.awaitVersions(1)
}

func TestCrashBetweenTheWritesLeaksNothing(t *testing.T) {
	s := newSite(t, lodgev1.TenantPlanSpec{})
	s.deploy("one")
	s.awaitVersions(1)
	s.Create(t, framework.Package(s.name, "hello-v2-pkg", "binary", "echo never published", func(pkg *fissionv1.Package) {
		pkg.Labels = map[string]string{lodgev1.LabelRole: lodgev1.RoleVersion, fissionv1.LabelVersionFunction: "hello"}
		pkg.Annotations = map[string]string{lodgev1.AnnotationVersion: "hello-v2"}
		pkg.OwnerReferences = []metav1.OwnerReference{{APIVersion: "fission.io/v1", Kind: "Function", Name: "hello", UID: s.fn.UID, Controller: new(true)}}
	}))
	s.awaitVersions(1)
}

func TestRulesOfVersionsAndAliases(t *testing.T) {
	s := newSite(t, lodgev1.TenantPlanSpec{})
	s.deploy("one")
	s.awaitVersions(1)
	ctx, user := t.Context(), client.NewDryRunClient(framework.NewClient(t, s.Editor(t, s.name)))
	executor := client.NewDryRunClient(framework.NewClient(t, s.Account(t, "fission-executor")))
	patch := func(c client.Client, obj client.Object, text string) func() error {
		return func() error { return c.Patch(ctx, obj, client.RawPatch("application/merge-patch+json", []byte(text))) }
	}
	misnamed := s.version("hello-v7")
	misnamed.Spec = framework.Await(t, s.Cluster, s.version("hello-v1"), nil).Spec

	awaitRefusal(t, "must be <functionName>-v<sequence>", func() error { return user.Create(ctx, misnamed) })
	awaitRefusal(t, "never changes", patch(user, s.version("hello-v1"), `{"spec":{"snapshot":{"functionTimeout":5}}}`))
	awaitRefusal(t, "never changes", patch(user, s.pkg("hello-v1-pkg"), `{"spec":{"deployment":{"literal":"eA=="}}}`))
	awaitRefusal(t, "named like a version", func() error { return user.Create(ctx, s.alias("hello-v2", "hello-v1")) })
	awaitRefusal(t, "full names", func() error { return user.Create(ctx, s.alias("stable", "v1")) })
	framework.Must(t, patch(user, s.version("hello-v1"), `{"metadata":{"annotations":{"fission.io/description":"first"}}}`)())

	const confined = "only the Packages of versions"
	awaitRefusal(t, confined, patch(executor, s.pkg("hello"), `{"metadata":{"labels":{"lodge.dev/role":"version"}}}`))
	awaitRefusal(t, confined, func() error { return executor.Delete(ctx, s.pkg("hello")) })
	awaitRefusal(t, confined, func() error { return executor.Create(ctx, framework.Package(s.name, "new-pkg", "binary", "echo")) })
	awaitRefusal(t, "cannot create resource", func() error {
		return executor.Create(ctx, framework.Package(s.Namespace(t), "new-pkg", "binary", "echo"))
	})
}
