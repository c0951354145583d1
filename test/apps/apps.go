// Package apps deploys the apps in examples/ as a customer would, and calls them.
// The same table runs on lodge-dev and on a real node.
package apps

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"lodge.dev/lodge/internal/cli"
	"lodge.dev/lodge/internal/model/runtimes"
	"lodge.dev/lodge/test/framework"
)

// Suite is where the table runs.
type Suite struct {
	Cluster *framework.Cluster
	// Root is the repository's folder.
	Root string
}

type app struct {
	languages []string
	// vendor is a command in this folder that puts the dependencies into a copy of the app, since a build may have no way out.
	vendor []string
	// needs are commands that must work on this machine.
	needs [][]string
	try   func(*testing.T, customer)
}

func table() map[string]app {
	node := app{[]string{runtimes.Node}, []string{"node", "vendor.js"}, [][]string{{"npm", "--version"}}, tryWebApp}
	python := func(modules string) app {
		return app{[]string{runtimes.Python}, []string{"python3", "vendor.py"}, [][]string{{"python3", "-c", "import pip, " + modules}}, tryWebApp}
	}
	return map[string]app{
		"express": node,
		"hono":    node,
		"flask":   python("flask"),
		"fastapi": python("flask, fastapi, uvicorn"),
		"go":      {[]string{runtimes.Go}, nil, [][]string{{"go", "version"}}, tryWebApp},
		"project": {[]string{runtimes.Node, runtimes.Python}, nil, [][]string{{"npm", "--version"}, {"python3", "-c", "import flask"}}, tryProject},
	}
}

// Run runs the table. Except in CI, it skips an app whose language is not installed.
func (s Suite) Run(t *testing.T) {
	for name, app := range table() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s.require(t, app)
			dir := filepath.Join(t.TempDir(), name)
			framework.Must(t, os.CopyFS(dir, os.DirFS(filepath.Join(s.Root, "examples", name))))
			if app.vendor != nil {
				vendor := exec.CommandContext(t.Context(), app.vendor[0], filepath.Join(s.Root, "test", "apps", app.vendor[1]), dir)
				if out, err := vendor.CombinedOutput(); err != nil {
					t.Fatalf("%s: %v\n%s", vendor, err, out)
				}
			}
			tenant := s.Cluster.Tenant(t)
			kubeconfig := framework.WriteKubeconfig(t, s.Cluster.User(t, tenant, "lodge-developer"), tenant)
			app.try(t, customer{Cluster: s.Cluster, tenant: tenant, kubeconfig: kubeconfig, dir: dir})
		})
	}
}

func (s Suite) require(t *testing.T, app app) {
	lack := t.Skipf
	if os.Getenv("CI") == "true" {
		lack = t.Fatalf
	}
	for _, language := range app.languages {
		if !s.Cluster.Images[language].Native {
			lack("the install lacks Lodge's own %s runtime", language)
		}
	}
	for _, command := range app.needs {
		if err := exec.CommandContext(t.Context(), command[0], command[1:]...).Run(); err != nil {
			lack("%s is not installed: %q: %v", strings.Join(app.languages, " or "), command, err)
		}
	}
}

// customer has a developer's rights in one tenant, and an app in a folder.
type customer struct {
	*framework.Cluster
	tenant, kubeconfig, dir string
}

func (c customer) lodge(t *testing.T, args ...string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 4*framework.Timeout)
	defer cancel()
	var out strings.Builder
	command := cli.New(func(string) string { return "" })
	command.SetArgs(append(args, "--kubeconfig", c.kubeconfig))
	command.SetOut(&out)
	command.SetErr(&out)
	if status := cli.Execute(ctx, command); status != 0 {
		t.Fatalf("lodge %s: exit status %d\n%s", strings.Join(args, " "), status, &out)
	}
}
