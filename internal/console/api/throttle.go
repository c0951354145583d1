package api

import (
	"net/http"
	"sync"
	"time"

	"golang.org/x/time/rate"
	"k8s.io/utils/lru"

	"lodge.dev/lodge/internal/protocol/manage"
)

// What each tenant may ask of one replica. The operator has ten times as much.
const (
	requestsPerSecond = 20
	requestBurst      = 200
	requestsAtOnce    = 32
	operatorFactor    = 10
	// rememberedCallers bounds memory. A caller that is forgotten starts afresh.
	rememberedCallers = 10_000
)

// throttle keeps one tenant from using the console up.
type throttle struct {
	mu     sync.Mutex
	rates  *lru.Cache
	active map[string]int
}

func newThrottle() *throttle {
	return &throttle{rates: lru.New(rememberedCallers), active: map[string]int{}}
}

func (t *throttle) enter(c *call, now time.Time) (leave func(), err error) {
	key, factor := c.Tenant.Name, 1
	switch {
	case c.Who.Operator:
		key, factor = "", operatorFactor
	case key == "" && len(c.Who.Grants) > 0:
		key = c.Who.Grants[0].Tenant
	case key == "":
		key = c.Who.Actor()
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	limiter, known := t.rates.Get(key)
	if !known {
		limiter = rate.NewLimiter(rate.Limit(factor*requestsPerSecond), factor*requestBurst)
		t.rates.Add(key, limiter)
	}
	if t.active[key] >= factor*requestsAtOnce {
		return nil, tooMany("%d requests are under way already", t.active[key])
	}
	if !limiter.(*rate.Limiter).AllowN(now, 1) {
		return nil, tooMany("the API takes %d requests a second", factor*requestsPerSecond)
	}
	t.active[key]++
	return func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		if t.active[key]--; t.active[key] == 0 {
			delete(t.active, key)
		}
	}, nil
}

func tooMany(format string, args ...any) *manage.Error {
	refusal := manage.Errorf(http.StatusTooManyRequests, manage.ReasonTooMany, format, args...)
	refusal.RetryAfter = 1
	return refusal
}
