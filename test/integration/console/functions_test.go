package console_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/status"
	"lodge.dev/lodge/internal/model/references"
	"lodge.dev/lodge/internal/protocol/manage"
	"lodge.dev/lodge/test/framework"
)

// functionsVolatile matches what differs between two runs of a command: ages, dates and ids of requests.
var functionsVolatile = regexp.MustCompile(`\b\d+[sm](\d+s)?\b *|(?m:^(Date|X-Request-Id|X-Fission-Request-Id): .*$)|request [\w-]+|AGE +`)

// functionsUser is a customer who has both a token and a kubeconfig.
type functionsUser struct {
	*framework.Cluster
	t                 *testing.T
	tenant            string
	api               manage.Client
	token, kubeconfig map[string]string
}

func newFunctionsUser(t *testing.T, edits ...func(*corev1.Namespace)) functionsUser {
	t.Helper()
	c := framework.Shared(t)
	return functionsUserOf(t, c, c.Tenant(t, edits...))
}

func functionsUserOf(t *testing.T, c *framework.Cluster, tenant string) functionsUser {
	t.Helper()
	u := functionsUser{Cluster: c, t: t, tenant: tenant, api: c.API(t, tenant, manage.Deploy)}
	u.token = map[string]string{manage.EnvURL: u.api.URL, manage.EnvToken: u.api.Token}
	u.kubeconfig = map[string]string{"KUBECONFIG": framework.WriteKubeconfig(t, c.User(t, tenant, "lodge-developer"), tenant)}
	framework.Eventually(t, func() error {
		_, err := manage.Call(t.Context(), u.api, manage.GetQueue{InTenant: u.inTenant()})
		return err
	})
	return u
}

func (u functionsUser) inTenant() manage.InTenant { return manage.InTenant{Tenant: u.tenant} }

func (u functionsUser) in(function string) manage.InFunction {
	return manage.InFunction{Tenant: u.tenant, Function: function}
}

// lodge runs a command with the token, and returns all that it printed, which must have each of want.
func (u functionsUser) lodge(status int, stdin, args string, want ...string) string {
	u.t.Helper()
	stdout, stderr, exit := runLodge(u.t, u.token, stdin, strings.Fields(args)...)
	if exit != status {
		u.t.Fatalf("lodge %s: exit status %d, want %d:\n%s%s", args, exit, status, stdout, stderr)
	}
	for _, text := range want {
		if !strings.Contains(stdout+stderr, text) {
			u.t.Errorf("lodge %s: want %q in:\n%s%s", args, text, stdout, stderr)
		}
	}
	return stdout + stderr
}

// await runs a command with the token until it prints want.
func (u functionsUser) await(args, want string) {
	u.t.Helper()
	framework.Eventually(u.t, func() error {
		if stdout, stderr, _ := runLodge(u.t, u.token, "", strings.Fields(args)...); !strings.Contains(stdout, want) {
			return fmt.Errorf("lodge %s: want %q in:\n%s%s", args, want, stdout, stderr)
		}
		return nil
	})
}

// same waits until a command that changes nothing prints the same with the token as with the kubeconfig, and that has want.
func (u functionsUser) same(args, want string) {
	u.t.Helper()
	run := func(env map[string]string) string {
		stdout, stderr, exit := runLodge(u.t, env, "", strings.Fields(args)...)
		return functionsVolatile.ReplaceAllString(fmt.Sprintf("exit %d\n%s\nstderr:\n%s", exit, stdout, stderr), "")
	}
	framework.Eventually(u.t, func() error {
		direct, remote := run(u.kubeconfig), run(u.token)
		if diff := cmp.Diff(direct, remote); diff != "" || !strings.Contains(remote, want) {
			return fmt.Errorf("lodge %s: want %q in:\n%s\nfrom kubeconfig to token:\n%s", args, want, remote, diff)
		}
		return nil
	})
}

func functionsCall[Out any](u functionsUser, request manage.Request[Out]) Out {
	u.t.Helper()
	out, err := manage.Call(u.t.Context(), u.api, request)
	if err != nil {
		u.t.Fatalf("%s: %v", request.Op().ID, err)
	}
	return out
}

func functionsRefused[Out any](u functionsUser, request manage.Request[Out], status int, want string) (detail string) {
	u.t.Helper()
	_, err := manage.Call(u.t.Context(), u.api, request)
	refusal, ok := errors.AsType[*manage.Error](err)
	if !ok || refusal.Status != status || !strings.Contains(refusal.Reason+": "+refusal.Detail, want) {
		u.t.Fatalf("%s: got %v (%+v), want status %d with %q", request.Op().ID, err, refusal, status, want)
	}
	return refusal.Detail
}

func functionsJSON(t *testing.T, value any) string {
	t.Helper()
	text, err := json.Marshal(value)
	framework.Must(t, err)
	return string(text)
}

func TestFunctionsAreListedAndDeleted(t *testing.T) {
	t.Parallel()
	u := newFunctionsUser(t)
	u.same("list", "No functions found")
	idle := u.Deploy(t, u.tenant, "idle", "echo idle", func(fn *fissionv1.Function) { fn.Spec.Env = []corev1.EnvVar{{Name: "A", Value: "hunter2"}} })
	broken := u.Deploy(t, u.tenant, "broken", "echo", func(fn *fissionv1.Function) { fn.Spec.Secrets = []fissionv1.Reference{{Name: "db"}} })
	u.AwaitReady(t, idle)
	u.AwaitNotReady(t, broken, lodgev1.ReasonSecretNotFound)
	functionsCall(u, manage.CreateSchedule{InFunction: u.in("idle"), Body: manage.ScheduleSpec{Cron: "0 6 1 1 *"}})

	u.same("list", "0 6 1 1 *")
	u.same("list -o wide", "SecretNotFound")
	u.same("list -o name", "function.fission.io/idle")
	if listed := u.lodge(0, "", "list -o json", `"name": "idle"`); strings.Contains(listed, "hunter2") {
		t.Errorf("a value came back:\n%s", listed)
	}
	u.lodge(0, "", "__complete invoke i", "broken\nidle\n")
	u.lodge(0, "", "__complete doctor t", u.tenant+"\n")

	got := functionsCall(u, manage.GetFunction{InFunction: u.in("idle")})
	if got.State.Health != manage.Ready || got.Pods != 0 || len(got.URLs) != 1 || !strings.HasSuffix(got.URLs[0], "/idle") {
		t.Errorf("a function that was never called is %+v", got)
	}
	first := functionsCall(u, manage.ListFunctions{InTenant: u.inTenant(), Paging: manage.Paging{Limit: 1}})
	if state := first.Items[0].State; first.Next == "" || state.Health != manage.Broken || !strings.Contains(state.Remedy, "Store the secret") {
		t.Errorf("the first page is %+v", first)
	}

	u.lodge(0, "", "delete idle", "httptrigger/idle kept; it still names", "timetrigger/idle deleted", "function/idle deleted")
	u.lodge(1, "", "delete idle broken", `tenant "`+u.tenant+`" has no function "idle"`, "function/broken deleted")
	u.lodge(0, "", "delete idle --ignore-not-found")
	functionsRefused(u, manage.GetFunction{InFunction: u.in("idle")}, 404, lodgev1.ReasonFunctionNotFound)
}

func TestFunctionsDoctorSpeaksToACustomer(t *testing.T) {
	t.Parallel()
	u := newFunctionsUser(t)
	u.AwaitReady(t, u.Deploy(t, u.tenant, "idle", "echo idle"))
	u.await("doctor", "FAULTS=0 WARNINGS=0 SKIPPED=0")
	u.lodge(0, "", "doctor "+u.tenant, "its code has not been tried yet")

	broken := u.Deploy(t, u.tenant, "broken", "echo", func(fn *fissionv1.Function) { fn.Spec.Secrets = []fissionv1.Reference{{Name: "db"}} })
	u.AwaitNotReady(t, broken, lodgev1.ReasonSecretNotFound)
	report := u.lodge(1, "", "doctor", "Function "+u.tenant+"/broken: SecretNotFound", "Fix:   Store the secret")
	if insides := regexp.MustCompile(`(?i)kubectl|helm|executor|RoleBinding|CRD|router|127\.0\.0\.1`).FindString(report); insides != "" {
		t.Errorf("the report tells of %q:\n%s", insides, report)
	}
	u.lodge(0, "x", "secret set db PASSWORD")
	u.await("doctor -o json", `"healthy": true`)

	framework.Update(t, u.Cluster, &corev1.Namespace{ObjectMeta: framework.Meta("", u.tenant)}, func(ns *corev1.Namespace) {
		ns.Annotations = map[string]string{lodgev1.Suspended: "true"}
	})
	u.await("doctor", "Ask your provider to lift the suspension")
	u.await("list -o json", `"health": "suspended"`)
	u.lodge(1, "", "doctor "+u.Tenant(t), "no such tenant")
}

func TestFunctionsRollBack(t *testing.T) {
	t.Parallel()
	u := newFunctionsUser(t)
	u.Deploy(t, u.tenant, "hello", `echo "word=$WORD"`)
	u.same("releases hello", "hello has no versions: versioning is off")
	u.lodge(1, "", "rollback hello", "hello has no versions")

	u.lodge(0, "two", "secret set words WORD")
	functionsCall(u, manage.SetVariable{InFunction: u.in("hello"), Name: "WORD", Body: manage.VariableSpec{Secret: "words"}})
	functionsCall(u, manage.SetVariable{InFunction: u.in("hello"), Name: "WORD", Body: manage.VariableSpec{Value: "three"}})
	u.same("releases hello", "variables")
	u.same("releases hello -o json", `"name": "hello-v3"`)
	page := functionsCall(u, manage.ListReleases{InFunction: u.in("hello"), Paging: manage.Paging{Limit: 2}})
	rest := functionsCall(u, manage.ListReleases{InFunction: u.in("hello"), Paging: manage.Paging{Page: page.Next}})
	if len(page.Items) != 2 || page.Items[0].Number != 3 || !page.Items[0].Serving || len(rest.Items) != 1 || rest.Items[0].Number != 1 {
		t.Errorf("the pages are %+v and %+v", page, rest)
	}

	u.lodge(0, "", "rollback hello", "rolling hello back to v2", "hello is live with the code and settings of v2, as hello-v4")
	u.lodge(0, "", "invoke hello", "word=two")
	u.lodge(0, "", "invoke hello:hello-v3", "word=three")
	u.lodge(1, "", "rollback hello v9", "it has v1, v2, v3, v4")
	u.lodge(1, "", "releases bye", `has no function "bye"`)

	u.lodge(0, "", "rollback hello 3")
	u.lodge(0, "", "secret delete words")
	// The executor shares a reading of a Secret for a moment. A function with a pod shows when it has read again.
	witness := u.Deploy(t, u.tenant, "witness", "echo", framework.Scaled(fissionv1.ExecutorDeployment, 1, 1), func(fn *fissionv1.Function) {
		fn.Spec.Secrets = []fissionv1.Reference{{Name: "words"}}
	})
	framework.Await(t, u.Cluster, witness, func(fn *fissionv1.Function) error {
		// The fetcher may notice first, and says so in other words.
		if said := status.Ready(fn).Message; said != (references.Config{Kind: references.Secret, Name: "words"}).Missing().Detail {
			return fmt.Errorf("the witness says %q", said)
		}
		return nil
	})
	u.lodge(1, "", "rollback hello v2", "nothing was changed, since the rollback to hello-v2 failed: SecretNotFound")
	u.lodge(0, "", "invoke hello", "word=three")
}
