package cli

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"
	"k8s.io/client-go/tools/clientcmd"

	"lodge.dev/lodge/internal/cli/display"
	"lodge.dev/lodge/internal/client/remote"
	"lodge.dev/lodge/internal/protocol/manage"
)

func loginCommand(getenv func(string) string) *cobra.Command {
	return &cobra.Command{
		Use:   "login URL",
		Short: "Save a token, so that a tenant's commands need no kubeconfig",
		Long: `Login asks for a token, or reads it from standard input, checks it with the
console at URL, and saves both in your config folder. It replaces an earlier login.`,
		Example: `  lodge login https://console.example.com
  lodge login https://console.example.com < token.txt`,
		Args:              exactly("URL"),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			var login remote.Login
			if login.URL, err = remote.Origin(args[0]); err != nil {
				return err
			}
			if login.Exposed() {
				fmt.Fprintf(cmd.ErrOrStderr(), "warning: %s is not https, so others on the network can read the token\n", display.Line(login.URL))
			}
			if login.Token, err = readToken(cmd); err != nil {
				return err
			}
			api, err := remote.Open(cmd.Context(), login, "")
			if err != nil {
				return err
			}
			if err := remote.FileIn(getenv).Save(login); err != nil {
				return fmt.Errorf("save the login: %w", err)
			}
			fmt.Fprintln(cmd.OutOrStdout(), display.Line(fmt.Sprintf("Logged in to %s as %s (%s).", login.URL, api.Who.Name, roles(api.Who))))
			for _, variable := range []string{manage.EnvToken, clientcmd.RecommendedConfigPathEnvVar} {
				if getenv(variable) != "" {
					fmt.Fprintf(cmd.ErrOrStderr(), "warning: commands use %s while it is set, and not this login\n", variable)
				}
			}
			return nil
		},
	}
}

func readToken(cmd *cobra.Command) (string, error) {
	var (
		input []byte
		err   error
	)
	if file, isFile := cmd.InOrStdin().(*os.File); isFile && term.IsTerminal(int(file.Fd())) {
		input, err = ask(cmd, int(file.Fd()), "Token")
	} else {
		input, err = interruptible(cmd.Context(), func() ([]byte, error) {
			return io.ReadAll(io.LimitReader(cmd.InOrStdin(), remote.MaxTokenBytes+1))
		})
	}
	if err != nil {
		return "", err
	}
	return remote.Token(input)
}

func roles(who manage.Identity) string {
	if who.Operator {
		return string(manage.Operator)
	}
	var all []string
	for _, grant := range who.Grants {
		all = append(all, fmt.Sprintf("%s in %s", grant.Role, grant.Tenant))
	}
	return strings.Join(all, ", ")
}

func logoutCommand(getenv func(string) string) *cobra.Command {
	return &cobra.Command{
		Use:     "logout",
		Short:   "Forget the saved token, which stays valid until it is revoked",
		Example: "  lodge logout",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			switch found, err := remote.FileIn(getenv).Remove(); {
			case err != nil:
				return err
			case found:
				fmt.Fprintln(cmd.OutOrStdout(), "Logged out. The token stays valid until you revoke it.")
			default:
				fmt.Fprintln(cmd.ErrOrStderr(), "No login is saved.")
			}
			if getenv(manage.EnvToken) != "" {
				fmt.Fprintf(cmd.ErrOrStderr(), "warning: commands use %s while it is set\n", manage.EnvToken)
			}
			return nil
		},
	}
}
