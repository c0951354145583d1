package cli

import (
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"lodge.dev/lodge/internal/base/version"
)

func versionCommand() *cobra.Command {
	var output format
	cmd := &cobra.Command{
		Use:     "version",
		Short:   "Print this program's version",
		Example: "  lodge version -o json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			build := version.Get()
			info := struct {
				Version  string `json:"version"`
				Commit   string `json:"commit,omitempty"`
				Date     string `json:"date,omitempty"`
				Go       string `json:"go"`
				Platform string `json:"platform"`
			}{build.Version, build.Commit, build.Date, runtime.Version(), runtime.GOOS + "/" + runtime.GOARCH}
			if output.structured() {
				return output.write(cmd.OutOrStdout(), info)
			}
			_, err := fmt.Fprintf(cmd.OutOrStdout(), "lodge %s (%s, %s)\n", info.Version, info.Go, info.Platform)
			return err
		},
	}
	output.bind(cmd, formatJSON, formatYAML)
	return cmd
}
