package routing

import (
	"net/http"

	"lodge.dev/lodge/internal/model/routing/cors"
)

// Preflight returns the policy by which the router answers a preflight for req's
// method. It is nil if the preflight is to be matched like any other OPTIONS request.
func (t *Table) Preflight(req Request) *cors.Policy {
	host := NormalHost(req.Host)
	t.mu.RLock()
	defer t.mu.RUnlock()

	e := &effort{lock: &t.mu}
	asked := t.locate(e, req.Method, host, req.Path).claim
	options := t.locate(e, http.MethodOptions, host, req.Path)
	if asked != nil && asked.route.cors != nil && !keepsOptions(options.claim, asked) {
		return asked.route.cors
	}
	switch {
	case options.claim != nil:
		return options.claim.route.cors
	case asked != nil:
		return nil
	}
	// No route takes the method, which the answer's list of methods will show.
	missed, _ := options.miss(e, host, req.Path)
	return missed.CORS
}

// keepsOptions reports whether a route that takes OPTIONS keeps the preflights for another's
// method. It loses them only as it would lose any request: to an older tenant or a narrower route.
func keepsOptions(options, asked *claim) bool {
	switch {
	case options == nil:
		return false
	case options.route.Namespace != asked.route.Namespace:
		return byAge(options, asked) < 0
	case options.route.cors != nil:
		return false // its function would not get them either
	default:
		return byShape(options, asked) <= 0
	}
}
