package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"lodge.dev/lodge/internal/cli/display"
	"lodge.dev/lodge/internal/client/bundle"
	"lodge.dev/lodge/internal/client/project"
	"lodge.dev/lodge/internal/model/runtimes"
)

func initCommand() *cobra.Command {
	var (
		name string
		opts bundle.Options
	)
	cmd := &cobra.Command{
		Use:   "init [FOLDER]",
		Short: "Write a " + project.FileName + " for the app in a folder, or start a new one",
		Long: `Init describes the app in a folder, so that 'lodge deploy' needs no argument there.
In a folder that is empty or new, it also writes a small function to start from.
It overwrites nothing.`,
		Example: `  lodge init
  lodge init shop --runtime python
  lodge init --command 'npm start'`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			folder := filepath.Clean(strings.Join(args, ""))
			absolute, err := filepath.Abs(folder)
			if err != nil {
				return err
			}
			if err := os.MkdirAll(folder, 0o777); err != nil {
				return err
			}
			root, err := os.OpenRoot(folder)
			if err != nil {
				return err
			}
			defer root.Close()
			files, err := project.Init(root.FS(), cmp.Or(name, bundle.Label(filepath.Base(absolute)), "app"), opts)
			if err != nil {
				return err
			}
			for _, file := range files {
				if err := create(root, file); err != nil {
					return err
				}
				fmt.Fprintln(cmd.OutOrStdout(), "wrote", display.Line(filepath.Join(folder, file.Name)))
			}
			fmt.Fprintln(cmd.ErrOrStderr(), "To deploy it, run in that folder: lodge deploy (with -n TENANT, unless you are logged in)")
			return nil
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&name, "name", "", "the name of the project and its function (default made of the folder's)")
	flags.StringVar(&opts.Language, "runtime", "", "language: "+strings.Join(runtimes.Names(), ", ")+" (default that of the files, else node)")
	flags.StringVar(&opts.Entrypoint, "entrypoint", "", "handler or app in the runtime's notation, like file.function")
	flags.StringVar(&opts.Command, "command", "", "shell command that starts a program which listens on $PORT")
	return cmd
}

func create(root *os.Root, file project.File) error {
	out, err := root.OpenFile(file.Name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = out.Write(file.Data)
	return errors.Join(err, out.Close())
}
