package cli

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/spf13/cobra"

	"lodge.dev/lodge/internal/protocol/usage"
)

func TestMistakesNameTheirCause(t *testing.T) {
	empty := filepath.Join(t.TempDir(), "kubeconfig")
	if err := os.WriteFile(empty, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for args, want := range map[string]string{
		"list":                                   "no cluster is configured",
		"list --context nope":                    `"nope" does not exist`,
		"list -o xml":                            "choose one of wide, name, json, yaml",
		"deploy":                                 "takes one FILE_OR_FOLDER",
		"deploy a.js -o yaml":                    "needs --dry-run",
		"deploy a.js --watch --dry-run":          "none of the others",
		"invoke a -H oops":                       "must read 'Name: value'",
		"tenant ad acme":                         `unknown command "ad"`,
		"tenant add Acme":                        "lower-case letters",
		"usage --by week":                        "is not one of",
		"usage --since 01/02/2026":               "is not a time",
		"usage --since 2026-04 --until 2026-03":  "is not after",
		"usage --since 2026-02-30 --storage foo": "is not a time",
	} {
		var stdout, stderr bytes.Buffer
		root := New(func(name string) string { return map[string]string{"KUBECONFIG": empty}[name] })
		root.SetArgs(strings.Fields(args))
		root.SetOut(&stdout)
		root.SetErr(&stderr)
		if status := Execute(t.Context(), root); status != 1 || stdout.Len() > 0 || !strings.Contains(stderr.String(), want) {
			t.Errorf("lodge %s: status %d, stdout %q, stderr %q; want 1 and %q", args, status, &stdout, &stderr, want)
		}
	}
}

func TestEveryCommandHasAnExample(t *testing.T) {
	var check func(*cobra.Command)
	check = func(cmd *cobra.Command) {
		if !strings.Contains(cmd.Example, cmd.CommandPath()) {
			t.Errorf("%s has no example of itself", cmd.CommandPath())
		}
		for _, sub := range cmd.Commands() {
			check(sub)
		}
	}
	check(New(func(string) string { return "" }))
}

func TestParseTime(t *testing.T) {
	now := time.Date(2026, 3, 10, 12, 0, 0, 0, time.UTC)
	for text, want := range map[string]string{
		"2026-03": "2026-03-01T00:00:00Z", "2026-03-02": "2026-03-02T00:00:00Z", "2026-03-02 08:30": "2026-03-02T08:30:00Z",
		"2026-03-02T01:00:00+01:00": "2026-03-02T00:00:00Z", "7d": "2026-03-03T12:00:00Z", "36h": "2026-03-09T00:00:00Z",
	} {
		if got, err := parseTime(text, now); err != nil || got.UTC().Format(time.RFC3339) != want {
			t.Errorf("parseTime(%q) = %v, %v; want %s", text, got, err, want)
		}
	}
}

func TestUsageAsCSV(t *testing.T) {
	var out bytes.Buffer
	report := usage.Report{Rows: []usage.Row{{
		Function: usage.Function{Tenant: "007", TenantUID: "uid", Name: "hello"},
		Counts:   usage.Counts{Calls: 9, Errors: 1, ColdStarts: 2, BusyMicros: 1_500_001, PodMillis: 4000, MiBMillis: 512_000, BytesIn: 5, BytesOut: 6},
	}}}
	if err := printUsage(&out, report, usage.By{Function: true}, format{name: formatCSV}); err != nil {
		t.Fatal(err)
	}
	want := "tenant,tenant_uid,function,calls,errors,cold_starts,busy_seconds,pod_seconds,gib_seconds,bytes_in,bytes_out\n" +
		"'007,uid,hello,9,1,2,1.500001,4.000000,0.500000,5,6\n"
	if out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
}

func TestBodyIsTyped(t *testing.T) {
	for saved, want := range map[string][2]string{
		"\ufeff[1]":               {"[1]", "application/json"},
		"\xff\xfe[\x001\x00]\x00": {"[1]", "application/json"},
		"\ufeffa,b":               {"\ufeffa,b", "text/plain; charset=utf-8"},
		"\xff\xfe\x00\x01\x02":    {"\xff\xfe\x00\x01\x02", "text/plain; charset=utf-16le"},
	} {
		if body, contentType := typed([]byte(saved)); [2]string{string(body), contentType} != want {
			t.Errorf("typed(%q) = %q, %q; want %q", saved, body, contentType, want)
		}
	}
}
