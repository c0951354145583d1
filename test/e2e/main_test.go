//go:build e2e

// Package e2e_test tests an installed Lodge on a real node. Run it with "make e2e".
//
// E2E_KUBECONFIG names the cluster. The router and the console are reached at E2E_ROUTER_URL
// and E2E_CONSOLE_URL, or else by port-forward. E2E_NETWORK_POLICY says that NetworkPolicies are enforced.
package e2e_test

import (
	"context"
	"errors"
	"os"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/cli"
	"lodge.dev/lodge/internal/client/cluster"
	"lodge.dev/lodge/test/framework"
)

func TestMain(m *testing.M) { framework.MainWith(m, connect) }

func connect() (*framework.Cluster, error) {
	ctx := context.Background()
	kubeconfig := os.Getenv("E2E_KUBECONFIG")
	if kubeconfig == "" {
		return nil, errors.New(`run "make e2e", or set E2E_KUBECONFIG`)
	}
	c, err := framework.Connect(kubeconfig, framework.Endpoints{})
	if err != nil {
		return nil, err
	}
	if err := readInstall(ctx, c); err != nil {
		return nil, err
	}
	router := os.Getenv("E2E_ROUTER_URL")
	if router == "" {
		forwarder, err := cluster.New(c.REST)
		if err != nil {
			return nil, err
		}
		router, err = forwarder.Forward(ctx, framework.LodgeNamespace, cluster.Port{Application: "fission-router", Number: 8888})
		if err != nil {
			return nil, err
		}
	}
	c.RouterURLs = []string{router}
	return c, nil
}

// readInstall learns the domain and the runtimes' images that Lodge was installed with.
func readInstall(ctx context.Context, c *framework.Cluster) error {
	var executor appsv1.Deployment
	if err := c.Client.Get(ctx, client.ObjectKey{Namespace: framework.LodgeNamespace, Name: "executor"}, &executor); err != nil {
		return err
	}
	for _, arg := range executor.Spec.Template.Spec.Containers[0].Args {
		switch flag, value, _ := strings.Cut(arg, "="); flag {
		case "--domain":
			c.Domain = value
		case "--runtime":
			language, images, _ := strings.Cut(value, "=")
			image, builder, _ := strings.Cut(images, ",")
			c.Images[language] = lodgev1.RuntimeImages{Image: image, Builder: builder}
		case "--native-runtime":
			images := c.Images[value]
			images.Native = true
			c.Images[value] = images
		}
	}
	return nil
}

// lodge runs the command line with nothing in its environment, and returns all that it printed.
func lodge(t *testing.T, kubeconfig string, args ...string) string {
	t.Helper()
	var out strings.Builder
	command := cli.New(func(string) string { return "" })
	command.SetArgs(append(args, "--kubeconfig", kubeconfig))
	command.SetOut(&out)
	command.SetErr(&out)
	if err := command.ExecuteContext(t.Context()); err != nil {
		t.Fatalf("lodge %s: %v\n%s", strings.Join(args, " "), err, &out)
	}
	return out.String()
}

// deploy creates a function, with a route on a path that no other test has, and returns that path.
// Tests share the router's host where Lodge has no domain.
func deploy(t *testing.T, c *framework.Cluster, function client.Object, others ...client.Object) string {
	t.Helper()
	path := "/" + function.GetNamespace() + "/" + function.GetName()
	c.Create(t, others...)
	c.Create(t, function, framework.HTTPTrigger(function.GetNamespace(), function.GetName(), path))
	return path
}

func TestFiveSteps(t *testing.T) {
	t.Parallel()
	if out := lodge(t, framework.Shared(t).Kubeconfig, "verify"); !strings.Contains(out, "PASS=5 FAIL=0") {
		t.Errorf("lodge verify printed:\n%s", out)
	}
}
