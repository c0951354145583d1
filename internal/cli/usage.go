package cli

import (
	"cmp"
	"context"
	"encoding/csv"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"lodge.dev/lodge/internal/cli/display"
	"lodge.dev/lodge/internal/client/cluster"
	"lodge.dev/lodge/internal/protocol/usage"
)

const usageTimeout = 5 * time.Minute

func usageCommand(k *kubeFlags) *cobra.Command {
	var (
		since, until, storage, lodgeNamespace string
		output                                format
	)
	cmd := &cobra.Command{
		Use:   "usage [TENANT]",
		Short: "Print what tenants have used, by function",
		Long: `Usage sums the hourly records of one tenant, or of all. A time is a month
(2026-03), a day (2026-03-01), an instant (2026-03-01T12:00:00+01:00) or an age
(36h, 7d). Months and days start at midnight UTC. --until is not included, so
periods that meet count nothing twice.`,
		Example: `  lodge usage acme --since 7d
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
			ctx, cancel := context.WithTimeout(cmd.Context(), usageTimeout)
			defer cancel()
			if storage = cmp.Or(storage, k.address("FISSION_STORAGESVC_URL")); storage == "" {
				c, _, err := k.connect()
				if err != nil {
					return err
				}
				if storage, err = c.Forward(ctx, lodgeNamespace, cluster.Port{Application: "fission-storage", Number: 8000}); err != nil {
					return fmt.Errorf("reach storage, which only an operator may: %w", err)
				}
			}
			report, err := usage.Client{URL: storage}.Report(ctx, query)
			if err != nil {
				return err
			}
			return printUsage(cmd.OutOrStdout(), report, output)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&since, "since", "", "start of the period (default the first record)")
	flags.StringVar(&until, "until", "", "end of the period (default now)")
	flags.StringVar(&storage, "storage", "", "URL of storage (default $FISSION_STORAGESVC_URL, else a port-forward)")
	output.bind(cmd, formatTable, formatJSON, formatYAML, formatCSV)
	k.lodgeNamespace(cmd, &lodgeNamespace)
	return cmd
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

// usageRow is in the units that people bill by.
type usageRow struct {
	Tenant      string  `json:"tenant"`
	TenantUID   string  `json:"tenantUID"`
	Function    string  `json:"function"`
	Calls       int64   `json:"calls"`
	Errors      int64   `json:"errors"`
	ColdStarts  int64   `json:"coldStarts"`
	BusySeconds float64 `json:"busySeconds"`
	PodSeconds  float64 `json:"podSeconds"`
	GiBSeconds  float64 `json:"gibSeconds"`
	BytesIn     int64   `json:"bytesIn"`
	BytesOut    int64   `json:"bytesOut"`
}

func (r usageRow) numbers(decimals int) []string {
	whole := func(n int64) string { return strconv.FormatInt(n, 10) }
	seconds := func(n float64) string { return strconv.FormatFloat(n, 'f', decimals, 64) }
	return []string{
		whole(r.Calls), whole(r.Errors), whole(r.ColdStarts),
		seconds(r.BusySeconds), seconds(r.PodSeconds), seconds(r.GiBSeconds), whole(r.BytesIn), whole(r.BytesOut),
	}
}

func printUsage(w io.Writer, report usage.Report, output format) error {
	rows := make([]usageRow, len(report.Rows))
	for i, r := range report.Rows {
		rows[i] = usageRow{
			r.Tenant, string(r.TenantUID), r.Name, r.Calls, r.Errors, r.ColdStarts,
			r.BusySeconds(), r.PodSeconds(), r.GiBSeconds(), r.BytesIn, r.BytesOut,
		}
	}
	switch {
	case output.structured():
		return output.write(w, struct {
			Since time.Time  `json:"since,omitzero"`
			Until time.Time  `json:"until"`
			Rows  []usageRow `json:"rows"`
		}{report.Since, report.Until, rows})
	case output.name == formatCSV:
		records := [][]string{strings.Fields("tenant tenant_uid function calls errors cold_starts busy_seconds pod_seconds gib_seconds bytes_in bytes_out")}
		for _, r := range rows {
			records = append(records, append([]string{textCell(r.Tenant), textCell(r.TenantUID), textCell(r.Function)}, r.numbers(6)...))
		}
		return csv.NewWriter(w).WriteAll(records)
	default:
		records := [][]string{strings.Fields("TENANT FUNCTION CALLS ERRORS COLD-STARTS BUSY-SECONDS POD-SECONDS GIB-SECONDS BYTES-IN BYTES-OUT")}
		for _, r := range rows {
			records = append(records, append([]string{r.Tenant, cmp.Or(r.Function, "(spares, builds)")}, r.numbers(1)...))
		}
		return display.Table(w, records)
	}
}
