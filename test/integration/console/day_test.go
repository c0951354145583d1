package console_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"lodge.dev/lodge/internal/protocol/manage"
	"lodge.dev/lodge/test/framework"
)

// dayShell is a customer's terminal. It has a home folder, and no kubeconfig.
type dayShell struct {
	t   *testing.T
	env map[string]string
}

func (s dayShell) try(stdin string, wantExit int, want string, args ...string) (stdout string, err error) {
	stdout, stderr, exit := runLodge(s.t, s.env, stdin, args...)
	all := strings.Join(strings.Fields(stdout+" "+stderr), " ")
	if exit != wantExit || !strings.Contains(all, want) || strings.Contains(all, "kubectl") {
		err = fmt.Errorf("lodge %s: want exit %d and %q, got exit %d:\n%s%s", strings.Join(args, " "), wantExit, want, exit, stdout, stderr)
	}
	return strings.TrimSpace(stdout), err
}

func (s dayShell) run(stdin string, wantExit int, want string, args ...string) string {
	s.t.Helper()
	stdout, err := s.try(stdin, wantExit, want, args...)
	if err != nil {
		s.t.Error(err)
	}
	return stdout
}

func (s dayShell) says(want string, args ...string) string {
	s.t.Helper()
	return s.run("", 0, want, args...)
}

func (s dayShell) comesToSay(want string, args ...string) {
	s.t.Helper()
	framework.Eventually(s.t, func() error {
		_, err := s.try("", 0, want, args...)
		return err
	})
}

func TestCustomersDayWithOnlyAToken(t *testing.T) {
	t.Parallel()
	c, name, dir := framework.Shared(t), framework.Unique("customer"), t.TempDir()
	in := manage.InTenant{Tenant: name}
	t.Cleanup(func() {
		_ = c.Client.Delete(context.Background(), &corev1.Namespace{ObjectMeta: framework.Meta("", name)})
	})

	// The operator's backend signs the customer up, who logs in.
	signedUp, err := manage.Call(t.Context(), c.API(t, "", manage.Operator), manage.CreateTenant{Body: manage.TenantSpec{Name: name}})
	framework.Must(t, err)
	me := dayShell{t, map[string]string{"HOME": t.TempDir()}}
	me.run(signedUp.Token+"\n", 0, "Logged in", "login", c.ConsoleURL())

	// A function, with a variable and a secret.
	script := filepath.Join(dir, "hello.js")
	code := func(word string) string {
		return "module.exports = async () => { console.log('greeting somebody'); " +
			"return {status: 200, body: ['" + word + "', process.env.WHO, process.env.KEY].join(' ')} }\n"
	}
	deploySave(t, dir, "hello.js", code("hello"))
	if url := me.says("hello is live", "deploy", script); url != signedUp.URL+"/hello" {
		t.Errorf("the function is at %s, and the tenant at %s", url, signedUp.URL)
	}
	c.AwaitBody(t, name, "/hello", "hello")
	me.says("hello", "invoke", "hello")
	me.run("s3cret\n", 0, "", "secret", "set", "keys", "KEY")
	me.says("function/hello configured", "deploy", script, "--var", "WHO=you", "--var-secret", "keys")
	c.AwaitBody(t, name, "/hello", "hello you s3cret")
	if listed := me.says("keys KEY hello", "secret", "list"); strings.Contains(listed, "s3cret") {
		t.Errorf("a secret was read back: %s", listed)
	}
	me.comesToSay("greeting somebody", "logs", "hello")

	// A deploy that fails changes nothing, and one that was a mistake is rolled back.
	deploySave(t, dir, "hello.js", "module.exports = (")
	me.run("", 1, "hello is put back as it was", "deploy", script)
	c.AwaitBody(t, name, "/hello", "hello you s3cret")
	deploySave(t, dir, "hello.js", code("oops"))
	me.says("as version hello-v3", "deploy", script)
	me.says("v3 yes", "releases", "hello")
	me.says("v2", "rollback", "hello")
	c.AwaitBody(t, name, "/hello", "hello you s3cret")
	me.says("", "download", "hello", "-o", script)
	if saved, err := os.ReadFile(script); err != nil || string(saved) != code("hello") {
		t.Errorf("the download is %q, %v", saved, err)
	}

	// Work that nobody waits for.
	deploySave(t, dir, "tick.sh", "echo tick-tock >&2")
	me.says("timetrigger/tick created", "deploy", filepath.Join(dir, "tick.sh"), "--no-route", "--schedule", "@every 2s")
	me.says("@every 2s", "list")
	me.comesToSay("tick-tock", "logs", "tick")
	id := me.says("", "invoke", "hello", "--async")
	me.comesToSay("succeeded", "calls", "show", id)
	me.says("", "doctor")

	// What it has used, and may use.
	me.comesToSay("hello", "usage")
	api := manage.Client{URL: c.ConsoleURL(), Token: signedUp.Token}
	limits, err := manage.Call(t.Context(), api, manage.GetLimits{InTenant: in})
	twoFunctions := func(limit manage.Limit) bool {
		return limit.Name == "functions" && limit.Used != nil && *limit.Used == 2
	}
	if err != nil || !slices.ContainsFunc(limits.Limits, twoFunctions) {
		t.Errorf("the limits are %+v, %v", limits, err)
	}

	// A domain of its own.
	host := name + ".example.com"
	me.says("TXT", "domain", "add", host)
	domain, err := manage.Call(t.Context(), api, manage.GetDomain{InTenant: in, Host: host})
	framework.Must(t, err)
	for _, record := range domain.Records {
		nameServer.Set(t, record.Type, record.Name, record.Value)
	}
	me.says("", "domain", "wait", host, "--granted")
	c.AwaitResponse(t, framework.Request{Host: host, Path: "/hello"}, func(r framework.Response) error {
		if r.Status != http.StatusOK {
			return errors.New("want 200")
		}
		return nil
	})

	// A token for CI, until it is revoked.
	ci := dayShell{t, map[string]string{manage.EnvURL: c.ConsoleURL(), manage.EnvToken: me.says("", "token", "create", "ci")}}
	ci.says("package/hello", "deploy", script)
	me.says("", "token", "revoke", "ci")
	framework.Eventually(t, func() error {
		_, err := ci.try("", 1, "refuses the token", "deploy", script)
		return err
	})

	me.says("function/hello deleted", "delete", "hello", "tick")
	c.AwaitStatus(t, name, "/hello", http.StatusNotFound)

	entries, err := manage.All(t.Context(), api, &manage.ListAudit{InTenant: in})
	framework.Must(t, err)
	var log []string
	for _, entry := range entries {
		log = append(log, fmt.Sprint(entry.Operation, " ", entry.Status/100), entry.Actor+" "+entry.Detail)
	}
	for _, want := range []string{
		"createTenant 2", "runDeploy 2", "runDeploy 4", "setSecret 2", "rollback 2", "addDomain 2", "createToken 2", "revokeToken 2", "deleteFunction 2", "token:ci hello",
	} {
		if !slices.Contains(log, want) || strings.Contains(fmt.Sprint(entries), "s3cret") {
			t.Errorf("want %q and no secret in the audit log: %+v", want, entries)
		}
	}
}
