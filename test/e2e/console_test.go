//go:build e2e

package e2e_test

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"lodge.dev/lodge/internal/cli"
	"lodge.dev/lodge/internal/client/cluster"
	"lodge.dev/lodge/internal/protocol/manage"
	"lodge.dev/lodge/test/framework"
)

// consoleURL skips the test unless the install has a console that creates tenants.
func consoleURL(t *testing.T, c *framework.Cluster) string {
	t.Helper()
	var console appsv1.Deployment
	err := c.Client.Get(t.Context(), client.ObjectKey{Namespace: framework.LodgeNamespace, Name: "console"}, &console)
	framework.Must(t, client.IgnoreNotFound(err))
	if err != nil || !slices.Contains(console.Spec.Template.Spec.Containers[0].Args, "--create-tenants") {
		t.Skip("needs the chart's console.createTenants")
	}
	if url := os.Getenv("E2E_CONSOLE_URL"); url != "" {
		return url
	}
	forwarder, err := cluster.New(c.REST)
	framework.Must(t, err)
	url, err := forwarder.Forward(t.Context(), framework.LodgeNamespace, cluster.Port{Application: "lodge-console", Number: 8892})
	framework.Must(t, err)
	return url
}

// run runs the command line with nothing but env, and returns its standard output.
func run(ctx context.Context, env map[string]string, args ...string) (string, error) {
	var out, messages strings.Builder
	command := cli.New(func(name string) string { return env[name] })
	command.SetArgs(args)
	command.SetOut(&out)
	command.SetErr(&messages)
	if err := command.ExecuteContext(ctx); err != nil {
		return "", fmt.Errorf("lodge %s: %w\n%s%s", strings.Join(args, " "), err, &out, &messages)
	}
	return strings.TrimSpace(out.String()), nil
}

func TestCustomerWithOnlyAToken(t *testing.T) {
	t.Parallel()
	c, ctx := framework.Shared(t), t.Context()
	url, name := consoleURL(t, c), framework.Unique("customer")
	secret, err := run(ctx, nil, "token", "create", name, "--role", "operator", "--kubeconfig", c.Kubeconfig)
	framework.Must(t, err)
	backend := manage.Client{URL: url, Token: secret}
	defer func() {
		_, err := manage.Call(ctx, backend, &manage.RevokeOperatorToken{Name: name})
		framework.Must(t, errors.Join(err, client.IgnoreNotFound(c.Client.Delete(ctx, &corev1.Namespace{ObjectMeta: framework.Meta("", name)}))))
	}()

	customer, err := manage.Call(ctx, backend, &manage.CreateTenant{Body: manage.TenantSpec{Name: name}})
	framework.Must(t, err)
	env := map[string]string{manage.EnvURL: url, manage.EnvToken: customer.Token, "HOME": t.TempDir()}

	// The padding makes the code too large for a Package, so that it passes through the console's disk and the gateway.
	padding := make([]byte, 1<<20)
	rand.Read(padding)
	code := fmt.Sprintf("module.exports = async () => { console.log('called'); return { status: 200, body: 'hello' } }\n// %x\n", padding)
	file := filepath.Join(t.TempDir(), "hello.js")
	framework.Must(t, os.WriteFile(file, []byte(code), 0o600))
	_, err = run(ctx, env, "deploy", file, "--route", "/"+name)
	framework.Must(t, err)

	c.AwaitBody(t, name, "/"+name, "hello")
	if answer, err := run(ctx, env, "invoke", "hello"); answer != "hello" {
		t.Errorf("invoke printed %q: %v", answer, err)
	}
	framework.Eventually(t, func() error {
		logs, err := run(ctx, env, "logs", "hello")
		if err == nil && strings.Count(logs, "called") < 2 {
			return fmt.Errorf("the log lacks a call:\n%s", logs)
		}
		return err
	})

	_, err = manage.Call(ctx, backend, &manage.RemoveTenant{InTenant: manage.InTenant{Tenant: name}, Purge: true})
	framework.Must(t, err)
	c.AwaitGone(t, &corev1.Namespace{ObjectMeta: framework.Meta("", name)})
}
