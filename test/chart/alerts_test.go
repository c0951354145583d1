package chart_test

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"
)

func alertNames(t *testing.T, values string) (names []string) {
	_, rule, _ := strings.Cut(mustRender(t, chart, values), "\nkind: PrometheusRule\n")
	rule, _, _ = strings.Cut(rule, "\n---\n")
	var object struct {
		Spec struct {
			Groups []struct{ Rules []struct{ Alert string } }
		}
	}
	if err := yaml.Unmarshal([]byte(rule), &object); err != nil {
		t.Fatal(err)
	}
	for _, group := range object.Spec.Groups {
		for _, rule := range group.Rules {
			names = append(names, rule.Alert)
		}
	}
	return names
}

func TestEachAlertHasARemedy(t *testing.T) {
	docs, err := os.ReadFile("../../docs/operate/alerts.md")
	if err != nil {
		t.Fatal(err)
	}
	names := alertNames(t, "monitoring: {alerts: true}")
	for _, name := range names {
		if !regexp.MustCompile("(?m)^\\| `" + name + "` \\|[^|]+\\|[^|]+\\| [^|]+ \\|$").Match(docs) {
			t.Errorf("the docs have no row with a remedy for %s", name)
		}
	}
	if rows := strings.Count(string(docs), "\n| `Lodge"); rows != len(names) {
		t.Errorf("the docs have %d alerts, and the chart %d", rows, len(names))
	}
	without := alertNames(t, "{monitoring: {alerts: true}, console: {enabled: false}}")
	if len(without) == 0 || strings.Contains(strings.Join(without, " "), "Console") {
		t.Errorf("without the console, the alerts are %v", without)
	}
}

func TestAlertsFire(t *testing.T) {
	if _, err := exec.LookPath("promtool"); err != nil && os.Getenv("CI") != "true" {
		t.Skip("needs promtool")
	}
	if out, err := exec.CommandContext(t.Context(), "promtool", "test", "rules", "testdata/alerts.yaml").CombinedOutput(); err != nil {
		t.Errorf("%v: %s", err, out)
	}
}
