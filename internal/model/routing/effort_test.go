package routing

import (
	"fmt"
	"strings"
	"testing"
)

func TestSharedBudget(t *testing.T) {
	w := newWorld(t, "a", "b")
	slug := "/posts/" + strings.Repeat("s", 52)
	want := map[string]string{slug + "/feed": "b/feed", "/posts/UPPER/op1": "RouteNotFound"}
	for i := range 200 {
		w.apply(fmt.Sprint("a/", i), fmt.Sprint("/posts/{slug:[a-z0-9-]{1,255}}/op", i))
		w.apply(fmt.Sprint("a/v", i), fmt.Sprintf("/posts/{slug:[a-z0-9-]{1,255}}/{v:v%d}", i))
		want[fmt.Sprint(slug, "/op", i)], want[fmt.Sprint(slug, "/v", i)] = fmt.Sprint("a/", i), fmt.Sprint("a/v", i)
	}
	w.apply("b/feed", "/posts/{slug}/feed")
	w.expect(want)
}

func TestCostlyTenantsSpendOnlyTheirOwnBudgets(t *testing.T) {
	w := newWorld(t, "plain", "modest")
	for n := range 5 {
		tenant := fmt.Sprint("costly", n)
		w.tenant(tenant, nil)
		for i := range 8 {
			w.apply(fmt.Sprint(tenant, "/", i), fmt.Sprintf("/api/{x:x.*.{200}%d-%d}", n, i))
		}
	}
	w.apply("plain/t", "/api/{x}/plain")
	w.apply("modest/t", "/api/{x:a+}/modest")
	w.apply("costly0/wide", "/api/{x}/wide")
	long := "/api/" + strings.Repeat("a", 4000)
	// A tenant's wider route does not get what its narrower one might have taken.
	w.expect(map[string]string{long + "/plain": "plain/t", long + "/modest": "modest/t", long + "/wide": "InvalidPath"})

	e := &effort{}
	w.locate(e, "GET", "", pathOf(t, long+"/none"))
	if e.spent > requestBudget+reserve || e.byTenant["costly0"] > tenantBudget {
		t.Errorf("the request cost %d, by tenant %v", e.spent, e.byTenant)
	}
}
