package console_test

import (
	"os"
	"regexp"
	"testing"

	"lodge.dev/lodge/internal/local/stack"
	"lodge.dev/lodge/test/framework"
)

func TestConsoleAlertsUseWhatIsExported(t *testing.T) {
	t.Parallel()
	c := framework.Shared(t)
	c.Call(t, framework.Request{BaseURL: c.ConsoleURL(), Path: "/api/v1/tenants"}) // a refusal is counted too
	metrics := c.Call(t, framework.Request{BaseURL: c.Lodge.Console.URL(stack.Metrics), Path: "/metrics"}).Body
	rules, err := os.ReadFile("../../../charts/lodge/monitoring/console-alerts.yaml")
	framework.Must(t, err)
	selectors := regexp.MustCompile(`(lodge_\w+)(?:\{(\w+="\w+"|\w+=))?`).FindAllStringSubmatch(string(rules), -1)
	if len(selectors) == 0 {
		t.Fatal("the rules use no metric")
	}
	for _, selector := range selectors {
		if !regexp.MustCompile(`(?m)^` + selector[1] + `\b.*` + selector[2]).MatchString(metrics) {
			t.Errorf("the console exports nothing for %s", selector[0])
		}
	}
}
