package console_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/client/cluster"
	"lodge.dev/lodge/internal/local/stack"
	"lodge.dev/lodge/internal/protocol/manage"
	"lodge.dev/lodge/internal/protocol/mesh"
	"lodge.dev/lodge/internal/protocol/usage"
	"lodge.dev/lodge/test/framework"
)

// usageSend stores a record of the past, as a router would have.
func usageSend(t *testing.T, c *framework.Cluster, hour time.Time, rows ...usage.Row) {
	t.Helper()
	key, err := mesh.ReadKey(t.Context(), c.Client, client.ObjectKey{Namespace: cluster.DefaultLodgeNamespace, Name: mesh.SharedSecret})
	framework.Must(t, err)
	config, err := key.TLS()
	framework.Must(t, err)
	record := usage.Record{Version: usage.FormatVersion, Hour: hour, Source: framework.Unique("test"), Sequence: 1, Rows: rows}
	framework.Must(t, usage.StorageSink(c.Lodge.Storage.Address(stack.Mesh), config)(t.Context(), record))
}

func usageRow(tenant string, uid types.UID, function, plan string, calls int64) usage.Row {
	return usage.Row{
		Function: usage.Function{Tenant: tenant, TenantUID: uid, Name: function}, Plan: plan,
		Counts: usage.Counts{Calls: calls, BusyMicros: 1_234_567 * calls, PodMillis: 4321, MiBMillis: 987_654_321},
	}
}

// usageHistory returns a new tenant with usage on two recent days and one long ago, beside a neighbour and an earlier tenant of its name.
func usageHistory(t *testing.T, c *framework.Cluster) (tenant string, uid types.UID, first time.Time) {
	tenant, first = c.Tenant(t), time.Now().UTC().Truncate(24*time.Hour).AddDate(0, 0, -3)
	uid = framework.Await(t, c, &corev1.Namespace{ObjectMeta: framework.Meta("", tenant)}, nil).UID
	usageSend(t, c, first.AddDate(0, 0, -500), usageRow(tenant, uid, "hello", "", 1000))
	usageSend(t, c, first.Add(9*time.Hour), usageRow(tenant, uid, "hello", "free", 1), usageRow(tenant, uid, "007", "free", 2),
		usageRow(framework.Unique("neighbour"), "other", "hello", "free", 5000))
	usageSend(t, c, first.Add(33*time.Hour), usageRow(tenant, uid, "hello", "pro", 10))
	usageSend(t, c, first.Add(-time.Hour), usageRow(tenant, "earlier", "secret", "free", 7000))
	return tenant, uid, first
}

func usageTenantOnAPlan(t *testing.T, c *framework.Cluster) (tenant, plan string) {
	stored := &lodgev1.TenantPlan{ObjectMeta: framework.Meta("", framework.Unique("usage"))}
	c.Create(t, stored)
	t.Cleanup(func() { framework.Must(t, c.Client.Delete(context.Background(), stored)) })
	return c.Tenant(t, func(ns *corev1.Namespace) { ns.Annotations[lodgev1.AnnotationPlan] = stored.Name }), stored.Name
}

func TestUsageOfAFirstCall(t *testing.T) {
	t.Parallel()
	c := framework.Shared(t)
	tenant, plan := usageTenantOnAPlan(t, c)
	c.AwaitReady(t, c.Deploy(t, tenant, "hello", "echo hello"), framework.HTTPTrigger(tenant, "hello", ""))
	c.AwaitRouted(t, framework.Request{Tenant: tenant, Path: "/hello"})
	api, in := c.API(t, tenant, manage.View), manage.InTenant{Tenant: tenant}
	if answer := c.Get(t, tenant, "/hello"); answer.Status != http.StatusOK {
		t.Fatal(answer)
	}

	for window, steps := range map[string]int{"1h": 60, "24h": 24, "7d": 84, "30d": 30} {
		framework.Eventually(t, func() error {
			traffic, err := manage.Call(t.Context(), api, manage.GetTraffic{InTenant: in, Window: window, Each: true})
			var sum manage.Point
			for _, point := range traffic.Points {
				sum.Calls, sum.LatencyMS = sum.Calls+point.Calls, sum.LatencyMS+point.LatencyMS
			}
			named := cmp.Equal(traffic.Functions, []manage.Series{{Function: "hello", Points: traffic.Points}})
			if err != nil || len(traffic.Points) != steps || sum.Calls != 1 || sum.LatencyMS <= 0 || !named {
				return fmt.Errorf("%s has %d points with %+v, and %d functions: %w", window, len(traffic.Points), sum, len(traffic.Functions), err)
			}
			return nil
		})
	}

	// The router has counted the call, and the executor the cold start, both on the tenant's plan.
	framework.Eventually(t, func() error {
		period := manage.Period{Since: time.Now().Add(-time.Hour)}
		page, err := manage.Call(t.Context(), api, manage.GetUsage{InTenant: in, Period: period, By: []string{"plan"}})
		if rows := page.Items; err != nil || len(rows) != 1 || rows[0].Plan != plan || rows[0].Calls != 1 || rows[0].ColdStarts != 1 {
			return fmt.Errorf("on the plan %q got %+v: %w", plan, rows, err)
		}
		return nil
	})
	uid := framework.Await(t, c, &corev1.Namespace{ObjectMeta: framework.Meta("", tenant)}, nil).UID
	if recent, err := (usage.Client{URL: c.StorageURL}).Recent(t.Context()); err != nil || recent[uid].Calls != 1 {
		t.Errorf("its last hour is %+v, %v", recent[uid], err)
	}
}

func TestUsageThroughTheAPI(t *testing.T) {
	t.Parallel()
	c := framework.Shared(t)
	tenant, uid, first := usageHistory(t, c)
	api, operator := c.API(t, tenant, manage.View), c.API(t, "", manage.Operator)
	in, week := manage.InTenant{Tenant: tenant}, manage.Period{Since: first.AddDate(0, 0, -4)}
	day := func(n int) string { return first.AddDate(0, 0, n).Format(time.DateOnly) }
	want := func(rows []manage.UsageRow, err error) func(...string) {
		return func(want ...string) {
			t.Helper()
			var got []string
			for _, r := range rows {
				got = append(got, strings.Join(strings.Fields(fmt.Sprintln(r.TenantUID, r.Day, r.Plan, r.Function, r.Calls)), " "))
			}
			if diff := cmp.Diff(want, got); err != nil || diff != "" {
				t.Errorf("error %v (-want +got):\n%s", err, diff)
			}
		}
	}
	oneByOne := manage.Paging{Limit: 1}
	want(manage.All(t.Context(), api, &manage.GetUsage{InTenant: in, Period: week}))("13")
	want(manage.All(t.Context(), api, &manage.GetUsage{InTenant: in, Period: week, Paging: oneByOne, By: []string{"day", "plan", "function"}}))(
		day(0)+" free 007 2", day(0)+" free hello 1", day(1)+" pro hello 10")
	want(manage.All(t.Context(), operator, &manage.GetFleetUsage{Tenant: tenant, Period: week, Paging: oneByOne, By: []string{"plan"}}))("free 7003", "pro 10")

	file, err := manage.Call(t.Context(), api, manage.ExportUsage{InTenant: in, Period: manage.Period{Since: week.Since, Until: first.AddDate(0, 0, 1)}})
	framework.Must(t, err)
	defer file.Body.Close()
	text, err := io.ReadAll(file.Body)
	framework.Must(t, err)
	if lines := strings.Split(string(text), "\n"); len(lines) != 4 || !strings.HasPrefix(lines[1], fmt.Sprintf("%s,%s,%s,'007,2,", tenant, uid, day(0))) {
		t.Errorf("%s has:\n%s", file.Name, text)
	}

	byDay, err := manage.Call(t.Context(), api, manage.GetUsage{InTenant: in, Period: week, Paging: oneByOne, By: []string{"day"}})
	framework.Must(t, err)
	for cause, request := range map[string]manage.Request[manage.Page[manage.UsageRow]]{
		"400 days":         manage.GetUsage{InTenant: in, Period: manage.Period{Since: first.AddDate(-2, 0, 0)}},
		"is after until":   manage.GetUsage{InTenant: in, Period: manage.Period{Since: first.AddDate(1, 0, 0)}},
		"query.by":         manage.GetUsage{InTenant: in, By: []string{"week"}},
		"an earlier page":  manage.GetUsage{InTenant: in, Paging: manage.Paging{Page: "nonsense"}},
		"of the same list": manage.GetUsage{InTenant: in, Paging: manage.Paging{Page: byDay.Next}, By: []string{"plan"}},
		"needs by=tenant":  manage.GetFleetUsage{By: []string{"function"}},
	} {
		_, err := manage.Call(t.Context(), operator, request)
		if refusal, ok := errors.AsType[*manage.Error](err); !ok || refusal.Status != http.StatusUnprocessableEntity || !strings.Contains(refusal.Detail, cause) {
			t.Errorf("got %v, want 422 with %q", err, cause)
		}
	}
}

func TestUsageCommandWithAToken(t *testing.T) {
	t.Parallel()
	c := framework.Shared(t)
	tenant, uid, first := usageHistory(t, c)
	customer := map[string]string{manage.EnvURL: c.ConsoleURL(), manage.EnvToken: c.Token(t, tenant, manage.View)}
	operator := map[string]string{manage.EnvURL: c.ConsoleURL(), manage.EnvToken: c.Token(t, "", manage.Operator)}
	until := first.AddDate(0, 0, 2).Format(time.DateOnly)
	run := func(env map[string]string, args ...string) string {
		t.Helper()
		stdout, stderr, exit := runLodge(t, env, "", append([]string{"usage", "--until", until}, args...)...)
		if exit != 0 {
			t.Fatalf("usage %v: %s", args, stderr)
		}
		return stdout
	}

	own := run(customer, "--by", "plan", "-o", "csv")
	want := regexp.MustCompile(fmt.Sprintf(`^tenant,tenant_uid,plan,calls,.*\n%[1]s,,1000,.*\n%[1]s,free,3,.*\n%[1]s,pro,10,.*\n$`, tenant+","+string(uid)))
	if !want.MatchString(own) {
		t.Errorf("the tenant sees:\n%s", own)
	}
	if all := run(operator); !strings.Contains(all, "neighbour") || !strings.Contains(all, tenant) {
		t.Errorf("the operator sees:\n%s", all)
	}
	if stdout, stderr, exit := runLodge(t, customer, "", "usage", "default"); exit != 1 || stdout != "" || !strings.Contains(stderr, "no such tenant") {
		t.Errorf("another tenant's usage gives %d, %q, %q", exit, stdout, stderr)
	}

	// An operator's token shows what storage itself does, even of a tenant that has gone.
	c.Unlabel(t, tenant)
	for _, flags := range []string{"-o table", "-o json", "-o csv", "-o yaml --by day,plan --since " + first.Format(time.DateOnly) + "T09:30"} {
		args := append(strings.Fields(flags), tenant)
		direct := run(nil, append(args, "--storage", c.StorageURL)...)
		if diff := cmp.Diff(direct, run(operator, args...)); diff != "" || !strings.Contains(direct, tenant) {
			t.Errorf("usage %v gives %q (-storage +API):\n%s", args, direct, diff)
		}
	}
}

func TestLimitsCommand(t *testing.T) {
	t.Parallel()
	c := framework.Shared(t)
	tenant, plan := usageTenantOnAPlan(t, c)
	c.Deploy(t, tenant, "hello", "echo hello")
	for name, env := range map[string]map[string]string{
		"a token":                              {manage.EnvURL: c.ConsoleURL(), manage.EnvToken: c.Token(t, tenant, manage.View)},
		"a kubeconfig":                         {"KUBECONFIG": framework.WriteKubeconfig(t, c.REST, tenant)},
		"a kubeconfig that may not read plans": {"KUBECONFIG": framework.WriteKubeconfig(t, c.Editor(t, tenant), tenant)},
	} {
		stdout, stderr, exit := runLodge(t, env, "", "limits")
		if exit != 0 || !regexp.MustCompile(`(?s)^Plan: `+plan+`\n.*\nFunctions +1 +\d+\n.*\nLongest call +- +\d+ seconds\n`).MatchString(stdout) {
			t.Errorf("with %s: %d\n%s%s", name, exit, stdout, stderr)
		}
	}
}
