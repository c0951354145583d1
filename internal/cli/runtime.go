package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"lodge.dev/lodge/internal/cli/display"
	"lodge.dev/lodge/internal/client/census"
)

func runtimeCommand(k *kubeFlags) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "runtime",
		Aliases: []string{"runtimes"},
		Short:   "Show which functions are on which image of the install's runtimes",
		Example: `  lodge runtime list`,
		// Without a body, cobra answers an unknown subcommand with help and success.
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(runtimeListCommand(k))
	return cmd
}

func runtimeListCommand(k *kubeFlags) *cobra.Command {
	var output format
	cmd := &cobra.Command{
		Use:     "list [RUNTIME]",
		Aliases: []string{"ls"},
		Short:   "Count the tenants and functions on each image, or list a runtime's functions",
		Long: `List counts the tenants and functions on each image, in all tenants unless -n names one.
With a runtime's name or -o wide, it shows each function, and why it is not on the image on offer.`,
		Example: `  lodge runtime list
  lodge runtime list node
  lodge runtime list -n acme -o json`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			c, _, err := k.connect()
			if err != nil {
				return err
			}
			images, err := census.Take(cmd.Context(), c, k.overrides.Context.Namespace)
			if err == nil && len(args) == 1 {
				images, err = imagesOfRuntime(images, args[0])
			}
			switch {
			case err != nil:
				return err
			case output.structured():
				return output.write(cmd.OutOrStdout(), map[string]any{"items": images})
			case len(images) == 0:
				fmt.Fprintln(cmd.ErrOrStderr(), "No tenant has been offered a runtime yet.")
				return nil
			case len(args) == 1, output.name == formatWide:
				return display.Table(cmd.OutOrStdout(), runtimeFunctionRows(images))
			default:
				return display.Table(cmd.OutOrStdout(), runtimeImageRows(images))
			}
		},
	}
	output.bind(cmd, formatWide, formatJSON, formatYAML)
	return cmd
}

func imagesOfRuntime(all []census.Image, name string) (images []census.Image, err error) {
	var offered []string
	for _, image := range all {
		if image.Offered {
			offered = append(offered, image.Runtime)
		}
		if image.Runtime == name {
			images = append(images, image)
		}
	}
	if images == nil {
		return nil, fmt.Errorf("there is no runtime %q (this install has: %s)", name, cmp.Or(strings.Join(slices.Compact(offered), ", "), "none"))
	}
	return images, nil
}

func runtimeImageRows(images []census.Image) [][]string {
	rows := [][]string{{"RUNTIME", "IMAGE", "OFFERED", "TENANTS", "FUNCTIONS", "MOVING", "IDLE", "HELD"}}
	for _, image := range images {
		offered := "no"
		if image.Offered {
			offered = "yes"
		}
		row := []string{image.Runtime, image.Image, offered}
		for _, n := range []int{image.Tenants, len(image.Functions), image.Count(census.Moving), image.Count(census.Idle), image.Count(census.Held)} {
			row = append(row, strconv.Itoa(n))
		}
		rows = append(rows, row)
	}
	return rows
}

func runtimeFunctionRows(images []census.Image) [][]string {
	rows := [][]string{{"RUNTIME", "IMAGE", "TENANT", "FUNCTION", "STATE", "WHY"}}
	for _, image := range images {
		for _, fn := range image.Functions {
			rows = append(rows, []string{image.Runtime, image.Image, fn.Tenant, fn.Name, string(fn.State), fn.Why})
		}
	}
	return rows
}
