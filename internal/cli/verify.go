package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"lodge.dev/lodge/internal/cli/checklist"
	"lodge.dev/lodge/internal/client/verify"
)

func verifyCommand(k *kubeFlags) *cobra.Command {
	var opts verify.Options
	cmd := &cobra.Command{
		Use:   "verify",
		Short: "Prove that a labelled namespace serves a function, with no restart",
		Long: `Verify creates a namespace, labels it, waits for Lodge to pick it up, creates a
function in it and calls that through the router. It checks that no pod of the
control plane restarted meanwhile, and deletes the namespace.`,
		Example: `  lodge verify
  lodge verify --router https://functions.example.com --image ghcr.io/fission/node-env
  lodge verify --keep --tenant demo`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			config, err := k.restConfig()
			if err != nil {
				return err
			}
			printer := checklist.Printer{Out: cmd.OutOrStdout()}
			opts.Report = printer.Print
			opts.RouterURL = cmp.Or(opts.RouterURL, k.address("FISSION_ROUTER_URL"))
			opts.Token = cmp.Or(opts.Token, k.address("FISSION_AUTH_TOKEN"))
			result, err := verify.Run(cmd.Context(), config, opts)
			if err == nil && opts.Keep {
				printCurl(printer.Out, opts, result)
			}
			printer.Totals(result)
			if errors.Is(err, verify.ErrFailed) {
				return errors.Join(errReported, err)
			}
			return err
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&opts.RouterURL, "router", "", "URL of the public router (default $FISSION_ROUTER_URL, else a port-forward)")
	flags.StringVar(&opts.Token, "token", "", "access token, where the router's login is on (default $FISSION_AUTH_TOKEN)")
	flags.StringVar(&opts.Image, "image", "", "runtime image (default one of the install's)")
	flags.StringVar(&opts.Language, "language", "", "language of the runtime: binary, node or python (default told by the image's name)")
	flags.StringVar(&opts.Tenant, "tenant", "", "name of the namespace to create (default a random one)")
	flags.BoolVar(&opts.Keep, "keep", false, "leave the tenant serving")
	flags.DurationVar(&opts.Timeout, "timeout", verify.DefaultTimeout, "longest wait for each step")
	k.lodgeNamespace(cmd, &opts.LodgeNamespace)
	return cmd
}

func printCurl(w io.Writer, opts verify.Options, result verify.Result) {
	if opts.RouterURL == "" {
		// The run's own port-forward has ended.
		fmt.Fprintf(w, "Try: kubectl port-forward -n %s service/router 8888:80 &\n", opts.LodgeNamespace)
		result.URL = "http://127.0.0.1:8888" + result.Path
	}
	fmt.Fprintln(w, "Try:", checklist.Curl(result))
}
