package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	floodFunctions = 100
	// applyFunctions, each with a Package and a route, make 2,000 objects.
	applyFunctions = 667
	bystanderRate  = 50
	quietWindow    = 10 * time.Second
)

// bystander is how other tenants fare while a neighbour is busy.
type bystander struct {
	Calls      int        `json:"calls"`
	Failed     int        `json:"failed"`
	P50        float64    `json:"p50"`
	P99        float64    `json:"p99"`
	Onboarding comparison `json:"onboarding"`
}

// fairness measures warm calls and onboarding beside a neighbour that is quiet, applies many objects, or wakes many functions.
func (b *bench) fairness(ctx context.Context) error {
	warm, neighbour := b.unique(), b.unique()
	plain, err := b.yardstickNamespace(ctx)
	if err != nil {
		return err
	}
	made := []string{plain, warm, neighbour}
	url := b.router + pathOf(warm, "hello")
	if err := errors.Join(b.createTenant(ctx, warm, 0), b.createTenant(ctx, neighbour, 0)); err != nil {
		return err
	}
	if err := b.awaitStatus(ctx, http.MethodGet, url, http.StatusOK); err != nil {
		return err
	}

	b.results.Fairness = map[string]*bystander{}
	for _, scene := range []struct {
		name string
		act  func() error
	}{
		{"quiet", func() error { time.Sleep(quietWindow); return nil }},
		{"applies 2,000 objects", func() error {
			return each(ctx, applyFunctions, func(i int) error { return b.create(ctx, function(neighbour, fmt.Sprint("f", i), 1, 1, 600)...) })
		}},
		{"wakes 100 functions", func() error { b.flood(ctx, neighbour); return nil }},
	} {
		result := &bystander{}
		busy, done := context.WithCancel(ctx)
		var group errgroup.Group
		group.Go(func() error { defer done(); return scene.act() })
		group.Go(func() error { b.callUntil(busy, url, result); return nil })
		for err == nil && busy.Err() == nil {
			var tenant string
			tenant, err = b.sampleOnboarding(ctx, plain, &result.Onboarding)
			made = append(made, tenant)
		}
		if err := errors.Join(err, group.Wait(), b.awaitStatus(ctx, http.MethodGet, url, http.StatusOK)); err != nil {
			return err
		}
		b.results.Fairness[scene.name] = result
		log.Printf("neighbour %s: %d of %d warm calls failed, p50 %.1f ms, p99 %.1f ms", scene.name, result.Failed, result.Calls, result.P50, result.P99)
		result.Onboarding.log("  new namespace to first 200")
	}
	return b.remove(ctx, made...)
}

// flood calls each of the tenant's first functions once, all at the same time. What they answer is its own affair.
func (b *bench) flood(ctx context.Context, tenant string) {
	var calls sync.WaitGroup
	for i := range floodFunctions {
		calls.Go(func() { _, _ = b.request(ctx, http.MethodGet, b.router+pathOf(tenant, fmt.Sprint("f", i)), "") })
	}
	calls.Wait()
}

func (b *bench) callUntil(ctx context.Context, url string, result *bystander) {
	var latency samples
	for ticks := time.Tick(time.Second / bystanderRate); ctx.Err() == nil; <-ticks {
		result.Calls++
		if timed(&latency, func() error { return b.mustAnswer(context.WithoutCancel(ctx), http.MethodGet, url, "") }) != nil {
			result.Failed++
		}
	}
	result.P50, result.P99 = latency.median(), latency.quantile(0.99)
}
