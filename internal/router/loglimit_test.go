package router

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"lodge.dev/lodge/internal/router/invoke"
)

func TestOneTenantCannotFloodTheLog(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log strings.Builder
		h := &handler{
			log: slog.New(slog.NewTextHandler(&log, nil)), logLimit: newLogLimit(),
			metrics: newMetrics(prometheus.NewRegistry(), nil),
		}
		logged := func(tenant string, failures int) int {
			log.Reset()
			for range failures {
				h.refuseAbout(httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "/", nil), invoke.Stranger, invoke.Unavailable("broken"), subject{tenant: tenant})
			}
			return strings.Count(log.String(), "tenant="+tenant+" ")
		}

		if got := logged("noisy", 2*totalLogBurst); got != tenantLogBurst {
			t.Errorf("a flood left %d lines, want %d", got, tenantLogBurst)
		}
		if logged("quiet", 1) != 1 {
			t.Error("the flood crowded out another tenant's failure")
		}
		time.Sleep(time.Second)
		h.logLimit.sweep(time.Now())
		if got := logged("noisy", 10); got != tenantLogRate {
			t.Errorf("a second later the flood left %d lines, want %d", got, tenantLogRate)
		}

		time.Sleep(time.Minute)
		if h.logLimit.sweep(time.Now()); len(h.logLimit.tenants) != 0 {
			t.Errorf("%d quiet tenants are remembered", len(h.logLimit.tenants))
		}
		lines := 0
		for i := range 2 * totalLogBurst {
			lines += logged(fmt.Sprint("tenant-", i), 1)
		}
		if lines != totalLogBurst {
			t.Errorf("many tenants left %d lines, want %d", lines, totalLogBurst)
		}
	})
}
