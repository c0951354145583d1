package cli

import (
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"lodge.dev/lodge/internal/cli/display"
	"lodge.dev/lodge/internal/client/cluster"
	"lodge.dev/lodge/internal/client/deploy"
)

func deployCommand(k *kubeFlags) *cobra.Command {
	var (
		opts          deploy.Options
		dryRun, watch bool
		output        format
	)
	cmd := &cobra.Command{
		Use:   "deploy FILE_OR_FOLDER",
		Short: "Make a function of a file, a folder or a zip, and print its URL",
		Long: `Deploy picks the runtime from the files, creates or updates the function and its
route, and waits until this code is live or has failed. Run again with the same
files, it changes nothing. A folder's .lodgeignore lists what to leave out.`,
		Example: `  lodge deploy hello.js -n acme
  lodge deploy ./shop --name api --route '/api/*' --secret stripe
  lodge deploy hello.py --watch
  lodge deploy hello.js --dry-run -o yaml > hello.yaml`,
		Args: exactly("FILE_OR_FOLDER"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if output.name != "" && !dryRun {
				return errors.New("-o prints manifests, and needs --dry-run")
			}
			c, namespace, err := k.connect()
			if err != nil {
				return err
			}
			opts.Path, opts.Namespace, opts.Progress = args[0], namespace, cmd.ErrOrStderr()
			opts.RouterURL = k.address("FISSION_ROUTER_URL")
			switch {
			case dryRun:
				return printDryRun(cmd, c, opts, output)
			case watch:
				return deploy.Watch(cmd.Context(), c, opts, func(url string, err error) {
					printURL(cmd.OutOrStdout(), url)
					if err != nil {
						printError(cmd.ErrOrStderr(), err)
					}
					fmt.Fprintln(cmd.ErrOrStderr(), "Watching for changes; Ctrl-C stops.")
				})
			default:
				url, err := deploy.Run(cmd.Context(), c, opts)
				printURL(cmd.OutOrStdout(), url)
				return err
			}
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&opts.Name, "name", "", "the function's name (default made of the file's or folder's)")
	flags.StringVar(&opts.Route, "route", "", "path to serve: /items/{id}, or /api/* for all below (default /NAME)")
	flags.BoolVar(&opts.NoRoute, "no-route", false, "create or change no route")
	flags.StringSliceVar(&opts.Methods, "method", nil, "methods that the route takes (default all usual ones)")
	flags.StringVar(&opts.Environment, "env", "", "existing Environment to run in (default the install's for the language)")
	flags.StringVar(&opts.Language, "runtime", "", "language, where the files do not tell: node, python or binary")
	flags.StringVar(&opts.Entrypoint, "entrypoint", "", "handler in the runtime's notation, like file.function")
	flags.StringSliceVar(&opts.Secrets, "secret", nil, "Secrets that the function reads under /secrets")
	flags.StringSliceVar(&opts.ConfigMaps, "configmap", nil, "ConfigMaps that the function reads under /configs")
	flags.BoolVar(&opts.Force, "force", false, "upload, build and load again, even if nothing changed")
	flags.BoolVar(&dryRun, "dry-run", false, "write nothing; say what would change, or with -o print the manifests")
	flags.BoolVarP(&watch, "watch", "w", false, "deploy again on each save")
	flags.DurationVar(&opts.Timeout, "timeout", 10*time.Minute, "longest wait for the upload, the build and the load")
	output.bind(cmd, formatYAML, formatJSON)
	k.gateway(cmd, &opts.Gateway)
	cmd.MarkFlagsMutuallyExclusive("watch", "dry-run")
	cmd.MarkFlagsMutuallyExclusive("no-route", "route")
	cmd.MarkFlagsMutuallyExclusive("no-route", "method")
	_ = cmd.RegisterFlagCompletionFunc("env", k.completeEnvironments)
	return cmd
}

func printURL(w io.Writer, url string) {
	if url != "" {
		fmt.Fprintln(w, display.Line(url))
	}
}

func printDryRun(cmd *cobra.Command, c *cluster.Cluster, opts deploy.Options, output format) error {
	changes, err := deploy.DryRun(cmd.Context(), c, opts)
	if err != nil {
		return err
	}
	w := cmd.OutOrStdout()
	if !output.structured() {
		for _, change := range changes {
			fmt.Fprintln(w, change.Summary, "(dry run)")
		}
		return nil
	}
	manifests, err := deploy.Manifests(c.Scheme(), changes)
	if err != nil {
		return err
	}
	if output.name == formatJSON {
		return output.write(w, listOf(manifests))
	}
	for _, manifest := range manifests {
		fmt.Fprintln(w, "---")
		if err := output.write(w, manifest); err != nil {
			return err
		}
	}
	return nil
}
