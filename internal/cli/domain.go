package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/cli/display"
	"lodge.dev/lodge/internal/client/advice"
	"lodge.dev/lodge/internal/protocol/manage"
)

const domainPause = time.Second

// domainView is the flags of a command that shows a domain, perhaps after a wait.
type domainView struct {
	output  format
	wait    bool
	granted bool
	timeout time.Duration
}

func domainCommand(k *kubeFlags) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "domain",
		Aliases: []string{"domains"},
		Short:   "Serve a tenant's routes on domains of its own",
		Long:    "A domain is granted once a TXT record proves that it is yours. Lodge looks for the record by itself.",
		Example: `  lodge domain add www.example.com
  lodge domain wait www.example.com`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	var view domainView
	sub := func(verb, short string, run func(*cobra.Command, domainSource, string) error) *cobra.Command {
		sub := &cobra.Command{
			Use: verb + " HOST", Short: short, Example: "  lodge domain " + verb + " www.example.com",
			Args: exactly("HOST"), ValidArgsFunction: cobra.NoFileCompletions,
			RunE: func(cmd *cobra.Command, args []string) error {
				domains, err := k.domains(cmd.Context())
				if err != nil {
					return err
				}
				return run(cmd, domains, cmp.Or(args...))
			},
		}
		cmd.AddCommand(sub)
		return sub
	}

	add := sub("add", "Claim a domain, and print the DNS record that proves it", view.add)
	add.Flags().BoolVar(&view.wait, "wait", false, "wait until the domain is ready")
	show := sub("show", "Print what a domain waits for, and its DNS records", view.show)
	wait := sub("wait", "Wait until a domain is ready", view.await)
	wait.Flags().BoolVar(&view.granted, "granted", false, "wait only until the tenant holds the host")
	list := sub("list", "List the domains and what each waits for", view.list)
	list.Use, list.Aliases, list.Example, list.Args = "list", []string{"ls"}, "  lodge domain list", cobra.NoArgs
	sub("remove", "Give up a domain or a claim", removeDomain).Aliases = []string{"rm", "delete"}
	for _, each := range []*cobra.Command{add, wait} {
		each.Flags().DurationVar(&view.timeout, "timeout", 15*time.Minute, "longest wait")
	}
	for _, each := range []*cobra.Command{add, show, wait, list} {
		view.output.bind(each, formatJSON, formatYAML)
	}
	return cmd
}

func (v *domainView) add(cmd *cobra.Command, domains domainSource, host string) error {
	added, err := domains.Add(cmd.Context(), host)
	switch {
	case err != nil:
		return err
	case v.wait:
		return v.await(cmd, domains, added.Host)
	}
	if err := v.print(cmd.OutOrStdout(), added); err != nil {
		return err
	}
	if added.State.Health == manage.Broken {
		return errReported
	}
	if !isSettled(added) {
		fmt.Fprintln(cmd.ErrOrStderr(), "\nTo follow it, run: lodge domain wait", display.Line(added.Host))
	}
	return nil
}

func (v *domainView) show(cmd *cobra.Command, domains domainSource, host string) error {
	domain, err := domains.Get(cmd.Context(), host)
	if err != nil {
		return err
	}
	return v.print(cmd.OutOrStdout(), domain)
}

// isSettled reports whether a domain is in order as far as Lodge can ever tell.
func isSettled(domain manage.Domain) bool {
	return domain.State.Health == manage.Ready || domain.State.Reason == lodgev1.ReasonHostGranted
}

// await prints each new state, since most of them ask the user to create a record.
func (v *domainView) await(cmd *cobra.Command, domains domainSource, host string) error {
	ctx, cancel := context.WithTimeout(cmd.Context(), v.timeout)
	defer cancel()
	var shown manage.State
	var last error
	for {
		domain, err := domains.Get(ctx, host)
		enough := v.granted && domain.Granted
		switch {
		case err != nil && isRefusal(err):
			return err
		case err != nil:
			if ctx.Err() == nil || last == nil {
				last = err
			}
		case enough, isSettled(domain):
			return v.print(cmd.OutOrStdout(), domain)
		case domain.State.Health != manage.Pending:
			return cmp.Or(v.print(cmd.OutOrStdout(), domain), errReported)
		default:
			last = fmt.Errorf("%s: %s", domain.State.Reason, domain.State.Message)
			if domain.State != shown {
				_ = printDomain(cmd.ErrOrStderr(), domain, domain.State.Reason != shown.Reason)
				shown = domain.State
			}
		}
		select {
		case <-time.After(domainPause):
		case <-ctx.Done():
			return cmp.Or(cmd.Context().Err(), fmt.Errorf("timed out, but Lodge carries on by itself: %w", last))
		}
	}
}

// isRefusal tells an answer that will not change from an outage, which a long wait outlasts.
func isRefusal(err error) bool {
	if p := problem.As(err); p != nil {
		return !p.Transient() && p.Status < http.StatusInternalServerError
	}
	_, advised := errors.AsType[*advice.Error](err)
	return advised || apierrors.IsForbidden(err) || apierrors.IsUnauthorized(err)
}

func (v *domainView) list(cmd *cobra.Command, domains domainSource, _ string) error {
	all, err := domains.List(cmd.Context())
	switch {
	case err != nil:
		return err
	case v.output.structured():
		return v.output.write(cmd.OutOrStdout(), all)
	case len(all) == 0:
		fmt.Fprintln(cmd.ErrOrStderr(), "No domains. To claim one, run: lodge domain add HOST")
		return nil
	}
	rows := [][]string{{"HOST", "STATE", "REASON", "MESSAGE"}}
	for _, domain := range all {
		rows = append(rows, []string{domain.Host, string(domain.State.Health), domain.State.Reason, cmp.Or(domain.State.Message, domain.URL)})
	}
	return display.Table(cmd.OutOrStdout(), rows)
}

func removeDomain(cmd *cobra.Command, domains domainSource, host string) error {
	if err := domains.Remove(cmd.Context(), host); err != nil {
		return err
	}
	fmt.Fprintf(cmd.OutOrStdout(), "domain/%s removed; delete its DNS records too\n", display.Line(host))
	return nil
}

func (v *domainView) print(w io.Writer, domain manage.Domain) error {
	if v.output.structured() {
		return v.output.write(w, domain)
	}
	return printDomain(w, domain, true)
}

func printDomain(w io.Writer, domain manage.Domain, withRecords bool) error {
	line := fmt.Sprintf("domain/%s is %s: %s", domain.Host, domain.State.Health, domain.State.Message)
	switch {
	case domain.State.Health == manage.Ready:
		line = fmt.Sprintf("domain/%s is ready at %s", domain.Host, domain.URL)
	case domain.State.Reason == lodgev1.ReasonHostGranted:
		line = fmt.Sprintf("domain/%s is granted: %s", domain.Host, domain.State.Message)
	}
	if _, err := fmt.Fprintln(w, display.Line(line)); err != nil || !withRecords {
		return err
	}
	if domain.State.Remedy != "" {
		fmt.Fprintln(w, display.Line(domain.State.Remedy))
	}
	if len(domain.Records) == 0 {
		return nil
	}
	rows := [][]string{{"TYPE", "NAME", "VALUE", "PURPOSE"}}
	for _, record := range domain.Records {
		rows = append(rows, []string{record.Type, record.Name, record.Value, record.Purpose})
	}
	fmt.Fprintln(w)
	return display.Table(w, rows)
}
