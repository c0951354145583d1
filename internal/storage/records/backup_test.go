package records

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/types"

	"lodge.dev/lodge/internal/protocol/transfer"
	"lodge.dev/lodge/internal/protocol/usage"
)

func TestImportCountsNothingTwice(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, f fixture) {
		s := f.replica()
		calls := func(tenant string, uid types.UID, n int64) usage.Row {
			return usage.Row{Function: usage.Function{Tenant: tenant, TenantUID: uid, Name: "f"}, Counts: usage.Counts{Calls: n}}
		}
		restore := func(to types.UID, source string, rows ...usage.Row) error {
			return s.Import(t.Context(), transfer.Owner{Tenant: "a", UID: to}, transfer.Usage{
				Record: usage.Record{Version: usage.FormatVersion, Hour: march(1, 0), Source: source, Rows: rows},
				Moves:  map[string]transfer.Move{"a": {From: "old", To: to}},
			})
		}
		// The bucket has outlived the cluster, and has more than the backup.
		f.put(s, march(1, 0), "kept", 5, calls("a", "old", 3), calls("b", "b", 100))
		f.put(s, march(2, 0), "later", 1, calls("a", "old", 20))
		for range 2 {
			must(t, restore("new", "kept", calls("a", "old", 2)))
			must(t, restore("new", "gone", calls("a", "old", 1)))
			must(t, s.Rekey(t.Context(), transfer.Rekeying{Since: march(1, 0), Moves: map[string]transfer.Move{"a": {From: "old", To: "new"}}}))
			f.wantReport(s, calls("a", "new", 24), calls("b", "b", 100))
		}
		for _, row := range []usage.Row{calls("b", "b", 200), calls("a", "namesake", 1), calls("a", "old", -1)} {
			if restore("new", "kept", row) == nil {
				t.Errorf("%+v is accepted", row)
			}
		}
		must(t, restore("newer", "gone", calls("a", "old", 1)))
		f.wantReport(s, calls("a", "new", 23), calls("a", "newer", 1), calls("b", "b", 100))
	})
}

func TestARecordThatCouldNotBeReadAgainIsNotWritten(t *testing.T) {
	// JSON has six bytes for each of these.
	huge := usage.Row{Function: usage.Function{Name: strings.Repeat("<", MaxBytes/6+1)}}
	if _, err := pack(usage.Record{Rows: []usage.Row{huge}}); err == nil {
		t.Error("it is packed")
	}
}
