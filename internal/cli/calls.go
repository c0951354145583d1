package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"lodge.dev/lodge/internal/cli/display"
	"lodge.dev/lodge/internal/client/calls"
	"lodge.dev/lodge/internal/client/gateway"
	"lodge.dev/lodge/internal/protocol/delivery"
)

// callsFlags are what the subcommands of calls share.
type callsFlags struct {
	*kubeFlags
	at     gateway.Location
	output format
	state  string
	limit  int
}

func callsCommand(k *kubeFlags) *cobra.Command {
	f := &callsFlags{kubeFlags: k}
	cmd := &cobra.Command{
		Use:   "calls",
		Short: "Follow, cancel and redrive asynchronous calls",
		Example: `  lodge calls list --state dead
  lodge calls show "$(lodge invoke job --async)"`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	list := f.add(cmd, f.list, &cobra.Command{
		Use: "list [FUNCTION]", Aliases: []string{"ls"}, Short: "List calls, newest first",
		Example: "  lodge calls list job --state dead", Args: cobra.MaximumNArgs(1), ValidArgsFunction: k.completeFunctions,
	})
	list.Flags().StringVar(&f.state, "state", "", "only calls that are queued, running, succeeded, dead or cancelled")
	list.Flags().IntVar(&f.limit, "limit", 100, "most calls to list")
	f.output.bind(list, formatJSON, formatYAML, formatName)
	for _, sub := range []*cobra.Command{
		f.add(cmd, f.show, &cobra.Command{
			Use: "show ID", Short: "Print a call's state, request and result", Example: "  lodge calls show ID -o json", Args: exactly("ID"),
		}),
		f.add(cmd, f.change(callQueue.Cancel), &cobra.Command{
			Use: "cancel ID...", Short: "Keep calls from being tried any more", Example: "  lodge calls cancel ID", Args: cobra.MinimumNArgs(1),
		}),
		f.add(cmd, f.change(callQueue.Redrive), &cobra.Command{
			Use: "redrive ID...", Short: "Queue dead letters again",
			Example: "  lodge calls redrive $(lodge calls list --state dead -o name)", Args: cobra.MinimumNArgs(1),
		}),
	} {
		sub.Flags().AddFlag(list.Flags().Lookup("output"))
	}
	return cmd
}

type callsAction func(*cobra.Command, callQueue, []string) error

func (f *callsFlags) add(parent *cobra.Command, run callsAction, sub *cobra.Command) *cobra.Command {
	sub.RunE = func(cmd *cobra.Command, args []string) error {
		t, err := f.target(cmd)
		if err != nil {
			return err
		}
		queue, err := t.calls(cmd.Context(), f.at)
		if err != nil {
			return err
		}
		return run(cmd, queue, args)
	}
	f.gateway(sub, &f.at)
	parent.AddCommand(sub)
	return sub
}

func (f *callsFlags) list(cmd *cobra.Command, client callQueue, function []string) error {
	if f.limit < 1 {
		return errors.New("--limit must be 1 or more")
	}
	found, more, err := calls.List(cmd.Context(), client, calls.Filter{Function: strings.Join(function, ""), State: delivery.State(f.state)}, f.limit)
	switch {
	case err != nil:
		return err
	case more:
		fmt.Fprintf(cmd.ErrOrStderr(), "These are the newest %d; raise --limit for more.\n", len(found))
	case len(found) == 0:
		fmt.Fprintln(cmd.ErrOrStderr(), "No calls found.")
	}
	return f.print(cmd.OutOrStdout(), found)
}

// change goes on after a call that is refused, so that one stale id does not hold up the rest.
func (f *callsFlags) change(apply func(callQueue, context.Context, string) (delivery.Call, error)) callsAction {
	return func(cmd *cobra.Command, client callQueue, ids []string) error {
		changed := []delivery.Call{}
		var faults []error
		for _, id := range ids {
			if call, err := apply(client, cmd.Context(), id); err != nil {
				faults = append(faults, err)
			} else {
				changed = append(changed, call)
			}
		}
		return errors.Join(append(faults, f.print(cmd.OutOrStdout(), changed))...)
	}
}

func (f *callsFlags) print(w io.Writer, found []delivery.Call) error {
	if f.output.structured() {
		return f.output.write(w, found)
	}
	if f.output.name == formatName || len(found) == 0 {
		for _, call := range found {
			fmt.Fprintln(w, display.Line(call.ID))
		}
		return nil
	}
	rows := [][]string{{"ID", "FUNCTION", "STATE", "ATTEMPTS", "ACCEPTED", "MESSAGE"}}
	for _, call := range found {
		rows = append(rows, []string{
			call.ID, call.Function, string(call.State), fmt.Sprintf("%d/%d", call.Attempts, call.MaxAttempts), callTime(call.Accepted), call.Message,
		})
	}
	return display.Table(w, rows)
}

func (f *callsFlags) show(cmd *cobra.Command, client callQueue, id []string) error {
	call, err := client.Get(cmd.Context(), id[0])
	w := cmd.OutOrStdout()
	switch {
	case err != nil:
		return err
	case f.output.structured():
		return f.output.write(w, call)
	case f.output.name == formatName:
		return f.print(w, []delivery.Call{call})
	}
	field := func(name, value string) {
		if value != "" {
			fmt.Fprintf(w, "%-12s%s\n", name+":", display.Line(value))
		}
	}
	field("ID", call.ID)
	field("Function", call.Function)
	field("Version", call.Version)
	field("State", string(call.State))
	field("Reason", call.Reason)
	field("Message", call.Message)
	field("Attempts", fmt.Sprintf("%d of %d", call.Attempts, call.MaxAttempts))
	field("Accepted", callTime(call.Accepted))
	field("Due", callTime(call.Due))
	field("Ended", callTime(call.Ended))
	field("Request id", call.RequestID)
	if r := call.Request; r != nil {
		field("Request", strings.TrimSuffix(r.Method+" "+r.Path+"?"+r.Query, "?"))
		printCallBody(w, r.Body)
	}
	if r := call.Result; r != nil {
		field("Result", fmt.Sprint(r.StatusCode))
		printCallBody(w, r.Body)
		if r.Truncated {
			fmt.Fprintln(w, "  (the rest was not kept)")
		}
	}
	return nil
}

func printCallBody(w io.Writer, body []byte) {
	switch {
	case len(body) == 0:
	case utf8.Valid(body):
		fmt.Fprintln(w, display.Indent("  ", strings.TrimRight(string(body), "\r\n")))
	default:
		fmt.Fprintf(w, "  (%s that is not text; -o json has it in base64)\n", display.Bytes(int64(len(body))))
	}
}

func callTime(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.RFC3339)
}
