package storage

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"k8s.io/apimachinery/pkg/types"

	"lodge.dev/lodge/internal/protocol/usage"
	"lodge.dev/lodge/internal/storage/database/databasetest"
)

func (f fixture) sink() usage.Sink {
	config, err := f.key.TLS()
	must(f.t, err)
	listener := httptest.NewUnstartedServer(f.meshPort())
	listener.TLS = config
	listener.StartTLS()
	f.t.Cleanup(listener.Close)
	return usage.StorageSink(listener.Listener.Addr().String(), config)
}

func calls(tenant string, uid types.UID, n int64) usage.Row {
	return usage.Row{Function: usage.Function{Tenant: tenant, TenantUID: uid, Name: "hello"}, Counts: usage.Counts{Calls: n}}
}

func record(hour time.Time, source string, sequence int64, rows ...usage.Row) usage.Record {
	return usage.Record{Version: usage.FormatVersion, Hour: hour, Source: source, Sequence: sequence, Rows: rows}
}

func TestUsageReport(t *testing.T) {
	onBothBuckets(t, func(t *testing.T, address string) {
		midnight := time.Date(2020, time.March, 1, 0, 0, 0, 0, time.UTC)
		eleven := midnight.Add(-time.Hour)
		send := newFixture(t, Config{Bucket: address}).sink()
		for _, r := range []usage.Record{
			record(eleven, "a", 1, calls("acme", "1", 1)),
			record(eleven, "a", 3, calls("acme", "1", 3)),
			record(eleven, "a", 3, calls("acme", "1", 3)),
			record(eleven, "a", 2, calls("acme", "1", 2)),
			record(eleven, "b", 1, calls("acme", "1", 10), calls("zeta", "2", 5)),
			record(midnight, "a", 1, calls("acme", "1", 100), calls("acme", "3", 7)),
		} {
			must(t, send(t.Context(), r))
		}
		restarted := newFixture(t, Config{Bucket: address})
		must(t, restarted.sink()(t.Context(), record(eleven, "a", 2, calls("acme", "1", 2))))

		for name, tt := range map[string]struct {
			query usage.Query
			want  []usage.Row
		}{
			"all":             {usage.Query{}, []usage.Row{calls("acme", "1", 113), calls("acme", "3", 7), calls("zeta", "2", 5)}},
			"one tenant":      {usage.Query{Tenant: "zeta"}, []usage.Row{calls("zeta", "2", 5)}},
			"until":           {usage.Query{Tenant: "acme", Until: midnight}, []usage.Row{calls("acme", "1", 13)}},
			"since":           {usage.Query{Since: midnight}, []usage.Row{calls("acme", "1", 100), calls("acme", "3", 7)}},
			"part of an hour": {usage.Query{Tenant: "acme", Since: eleven.Add(time.Minute), Until: eleven.Add(2 * time.Minute)}, []usage.Row{calls("acme", "1", 13)}},
			"nothing":         {usage.Query{Until: eleven}, nil},
		} {
			got, err := usage.Client{URL: restarted.url}.Report(t.Context(), tt.query)
			must(t, err)
			if diff := cmp.Diff(tt.want, got.Rows, cmpopts.EquateEmpty()); diff != "" {
				t.Errorf("%s (-want +got):\n%s", name, diff)
			}
		}
	})
}

func TestIndexKnowsARecordFromItsListing(t *testing.T) {
	onBothBuckets(t, func(t *testing.T, address string) {
		db := databasetest.Open(t, databasetest.SQLiteURL(t))
		f, hour := fixtureWith(t, Config{Bucket: address}, db), time.Date(2020, time.March, 1, 0, 0, 0, 0, time.UTC)
		send := f.sink()
		want := func(n int64) {
			t.Helper()
			got, err := usage.Client{URL: f.url}.Sums(t.Context(), usage.SumsQuery{Limit: 1})
			if err != nil || len(got.Rows) != 1 || got.Rows[0].Calls != n {
				t.Fatalf("got %+v, %v; want %d calls", got, err, n)
			}
		}
		// The copies are of one size, and may be of one second.
		for n := int64(1); n <= 3; n++ {
			must(t, send(t.Context(), record(hour, "a", n, calls("acme", "1", n))))
			want(n)
		}
		for object, err := range f.bucket.Below(t.Context(), usageFolder) {
			must(t, err)
			_, err = db.Exec(t.Context(), `UPDATE usage_days SET calls = 42 WHERE $1 IN (SELECT version FROM usage_records)`, f.bucket.ListedVersion(object))
			must(t, err)
		}
		want(42)
	})
}

func TestUsageIsNotForTenants(t *testing.T) {
	t.Parallel()
	f := newFixture(t, Config{Bucket: volume(t)})
	for path, method := range map[string]string{usage.PathSums: http.MethodPost, usage.PathTraffic: http.MethodPost, usage.PathRecent: http.MethodGet} {
		w, r := httptest.NewRecorder(), httptest.NewRequest(method, path, strings.NewReader("{}"))
		r.Header.Set("Authorization", "Bearer "+f.uploader("acme").token)
		if f.archivePort().ServeHTTP(w, r); w.Code != http.StatusForbidden {
			t.Errorf("%s answers a ticket with %d", path, w.Code)
		}
	}
}

func TestBadUsageIsNamed(t *testing.T) {
	t.Parallel()
	f, hour := newFixture(t, Config{Bucket: volume(t)}), time.Date(2020, time.March, 1, 0, 0, 0, 0, time.UTC)
	send, reader := f.sink(), usage.Client{URL: f.url}
	wantError := func(err error, text string) {
		t.Helper()
		if err == nil || !strings.Contains(err.Error(), text) {
			t.Errorf("got %v, want an error with %q", err, text)
		}
	}
	wantError(send(t.Context(), usage.Record{Version: 2, Hour: hour, Source: "a"}), "format 2")
	wantError(send(t.Context(), record(hour, "../a", 1)), "source")
	wantError(send(t.Context(), record(hour.Add(time.Minute), "a", 1)), "whole hour")
	_, err := reader.Report(t.Context(), usage.Query{Since: hour.Add(time.Hour), Until: hour})
	wantError(err, "since is after until")

	const key = usageFolder + "2020-03-01/00.a.json.gz"
	must(t, f.bucket.Put(t.Context(), key, strings.NewReader("damaged")))
	_, err = reader.Report(t.Context(), usage.Query{})
	wantError(err, key)

	must(t, send(t.Context(), record(hour, "a", 1)))
	_, err = reader.Report(t.Context(), usage.Query{})
	must(t, err)
}
