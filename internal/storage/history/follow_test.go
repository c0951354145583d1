package history

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/protocol/journal"
)

// following returns a function that waits for the stream's next page, and one that hangs up.
func (r *replica) following(namespace string, query journal.Query) (next func() (journal.Page, error), stop func()) {
	r.t.Helper()
	ctx, cancel := context.WithTimeout(r.t.Context(), 2*time.Minute)
	query.Follow = true
	resp, err := r.get(ctx, namespace, query.Values().Encode())
	r.t.Cleanup(cancel)
	must(r.t, err)
	r.t.Cleanup(func() { resp.Body.Close() })
	pages := json.NewDecoder(resp.Body)
	return func() (page journal.Page, err error) {
		err = pages.Decode(&page)
		return page, err
	}, cancel
}

func TestFollowHasNoGapOrRepeat(t *testing.T) {
	each(t, func(t *testing.T, r *replica) {
		// Only PostgreSQL has several replicas.
		replicas := []*replica{r, r}
		if r.DB.OnPostgres("several") != "" {
			replicas[1] = newReplica(t, r.DB, Config{})
		}
		const senders, batches = 4, 15
		want := []string{"first"}
		r.add(bundle("acme", said(0, "first")))
		var running sync.WaitGroup
		defer running.Wait()
		for sender := range senders {
			for i := range batches {
				want = append(want, fmt.Sprint(sender, "/", i))
			}
			running.Go(func() {
				for i := range batches {
					// Each line is older than the one before it.
					line, other := said(time.Duration(i)*time.Second, fmt.Sprint(sender, "/", i)), said(0, "another function's")
					other.Function = "db"
					batch := journal.Batch{Source: fmt.Sprint(sender), Sequence: int64(i), Tenants: []journal.Bundle{bundle("acme", line, other)}}
					if err := replicas[sender%2].post(journal.AppendPath, batch, nil); err != nil {
						t.Error(err)
					}
				}
			})
		}

		page := r.page("acme", journal.Query{Function: "app"})
		got := textsOf(page.Lines)
		if page.Next != "" {
			got = append(got, r.texts("acme", journal.Query{Function: "app", Page: page.Next})...)
		}
		for connection := 0; len(got) < len(want); connection++ {
			next, stop := replicas[connection%2].following("acme", journal.Query{Function: "app", After: page.Through})
			for pages := 0; pages < 3 && len(got) < len(want); pages++ {
				var err error
				page, err = next()
				must(t, err)
				if got = append(got, textsOf(page.Lines)...); len(page.Losses) > 0 {
					t.Fatalf("losses: %v", page.Losses)
				}
			}
			stop()
		}
		equal(t, slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))...)
	})
}

func TestFollowerIsToldWhatItMissed(t *testing.T) {
	each(t, func(t *testing.T, r *replica) {
		lines, _ := counting(20, time.Second)
		r.add(bundle("acme", lines...))
		r.plan("acme", func(p *membership.Plan) { p.LogBytes = 2000 })
		must(t, r.prune(t.Context()))
		next, _ := r.following("acme", journal.Query{})
		page, err := next()
		must(t, err)
		if len(page.Losses) != 1 || page.Losses[0].Count+int64(len(page.Lines)) != 20 {
			t.Errorf("%d lines and the losses %v, of 20", len(page.Lines), page.Losses)
		}
	})
}

func TestFollowersAreBoundedAndEndWithStorage(t *testing.T) {
	each(t, func(t *testing.T, r *replica) {
		var next func() (journal.Page, error)
		for range maxTenantReaders {
			next, _ = r.following("acme", journal.Query{})
		}
		if err := r.try("acme", ""); problem.As(err) == nil || problem.As(err).Status != http.StatusTooManyRequests {
			t.Errorf("one more reader got %v, want 429", err)
		}
		equal(t, r.texts("other", journal.Query{}))

		ended, cancel := context.WithCancel(t.Context())
		cancel()
		r.Run(ended)
		_, err := next()
		must(t, err)
		if _, err := next(); err == nil {
			t.Error("the stream goes on")
		}
	})
}
