package main

import (
	"context"
	"errors"
	"log"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"time"
)

const (
	mixedFor   = 90 * time.Second
	mixedRate  = 20
	churnEvery = 2 * time.Second
)

// mixed is the outcome of calls to many tenants while others come and go.
type mixed struct {
	Calls int `json:"calls"`
	// Refused calls were told when to come again, the last after SlowestRefusal. Failed ones were not answered at all, or otherwise.
	Refused        int     `json:"refused"`
	SlowestRefusal float64 `json:"slowestRefusal"`
	Failed         int     `json:"failed"`
	// Cold counts the calls that were the first that their pod answered.
	Cold     int     `json:"cold"`
	Called   int     `json:"tenantsCalled"`
	Churned  int     `json:"tenantsOnboardedAndRemoved"`
	MostPods int     `json:"mostPods"`
	P50      float64 `json:"p50"`
	P90      float64 `json:"p90"`
	P99      float64 `json:"p99"`
	Slowest  float64 `json:"slowest"`
}

// mixedLoad calls the idle tenants by a Zipf law at a fixed rate.
func (b *bench) mixedLoad(ctx context.Context, tenants int) error {
	var (
		result            mixed
		mu                sync.Mutex
		latency, refusals samples
		running           sync.WaitGroup
		churnErr          error
	)
	called, pods := map[string]bool{}, map[string]bool{}
	window, cancel := context.WithTimeout(ctx, mixedFor)
	defer cancel()
	running.Go(func() { churnErr = b.churn(ctx, window, &result) })

	zipf := rand.NewZipf(rand.New(rand.NewPCG(1, 2)), b.skew, 1, uint64(tenants-1))
	for ticks := time.Tick(time.Second / mixedRate); window.Err() == nil; <-ticks {
		tenant := b.idleTenant(int(zipf.Uint64()))
		running.Go(func() {
			got := b.call(tenant, "hello")
			mu.Lock()
			defer mu.Unlock()
			result.Calls++
			called[tenant] = true
			switch answer := strings.Fields(got.body); {
			case got.status == http.StatusOK && len(answer) > 1:
				latency.add(got.took)
				pods[answer[1]] = true
			case got.retryAfter > 0:
				refusals.add(got.took)
			default:
				result.Failed++
			}
		})
	}
	running.Wait()

	result.Called, result.Cold = len(called), len(pods)
	result.Refused, result.SlowestRefusal, result.Slowest = len(refusals), refusals.quantile(1), latency.quantile(1)
	result.P50, result.P90, result.P99 = latency.median(), latency.quantile(0.9), latency.quantile(0.99)
	b.results.Mixed = &result
	log.Printf("mixed load: %+v", result)
	return errors.Join(churnErr, poll(ctx, time.Second, func() (bool, error) {
		left, err := b.countPods(ctx)
		return left == 0, err
	}))
}

// churn onboards one tenant and deletes the one before, over and over until the window ends.
func (b *bench) churn(ctx, window context.Context, result *mixed) error {
	var previous string
	for ticks := time.Tick(churnEvery); window.Err() == nil; <-ticks {
		next := b.unique()
		if err := errors.Join(b.createTenant(ctx, next, 0), b.awaitRouted(ctx, pathOf(next, "hello"))); err != nil {
			return err
		}
		if previous != "" {
			if err := b.api.Delete(ctx, b.newNamespace(previous, true)); err != nil {
				return err
			}
			result.Churned++
		}
		previous = next
		pods, err := b.countPods(ctx)
		if err != nil {
			return err
		}
		result.MostPods = max(result.MostPods, pods)
	}
	return nil
}
