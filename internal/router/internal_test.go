package router

import (
	"net/http"
	"testing"
)

func TestForwardFromPage(t *testing.T) {
	for name, tt := range map[string]struct {
		header   []string
		distrust bool
		want     int
	}{
		"a port-forward":        {want: http.StatusOK},
		"an address typed in":   {header: []string{"Sec-Fetch-Site", "none"}, want: http.StatusOK},
		"a page's script":       {header: []string{"Origin", "https://example.com"}, want: http.StatusForbidden},
		"a page's image":        {header: []string{"Sec-Fetch-Site", "cross-site"}, want: http.StatusForbidden},
		"a function's own page": {header: []string{"Sec-Fetch-Site", "same-origin"}, want: http.StatusForbidden},
		"a sidecar":             {distrust: true, want: http.StatusForbidden},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, Config{DistrustLoopback: tt.distrust})
			r.serve(echo)
			if got := do(t, r.internal, "GET /fission-function/acme/fn", "", tt.header...); got.status != tt.want {
				t.Errorf("by name: %+v, want %d", got, tt.want)
			}
			if got := do(t, r.internal, "GET /fn", "", tt.header...); got.status != http.StatusOK {
				t.Errorf("by route: %+v", got)
			}
		})
	}
}
