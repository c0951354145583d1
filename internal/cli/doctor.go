package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"

	"lodge.dev/lodge/internal/cli/display"
	"lodge.dev/lodge/internal/client/doctor"
	"lodge.dev/lodge/internal/protocol/manage"
)

func doctorCommand(k *kubeFlags) *cobra.Command {
	var (
		opts       doctor.Options
		everywhere bool
		output     format
	)
	cmd := &cobra.Command{
		Use:   "doctor [NAMESPACE]",
		Short: "Find the broken link, from the install to a route, and say how to mend it",
		Long: `Doctor checks the CRDs, the components and their rights, and then a namespace's
label, grants, plan, Environments, Packages, Functions and triggers. Without a
namespace it lists what is amiss in every tenant. It changes nothing, works while
the executor is down, and fails if it finds a fault.

With --platform it examines the install alone, so a customer's broken function
does not fail it. What is open to untrusted tenants is listed as warnings.
With --probe-network it runs two pods in Lodge's namespace for a moment, and
fails if NetworkPolicies are not enforced.

On a cluster that still runs Fission, it lists what Lodge would refuse.
With a token, it examines that tenant alone, and not the install.`,
		Example: `  lodge doctor acme
  lodge doctor -o json
  lodge doctor --platform --probe-network`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: k.completeTenants,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 && opts.Platform {
				return errors.New("--platform examines no tenant, so it takes no NAMESPACE")
			}
			if len(args) > 0 {
				opts.Namespace = args[0]
			} else if !everywhere && !opts.Platform {
				opts.Namespace = k.overrides.Context.Namespace
			}
			if opts.Namespace != "" && len(validation.IsDNS1123Label(opts.Namespace)) > 0 {
				return fmt.Errorf("%q cannot be the name of a namespace", opts.Namespace)
			}
			report, err := k.diagnose(cmd, opts)
			if err != nil {
				return err
			}
			if output.structured() {
				err = output.write(cmd.OutOrStdout(), report)
			} else {
				printReport(cmd.OutOrStdout(), report)
			}
			if err == nil && !report.Healthy {
				return errReported
			}
			return err
		},
	}
	cmd.Flags().BoolVarP(&everywhere, "all-namespaces", "A", false, "examine every tenant, even with -n")
	cmd.Flags().BoolVar(&opts.Migration, "migration", false, "list what Lodge would refuse of the objects, as on a cluster that runs Fission")
	cmd.Flags().BoolVar(&opts.Platform, "platform", false, "examine the install alone, and no tenant's objects")
	cmd.Flags().BoolVar(&opts.ProbeNetwork, "probe-network", false, "run two pods for a moment, to see whether NetworkPolicies are enforced")
	cmd.MarkFlagsMutuallyExclusive("platform", "all-namespaces")
	cmd.MarkFlagsMutuallyExclusive("platform", "migration")
	cmd.MarkFlagsMutuallyExclusive("probe-network", "migration")
	output.bind(cmd, formatJSON, formatYAML)
	k.lodgeNamespace(cmd, &opts.LodgeNamespace)
	return cmd
}

// diagnose examines a cluster, or with a token one tenant's own links.
func (k *kubeFlags) diagnose(cmd *cobra.Command, opts doctor.Options) (doctor.Report, error) {
	api, err := k.session(cmd, "all-namespaces", "migration", "platform", "probe-network")
	if err != nil {
		return doctor.Report{}, err
	}
	if api != nil {
		api.Tenant = cmp.Or(opts.Namespace, api.Tenant)
		in, err := api.In()
		if err != nil {
			return doctor.Report{}, err
		}
		diagnosis, err := manage.Call(cmd.Context(), api.Client, manage.Diagnose{InTenant: in})
		return doctor.Report(diagnosis), err
	}
	c, namespace, err := k.connect()
	if err != nil {
		return doctor.Report{}, err
	}
	opts.Fallback, opts.GatewayURL = namespace, k.address("LODGE_GATEWAY_URL")
	return doctor.Run(cmd.Context(), c.REST, opts)
}

func printReport(w io.Writer, report doctor.Report) {
	marks := map[doctor.Verdict]string{
		doctor.OK:      display.Green.On(w, "ok     "),
		doctor.Warning: display.Yellow.On(w, "WARNING"),
		doctor.Fault:   display.Red.On(w, "FAULT  "),
		doctor.Skipped: "skipped",
	}
	for _, check := range report.Checks {
		title := display.Line(check.Link + " " + path.Join(check.Namespace, check.Name))
		if check.Reason == "" {
			fmt.Fprintf(w, "%s  %s\n", marks[check.Verdict], strings.TrimSuffix(title+": "+display.Line(check.Detail), ": "))
			continue
		}
		fmt.Fprintf(w, "%s  %s: %s\n%s\n%s\n", marks[check.Verdict], title, display.Line(check.Reason),
			paragraph("Cause: ", check.Detail), paragraph("Fix:   ", check.Remedy))
	}
	fmt.Fprintf(w, "\nFAULTS=%d WARNINGS=%d SKIPPED=%d\n", report.Count(doctor.Fault), report.Count(doctor.Warning), report.Count(doctor.Skipped))
}

// paragraph sets text under a check's title, without its blank lines.
func paragraph(label, text string) string {
	const indent = "         "
	lines := slices.DeleteFunc(strings.Split(display.Block(text), "\n"), func(line string) bool { return strings.TrimSpace(line) == "" })
	return indent + label + strings.Join(lines, "\n"+indent+strings.Repeat(" ", len(label)))
}
