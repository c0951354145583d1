package records

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"k8s.io/apimachinery/pkg/types"

	"lodge.dev/lodge/internal/protocol/usage"
)

// history sends records at random, and knows what they add up to without the code under test.
type history struct {
	fixture
	*rand.Rand
	latest map[string]usage.Record
	sent   []usage.Record
}

func (h *history) oneOf(choices ...string) string { return choices[h.IntN(len(choices))] }

func (h *history) hour() time.Time { return march(1+h.IntN(3), []int{0, 11, 23}[h.IntN(3)]) }

func (h *history) tenant() string { return fmt.Sprint("t", h.IntN(12)) }

// grow sends a record with more in it. Now and then a row goes, as after a restore from a backup.
func (h *history) grow() {
	hour, source := h.hour(), h.oneOf("router", "executor")
	record := h.latest[fmt.Sprint(hour, source)]
	record.Hour, record.Source, record.Sequence, record.Rows = hour, source, record.Sequence+1, slices.Clone(record.Rows)
	if len(record.Rows) > 0 && h.IntN(4) == 0 {
		record.Rows = record.Rows[1:]
	}
	for range 1 + h.IntN(2*rowsPerWrite)*h.IntN(2) {
		row := calls(h.tenant(), h.oneOf("", "a", "b"), 1)
		row.TenantUID, row.Plan = row.TenantUID+types.UID(h.oneOf("", "", "-again")), h.oneOf("", "free", "pro")
		for _, count := range countFields(&row.Counts) {
			*count += h.Int64N(1 << 40)
		}
		record.Rows = append(record.Rows, row)
	}
	h.send(record)
	h.sent = append(h.sent, record)
}

func (h *history) send(record usage.Record) {
	h.put(h.writer, record.Hour, record.Source, record.Sequence, record.Rows...)
	if name := fmt.Sprint(record.Hour, record.Source); record.Sequence > h.latest[name].Sequence {
		h.latest[name] = record
	}
}

func (h *history) query() usage.SumsQuery {
	flip := func() bool { return h.IntN(2) == 0 }
	query := usage.SumsQuery{By: usage.By{Tenant: flip(), Day: flip(), Plan: flip(), Function: flip()}, Limit: []int{7, 40, 1000}[h.IntN(3)]}
	if flip() {
		query.Since = h.hour()
		query.Until = query.Since.Add(time.Duration(1+h.IntN(50)) * time.Hour)
	}
	if flip() {
		if query.Tenant = h.tenant(); flip() {
			query.UID = types.UID(query.Tenant)
		}
	}
	return query
}

func (h *history) expect(query usage.SumsQuery) []usage.Row {
	sums := usage.Sums{}
	for _, record := range h.latest {
		outside := record.Hour.Before(query.Since) || !record.Hour.Before(query.Until)
		if !query.Until.IsZero() && outside {
			continue
		}
		for _, row := range record.Rows {
			otherName, otherUID := query.Tenant != "" && row.Tenant != query.Tenant, query.UID != "" && row.TenantUID != query.UID
			if row.Day = record.Hour.Format(time.DateOnly); !otherName && !otherUID {
				sums.Add(query.By.Of(row.Key()), row.Counts)
			}
		}
	}
	return sums.Rows()
}

func TestIndexAndRecordsAgree(t *testing.T) {
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			onEachDatabase(t, func(t *testing.T, f fixture) {
				h := &history{fixture: f, Rand: rand.New(rand.NewPCG(seed, 0)), latest: map[string]usage.Record{}}
				replicas := []*Store{f.replica(), f.replica()}
				h.grow()
				for step := range 60 {
					switch h.IntN(20) {
					case 0:
						day := h.hour().Truncate(oneDay)
						f.removeDay(day)
						maps.DeleteFunc(h.latest, func(_ string, r usage.Record) bool { return r.Hour.Truncate(oneDay).Equal(day) })
					case 1, 2, 3:
						h.send(h.sent[h.IntN(len(h.sent))])
					default:
						h.grow()
					}
					// The replicas race each other to index what has changed.
					query, got := h.query(), make([][]usage.Row, len(replicas))
					var asking sync.WaitGroup
					for i, s := range replicas {
						asking.Go(func() { got[i] = f.pages(s, query) })
					}
					asking.Wait()
					for i, rows := range append(got, f.pages(f.writer, query)) {
						if diff := cmp.Diff(h.expect(query), rows, cmpopts.EquateEmpty()); diff != "" {
							t.Fatalf("step %d, reader %d, %+v (-want +got):\n%s", step, i, query, diff)
						}
					}
				}

				// Reports can be right without the index, so it is also looked at alone.
				must(t, replicas[0].noteAllDays(t.Context()))
				must(t, replicas[0].catchUp(t.Context()))
				all := usage.By{Tenant: true, Day: true, Plan: true, Function: true}
				sums := usage.Sums{}
				must(t, replicas[0].query(t.Context(), daysTable(), []int64{march(1, 0).Unix(), march(2, 0).Unix(), march(3, 0).Unix()}, selection{by: all},
					func(day int64, row usage.Row) {
						row.Day = time.Unix(day, 0).UTC().Format(time.DateOnly)
						sums[row.Key()] = row.Counts
					}))
				if diff := cmp.Diff(h.expect(usage.SumsQuery{By: all}), sums.Rows()); diff != "" {
					t.Errorf("the days of the index (-want +got):\n%s", diff)
				}
			})
		})
	}
}
