package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"lodge.dev/lodge/internal/cli/display"
	"lodge.dev/lodge/internal/client/download"
	"lodge.dev/lodge/internal/protocol/manage"
)

func downloadCommand(k *kubeFlags) *cobra.Command {
	var (
		direct download.Downloader
		path   string
	)
	cmd := &cobra.Command{
		Use:   "download FUNCTION",
		Short: "Save a function's code as it was deployed",
		Long: `Download saves a zip or one file, and prints its name. For a function that is
built, it is the source. It replaces no file unless -o names it.`,
		Example: `  lodge download api
  lodge download hello -o - | less`,
		Args:              exactly("FUNCTION"),
		ValidArgsFunction: k.completeFunctions,
		RunE: func(cmd *cobra.Command, args []string) error {
			file, err := k.codeOf(cmd, direct, args[0])
			if err != nil {
				return err
			}
			defer file.Body.Close()
			// Nothing is written until all has arrived.
			data, err := io.ReadAll(file.Body)
			if err != nil {
				return fmt.Errorf("the download broke off: %w", err)
			}
			switch path {
			case "-":
				_, err := cmd.OutOrStdout().Write(data)
				return err
			case "":
				// The server's word is not taken for where to write.
				path = filepath.Base(args[0] + filepath.Ext(file.Name))
				if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
					return fmt.Errorf("%s exists already; name a file with -o", path)
				}
			}
			if err := os.WriteFile(path, data, 0o644); err != nil {
				return err
			}
			fmt.Fprintln(cmd.OutOrStdout(), display.Line(path))
			return nil
		},
	}
	cmd.Flags().StringVarP(&path, "output", "o", "", "file to write, or - for standard output (default FUNCTION.zip, FUNCTION.js and so on)")
	k.gateway(cmd, &direct.Gateway)
	return cmd
}

func (k *kubeFlags) codeOf(cmd *cobra.Command, direct download.Downloader, function string) (manage.File, error) {
	api, err := k.session(cmd)
	if err != nil {
		return manage.File{}, err
	}
	if api != nil {
		in, err := api.In()
		if err != nil {
			return manage.File{}, err
		}
		return manage.Call(cmd.Context(), api.Client, manage.DownloadCode{InFunction: manage.InFunction{Tenant: in.Tenant, Function: function}})
	}
	key := client.ObjectKey{Name: function}
	if direct.Cluster, key.Namespace, err = k.connect(); err != nil {
		return manage.File{}, err
	}
	return direct.Code(cmd.Context(), key)
}
