package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"lodge.dev/lodge/internal/cli/display"
	"lodge.dev/lodge/internal/protocol/manage"
)

// keyRings are the keys of the routes that were chosen, and those of the whole function.
type keyRings struct {
	keyRing
	whole keyRing
}

func keyCommand(k *kubeFlags) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "key",
		Short: "Manage the API keys of a function's routes",
		Long:  "A route that has keys admits only the calls that bear one, as Authorization: Bearer KEY.",
		Example: `  lodge key create api shop
  lodge key revoke api shop`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	var route string
	cmd.PersistentFlags().StringVar(&route, "route", "", "only the route with this path or name (default all of the function's)")
	withRing := func(sub *cobra.Command, run func(*cobra.Command, keyRings, []string) error) *cobra.Command {
		sub.ValidArgsFunction = k.completeFunctions
		sub.RunE = func(cmd *cobra.Command, args []string) error {
			t, err := k.target(cmd)
			if err != nil {
				return err
			}
			return run(cmd, keyRings{t.keys(args[0], route), t.keys(args[0], "")}, args[1:])
		}
		cmd.AddCommand(sub)
		return sub
	}

	withRing(&cobra.Command{Use: "create FUNCTION [NAME]", Short: "Make a key, and print it this once",
		Example: "  lodge key create api shop", Args: cobra.RangeArgs(1, 2)}, createKey)

	var output format
	output.bind(withRing(&cobra.Command{Use: "list FUNCTION", Aliases: []string{"ls"}, Short: "List the names of the keys",
		Example: "  lodge key list api", Args: exactly("FUNCTION")},
		func(cmd *cobra.Command, ring keyRings, _ []string) error { return listKeys(cmd, ring, output) }), formatJSON, formatYAML)

	var open bool
	revoke := withRing(&cobra.Command{Use: "revoke FUNCTION NAME", Short: "Make a key useless",
		Example: "  lodge key revoke api shop", Args: cobra.ExactArgs(2)},
		func(cmd *cobra.Command, ring keyRings, args []string) error {
			return revokeKey(cmd, ring, args[0], open)
		})
	revoke.Flags().BoolVar(&open, "open", false, "also revoke a route's last key, which opens it to everyone")
	return cmd
}

func createKey(cmd *cobra.Command, ring keyRings, name []string) error {
	made, err := ring.Create(cmd.Context(), strings.Join(name, ""))
	if err != nil {
		return err
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "key/%s created for %s. Send it as \"Authorization: Bearer KEY\". It is not shown again:\n", made.Name, paths(made.Routes))
	fmt.Fprintln(cmd.OutOrStdout(), made.Secret)
	if all, err := ring.whole.List(cmd.Context()); err == nil && len(all.Open) > 0 {
		fmt.Fprintf(cmd.ErrOrStderr(), "Warning: no key is needed for %s, so a caller may reach all of the function that way.\n", paths(all.Open))
	}
	return nil
}

func listKeys(cmd *cobra.Command, ring keyRings, output format) error {
	all, err := ring.List(cmd.Context())
	keys, open := all.Keys, all.Open
	if err != nil {
		return err
	}
	if len(open) > 0 {
		fmt.Fprintf(cmd.ErrOrStderr(), "No key is needed for %s.\n", paths(open))
	}
	switch {
	case output.structured():
		return output.write(cmd.OutOrStdout(), keys)
	case len(keys) == 0:
		return nil
	}
	rows := [][]string{{"NAME", "ROUTES"}}
	for _, each := range keys {
		rows = append(rows, []string{each.Name, strings.Join(each.Routes, ",")})
	}
	return display.Table(cmd.OutOrStdout(), rows)
}

func revokeKey(cmd *cobra.Command, ring keyRings, name string, open bool) error {
	revoked, err := ring.Revoke(cmd.Context(), name, open)
	if hasReason(err, manage.ReasonLastKey) {
		return fmt.Errorf("%w; create another first, or give --open", err)
	}
	if err != nil {
		return err
	}
	fmt.Fprintf(cmd.OutOrStdout(), "key/%s revoked for %s\n", revoked.Name, paths(revoked.Routes))
	if left, err := ring.List(cmd.Context()); err == nil && len(left.Open) > 0 {
		fmt.Fprintf(cmd.ErrOrStderr(), "No key is needed for %s.\n", paths(left.Open))
	}
	return nil
}

func paths(routes []string) string { return display.Line(strings.Join(routes, ", ")) }
