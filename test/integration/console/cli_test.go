package console_test

import (
	"bytes"
	"context"
	"io"
	"maps"
	"strings"
	"testing"
	"time"

	"lodge.dev/lodge/internal/cli"
)

// cliTimeout ends a command that hangs.
const cliTimeout = 3 * time.Minute

// runLodge runs the command line with only these variables. Unless they have a HOME it gets an empty one, with no login and no kubeconfig.
func runLodge(t *testing.T, env map[string]string, stdin string, args ...string) (stdout, stderr string, exit int) {
	t.Helper()
	var out, notes bytes.Buffer
	exit = streamLodge(t.Context(), t.TempDir(), env, strings.NewReader(stdin), &out, &notes, args...)
	return out.String(), notes.String(), exit
}

// streamLodge is runLodge for a command whose output is read while it runs.
func streamLodge(ctx context.Context, home string, env map[string]string, stdin io.Reader, stdout, stderr io.Writer, args ...string) (exit int) {
	variables := map[string]string{"HOME": home}
	maps.Copy(variables, env)
	root := cli.New(func(name string) string { return variables[name] })
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	ctx, cancel := context.WithTimeout(ctx, cliTimeout)
	defer cancel()
	return cli.Execute(ctx, root)
}
