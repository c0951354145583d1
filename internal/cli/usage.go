package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"lodge.dev/lodge/internal/cli/display"
	"lodge.dev/lodge/internal/client/remote"
	"lodge.dev/lodge/internal/client/tally"
	"lodge.dev/lodge/internal/protocol/manage"
	"lodge.dev/lodge/internal/protocol/usage"
)

const usageTimeout = 5 * time.Minute

func usageCommand(k *kubeFlags) *cobra.Command {
	var (
		since, until, storage, lodgeNamespace string
		words                                 []string
		output                                format
	)
	cmd := &cobra.Command{
		Use:   "usage [TENANT]",
		Short: "Print what tenants have used, by function, day or plan",
		Long: `Usage sums the hourly records of one tenant, or of all. With a tenant's token it
sums that tenant's.

A time is a month (2026-03), a day (2026-03-01), an instant
(2026-03-01T12:00:00+01:00) or an age (36h, 7d). Months and days start at midnight
UTC. --until is not included, so periods that meet count nothing twice.`,
		Example: `  lodge usage acme --since 7d --by day
  lodge usage --since 2026-03 --until 2026-04 -o csv > march.csv`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: k.completeTenants,
		RunE: func(cmd *cobra.Command, args []string) error {
			query, err := usageQuery(since, until, time.Now())
			if err != nil {
				return err
			}
			if query.Tenant = k.overrides.Context.Namespace; len(args) > 0 {
				query.Tenant = args[0]
			}
			by, err := usage.ParseBy(append(words, "tenant"))
			if err != nil {
				return fmt.Errorf("--by: %w", err)
			}
			ctx, cancel := context.WithTimeout(cmd.Context(), usageTimeout)
			defer cancel()
			var api *remote.Session
			if storage == "" {
				api, err = k.session(cmd)
			}
			var report usage.Report
			switch {
			case err != nil:
			case api != nil:
				report, err = tally.FromAPI(ctx, api, query, by)
			default:
				report, err = k.usageFromStorage(ctx, storage, lodgeNamespace, query, by)
			}
			if err != nil {
				return err
			}
			return printUsage(cmd.OutOrStdout(), report, by, output)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&since, "since", "", "start of the period (default the first record)")
	flags.StringVar(&until, "until", "", "end of the period (default now)")
	flags.StringVar(&storage, "storage", "", "URL of storage (default $FISSION_STORAGESVC_URL, else a port-forward; with a token, the API)")
	flags.StringSliceVar(&words, "by", []string{"function"}, "what each of a tenant's rows stands for: function, day, plan or several; tenant gives one row")
	_ = cmd.RegisterFlagCompletionFunc("by", cobra.FixedCompletions([]string{"function", "day", "plan", "tenant"}, cobra.ShellCompDirectiveNoFileComp))
	output.bind(cmd, formatTable, formatJSON, formatYAML, formatCSV)
	k.lodgeNamespace(cmd, &lodgeNamespace)
	return cmd
}

func (k *kubeFlags) usageFromStorage(ctx context.Context, storage, lodgeNamespace string, query usage.Query, by usage.By) (usage.Report, error) {
	storage, err := k.reachStorage(ctx, storage, lodgeNamespace)
	if err != nil {
		return usage.Report{}, err
	}
	return tally.FromStorage(ctx, usage.Client{URL: storage}, query, by)
}

func usageQuery(since, until string, now time.Time) (query usage.Query, err error) {
	if query.Since, err = parseTime(since, now); err != nil {
		return query, fmt.Errorf("--since: %w", err)
	}
	if query.Until, err = parseTime(until, now); err != nil {
		return query, fmt.Errorf("--until: %w", err)
	}
	if until != "" && !query.Until.After(query.Since) {
		return query, fmt.Errorf("--until %s is not after --since %s", until, since)
	}
	return query, nil
}

// parseTime takes no form, such as 01/02/2026, that people read in two ways.
func parseTime(text string, now time.Time) (time.Time, error) {
	if text = strings.TrimSpace(text); text == "" {
		return time.Time{}, nil
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly, "2006-01"} {
		if t, err := time.Parse(layout, strings.Replace(text, " ", "T", 1)); err == nil {
			return t, nil
		}
	}
	if count, inDays := strings.CutSuffix(text, "d"); inDays {
		if days, err := strconv.ParseUint(count, 10, 16); err == nil {
			return now.UTC().AddDate(0, 0, -int(days)), nil
		}
	}
	if ago, err := time.ParseDuration(text); err == nil && ago >= 0 {
		return now.Add(-ago), nil
	}
	return time.Time{}, fmt.Errorf("%q is not a time; write 2026-03, 2026-03-01, 2026-03-01T12:00:00Z, 36h or 7d", text)
}

// usageRow is in the units that people bill by. It has the day, plan and function only if the report is by them.
type usageRow struct {
	Tenant    string  `json:"tenant"`
	TenantUID string  `json:"tenantUID"`
	Day       string  `json:"day,omitempty"`
	Plan      *string `json:"plan,omitempty"`
	Function  *string `json:"function,omitempty"`
	manage.Used
}

func printUsage(w io.Writer, report usage.Report, by usage.By, output format) error {
	switch {
	case output.structured():
		rows := make([]usageRow, len(report.Rows))
		for i, r := range report.Rows {
			rows[i] = usageRow{Tenant: r.Tenant, TenantUID: string(r.TenantUID), Day: r.Day, Used: tally.Used(r.Counts)}
			if by.Plan {
				rows[i].Plan = &r.Plan
			}
			if by.Function {
				rows[i].Function = &r.Name
			}
		}
		return output.write(w, struct {
			Since time.Time  `json:"since,omitzero"`
			Until time.Time  `json:"until"`
			Rows  []usageRow `json:"rows"`
		}{report.Since, report.Until, rows})
	case output.name == formatCSV:
		return tally.WriteCSV(w, report.Rows, by)
	default:
		records := [][]string{slices.Concat([]string{"TENANT"}, tally.Labels(by, "DAY", "PLAN", "FUNCTION"),
			strings.Fields("CALLS ERRORS COLD-STARTS BUSY-SECONDS POD-SECONDS GIB-SECONDS BYTES-IN BYTES-OUT"))}
		for _, r := range report.Rows {
			labels := tally.Labels(by, r.Day, cmp.Or(r.Plan, "(not recorded)"), cmp.Or(r.Name, "(spares, builds)"))
			records = append(records, slices.Concat([]string{r.Tenant}, labels, tally.Numbers(tally.Used(r.Counts), 1)))
		}
		return display.Table(w, records)
	}
}
