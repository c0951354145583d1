// Package cli is the lodge command line, for operators and for tenants.
//
// Its files hold flags and output; the work is in internal/client. What a
// command was asked for goes to standard output, and progress to standard error.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/meta"

	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/cli/display"
	"lodge.dev/lodge/internal/client/cluster"
)

const (
	groupFunctions = "functions"
	groupOperators = "operators"
	groupBoth      = "both"
	groupServers   = "servers"

	exitInterrupted = 130
)

// errReported ends a command that has already printed why it fails.
var errReported = errors.New("already reported")

// New returns the root command. It takes its defaults from getenv, and lists servers in a help group of their own.
func New(getenv func(string) string, servers ...*cobra.Command) *cobra.Command {
	root := &cobra.Command{
		Use:   "lodge",
		Short: "Run functions for many tenants on one Kubernetes cluster",
		Example: `  lodge tenant add acme
  lodge deploy hello.js -n acme
  lodge doctor acme`,
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w\nSee '%s --help'", err, cmd.CommandPath())
	})

	k := &kubeFlags{getenv: getenv}
	addGroup(root, groupFunctions, "For tenants:", k.bind(deployCommand(k), invokeCommand(k), callsCommand(k), logsCommand(k), listCommand(k),
		releasesCommand(k), rollbackCommand(k), deleteCommand(k), secretCommand(k), keyCommand(k), topicCommand(k))...)
	addGroup(root, groupFunctions, "", k.bind(domainCommand(k))...)
	addGroup(root, groupFunctions, "", initCommand(), schemaCommand(), loginCommand(getenv), logoutCommand(getenv))
	addGroup(root, groupFunctions, "", k.bind(downloadCommand(k))...)
	addGroup(root, groupOperators, "For operators:", k.bind(tenantCommand(k), planCommand(k), verifyCommand(k))...)
	addGroup(root, groupOperators, "", k.bind(runtimeCommand(k))...)
	addGroup(root, groupOperators, "", k.bind(backupCommand(k), restoreCommand(k))...)
	addGroup(root, groupBoth, "For both:", k.bind(usageCommand(k), limitsCommand(k), doctorCommand(k), tokenCommand(k))...)
	addGroup(root, groupServers, "Servers:", servers...)
	root.AddCommand(versionCommand())
	return root
}

func addGroup(root *cobra.Command, id, title string, commands ...*cobra.Command) {
	if len(commands) > 0 && !root.ContainsGroup(id) {
		root.AddGroup(&cobra.Group{ID: id, Title: title})
	}
	for _, cmd := range commands {
		cmd.GroupID = id
		root.AddCommand(cmd)
	}
}

// Execute runs root, prints its error, and returns the exit status.
func Execute(ctx context.Context, root *cobra.Command) int {
	switch err := root.ExecuteContext(ctx); {
	case err == nil:
		return 0
	case ctx.Err() != nil && errors.Is(err, context.Canceled):
		return exitInterrupted
	case errors.Is(err, errReported):
		return 1
	default:
		printError(root.ErrOrStderr(), err)
		return 1
	}
}

func printError(w io.Writer, err error) {
	if meta.IsNoMatchError(err) {
		err = cluster.ErrNotInstalled
	}
	fmt.Fprintln(w, "error:", display.Block(display.Explain(err)))
}

// exactly accepts one argument, and says what it stands for when it is missing.
func exactly(name string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) != 1 {
			return fmt.Errorf("%s takes one %s, not %d; see '%[1]s --help'", cmd.CommandPath(), name, len(args))
		}
		return nil
	}
}

// hasReason reports whether err is a refusal for this reason.
func hasReason(err error, reason string) bool {
	p := problem.As(err)
	return p != nil && p.Reason == reason
}
