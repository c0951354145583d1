package work_test

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"testing"

	corev1 "k8s.io/api/core/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/protocol/journal"
	"lodge.dev/lodge/test/framework"
)

// talker writes the numbers from ?from up to ?to, and then exits if it is asked to.
const talker = `console.log("loading");
module.exports = async ({ request: { query } }) => {
	for (let n = Number(query.from); n < Number(query.to); n++) console.log(String(n));
	if (query.exit) process.exit(3);
	return { status: 200, body: "ok" };
}`

func deployTalker(t *testing.T, c *framework.Cluster, code string, edits ...func(*fissionv1.Function)) (tenant string) {
	t.Helper()
	framework.NeedsProgram(t, "node")
	tenant = c.Tenant(t)
	c.DeployOn(t, "node", tenant, "talker", code, edits...)
	c.AwaitRouted(t, framework.Request{Tenant: tenant, Path: "/talker"})
	return tenant
}

func numbers(from, to int) (texts []string) {
	for n := from; n < to; n++ {
		texts = append(texts, strconv.Itoa(n))
	}
	return texts
}

func awaitOutput(t *testing.T, c *framework.Cluster, tenant string, want []string) []journal.Entry {
	t.Helper()
	return c.AwaitLines(t, tenant, journal.Query{Kinds: []journal.Kind{journal.Output}, Grep: `^\d+$`}, func(texts []string) bool { return slices.Equal(texts, want) })
}

func TestOutputOutlivesThePod(t *testing.T) {
	t.Parallel()
	for name, tt := range map[string]struct {
		edit   func(*fissionv1.Function)
		query  string
		status int
	}{
		"once only":             {func(fn *fissionv1.Function) { fn.Spec.OnceOnly = true }, "", http.StatusOK},
		"crash":                 {func(*fissionv1.Function) {}, "&exit=1", http.StatusBadGateway},
		"crash in a Deployment": {framework.Scaled(fissionv1.ExecutorDeployment, 0, 1), "&exit=1", http.StatusBadGateway},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := framework.Shared(t)
			tenant := deployTalker(t, c, talker, tt.edit)
			c.AwaitBody(t, tenant, "/talker", "ok")
			got := c.Get(t, tenant, "/talker?from=0&to=300"+tt.query)
			if got.Status != tt.status {
				t.Fatalf("got %s, want %d", got, tt.status)
			}
			id := got.Header.Get("X-Request-Id")
			call := c.AwaitLines(t, tenant, journal.Query{RequestID: id, Kinds: []journal.Kind{journal.Call}}, func(texts []string) bool { return len(texts) == 1 })[0]
			if call.Status != tt.status || call.Pod == "" || call.Function != "talker" {
				t.Fatalf("the call's line is %+v", call)
			}
			c.Delete(t, &fissionv1.Function{ObjectMeta: framework.Meta(tenant, "talker")})
			c.AwaitGone(t, &corev1.Pod{ObjectMeta: framework.Meta(tenant, call.Pod)})

			for _, line := range awaitOutput(t, c, tenant, numbers(0, 300)) {
				if line.RequestID != id || line.Pod != call.Pod || line.Function != "talker" {
					t.Fatalf("%+v is not of the call %+v", line, call)
				}
			}
			c.AwaitLines(t, tenant, journal.Query{Pod: call.Pod}, func(texts []string) bool { return slices.Contains(texts, "loading") })
		})
	}
}

func TestFailedLoadsOutputIsKept(t *testing.T) {
	t.Parallel()
	c := framework.Shared(t)
	tenant := deployTalker(t, c, `console.log("about to fail"); throw new Error("no luck");`)
	c.AwaitStatus(t, tenant, "/talker", http.StatusInternalServerError)
	c.Delete(t, &fissionv1.Function{ObjectMeta: framework.Meta(tenant, "talker")})
	c.AwaitLines(t, tenant, journal.Query{Function: "talker"}, func(texts []string) bool {
		return slices.Contains(texts, "about to fail") && slices.Contains(texts, "GET /talker "+lodgev1.ReasonLoadFailed)
	})
}

func TestBuildsOutputIsKept(t *testing.T) {
	t.Parallel()
	c := framework.Shared(t)
	tenant := c.Tenant(t)
	c.Create(t, c.Environment(tenant, "binary"))
	c.Create(t, framework.Package(tenant, "built", "binary", "", func(pkg *fissionv1.Package) {
		pkg.Spec.Deployment, pkg.Spec.Source, pkg.Spec.BuildCommand = fissionv1.Archive{}, framework.Literal("source"), "seq 0 699"
	}))
	query := journal.Query{Package: "built", Kinds: []journal.Kind{journal.Build}, Grep: `^\d+$`}
	c.AwaitLines(t, tenant, query, func(texts []string) bool { return slices.Equal(texts, numbers(0, 700)) })
}

func TestFloodCostsANeighbourNoLine(t *testing.T) {
	t.Parallel()
	c := framework.Shared(t)
	loud, quiet := deployTalker(t, c, talker), deployTalker(t, c, talker)
	c.AwaitBody(t, quiet, "/talker", "ok")
	c.AwaitBody(t, loud, "/talker", "ok")
	c.Get(t, loud, "/talker?from=0&to=30000")
	c.Get(t, quiet, "/talker?from=0&to=100")
	awaitOutput(t, c, quiet, numbers(0, 100))
	c.AwaitLines(t, loud, journal.Query{Kinds: []journal.Kind{journal.Dropped}}, func(texts []string) bool { return len(texts) > 0 })
}

// It is not parallel, since it restarts the executors.
func TestNewLeaderGoesOnFromTheCursor(t *testing.T) {
	c := framework.Shared(t)
	tenant := deployTalker(t, c, talker)
	c.AwaitBody(t, tenant, "/talker", "ok")
	said := 0
	say := func() {
		if got := c.Get(t, tenant, fmt.Sprintf("/talker?from=%d&to=%d", said, said+50)); got.Status != http.StatusOK {
			t.Fatal(got)
		}
		said += 50
	}
	say()
	awaitOutput(t, c, tenant, numbers(0, said))
	for _, executor := range c.Lodge.Executors {
		say()
		c.Lodge.Restart(t, executor)
		say()
	}
	awaitOutput(t, c, tenant, numbers(0, said))
}
