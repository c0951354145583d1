//go:build e2e

package e2e_test

import (
	"archive/zip"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/test/framework"
)

func zipOf(t *testing.T, files map[string]string) string {
	tree := fstest.MapFS{}
	for name, text := range files {
		tree[name] = &fstest.MapFile{Data: []byte(text), Mode: 0o644}
	}
	var archive strings.Builder
	w := zip.NewWriter(&archive)
	framework.Must(t, w.AddFS(tree))
	framework.Must(t, w.Close())
	return archive.String()
}

// pythonSource is a function that answers with word, which only its dependency knows.
func pythonSource(t *testing.T, word, requirement string) fissionv1.Archive {
	return framework.Literal(zipOf(t, map[string]string{
		"main.py":          "import dep\ndef main():\n    return dep.WORD\n",
		"requirements.txt": "--no-index\n" + requirement + "\n",
		"dep-1-py3-none-any.whl": zipOf(t, map[string]string{
			"dep.py":                   fmt.Sprintf("WORD = %q\n", word),
			"dep-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: dep\nVersion: 1\n",
			"dep-1.dist-info/WHEEL":    "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
			"dep-1.dist-info/RECORD":   "",
		}),
	}))
}

func TestSourceBuild(t *testing.T) {
	t.Parallel()
	const wheel = "./dep-1-py3-none-any.whl"
	c := framework.Shared(t)
	tenant := c.Tenant(t)
	pkg := framework.Package(tenant, "built", "python", "")
	pkg.Spec.Deployment, pkg.Spec.Source = fissionv1.Archive{}, pythonSource(t, "first", wheel)
	path := deploy(t, c, framework.Function(tenant, "built", "python"), pkg, c.Environment(tenant, "python"))
	c.AwaitBody(t, tenant, path, "first")

	framework.Update(t, c, pkg, func(pkg *fissionv1.Package) { pkg.Spec.Source = pythonSource(t, "broken", "left-out") })
	framework.Await(t, c, pkg, func(pkg *fissionv1.Package) error {
		if pkg.Status.BuildStatus != fissionv1.BuildFailed || !strings.Contains(pkg.Status.BuildLog, "left-out") {
			return fmt.Errorf("want a failed build that names left-out, have %s: %s", pkg.Status.BuildStatus, pkg.Status.BuildLog)
		}
		return nil
	})
	if got := c.Get(t, tenant, path); got.Text() != "first" {
		t.Errorf("after a failed build, got %s, want the last working code", got)
	}

	framework.Update(t, c, pkg, func(pkg *fissionv1.Package) { pkg.Spec.Source = pythonSource(t, "second", wheel) })
	c.AwaitBody(t, tenant, path, "second")
}

// The upload and the call pass the API server's proxy and the gateway, and the code comes from the storage volume.
func TestCustomerDeploysLargePackage(t *testing.T) {
	t.Parallel()
	c := framework.Shared(t)
	tenant := c.Tenant(t)
	customer := framework.WriteKubeconfig(t, c.Editor(t, tenant), tenant)

	dir, data := t.TempDir(), make([]byte, 8<<20)
	rand.Read(data)
	framework.Must(t, os.WriteFile(filepath.Join(dir, "data"), data, 0o644))
	framework.Must(t, os.WriteFile(filepath.Join(dir, "index.js"), []byte(`
		const data = require("fs").readFileSync(__dirname + "/data");
		module.exports = async () => ({ status: 200, body: require("crypto").createHash("sha256").update(data).digest("hex") });`), 0o644))

	lodge(t, customer, "deploy", dir, "--name", "large", "--no-route", "--timeout", "3m")
	if got, want := lodge(t, customer, "invoke", "large"), fmt.Sprintf("%x", sha256.Sum256(data)); !strings.Contains(got, want) {
		t.Errorf("lodge invoke printed %q, want %s", got, want)
	}
}
