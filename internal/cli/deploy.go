package cli

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"lodge.dev/lodge/internal/client/bundle"
	"lodge.dev/lodge/internal/client/deploy"
	"lodge.dev/lodge/internal/model/runtimes"
)

func deployCommand(k *kubeFlags) *cobra.Command {
	var (
		deployer      deploy.Deployer
		request       deploy.Request
		settings      settingFlags
		ofProject     projectFlags
		dryRun, watch bool
		output        format
	)
	cmd := &cobra.Command{
		Use:   "deploy [FILE_OR_FOLDER]",
		Short: "Make a function of a file, a folder or a zip, and print its URL",
		Long: `Deploy picks the runtime from the files, creates or updates the function and its
route, and waits until this code is live or has failed. Run again with the same
files, it changes nothing, and neither does a deploy that fails. A flag that is
left out keeps its value; an empty one, or 0, returns it to its default. Only an
empty --route counts as left out.
A folder's .lodgeignore lists what to leave out.

In a folder with a lodge.yaml, or given one, it deploys that project.`,
		Example: `  lodge deploy hello.js -n acme
  lodge deploy ./shop --name api --route '/api/*' --secret stripe
  lodge deploy ./shop --route '/*' --var-file prod.env --memory 512Mi
  lodge deploy report.py --no-route --schedule '0 6 * * *'
  lodge deploy hello.py --watch
  lodge deploy --stage staging --prune
  lodge deploy hello.js --dry-run -o yaml > hello.yaml`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if output.name != "" && !dryRun {
				return errors.New("-o prints manifests, and needs --dry-run")
			}
			if folder, err := ofProject.find(cmd, args); err != nil {
				return err
			} else if folder != "" {
				return projectRun{ofProject, deployer, request.Force, dryRun, output}.run(cmd, k, folder)
			}
			target, err := k.deployTarget(cmd, deployer, output, "")
			if err != nil {
				return err
			}
			printer := newDeployPrinter(cmd.OutOrStdout(), cmd.ErrOrStderr())
			deployer := target.function(printer.event)
			request.Namespace = target.tenant
			run := func(ctx context.Context) error {
				return withSource(args[0], request.Code.Options, func(code bundle.Input) error {
					request := request
					code.Omit = inside(args[0], settings.files)
					request.Code, request.Origin = code, originOf(args[0])
					if err := settings.fill(cmd, &request, printer.event); err != nil {
						return err
					}
					if dryRun {
						changes, err := deployer.DryRun(ctx, request)
						if err != nil {
							return err
						}
						return printer.dryRun(changes, output)
					}
					result, err := deployer.Run(ctx, request)
					printer.outcome(request, result, err)
					return err
				})
			}
			if !watch {
				return run(cmd.Context())
			}
			return onEachSave(cmd.Context(), args[0], request.Code.Options, func(ctx context.Context) {
				err := run(ctx)
				if ctx.Err() != nil {
					return
				}
				if err != nil {
					printError(cmd.ErrOrStderr(), err)
				}
				printer.say("Watching for changes; Ctrl-C stops.")
			})
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&request.Name, "name", "", "the function's name (default made of the file's or folder's)")
	settings.bind(cmd, &request)
	flags.StringVar(&request.Settings.Environment, "env", "", "existing Environment to run in (default the install's for the language)")
	flags.StringVar(&request.Code.Language, "runtime", "", "language, where the files do not tell: one of "+strings.Join(runtimes.Names(), ", "))
	flags.StringVar(&request.Code.Entrypoint, "entrypoint", "", "handler in the runtime's notation, like file.function")
	flags.StringSliceVar(&request.Settings.Secrets, "secret", nil, "Secrets that the function reads under /secrets")
	flags.StringSliceVar(&request.Settings.ConfigMaps, "configmap", nil, "ConfigMaps that the function reads under /configs")
	flags.BoolVar(&request.Force, "force", false, "upload, build and load again, even if nothing changed")
	flags.BoolVar(&dryRun, "dry-run", false, "write nothing; say what would change, or with -o print the manifests")
	flags.BoolVarP(&watch, "watch", "w", false, "deploy again on each save")
	flags.DurationVar(&deployer.Timeout, "timeout", 10*time.Minute, "longest wait for the upload, the build and the load")
	ofProject.bind(cmd)
	output.bind(cmd, formatYAML, formatJSON)
	k.gateway(cmd, &deployer.Gateway)
	cmd.MarkFlagsMutuallyExclusive("watch", "dry-run")
	_ = cmd.RegisterFlagCompletionFunc("env", k.completeEnvironments)
	return cmd
}
