package triggers_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/executor"
	"lodge.dev/lodge/internal/executor/trigger/ingress"
	"lodge.dev/lodge/test/framework"
)

const allowedAnnotation = "nginx.ingress.kubernetes.io/proxy-body-size"

func TestMain(m *testing.M) {
	options := framework.Options{Executors: 2}
	options.Executor = func(config *executor.Config) {
		config.Ingress = ingress.Policy{Class: "public", Annotations: []string{allowedAnnotation}}
	}
	framework.MainWithLodge(m, options)
}

// journal is a file to which a function adds a line for each call. Local pods share the test's file system.
type journal string

func newJournal(t *testing.T) journal { return journal(filepath.Join(t.TempDir(), "journal")) }

// deployJournal deploys a function that notes a JavaScript template of the request r and its headers h.
func deployJournal(t *testing.T, c *framework.Cluster, tenant, name, template string) journal {
	j := newJournal(t)
	code := fmt.Sprintf("module.exports = async ({request: r}) => { const h = r.headers; require('fs').appendFileSync(%q, `%s\n`); return {status: 200} }", j, template)
	c.DeployOn(t, "node", tenant, name, code, func(fn *fissionv1.Function) { fn.Spec.RequestsPerPod = 100 })
	return j
}

func (j journal) lines() []string {
	text, _ := os.ReadFile(string(j))
	lines := strings.Split(string(text), "\n")
	return lines[:len(lines)-1]
}

// await returns the lines once there are so many.
func (j journal) await(t *testing.T, count int) (lines []string) {
	t.Helper()
	framework.Eventually(t, func() error {
		if lines = j.lines(); len(lines) < count {
			return fmt.Errorf("the function has had %d calls, want %d: %.20q", len(lines), count, lines[:min(len(lines), 20)])
		}
		return nil
	})
	return lines
}

func byName(function string) fissionv1.FunctionReference {
	return fissionv1.FunctionReference{Type: fissionv1.FunctionReferenceName, Name: function}
}

func withPlan(t *testing.T, c *framework.Cluster, limits lodgev1.Limits) func(*corev1.Namespace) {
	plan := &lodgev1.TenantPlan{ObjectMeta: metav1.ObjectMeta{Name: framework.Unique("plan")}, Spec: lodgev1.TenantPlanSpec{Limits: limits}}
	c.Create(t, plan)
	return func(ns *corev1.Namespace) { ns.Annotations[lodgev1.AnnotationPlan] = plan.Name }
}

func annotate(t *testing.T, c *framework.Cluster, tenant, key, value string) {
	framework.Update(t, c, &corev1.Namespace{ObjectMeta: framework.Meta("", tenant)}, func(ns *corev1.Namespace) {
		metav1.SetMetaDataAnnotation(&ns.ObjectMeta, key, value)
	})
}

func wantIn(t *testing.T, text, part string) {
	t.Helper()
	if !strings.Contains(text, part) {
		t.Errorf("got %q, want it to contain %q", text, part)
	}
}

func wantResult(result *fissionv1.Delivery, reason string, statusCode int) error {
	if result == nil || result.Reason != reason || result.StatusCode != statusCode {
		return fmt.Errorf("last result is %+v, want %s with %d", result, reason, statusCode)
	}
	return nil
}

func (j journal) awaitLine(t *testing.T, line string) {
	t.Helper()
	framework.Eventually(t, func() error {
		if lines := j.lines(); !slices.Contains(lines, line) {
			return fmt.Errorf("%q is not among %q", line, lines)
		}
		return nil
	})
}
