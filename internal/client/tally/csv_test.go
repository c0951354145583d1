package tally

import (
	"strings"
	"testing"

	"lodge.dev/lodge/internal/protocol/usage"
)

func TestCellsStayText(t *testing.T) {
	for _, text := range []string{"=1+1", "+1", "-1", "@x", "\t=1", "007", "1e5", "3-4", "2026-03-01", "mar-1", "1-mar", "march1", "true"} {
		if got := textCell(text); got != "'"+text {
			t.Errorf("textCell(%q) = %q", text, got)
		}
	}
	for _, text := range []string{"", "acme", "3d-print", "market-1", "may", "true-north", "0b7e5c1a-1111-2222-3333-444455556666"} {
		if got := textCell(text); got != text {
			t.Errorf("textCell(%q) = %q", text, got)
		}
	}
}

func TestCSVHasTheChosenColumns(t *testing.T) {
	var out strings.Builder
	rows := []usage.Row{{Function: usage.Function{Tenant: "acme", TenantUID: "uid"}, Day: "2026-03-01", Plan: "=1", Counts: usage.Counts{Calls: 2}}}
	if err := WriteCSV(&out, rows, usage.By{Day: true, Plan: true}); err != nil {
		t.Fatal(err)
	}
	want := "tenant,tenant_uid,day,plan,calls,errors,cold_starts,busy_seconds,pod_seconds,gib_seconds,bytes_in,bytes_out\n" +
		"acme,uid,2026-03-01,'=1,2,0,0,0.000000,0.000000,0.000000,0,0\n"
	if out.String() != want {
		t.Errorf("got %q, want %q", &out, want)
	}
}
