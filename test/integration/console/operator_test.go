package console_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/protocol/manage"
	"lodge.dev/lodge/test/framework"
)

func operatorCall[Out any](t *testing.T, api manage.Client, in manage.Request[Out]) Out {
	t.Helper()
	out, err := manage.Call(t.Context(), api, in)
	framework.Must(t, err)
	return out
}

// operatorRefusal returns nil if err is a refusal with this status that has text in it.
func operatorRefusal(err error, status int, text string) error {
	if p := problem.As(err); p == nil || p.Status != status || !strings.Contains(p.Detail, text) {
		return errors.Join(fmt.Errorf("want %d with %q, but the answer is", status, text), err)
	}
	return nil
}

func operatorRefused[Out any](t *testing.T, api manage.Client, in manage.Request[Out], status int, text string) {
	t.Helper()
	_, err := manage.Call(t.Context(), api, in)
	if err := operatorRefusal(err, status, text); err != nil {
		t.Errorf("%s: %v", in.Op().ID, err)
	}
}

// operatorName returns a name for a tenant, whose namespace goes with the test.
func operatorName(t *testing.T, c *framework.Cluster) string {
	name := framework.Unique("customer")
	t.Cleanup(func() {
		_ = c.Client.Delete(context.Background(), &corev1.Namespace{ObjectMeta: framework.Meta("", name)})
	})
	return name
}

func operatorPlan(t *testing.T, c *framework.Cluster, spec lodgev1.TenantPlanSpec) string {
	plan := &lodgev1.TenantPlan{ObjectMeta: framework.Meta("", framework.Unique("plan")), Spec: spec}
	c.Create(t, plan)
	t.Cleanup(func() { framework.Must(t, c.Client.Delete(context.Background(), plan)) })
	c.AwaitReady(t, plan)
	return plan.Name
}

func operatorNamespace(t *testing.T, c *framework.Cluster, name string) (*corev1.Namespace, error) {
	var ns corev1.Namespace
	err := c.Client.Get(t.Context(), client.ObjectKey{Name: name}, &ns)
	return &ns, err
}

func operatorAudit(t *testing.T, api manage.Client, tenant string) (operations []string) {
	for _, entry := range operatorCall(t, api, &manage.ListAudit{InTenant: manage.InTenant{Tenant: tenant}}).Items {
		operations = append(operations, fmt.Sprint(entry.Operation, " ", entry.Status))
	}
	return operations
}

func TestOperatorRunsACustomersAccount(t *testing.T) {
	c := framework.Shared(t)
	operator, name := c.API(t, "", manage.Operator), operatorName(t, c)
	free, paid := operatorPlan(t, c, lodgev1.TenantPlanSpec{}), operatorPlan(t, c, lodgev1.TenantPlanSpec{})
	in := manage.InTenant{Tenant: name}

	signedUp := operatorCall(t, operator, &manage.CreateTenant{Body: manage.TenantSpec{Name: name, Plan: free}})
	if got := signedUp.Tenant; got.State.Health != manage.Ready || got.Plan != free || !strings.Contains(signedUp.URL, name+".localhost") || signedUp.ConsoleURL == "" {
		t.Fatalf("signed up as %+v", signedUp)
	}
	customer := manage.Client{URL: c.ConsoleURL(), Token: signedUp.Token}
	// Without a wait: this needs the token, and the console's rights in the tenant.
	if used := operatorUse(t, customer, name); used["functions"] != 0 {
		t.Errorf("a new tenant uses %v", used)
	}
	if who := operatorCall(t, customer, &manage.GetIdentity{}); len(who.Grants) != 1 || who.Grants[0].Role != manage.Deploy {
		t.Errorf("the token is %+v", who)
	}
	c.Deploy(t, name, "hello", "#!/bin/sh\nprintf hello\n")
	c.AwaitBody(t, name, "/hello", "hello")

	operatorRefused(t, operator, &manage.SetPlan{InTenant: in, Body: manage.PlanChoice{Plan: "gold"}}, http.StatusUnprocessableEntity, paid)
	if moved := operatorCall(t, operator, &manage.SetPlan{InTenant: in, Body: manage.PlanChoice{Plan: paid}}); moved.Plan != paid {
		t.Errorf("moved to %+v", moved)
	}

	const reason = `invoice <b>"1042"</b> is 100% überfällig`
	operatorRefused(t, operator, &manage.SuspendTenant{InTenant: in, Body: manage.Suspension{Reason: " "}}, http.StatusUnprocessableEntity, "blank")
	operatorCall(t, operator, &manage.SuspendTenant{InTenant: in, Body: manage.Suspension{Reason: reason}})
	if state := operatorCall(t, customer, &manage.GetTenant{InTenant: in}).State; state.Health != manage.Suspended || state.Message != reason {
		t.Errorf("the customer sees %+v", state)
	}
	operatorRefused(t, customer, &manage.CreateToken{InTenant: in, Body: manage.TokenSpec{Name: "ci"}}, http.StatusForbidden, reason)
	if message := c.AwaitNotReady(t, framework.TenantOf(name), lodgev1.ReasonSuspended); !strings.Contains(message, reason) {
		t.Errorf("the Tenant says %q", message)
	}
	if public := c.AwaitStatus(t, name, "/hello", http.StatusForbidden); strings.Contains(fmt.Sprintf("%s %v", public.Body, public.Header), "invoice") {
		t.Errorf("a caller is told %+v", public)
	}
	operatorCall(t, operator, &manage.ResumeTenant{InTenant: in})
	c.AwaitBody(t, name, "/hello", "hello")
	if ns, err := operatorNamespace(t, c, name); err != nil || ns.Annotations[lodgev1.AnnotationSuspensionReason] != "" {
		t.Errorf("after a resume the annotations are %v, %v", ns.Annotations, err)
	}
	want := []string{"resumeTenant 200", "suspendTenant 200", "suspendTenant 422", "setPlan 200", "setPlan 422", "createTenant 201"}
	if diff := cmp.Diff(want, operatorAudit(t, customer, name)); diff != "" {
		t.Error(diff)
	}

	// A removed tenant comes back with its functions, and without its tokens.
	operatorCall(t, operator, &manage.RemoveTenant{InTenant: in})
	operatorRefused(t, operator, &manage.GetTenant{InTenant: in}, http.StatusNotFound, "no such tenant")
	operatorRefused(t, operator, &manage.RemoveTenant{InTenant: in}, http.StatusNotFound, "no such tenant")
	operatorRefused(t, operator, &manage.CreateTenant{Body: manage.TenantSpec{Name: name}}, http.StatusConflict, "taken")
	c.AwaitGone(t, framework.TenantOf(name))
	c.Onboard(t, name)
	c.AwaitBody(t, name, "/hello", "hello")
	framework.Eventually(t, func() error {
		_, err := manage.Call(t.Context(), customer, &manage.GetIdentity{})
		return operatorRefusal(err, http.StatusUnauthorized, "")
	})

	// It can be purged after its removal.
	operatorCall(t, operator, &manage.RemoveTenant{InTenant: in})
	operatorCall(t, operator, &manage.RemoveTenant{InTenant: in, Purge: true})
	c.AwaitGone(t, &corev1.Namespace{ObjectMeta: framework.Meta("", name)})
	entries, err := manage.All[manage.AuditEntry](t.Context(), operator, &manage.ListOperatorAudit{})
	framework.Must(t, err)
	entries = slices.DeleteFunc(entries, func(e manage.AuditEntry) bool {
		return !strings.HasSuffix(e.Path, "/"+name) || e.Status != http.StatusNoContent
	})
	if len(entries) != 3 {
		t.Errorf("the operator's log has %+v, want two removals and a purge", entries)
	}
}

func TestOperatorAdoptsAndDeletesNothingOfOthers(t *testing.T) {
	c := framework.Shared(t)
	operator, plain, existing, fresh := c.API(t, "", manage.Operator), c.Namespace(t), c.Tenant(t), operatorName(t, c)
	for _, tt := range []struct {
		name, plan string
		status     int
		text       string
	}{
		{plain, "", http.StatusConflict, "taken"},
		{existing, "default", http.StatusConflict, "taken"},
		{"default", "", http.StatusConflict, "taken"},
		{framework.LodgeNamespace, "", http.StatusUnprocessableEntity, "Lodge runs in it"},
		{framework.SharedNamespace, "", http.StatusUnprocessableEntity, "spares"},
		{"kube-system", "", http.StatusUnprocessableEntity, "Kubernetes"},
		{"kube-shop", "", http.StatusUnprocessableEntity, "kube-"},
		{"Shop", "", http.StatusUnprocessableEntity, "name"},
		{fresh, "gold", http.StatusUnprocessableEntity, `no TenantPlan "gold"`},
	} {
		before, missing := operatorNamespace(t, c, tt.name)
		// A request that is refused does not use its key up.
		operatorRefused(t, operator, &manage.CreateTenant{IdempotencyKey: fresh, Body: manage.TenantSpec{Name: tt.name, Plan: tt.plan}}, tt.status, tt.text)
		if after, err := operatorNamespace(t, c, tt.name); (err == nil) != (missing == nil) || after.ResourceVersion != before.ResourceVersion {
			t.Errorf("namespace %s has changed to %+v", tt.name, after)
		}
	}
	operatorCall(t, operator, &manage.CreateTenant{IdempotencyKey: fresh, Body: manage.TenantSpec{Name: fresh}})

	customer := c.API(t, existing, manage.Deploy)
	purge := func(name string) *manage.RemoveTenant {
		return &manage.RemoveTenant{InTenant: manage.InTenant{Tenant: name}, Purge: true}
	}
	operatorRefused(t, operator, purge(existing), http.StatusConflict, "not created through this API")
	operatorRefused(t, operator, purge(plain), http.StatusNotFound, "no such tenant")
	operatorRefused(t, operator, purge("kube-system"), http.StatusNotFound, "no such tenant")
	operatorRefused(t, operator, purge("a%2Fb"), http.StatusNotFound, "no such tenant")
	operatorRefused(t, operator, &manage.RemoveTenant{InTenant: manage.InTenant{Tenant: "default"}}, http.StatusConflict, "value namespaces")
	if tokens := operatorCall(t, customer, &manage.ListTokens{InTenant: manage.InTenant{Tenant: existing}}); len(tokens.Items) != 1 {
		t.Errorf("a refused purge has left the tokens %+v", tokens)
	}
	operatorCall(t, operator, purge(fresh))
	c.AwaitGone(t, &corev1.Namespace{ObjectMeta: framework.Meta("", fresh)})
}

func TestOperatorRepeatsASignUp(t *testing.T) {
	c := framework.Shared(t)
	operator, name, other := c.API(t, "", manage.Operator), operatorName(t, c), operatorName(t, c)
	request, in := manage.CreateTenant{IdempotencyKey: "order " + name, Body: manage.TenantSpec{Name: name}}, manage.InTenant{Tenant: name}
	var (
		tokens  [12]string
		sending sync.WaitGroup
	)
	for i := range tokens {
		sending.Go(func() {
			signedUp, err := manage.Call(t.Context(), operator, &request)
			if tokens[i] = signedUp.Token; err != nil {
				t.Error(err)
			}
		})
	}
	sending.Wait()
	// Another of the operator's backends may have another token.
	last := operatorCall(t, c.API(t, "", manage.Operator), &request).Token
	if distinct := slices.Compact(append(tokens[:], last)); len(distinct) != 1 {
		t.Fatalf("the repeats gave %d tokens", len(distinct))
	}
	customer := manage.Client{URL: c.ConsoleURL(), Token: last}
	if listed := operatorCall(t, customer, &manage.ListTokens{InTenant: in}).Items; len(listed) != 1 {
		t.Errorf("the tokens are %+v", listed)
	}
	if diff := cmp.Diff([]string{"createTenant 201"}, operatorAudit(t, customer, name)); diff != "" {
		t.Error(diff)
	}

	operatorRefused(t, operator, &manage.CreateTenant{Body: request.Body}, http.StatusConflict, "taken")
	operatorRefused(t, operator, &manage.CreateTenant{IdempotencyKey: "another", Body: request.Body}, http.StatusConflict, "taken")
	operatorRefused(t, operator, &manage.CreateTenant{IdempotencyKey: request.IdempotencyKey, Body: manage.TenantSpec{Name: name, Plan: "default"}},
		http.StatusConflict, "same body")
	operatorRefused(t, operator, &manage.CreateTenant{IdempotencyKey: request.IdempotencyKey, Body: manage.TenantSpec{Name: other}},
		http.StatusConflict, "another body")
	if _, err := operatorNamespace(t, c, other); !apierrors.IsNotFound(err) {
		t.Errorf("the refused namespace: %v", err)
	}

	operatorCall(t, operator, &manage.RevokeToken{InTenant: in, Name: "sign-up"})
	if operatorCall(t, operator, &request).Token == last {
		t.Error("a repeat has brought a revoked token back")
	}
	operatorCall(t, operator, &manage.RemoveTenant{InTenant: in})
	operatorRefused(t, operator, &request, http.StatusConflict, "removed since")
}

func TestOperatorGetsOneTenantForOneKey(t *testing.T) {
	c := framework.Shared(t)
	operator, key := c.API(t, "", manage.Operator), framework.Unique("key")
	var (
		errs    [6]error
		names   [len(errs)]string
		sending sync.WaitGroup
	)
	for i := range names {
		names[i] = operatorName(t, c)
		sending.Go(func() {
			_, errs[i] = manage.Call(t.Context(), operator, &manage.CreateTenant{IdempotencyKey: key, Body: manage.TenantSpec{Name: names[i]}})
		})
	}
	sending.Wait()
	made := 0
	for i, name := range names {
		if _, err := operatorNamespace(t, c, name); err == nil {
			made++
			framework.Must(t, errs[i])
		} else {
			framework.Must(t, operatorRefusal(errs[i], http.StatusConflict, "another body"))
		}
	}
	if made != 1 {
		t.Errorf("one key has made %d tenants", made)
	}
}

// operatorUse returns the uses that are known, and fails unless that of functions is.
func operatorUse(t *testing.T, api manage.Client, tenant string) map[string]int64 {
	t.Helper()
	used := map[string]int64{}
	for _, limit := range operatorCall(t, api, &manage.GetLimits{InTenant: manage.InTenant{Tenant: tenant}}).Limits {
		if limit.Used != nil {
			used[limit.Name] = *limit.Used
		}
	}
	if _, known := used["functions"]; !known {
		t.Fatalf("only the uses %v are known", used)
	}
	return used
}

func TestOperatorSeesWhoIsBrokenBusyOrNearALimit(t *testing.T) {
	c := framework.Shared(t)
	operator := c.API(t, "", manage.Operator)
	plan := operatorPlan(t, c, lodgev1.TenantPlanSpec{
		Limits:    lodgev1.Limits{Functions: new(int32(3)), Spares: new(int32(0))},
		Resources: lodgev1.Resources{Total: corev1.ResourceList{"count/configmaps": resource.MustParse("9")}},
	})
	onPlan := func(ns *corev1.Namespace) { ns.Annotations[lodgev1.AnnotationPlan] = plan }
	name, quiet := c.Tenant(t, onPlan), c.Tenant(t, onPlan)
	c.Deploy(t, name, "called", "#!/bin/sh\necho a line >&2\nprintf hello\n")
	c.Deploy(t, name, "idle", "#!/bin/sh\nprintf idle\n")
	broken := c.Deploy(t, name, "broken", "#!/bin/sh\n", func(fn *fissionv1.Function) { fn.Spec.Package.PackageRef.Name = "gone" })
	c.AwaitBody(t, name, "/called", "hello")

	shown := func(show string, want ...string) (page []manage.Tenant) {
		t.Helper()
		framework.Eventually(t, func() error {
			var names []string
			page = operatorCall(t, operator, &manage.ListTenants{Plan: plan, Show: show}).Items
			for _, tenant := range page {
				names = append(names, tenant.Name)
			}
			if slices.Sort(want); !slices.Equal(names, want) {
				return fmt.Errorf("%q shows %v, want %v", show, names, want)
			}
			return nil
		})
		return page
	}
	shown("", name, quiet)
	framework.Await(t, c, framework.TenantOf(name), func(report *lodgev1.Tenant) error {
		want := lodgev1.TenantSummary{Functions: 3, Routes: 3, BrokenFunctions: 1, FirstBroken: "broken", FirstBrokenReason: lodgev1.ReasonPackageNotFound}
		if report.Status.Summary != want {
			return fmt.Errorf("the summary is %+v", report.Status.Summary)
		}
		return nil
	})
	shown("broken", name)
	if near := shown("near-limit", name)[0].NearLimits; !slices.Equal(near, []string{"functions"}) {
		t.Errorf("it is near %v", near)
	}
	shown("busy", name)

	customer := c.API(t, name, manage.View)
	framework.Eventually(t, func() error {
		used := operatorUse(t, customer, name)
		if _, counted := used["resources.total.count/configmaps"]; !counted || used["logBytes"] == 0 {
			return fmt.Errorf("it uses %v", used)
		}
		delete(used, "logBytes")
		delete(used, "resources.total.count/configmaps")
		if diff := cmp.Diff(map[string]int64{
			"functions": 3, "routes": 3, "pods": 1, "timers": 0, "domains": 0, "watches": 0, "queueTriggers": 0, "canaries": 0,
			"spares": 0, "concurrentBuilds": 0, "storedBytes": 0, "queuedCalls": 0, "queuedBytes": 0,
		}, used); diff != "" {
			return errors.New(diff)
		}
		return nil
	})
	c.Delete(t, broken)
	shown("broken")
	shown("near-limit")
}

func TestOperatorSeesSharedPools(t *testing.T) {
	c := framework.Shared(t)
	operator, sharing := c.API(t, "", manage.Operator), c.Share(t, lodgev1.TenantPlanSpec{})
	name := sharing.Tenant(t, "binary")
	framework.Eventually(t, func() error {
		plans, err := manage.All[manage.Plan](t.Context(), operator, &manage.ListPlans{})
		plans = slices.DeleteFunc(plans, func(plan manage.Plan) bool { return plan.Name != sharing.Plan.Name })
		if len(plans) != 1 || !plans[0].SharedSpares || plans[0].Tenants != 1 || len(plans[0].Pools) != 1 || plans[0].Pools[0].Ready == 0 {
			return errors.Join(fmt.Errorf("the plan is %+v", plans), err)
		}
		return nil
	})
	c.Deploy(t, name, "hello", "#!/bin/sh\nprintf hello\n")
	c.AwaitBody(t, name, "/hello", "hello")
	c.AwaitBorrowed(t, name, 1)
	framework.Eventually(t, func() error {
		if used := operatorUse(t, operator, name); used["pods"] != 1 {
			return fmt.Errorf("it uses %v, want its shared pod", used)
		}
		return nil
	})
}

func TestOperatorCommandsWithAToken(t *testing.T) {
	c := framework.Shared(t)
	name, plan := operatorName(t, c), operatorPlan(t, c, lodgev1.TenantPlanSpec{Limits: lodgev1.Limits{Functions: new(int32(7))}})
	run := func(token, want string, wantExit int, args ...string) {
		t.Helper()
		out, notes, exit := runLodge(t, map[string]string{manage.EnvURL: c.ConsoleURL(), manage.EnvToken: token}, "", append([]string{"tenant"}, args...)...)
		if said := strings.Join(strings.Fields(out+notes), " "); exit != wantExit || !strings.Contains(said, want) {
			t.Errorf("lodge tenant %v: exit %d, want %d with %q:\n%s%s", args, exit, wantExit, want, out, notes)
		}
	}
	operator := c.Token(t, "", manage.Operator)
	run(operator, "is ready at http://"+name+".localhost", 0, "add", name)
	run(operator, "is ready at", 0, "add", name, "--plan", plan)
	if tokens := operatorCall(t, manage.Client{URL: c.ConsoleURL(), Token: operator}, &manage.ListTokens{InTenant: manage.InTenant{Tenant: name}}); len(tokens.Items) > 0 {
		t.Errorf("tokens that nobody has seen: %+v", tokens)
	}
	run(operator, `no TenantPlan "gold"`, 1, "add", name, "--plan", "gold")
	run(operator, "--host needs a kubeconfig", 1, "add", name, "--host", "shop.example")
	run(operator, name+" ready "+plan, 0, "list")
	run(operator, "name the tenant", 1, "describe")
	run(operator, "suspended", 0, "suspend", name, "--reason", "unpaid")

	customer := c.Token(t, name, manage.Deploy)
	run(customer, "State: suspended: unpaid", 0, "describe")
	run(customer, "Functions 0 7", 0, "describe")
	run(customer, name+" suspended", 0, "list")
	run(customer, "needs the role operator", 1, "resume", name)
	run(customer, "needs the role operator", 1, "add", name)

	run(operator, "it is suspended", 0, "add", name)
	run(operator, "resumed", 0, "resume", name)
	run(operator, "its tokens are revoked", 0, "remove", name)
	run(operator, "no such tenant", 1, "describe", name)
}

func TestOperatorSuspendsWithAKubeconfig(t *testing.T) {
	c := framework.Shared(t)
	name, kubeconfig := c.Tenant(t), framework.WriteKubeconfig(t, c.REST, "default")
	suspend := func(args ...string) (notes string, exit int) {
		_, notes, exit = runLodge(t, nil, "", append([]string{"tenant", "suspend", name, "--kubeconfig", kubeconfig}, args...)...)
		return notes, exit
	}
	if notes, exit := suspend("--reason", strings.Repeat("é", 501)); exit == 0 || !strings.Contains(notes, "500 characters") {
		t.Errorf("a long reason: exit %d: %s", exit, notes)
	}
	for _, reason := range []string{"unpaid", "abuse"} {
		if notes, exit := suspend("--reason", reason); exit != 0 {
			t.Fatal(notes)
		}
		if message := c.AwaitNotReady(t, framework.TenantOf(name), lodgev1.ReasonSuspended); !strings.HasSuffix(message, ": "+reason) {
			t.Errorf("the Tenant says %q, want the reason %q", message, reason)
		}
	}
}

func TestOperatorFollowsTheManual(t *testing.T) {
	framework.NeedsProgram(t, "curl")
	c := framework.Shared(t)
	manual, err := os.ReadFile("../../../docs/host/sign-up.md")
	framework.Must(t, err)
	var script string
	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```|```console\n\\$ ([^\n]*\n)").FindAllStringSubmatch(string(manual), -1) {
		script += block[1] + block[2]
	}
	name, free, paid := operatorName(t, c), operatorPlan(t, c, lodgev1.TenantPlanSpec{}), operatorPlan(t, c, lodgev1.TenantPlanSpec{})
	shell := exec.CommandContext(t.Context(), "sh", "-ec", strings.NewReplacer("acme", name, "order-1042", name, "free", free, "paid", paid).Replace(script))
	shell.Env = []string{"PATH=" + os.Getenv("PATH"), manage.EnvURL + "=" + c.ConsoleURL(), manage.EnvToken + "=" + c.Token(t, "", manage.Operator)}
	if out, err := shell.CombinedOutput(); err != nil || !strings.Contains(string(out), `"token":"lodge_tok_`) {
		t.Fatalf("%v:\n%s", err, out)
	}
	c.AwaitGone(t, &corev1.Namespace{ObjectMeta: framework.Meta("", name)})
}
