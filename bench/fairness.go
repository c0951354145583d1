package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
)

const (
	floodFunctions = 300
	floodFor       = time.Minute
	// applyFunctions, each with a Package and a route, make 2,000 objects.
	applyFunctions = 667
	bystanderRate  = 50
	quietWindow    = 30 * time.Second
)

// bystander is how other tenants fare while a neighbour is busy.
type bystander struct {
	Calls      int        `json:"calls"`
	Failed     int        `json:"failed"`
	P50        float64    `json:"p50"`
	P99        float64    `json:"p99"`
	Onboarding comparison `json:"onboarding"`
	// SharedOnboarding is that of newcomers on shared spares.
	SharedOnboarding samples `json:"sharedOnboarding"`
	// Woken counts the neighbour's functions that answered.
	Woken int64 `json:"woken"`
}

// fairness measures warm calls and onboarding beside a neighbour that is quiet, applies many objects, or wakes many functions.
func (b *bench) fairness(ctx context.Context) error {
	warm, neighbour := b.unique(), b.unique()
	plain, err := b.yardstickNamespace(ctx)
	if err != nil {
		return err
	}
	resident, err := b.openPool(ctx)
	if err != nil {
		return err
	}
	made := []string{plain, warm, neighbour, resident}
	url := b.router + pathOf(warm, "hello")
	if err := errors.Join(b.createTenant(ctx, warm, 0), b.createLargeTenant(ctx, neighbour)); err != nil {
		return err
	}
	if err := b.awaitStatus(ctx, http.MethodGet, url, http.StatusOK); err != nil {
		return err
	}

	b.results.Fairness = map[string]*bystander{}
	for _, scene := range []struct {
		name string
		act  func(*bystander) error
	}{
		{"quiet", func(*bystander) error { time.Sleep(quietWindow); return nil }},
		{"applies 2,000 objects", func(*bystander) error {
			return each(ctx, applyFunctions, func(i int) error { return b.create(ctx, function(neighbour, fmt.Sprint("f", i), 1, 1, 600)...) })
		}},
		{"asks for 300 pods", func(result *bystander) error { result.Woken = b.flood(neighbour); return nil }},
	} {
		result := &bystander{}
		busy, done := context.WithCancel(ctx)
		var group errgroup.Group
		group.Go(func() error { defer done(); return scene.act(result) })
		group.Go(func() error { b.callUntil(busy, url, result); return nil })
		for err == nil && busy.Err() == nil {
			own, ownErr := b.sampleOnboarding(ctx, plain, &result.Onboarding)
			sharing, sharingErr := b.sampleSharedOnboarding(ctx, &result.SharedOnboarding)
			made, err = append(made, own, sharing), errors.Join(ownErr, sharingErr)
		}
		if err := errors.Join(err, group.Wait(), b.awaitStatus(ctx, http.MethodGet, url, http.StatusOK)); err != nil {
			return err
		}
		b.results.Fairness[scene.name] = result
		log.Printf("neighbour %s: %d of %d warm calls failed, p50 %.1f ms, p99 %.1f ms", scene.name, result.Failed, result.Calls, result.P50, result.P99)
		result.Onboarding.log("  new namespace to first 200")
		log.Printf("  the same on shared spares: p50 %.1f ms of %d; %d functions woke", result.SharedOnboarding.median(), len(result.SharedOnboarding), result.Woken)
	}
	return b.remove(ctx, made...)
}

// createLargeTenant makes one whose plan has room for the flood.
func (b *bench) createLargeTenant(ctx context.Context, name string) error {
	ns := b.newNamespace(name, true)
	ns.Annotations = map[string]string{lodgev1.AnnotationPlan: name}
	if err := b.createPlan(ctx, name, lodgev1.TenantPlanSpec{Limits: lodgev1.Limits{Pods: new(int32(floodFunctions))}}); err != nil {
		return err
	}
	return b.create(ctx, ns, b.environment(name, 0))
}

// flood calls each of the tenant's first functions, all at the same time, and again when it is told to, until it answers. It returns how many did.
func (b *bench) flood(tenant string) int64 {
	var (
		calls sync.WaitGroup
		woken atomic.Int64
	)
	end := time.Now().Add(floodFor)
	for i := range floodFunctions {
		calls.Go(func() {
			for time.Now().Before(end) {
				got := b.call(tenant, fmt.Sprint("f", i))
				if got.status == http.StatusOK {
					woken.Add(1)
					return
				}
				time.Sleep(min(max(got.retryAfter, time.Second), time.Until(end)))
			}
		})
	}
	calls.Wait()
	return woken.Load()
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
