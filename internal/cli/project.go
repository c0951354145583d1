package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"lodge.dev/lodge/internal/cli/display"
	"lodge.dev/lodge/internal/client/deploy"
	"lodge.dev/lodge/internal/client/project"
)

// projectFlags are those of deploy that are for a project alone.
type projectFlags struct {
	stage string
	prune bool
}

func (f *projectFlags) bind(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.stage, "stage", "", "stage of "+project.FileName+" to deploy")
	cmd.Flags().BoolVar(&f.prune, "prune", false, "remove the functions that this project and stage made, and "+project.FileName+" no longer has")
}

// find returns the folder of the project that deploy's arguments mean, or "" if they mean one function.
func (f *projectFlags) find(cmd *cobra.Command, args []string) (string, error) {
	if len(args) > 1 {
		return "", exactly("FILE_OR_FOLDER")(cmd, args)
	}
	folder := filepath.Clean(strings.Join(args, ""))
	named := filepath.Base(folder) == project.FileName
	if named {
		folder = filepath.Dir(folder)
	}
	_, err := os.Lstat(filepath.Join(folder, project.FileName))
	switch {
	case err == nil:
		return folder, refuseFunctionFlags(cmd)
	case named, len(args) == 0 && !errors.Is(err, fs.ErrNotExist):
		return "", err
	case len(args) == 0:
		return "", fmt.Errorf("%s takes one FILE_OR_FOLDER, or needs a file named %s in this folder; 'lodge init' writes one", cmd.CommandPath(), project.FileName)
	case f.stage != "" || f.prune:
		return "", fmt.Errorf("--stage and --prune are for a project, and %s has no %s", args[0], project.FileName)
	default:
		return "", nil
	}
}

// refuseFunctionFlags lists the flags that a project takes, so that a new one is never accepted and ignored.
func refuseFunctionFlags(cmd *cobra.Command) (err error) {
	taken := []string{"stage", "prune", "force", "dry-run", "output", "timeout", "gateway", "lodge-namespace"}
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if !slices.Contains(taken, flag.Name) && cmd.PersistentFlags().Lookup(flag.Name) == nil {
			err = fmt.Errorf("--%s is for a single function, and this is a project: its %s says how each function runs", flag.Name, project.FileName)
		}
	})
	return err
}

// projectRun is one deploy of a project.
type projectRun struct {
	projectFlags
	deployer      deploy.Deployer
	force, dryRun bool
	output        format
}

func (r projectRun) run(cmd *cobra.Command, k *kubeFlags, folder string) error {
	// A root follows no link out of the project.
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer root.Close()
	described, err := project.Load(root.FS())
	if err != nil {
		return err
	}
	if r.stage == "" && cmd.Flags().Changed("stage") {
		return errors.New("--stage is empty; name a stage, or leave the flag out")
	}
	plan, err := described.Plan(r.stage)
	if err != nil {
		return err
	}
	if asked := k.overrides.Context.Namespace; asked != "" && plan.Tenant != "" && asked != plan.Tenant {
		return fmt.Errorf("%s puts %s in tenant %q, but -n says %q", project.FileName, project.Describe(plan.Project, plan.Stage), plan.Tenant, asked)
	}
	target, err := k.deployTarget(cmd, r.deployer, r.output, plan.Tenant)
	if err != nil {
		return err
	}
	plan.Tenant = target.tenant
	printer := newDeployPrinter(cmd.OutOrStdout(), cmd.ErrOrStderr())
	deployer := target.project(r.prune, r.force, printer.eventOf())
	printer.say("%s, in tenant %s", project.Describe(plan.Project, plan.Stage), plan.Tenant)
	for _, warning := range plan.Warnings {
		printer.event(warning)
	}
	if r.dryRun {
		return r.preview(cmd.Context(), deployer, plan, printer)
	}

	outcomes, err := deployer.Run(cmd.Context(), plan)
	if err != nil && len(outcomes) == 0 {
		return fmt.Errorf("%w\nNothing was changed", err)
	}
	if err != nil {
		printer.outcome(deploy.Request{}, deploy.Result{}, err)
	}
	return errors.Join(err, printer.outcomes(outcomes, r.prune))
}

func (r projectRun) preview(ctx context.Context, deployer projectDeployer, plan *project.Plan, printer deployPrinter) error {
	preview, err := deployer.DryRun(ctx, plan)
	if err != nil {
		return err
	}
	if err := printer.dryRun(preview.Changes, r.output); err != nil {
		return err
	}
	for _, name := range preview.LeftOver {
		if r.prune && !r.output.structured() {
			fmt.Fprintf(printer.out, "function/%s deleted, with its routes, schedules and versions (dry run)\n", name)
		} else {
			printer.say("function/%s is left over; --prune removes it", name)
		}
	}
	return nil
}

// eventOf returns a printer of several functions' events, which heads each run of them with the function's name.
func (p deployPrinter) eventOf() func(string, deploy.Event) {
	var (
		last   string
		warned []deploy.Warning
	)
	return func(function string, event deploy.Event) {
		switch e := event.(type) {
		case deploy.Packed:
			if e.Files > 1 {
				p.say("%s: packed %d files into %s", function, e.Files, display.Bytes(e.Bytes))
			}
			return
		case deploy.Warning:
			// The check before the deploy meets the same things.
			if e.Text = function + ": " + e.Text; !slices.Contains(warned, e) {
				warned = append(warned, e)
				p.event(e)
			}
			return
		}
		if function != last {
			last = function
			p.say("== %s", function)
		}
		p.event(event)
	}
}

func (p deployPrinter) outcomes(outcomes []project.Outcome, prune bool) error {
	rows := [][]string{{"FUNCTION", "DEPLOY", "SERVING", "URL"}}
	for _, o := range outcomes {
		serving, urls := "nothing", "-"
		if o.Serves {
			serving = cmp.Or(o.Version, "yes")
		} else if o.Unknown {
			serving = "unknown"
		}
		if len(o.URLs) > 0 {
			urls = strings.Join(o.URLs, " ")
		}
		rows = append(rows, []string{o.Name, string(o.State), serving, urls})
	}
	err := display.Table(p.out, rows)
	if !prune && slices.ContainsFunc(outcomes, func(o project.Outcome) bool { return o.State == project.LeftOver }) {
		p.say("%s no longer has what is left over; --prune removes it.", project.FileName)
	}
	return err
}

func schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "schema",
		Short:   "Print the JSON Schema of " + project.FileName + ", for editors",
		Example: "  lodge schema > lodge.schema.json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			schema, err := project.Schema()
			if err == nil {
				_, err = cmd.OutOrStdout().Write(schema)
			}
			return err
		},
	}
}
