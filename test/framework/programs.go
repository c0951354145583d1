package framework

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

// NeedsProgram skips a test on a machine that lacks a program, except in CI, where it fails.
func NeedsProgram(t testing.TB, name string) {
	t.Helper()
	_, err := exec.LookPath(name)
	needs(t, name, err)
}

// NeedsCommand is [NeedsProgram] for a command that must succeed, such as the import of a library.
func NeedsCommand(t testing.TB, command ...string) {
	t.Helper()
	needs(t, strings.Join(command, " "), exec.CommandContext(t.Context(), command[0], command[1:]...).Run())
}

func needs(t testing.TB, what string, lack error) {
	t.Helper()
	switch {
	case lack == nil:
	case os.Getenv("CI") == "true":
		t.Fatalf("%s: %v", what, lack)
	default:
		t.Skipf("this test needs %s", what)
	}
}
