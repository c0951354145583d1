package framework

import (
	"os"
	"os/exec"
	"testing"
)

// NeedsProgram skips a test on a machine that lacks a program, except in CI, where it fails.
func NeedsProgram(t testing.TB, name string) {
	t.Helper()
	if _, err := exec.LookPath(name); err != nil && os.Getenv("CI") == "true" {
		t.Fatal(err)
	} else if err != nil {
		t.Skipf("this test needs %s", name)
	}
}
