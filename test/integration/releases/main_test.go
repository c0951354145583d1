package releases_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/storage"
	"lodge.dev/lodge/test/framework"
)

func TestMain(m *testing.M) {
	options := framework.Options{Routers: 1}
	options.Storage = func(config *storage.Config) { config.PruneGrace = 5 * time.Second }
	framework.MainWithLodge(m, options)
}

// site is a tenant with one versioned Function, "hello", which answers with a word.
type site struct {
	*framework.Cluster

	t    *testing.T
	name string
	fn   *fissionv1.Function
}

func newSite(t *testing.T, plan lodgev1.TenantPlanSpec) *site {
	t.Parallel()
	c := framework.Shared(t)
	own := &lodgev1.TenantPlan{ObjectMeta: framework.Meta("", framework.Unique("plan")), Spec: plan}
	c.Create(t, own)
	return &site{Cluster: c, t: t, name: c.Tenant(t, func(ns *corev1.Namespace) { ns.Annotations[lodgev1.AnnotationPlan] = own.Name })}
}

func (s *site) deploy(word string, edits ...func(*fissionv1.Function)) {
	versioned := func(fn *fissionv1.Function) { fn.Spec.Versioning = &fissionv1.Versioning{} }
	s.fn = s.Deploy(s.t, s.name, "hello", "echo "+word, append([]func(*fissionv1.Function){versioned}, edits...)...)
}

func preloaded(fn *fissionv1.Function) {
	metav1.SetMetaDataAnnotation(&fn.ObjectMeta, lodgev1.AnnotationPreload, "true")
}

func (s *site) setCode(code fissionv1.Archive) {
	s.t.Helper()
	framework.Update(s.t, s.Cluster, s.pkg("hello"), func(pkg *fissionv1.Package) { pkg.Spec.Deployment = code })
}

func (s *site) say(word string) {
	s.t.Helper()
	s.setCode(framework.Literal("echo " + word))
}

func (s *site) pkg(name string) *fissionv1.Package {
	return &fissionv1.Package{ObjectMeta: framework.Meta(s.name, name)}
}

func (s *site) version(name string) *fissionv1.FunctionVersion {
	return &fissionv1.FunctionVersion{ObjectMeta: framework.Meta(s.name, name)}
}

func (s *site) alias(name, version string) *fissionv1.FunctionAlias {
	return &fissionv1.FunctionAlias{ObjectMeta: framework.Meta(s.name, name), Spec: fissionv1.FunctionAliasSpec{FunctionName: "hello", Version: version}}
}

// awaitVersions waits until there are just these versions of hello, each with a copy that it owns, and no other copy.
func (s *site) awaitVersions(numbers ...int) {
	s.t.Helper()
	var want []string
	for _, n := range numbers {
		want = append(want, fmt.Sprintf("hello-v%d", n), fmt.Sprintf("hello-v%d-pkg of hello-v%[1]d", n))
	}
	slices.Sort(want)
	framework.Eventually(s.t, func() error {
		var (
			versions fissionv1.FunctionVersionList
			copies   fissionv1.PackageList
			got      []string
		)
		framework.Must(s.t, s.Client.List(s.t.Context(), &versions, client.InNamespace(s.name)))
		framework.Must(s.t, s.Client.List(s.t.Context(), &copies, client.InNamespace(s.name), client.HasLabels{lodgev1.LabelRole}))
		for _, v := range versions.Items {
			got = append(got, v.Name)
		}
		for _, pkg := range copies.Items {
			got = append(got, pkg.Name+" of "+pkg.OwnerReferences[0].Name)
		}
		if slices.Sort(got); !slices.Equal(got, want) {
			return fmt.Errorf("have %q, want %q", got, want)
		}
		return nil
	})
}

func (s *site) awaitServing(version string) {
	s.t.Helper()
	framework.Await(s.t, s.Cluster, s.fn, func(fn *fissionv1.Function) error {
		if fn.Status.Version != version {
			return fmt.Errorf("status.version is %q, want %q", fn.Status.Version, version)
		}
		return nil
	})
}

func (s *site) awaitEvent(reason, text string) {
	s.t.Helper()
	framework.Eventually(s.t, func() error {
		var events corev1.EventList
		framework.Must(s.t, s.Client.List(s.t.Context(), &events, client.InNamespace(s.name), client.MatchingFields{"involvedObject.uid": string(s.fn.UID), "reason": reason}))
		if !slices.ContainsFunc(events.Items, func(e corev1.Event) bool { return strings.Contains(e.Message, text) }) {
			return fmt.Errorf("none of %d Events %s says %q", len(events.Items), reason, text)
		}
		return nil
	})
}

// awaitRefusal waits, since a policy takes a moment to see a new object. Write must be a dry run.
func awaitRefusal(t *testing.T, text string, write func() error) {
	t.Helper()
	framework.Eventually(t, func() error {
		if err := write(); err == nil || !strings.Contains(err.Error(), text) {
			return fmt.Errorf("want a refusal with %q, got: %w", text, err)
		}
		return nil
	})
}
