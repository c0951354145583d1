package test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"lodge.dev/lodge/test/framework"
)

// TestDist uses a release as someone does who has only its files. It leaves the checkout, so it cannot be parallel.
func TestDist(t *testing.T) {
	dist, home := t.TempDir(), t.TempDir()
	run := func(dir string, env []string, args ...string) string {
		t.Helper()
		command := exec.CommandContext(t.Context(), args[0], args[1:]...)
		command.Dir, command.Env = dir, env
		out, err := command.CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v\n%s", args, err, out)
		}
		return string(out)
	}
	read := func(path ...string) string {
		t.Helper()
		content, err := os.ReadFile(filepath.Join(path...))
		framework.Must(t, err)
		return string(content)
	}
	expect := func(what, text, want string) {
		t.Helper()
		if !strings.Contains(text, want) {
			t.Errorf("%s lacks %q:\n%.2000s", what, want, text)
		}
	}
	_, version, _ := strings.Cut(read("../../charts/lodge/Chart.yaml"), "\nappVersion: ")
	version, _, _ = strings.Cut(version, "\n")

	// Without -trimpath the build cache serves, and Kubernetes is not compiled again.
	run("../..", nil, "make", "dist", "DIST_GOFLAGS=", "DIST_DIR="+dist, "VERSION="+version, "PLATFORMS="+runtime.GOOS+"/"+runtime.GOARCH)
	programs, chart := fmt.Sprintf("lodge-%s-%s-%s", version, runtime.GOOS, runtime.GOARCH), "lodge-"+version+".tgz"
	for _, file := range []string{programs + ".tar.gz", chart, "install.yaml"} {
		expect("SHA256SUMS", read(dist, "SHA256SUMS"), fmt.Sprintf("%x  %s\n", sha256.Sum256([]byte(read(dist, file))), file))
	}
	run(home, nil, "tar", "-xzf", filepath.Join(dist, programs+".tar.gz"))
	run(home, nil, "tar", "-xzf", filepath.Join(dist, chart))
	expect("the chart", read(home, "lodge", "Chart.yaml"), "\nversion: "+version+"\n")
	expect("the chart's CRD", read(home, "lodge", "crds", "lodge.dev_tenants.yaml"), "kind: CustomResourceDefinition")
	expect("the manifests", read(dist, "install.yaml"), "--fetcher-image=localhost/lodge-fetcher:"+version+"\n")
	expect("the licence", read(home, programs, "LICENSE"), "SPDX-License-Identifier: Apache-2.0")

	t.Chdir(home)
	framework.StartDev(t, filepath.Join(home, programs, "lodge-dev"), filepath.Join(home, "state"))
	bare := []string{"HOME=" + home, "PATH=" + filepath.Join(home, programs)}
	expect("lodge version", run(home, bare, "/bin/sh", "-c", "lodge version"), version)
	expect("lodge verify", run(home, bare, "/bin/sh", "-c", ". state/env && lodge verify"), "PASS=5 FAIL=0")
}
