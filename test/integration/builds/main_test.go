package builds_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/executor"
	"lodge.dev/lodge/internal/local/stack"
	"lodge.dev/lodge/test/framework"
)

var tuning atomic.Pointer[func(*executor.Config)] //nolint:gochecknoglobals // the executor is the package's; see retune

func TestMain(m *testing.M) {
	framework.MainWithLodge(m, framework.Options{Routers: 1, Tuning: stack.Tuning{Executor: func(config *executor.Config) {
		config.ArchiveSweep = 200 * time.Millisecond
		if edit := tuning.Load(); edit != nil {
			(*edit)(config)
		}
	}}})
}

// site is a tenant with the Environment "binary". Its builds are processes of this
// host, so they can record themselves in a folder, and wait for a file there.
type site struct {
	*framework.Cluster

	t    *testing.T
	name string
	dir  string
}

func newSite(t *testing.T, edits ...func(*corev1.Namespace)) *site {
	s := bareSite(t, edits...)
	s.Create(t, s.Environment(s.name, "binary"))
	return s
}

func bareSite(t *testing.T, edits ...func(*corev1.Namespace)) *site {
	c := framework.Shared(t)
	return &site{Cluster: c, t: t, dir: t.TempDir(), name: c.Tenant(t, edits...)}
}

func onPlan(t *testing.T, spec lodgev1.TenantPlanSpec) func(*corev1.Namespace) {
	plan := &lodgev1.TenantPlan{ObjectMeta: framework.Meta("", framework.Unique("plan")), Spec: spec}
	framework.Shared(t).Create(t, plan)
	return func(ns *corev1.Namespace) { ns.Annotations[lodgev1.AnnotationPlan] = plan.Name }
}

func zipOf(namesAndBodies ...string) string {
	var buffer bytes.Buffer
	w := zip.NewWriter(&buffer)
	for i := 0; i < len(namesAndBodies); i += 2 {
		file, _ := w.Create(namesAndBodies[i]) // nothing fails in memory
		_, _ = io.WriteString(file, namesAndBodies[i+1])
	}
	w.Close()
	return buffer.String()
}

// source builds a function that answers with text, after running the given commands.
func (s *site) source(text string, commands ...string) fissionv1.Archive {
	script := fmt.Sprintf("echo %s >>%q\n%s\necho 'echo %[1]s' >main.sh\n", text, filepath.Join(s.dir, "builds"), strings.Join(commands, "\n"))
	return framework.Literal(zipOf("build.sh", script))
}

// held is a command that waits for release.
func (s *site) held() string {
	return fmt.Sprintf("until [ -e %q ]; do sleep 0.1; done", filepath.Join(s.dir, "released"))
}

func (s *site) release() {
	framework.Must(s.t, os.WriteFile(filepath.Join(s.dir, "released"), nil, 0o600))
}

// builds lists the texts of the builds that have started.
func (s *site) builds() string {
	record, _ := os.ReadFile(filepath.Join(s.dir, "builds")) // absent before the first
	return strings.Join(strings.Fields(string(record)), " ")
}

func (s *site) awaitBuilds(want string) {
	s.t.Helper()
	framework.Eventually(s.t, func() error {
		if got := s.builds(); got != want {
			return fmt.Errorf("builds so far: %q, want %q", got, want)
		}
		return nil
	})
}

func (s *site) pkg(name string, source fissionv1.Archive, edits ...func(*fissionv1.Package)) *fissionv1.Package {
	return framework.Package(s.name, name, "binary", "", append([]func(*fissionv1.Package){func(pkg *fissionv1.Package) {
		pkg.Spec.Source, pkg.Spec.Deployment = source, fissionv1.Archive{}
	}}, edits...)...)
}

// serve creates a Package, and serves its entry point on /<name>.
func (s *site) serve(pkg *fissionv1.Package, entrypoint string) *fissionv1.Function {
	fn := framework.Function(s.name, pkg.Name, pkg.Spec.Environment.Name, func(fn *fissionv1.Function) { fn.Spec.Package.FunctionName = entrypoint })
	s.Create(s.t, pkg, fn, framework.HTTPTrigger(s.name, pkg.Name, "/"+pkg.Name))
	return fn
}

func (s *site) edit(pkg *fissionv1.Package, edit func(*fissionv1.Package)) {
	s.t.Helper()
	framework.Update(s.t, s.Cluster, pkg, edit)
}

func (s *site) setSource(pkg *fissionv1.Package, source fissionv1.Archive) {
	s.t.Helper()
	s.edit(pkg, func(pkg *fissionv1.Package) { pkg.Spec.Source = source })
}

// await waits for a Package's Ready condition and buildstatus, and returns the condition's message.
func (s *site) await(pkg *fissionv1.Package, state fissionv1.BuildStatus, reason string) string {
	s.t.Helper()
	var ready metav1.Condition
	framework.Await(s.t, s.Cluster, pkg, func(pkg *fissionv1.Package) error {
		for _, ready = range pkg.Status.Conditions {
			if ready.Type == lodgev1.ConditionReady && ready.Reason == reason && ready.ObservedGeneration == pkg.Generation && pkg.Status.BuildStatus == state {
				return nil
			}
		}
		return fmt.Errorf("want %s and %s, have %+v", state, reason, pkg.Status)
	})
	return ready.Message
}

func (s *site) awaitBuilt(pkg *fissionv1.Package) {
	s.t.Helper()
	s.await(pkg, fissionv1.BuildSucceeded, lodgev1.ReasonBuilt)
}

func (s *site) buildPods() []corev1.Pod {
	var pods corev1.PodList
	framework.Must(s.t, s.Client.List(s.t.Context(), &pods, client.InNamespace(s.name), client.MatchingLabels{lodgev1.LabelRole: lodgev1.RoleBuild}))
	return pods.Items
}

func (s *site) awaitNoBuildPod() {
	s.t.Helper()
	framework.Eventually(s.t, func() error {
		if pods := s.buildPods(); len(pods) > 0 {
			return fmt.Errorf("build pod %s is still there", pods[0].Name)
		}
		return nil
	})
}

func (s *site) suspend(value string) {
	framework.Update(s.t, s.Cluster, &corev1.Namespace{ObjectMeta: framework.Meta("", s.name)}, func(ns *corev1.Namespace) {
		ns.Labels[lodgev1.Suspended] = value
	})
}

func wantText(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("got %q, want %q in it", got, part)
		}
	}
}

func wantReason(response framework.Response, reason string) error {
	if response.Reason() != reason {
		return fmt.Errorf("want %s", reason)
	}
	return nil
}
