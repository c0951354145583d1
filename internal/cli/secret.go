package cli

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/duration"

	"lodge.dev/lodge/internal/cli/display"
	"lodge.dev/lodge/internal/client/secret"
	"lodge.dev/lodge/internal/protocol/manage"
)

func secretCommand(k *kubeFlags) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "secret",
		Short: "Keep passwords and tokens for functions",
		Example: `  lodge secret set stripe STRIPE_KEY
  lodge deploy ./shop --var-secret stripe`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(secretSetCommand(k), secretListCommand(k), secretDeleteCommand(k))
	return cmd
}

func secretSetCommand(k *kubeFlags) *cobra.Command {
	var raw bool
	cmd := &cobra.Command{
		Use:   "set SECRET [KEY]",
		Short: "Store a value from standard input, or without KEY each line of a dotenv file",
		Example: `  lodge secret set stripe STRIPE_KEY
  lodge secret set tls key.pem --raw < key.pem
  lodge secret set shop < prod.env`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 2 || strings.Contains(strings.Join(args, ""), "=") {
				return errors.New("a value comes from standard input, since arguments end up in the shell's history: lodge secret set SECRET KEY")
			}
			if len(args) == 0 {
				return errors.New("name a Secret and a key: lodge secret set SECRET KEY")
			}
			return secret.Check(args[0], args[1:]...)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			t, err := k.target(cmd)
			if err != nil {
				return err
			}
			if err := t.check(cmd.Context()); err != nil {
				return err
			}
			values, err := readValues(cmd, strings.Join(args[1:], ""), raw)
			if err != nil {
				return err
			}
			result, err := t.secrets().Set(cmd.Context(), args[0], values)
			if err == nil {
				fmt.Fprintf(cmd.OutOrStdout(), "secret/%s %s\n", args[0], result.Outcome)
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&raw, "raw", false, "store the input byte for byte, even if it is empty or ends in a newline")
	return cmd
}

func secretListCommand(k *kubeFlags) *cobra.Command {
	var output format
	cmd := &cobra.Command{
		Use:     "list",
		Example: "  lodge secret list",
		Aliases: []string{"ls"},
		Short:   "List Secrets, with their keys and the functions that use them",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			t, err := k.target(cmd)
			if err != nil {
				return err
			}
			secrets, err := t.secrets().List(cmd.Context())
			switch {
			case err != nil:
				return err
			case output.structured():
				return output.write(cmd.OutOrStdout(), secrets)
			case len(secrets) == 0:
				fmt.Fprintf(cmd.ErrOrStderr(), "No Secrets found in %s.\n", t.name())
				return nil
			}
			rows := [][]string{{"NAME", "KEYS", "USED BY", "AGE"}}
			for _, s := range secrets {
				rows = append(rows, []string{s.Name, strings.Join(s.Keys, ","), strings.Join(s.UsedBy, ","), duration.HumanDuration(time.Since(s.Created))})
			}
			return display.Table(cmd.OutOrStdout(), rows)
		},
	}
	output.bind(cmd, formatJSON, formatYAML)
	return cmd
}

func secretDeleteCommand(k *kubeFlags) *cobra.Command {
	var force bool
	cmd := &cobra.Command{
		Use:     "delete SECRET [KEY]",
		Example: "  lodge secret delete stripe STRIPE_KEY",
		Short:   "Delete a Secret, or one key of it",
		Args:    cobra.RangeArgs(1, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			t, err := k.target(cmd)
			if err != nil {
				return err
			}
			what := "secret/" + strings.Join(args, "/")
			users, err := t.secrets().Delete(cmd.Context(), args[0], strings.Join(args[1:], ""), force)
			if hasReason(err, manage.ReasonInUse) {
				return fmt.Errorf("%s stays, since %w; deploy them without it, or give --force", what, err)
			}
			if err != nil {
				return err
			}
			fmt.Fprintln(cmd.OutOrStdout(), what, "deleted")
			if len(users) > 0 {
				fmt.Fprintln(cmd.ErrOrStderr(), "warning: these functions use it, and may stop working:", strings.Join(users, ", "))
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&force, "force", false, "delete it even if functions use it")
	return cmd
}
