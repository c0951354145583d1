package runtimes_test

import (
	"archive/tar"
	"compress/gzip"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"
)

// npmRegistry has version 1.0.0 of any package, with a program of its name that makes dist/web.js.
func npmRegistry(t *testing.T) (url string, calls *atomic.Int64) {
	calls = new(atomic.Int64)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		calls.Add(1)
		name, _, isTarball := strings.Cut(r.URL.Path[1:], "/")
		manifest := fmt.Sprintf(`"name": %q, "version": "1.0.0", "bin": {%[1]q: "run"}`, name)
		if !isTarball {
			fmt.Fprintf(w, `{"name": %q, "versions": {"1.0.0": {%s, "dist": {"tarball": "http://%s/%[1]s/-/%[1]s-1.0.0.tgz"}}}}`, name, manifest, r.Host)
			return
		}
		packed := gzip.NewWriter(w)
		defer packed.Close()
		archive := tar.NewWriter(packed)
		defer archive.Close()
		_ = archive.AddFS(fstest.MapFS{
			"package/package.json": {Data: []byte("{" + manifest + "}"), Mode: 0o644},
			"package/run":          {Data: []byte("#!/bin/sh\nmkdir dist; cp web.txt dist/web.js\n"), Mode: 0o755},
		})
	}))
	t.Cleanup(server.Close)
	return server.URL, calls
}

func buildNode(t *testing.T, source files, env ...string) (deployment, log string) {
	t.Helper()
	dir := t.TempDir()
	source.write(t, filepath.Join(dir, "the source"))
	deployment = filepath.Join(dir, "the deployment")
	cmd := exec.CommandContext(t.Context(), "sh", filepath.Join(sources(t), "node/build"))
	cmd.Env = append(append(os.Environ(), "SRC_PKG="+filepath.Join(dir, "the source"), "DEPLOY_PKG="+deployment), env...)
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v:\n%s", err, output)
	}
	return deployment, string(output)
}

func TestNodeBuildReusesDependencies(t *testing.T) {
	t.Parallel()
	require(t, "npm", "--version")
	url, calls := npmRegistry(t)
	const manifest = `{"scripts": {"build": "compiler"}, "dependencies": {%q: "1"}, "devDependencies": {"compiler": "1"}}`
	source := files{"package.json": fmt.Sprintf(manifest, "library")}
	var previous string
	build := func(step, library string, wantReuse bool) {
		t.Helper()
		source["web.txt"] = step
		calls.Store(0)
		var log string
		previous, log = buildNode(t, source, "npm_config_registry="+url, "NODE_ENV=production", "LODGE_PREVIOUS="+previous)
		if says := strings.Contains(log, "reusing"); says != wantReuse || wantReuse != (calls.Load() == 0) {
			t.Errorf("%s: %d downloads, want reuse %t:\n%s", step, calls.Load(), wantReuse, log)
		}
		if made, err := os.ReadFile(filepath.Join(previous, "dist/web.js")); string(made) != step {
			t.Errorf("%s: the build made %q, %v", step, made, err)
		}
		installed, _ := filepath.Glob(filepath.Join(previous, "node_modules/[a-z]*"))
		if len(installed) != 1 || filepath.Base(installed[0]) != library {
			t.Errorf("%s: installed %q, want only %s", step, installed, library)
		}
	}

	build("first", "library", false)
	lock, err := os.ReadFile(filepath.Join(previous, "package-lock.json"))
	check(t, err)
	build("new code", "library", true)
	build("new code again", "library", true)
	source["package-lock.json"] = string(lock)
	build("locked", "library", false)
	source["package.json"] = fmt.Sprintf(manifest, "other")
	build("stale lock file", "other", false)
}

func TestNodeBuildKeepsWhatIsVendored(t *testing.T) {
	t.Parallel()
	require(t, "npm", "--version")
	url, calls := npmRegistry(t)
	source := files{
		"package.json":                      `{"dependencies": {"library": "1"}, "devDependencies": {"linter": "1"}}`,
		"node_modules/library/package.json": `{"name": "library", "version": "1.0.0"}`,
		"node_modules/library/patched.js":   "",
	}
	deployment, log := buildNode(t, source, "npm_config_registry="+url)
	for name := range source {
		if _, err := os.Stat(filepath.Join(deployment, name)); err != nil || calls.Load() != 0 {
			t.Errorf("%v after %d downloads:\n%s", err, calls.Load(), log)
		}
	}
}
