package records

import (
	"fmt"
	"testing"
	"time"

	"lodge.dev/lodge/internal/protocol/usage"
	"lodge.dev/lodge/internal/storage/database"
	"lodge.dev/lodge/internal/storage/database/databasetest"
)

func benchEachDatabase(b *testing.B, bench func(*testing.B, fixture)) {
	b.Run("sqlite", func(b *testing.B) { bench(b, newFixture(b, databasetest.Open(b, databasetest.SQLiteURL(b)))) })
	b.Run("postgres", func(b *testing.B) { bench(b, newFixture(b, databasetest.Open(b, databasetest.PostgresURL(b)))) })
}

func fleet(tenants, functions int, n int64) (rows []usage.Row) {
	for tenant := range tenants {
		for function := range functions {
			row := calls(fmt.Sprintf("tenant-%04d", tenant), fmt.Sprint("function-", function), n+int64(tenant))
			row.TenantUID, row.Plan = row.TenantUID+"-1111-2222-3333-444455556", "free"
			row.BusyMicros, row.BytesIn, row.BytesOut = row.Calls*4321, row.Calls*87, row.Calls*1234
			rows = append(rows, row)
		}
	}
	return rows
}

// fillMonth stores and indexes a record for every so many hours of 30 days.
func (f fixture) fillMonth(hours int, rows []usage.Row) *Store {
	s := f.replica()
	for hour := 0; hour < 30*24; hour += hours {
		f.put(s, march(1, hour), "router", 1, rows...)
	}
	must(f, s.catchUp(f.Context()))
	return s
}

// BenchmarkMonth asks for one tenant's month. Every tenant's two functions are called in every hour.
func BenchmarkMonth(b *testing.B) {
	for _, tenants := range []int{1, 300} {
		b.Run(fmt.Sprint("tenants=", tenants), func(b *testing.B) {
			benchEachDatabase(b, func(b *testing.B, f fixture) {
				rows := fleet(tenants, 2, 1)
				indexed, query := f.fillMonth(1, rows), usage.Query{Tenant: rows[0].Tenant, Since: march(1, 0), Until: march(31, 0)}
				for i, s := range []*Store{indexed, f.writer} {
					b.Run([]string{"index", "records"}[i], func(b *testing.B) {
						for b.Loop() {
							if report, err := s.Report(b.Context(), query, time.Now()); err != nil || report.Rows[0].Calls != 30*24 {
								b.Fatal(report, err)
							}
						}
					})
				}
				b.Run("chart of 7d", func(b *testing.B) {
					for b.Loop() {
						_, err := indexed.Traffic(b.Context(), usage.TrafficQuery{Tenant: query.Tenant, UID: rows[0].TenantUID, Window: "7d", Each: true}, march(30, 23))
						must(b, err)
					}
				})
			})
		})
	}
}

// BenchmarkFleet asks for the first page of a month of 5,000 tenants, each of which is called every day.
func BenchmarkFleet(b *testing.B) {
	benchEachDatabase(b, func(b *testing.B, f fixture) {
		s := f.fillMonth(24, fleet(5000, 1, 1))
		for _, by := range []usage.By{{Day: true, Plan: true}, {Tenant: true}, {Tenant: true, Day: true}} {
			b.Run(fmt.Sprint(by.Words()), func(b *testing.B) {
				for b.Loop() {
					_, err := s.Sums(b.Context(), usage.SumsQuery{Query: usage.Query{Since: march(1, 0), Until: march(31, 0)}, By: by, Limit: 500}, time.Now())
					must(b, err)
				}
			})
		}
	})
}

// BenchmarkIndex indexes the next copy of a record of 5,000 rows.
func BenchmarkIndex(b *testing.B) {
	for _, changed := range []int{50, 5000} {
		b.Run(fmt.Sprint("changed=", changed), func(b *testing.B) {
			benchEachDatabase(b, func(b *testing.B, f fixture) {
				s, rows, hour, sequence := f.replica(), fleet(5000, 1, 1), time.Now().Truncate(time.Hour), int64(1)
				f.put(s, hour, "router", sequence, rows...)
				must(b, s.catchUp(b.Context()))
				for b.Loop() {
					b.StopTimer()
					for i := 0; i < len(rows); i += len(rows) / changed {
						rows[i].Calls++
					}
					sequence++
					f.put(s, hour, "router", sequence, rows...)
					b.StartTimer()
					must(b, s.catchUp(b.Context()))
				}
				if f.db.Dialect == database.SQLite {
					b.ReportMetric(float64(f.number(`SELECT sum(pgsize) FROM dbstat WHERE name = 'usage_rows'`))/float64(len(rows)), "bytes/row")
				}
			})
		})
	}
}
