package functions

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/local/stack"
	"lodge.dev/lodge/test/framework"
)

func TestMonitoringUsesWhatIsExported(t *testing.T) {
	c, tenant := start(t)
	// Many series appear only once their event has happened: a build, a call, a timer's call and a failed load.
	c.Create(t, c.Environment(tenant, "binary"))
	for name, entry := range map[string]string{"hello": "run.sh", "broken": "absent.sh"} {
		pkg, fn := framework.Package(tenant, name, "binary", zipOf("run.sh", "echo hello")), framework.Function(tenant, name, "binary")
		fn.Spec.Package.FunctionName = entry
		if name == "hello" {
			pkg.Spec.Source, pkg.Spec.Deployment = pkg.Spec.Deployment, fissionv1.Archive{}
		}
		c.Create(t, pkg, fn, framework.HTTPTrigger(tenant, name, "/"+name))
	}
	c.AwaitBody(t, tenant, "/hello", "hello")
	awaitReason(t, c, tenant, "/broken", lodgev1.ReasonLoadFailed)
	timer := &fissionv1.TimeTrigger{ObjectMeta: framework.Meta(tenant, "tick"), Spec: fissionv1.TimeTriggerSpec{
		Cron: "@every 1s", FunctionReference: fissionv1.FunctionReference{Type: fissionv1.FunctionReferenceName, Name: "hello"},
	}}
	c.Create(t, timer)
	c.Share(t, lodgev1.TenantPlanSpec{}).Tenant(t, "binary")

	queries, reasons := append(alertQueries(t), dashboardQueries(t)...), readFromRoot(t, "docs/operate/troubleshooting.md")
	var have exported
	framework.Eventually(t, func() (err error) {
		have = scrapeAll(t, c)
		for _, q := range queries {
			err = errors.Join(err, q.check(have, reasons))
		}
		return err
	})
	c.Delete(t, timer)

	t.Run("the check finds mistakes", func(t *testing.T) {
		for _, q := range []query{
			{Expr: `sum(rate(lodge_absent_total[5m]))`},
			{Expr: `lodge_pods{state="spare"}`},
			{Expr: `lodge_pods{phase="idle"}`},
			{Expr: `sum by (tenant) (lodge_pods)`},
			{Expr: `lodge_pods`, LegendFormat: "{{tenant}}"},
			{Expr: `lodge_router_problems_total{reason=~"LoadFailed|Guess"}`},
		} {
			if q.check(have, reasons) == nil {
				t.Errorf("%+v passes", q)
			}
		}
	})
	t.Run("metrics are documented", func(t *testing.T) {
		var docs string
		for _, page := range []string{"operate/observability", "operate/alerts", "host/usage", "reference/delivery", "operate/log-history"} {
			docs += readFromRoot(t, "docs/"+page+".md")
		}
		own := regexp.MustCompile(`^((?:lodge|fission|http)_\w+?)(?:_bucket|_sum|_count)?$`)
		for name := range have {
			if m := own.FindStringSubmatch(name); m != nil && !strings.Contains(docs, "`"+m[1]) {
				t.Errorf("the docs lack %s", name)
			}
		}
	})
	t.Run("one executor leads", func(t *testing.T) {
		wantContains(t, scrape(t, c, c.Lodge.Executors[0]), "\nlodge_executor_leader 1\n", "\nlodge_executor_routers 2\n")
	})
}

func TestFaultsOfPodsAreCountedByTenant(t *testing.T) {
	c, tenant := start(t)
	for _, tenant := range []string{tenant, c.Tenant(t), c.Tenant(t)} {
		c.Create(t, c.Environment(tenant, "binary", func(env *fissionv1.Environment) { env.Spec.Runtime.Image = "local/absent:1" }))
		c.Create(t, framework.Package(tenant, "hello", "binary", zipOf("run.sh", "echo hello")), framework.Function(tenant, "hello", "binary"))
		c.Create(t, framework.HTTPTrigger(tenant, "hello", "/hello"))
		awaitReason(t, c, tenant, "/hello", lodgev1.ReasonImagePullFailed)
	}
	// Other tests have such tenants too.
	atLeastThree := regexp.MustCompile(`\nlodge_tenants_affected{reason="ImagePullFailed"} ([3-9]|\d\d+)\n`)
	framework.Eventually(t, func() error {
		if metrics := scrape(t, c, c.Lodge.Executors[0]); !atLeastThree.MatchString(metrics) {
			return fmt.Errorf("the executor exports %q", matches(`lodge_tenants_affected.*`, metrics))
		}
		return nil
	})
}

func readFromRoot(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile("../../../" + path)
	framework.Must(t, err)
	return string(content)
}

// query is a PromQL expression, and the text that is made from its labels.
type query struct{ Expr, LegendFormat string }

func alertQueries(t *testing.T) (queries []query) {
	var file struct {
		Groups []struct {
			Rules []struct {
				Expr        string
				Annotations struct{ Summary, Description string }
			}
		}
	}
	framework.Must(t, yaml.Unmarshal([]byte(readFromRoot(t, "charts/lodge/monitoring/alerts.yaml")), &file))
	for _, group := range file.Groups {
		for _, rule := range group.Rules {
			queries = append(queries, query{rule.Expr, rule.Annotations.Summary + rule.Annotations.Description})
		}
	}
	if len(queries) == 0 {
		t.Fatal("found no alert")
	}
	return queries
}

func dashboardQueries(t *testing.T) (queries []query) {
	var dashboard struct {
		Panels     []struct{ Targets []query }
		Templating struct{ List []struct{ Query string } }
	}
	framework.Must(t, yaml.Unmarshal([]byte(readFromRoot(t, "charts/lodge/monitoring/dashboard.json")), &dashboard))
	for _, panel := range dashboard.Panels {
		queries = append(queries, panel.Targets...)
	}
	if len(queries) == 0 {
		t.Fatal("found no panel")
	}
	for _, variable := range dashboard.Templating.List {
		for _, m := range matches(`label_values\((.+), (\w+)\)`, variable.Query) {
			queries = append(queries, query{m[1], "{{" + m[2] + "}}"})
		}
	}
	return queries
}

// exported has the values of each label of each metric.
type exported map[string]map[string][]string

func scrape(t *testing.T, c *framework.Cluster, server *stack.Server) string {
	return c.Call(t, framework.Request{BaseURL: server.URL(stack.Metrics), Path: "/metrics"}).Body
}

func scrapeAll(t *testing.T, c *framework.Cluster) exported {
	have, label := exported{}, regexp.MustCompile(`(\w+)="([^"]*)"`)
	for _, server := range slices.Concat(c.Lodge.Executors, c.Lodge.Routers, []*stack.Server{c.Lodge.Storage}) {
		for _, sample := range matches(`(?m)^(\w+)(.*)`, scrape(t, c, server)) {
			name := sample[1]
			if have[name] == nil {
				have[name] = map[string][]string{"instance": {server.Name}} // which Prometheus adds
			}
			for _, m := range label.FindAllStringSubmatch(sample[2], -1) {
				have[name][m[1]] = append(have[name][m[1]], m[2])
			}
		}
	}
	return have
}

// check knows as much of PromQL as the chart uses. A word that it does not know is taken for a metric, and so fails.
// A reason need only be documented, since a test cannot bring about every one.
func (q query) check(have exported, reasons string) error {
	const grouping = `\b(?:by|on|group_left) \(([^)]*)\)`
	noise := regexp.MustCompile(grouping + `|\[[^]]*]|\b[a-z_]+ ?\(|\b(?:and|or|sum|max|group)\b`)
	selectors := matches(`\b([a-z_]\w*)(?:\{([^}]*)})?`, noise.ReplaceAllString(q.Expr, " "))
	if len(selectors) == 0 {
		return fmt.Errorf("%q uses no metric", q.Expr)
	}
	for _, selector := range selectors {
		name := selector[1]
		if have[name] == nil {
			return fmt.Errorf("%s: no server exports %s", q.Expr, name)
		}
		for _, m := range matches(`(\w+)[=!~]+"([^"]*)"`, selector[2]) {
			label, values := m[1], have[name][m[1]]
			for value := range strings.SplitSeq(m[2], "|") {
				unseen := strings.HasPrefix(value, "$") || label == "reason" && strings.Contains(reasons, "`"+value+"`")
				missing := !unseen && !slices.Contains(values, value)
				if len(values) == 0 || missing {
					return fmt.Errorf("%s: %s has no %s=%q", q.Expr, name, label, value)
				}
			}
		}
	}
	for _, list := range append(matches(grouping, q.Expr), matches(`\{\{ ?(?:\$labels\.)?(\w+)`, q.LegendFormat)...) {
		for label := range strings.FieldsSeq(strings.ReplaceAll(list[1], ",", " ")) {
			if !slices.ContainsFunc(selectors, func(s []string) bool { return have[s[1]][label] != nil }) {
				return fmt.Errorf("%s: none of its metrics has the label %s", q.Expr, label)
			}
		}
	}
	return nil
}

func matches(pattern, text string) [][]string {
	return regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1)
}
