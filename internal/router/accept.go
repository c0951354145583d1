package router

import (
	"encoding/json"
	"net/http"

	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/model/routing"
	"lodge.dev/lodge/internal/protocol/delivery"
	"lodge.dev/lodge/internal/protocol/headers"
	"lodge.dev/lodge/internal/router/invoke"
	"lodge.dev/lodge/internal/router/submit"
)

// accept stores an authenticated call, and answers 202 once storage has committed it.
func (h *handler) accept(w http.ResponseWriter, r *http.Request, who invoke.Standing, target *routing.Target, keyName string) {
	s := subject{tenant: target.Tenant.Name, function: target.Function.Name, trigger: about(target).trigger}
	receipt, err := h.store(w, r, who, target, keyName)
	if p := problem.As(err); p != nil {
		h.refuseAbout(w, r, standingFor(who, p), p, s)
		return
	} else if err != nil {
		h.refuseAbout(w, r, who, storageAway(), s, "error", err)
		return
	}
	identify(w, r)
	w.Header().Set(headers.InvocationID, receipt.ID)
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(http.StatusAccepted)
	_ = json.NewEncoder(w).Encode(receipt) // fails only when the caller has gone
}

// standingFor lets anyone know what is wrong with their own request.
func standingFor(who invoke.Standing, p *problem.Problem) invoke.Standing {
	if p.Status < http.StatusInternalServerError && p.Limit == "" {
		return max(who, invoke.Owner)
	}
	return who
}

func (h *handler) store(w http.ResponseWriter, r *http.Request, who invoke.Standing, target *routing.Target, keyName string) (delivery.Receipt, error) {
	if h.storageMesh == "" {
		return delivery.Receipt{}, noStorage()
	}
	call, p := submit.Ask(r.Header, target, who == invoke.Executor)
	if p != nil {
		return delivery.Receipt{}, p
	}
	// Lodge's own calls meet the rate when they are delivered, and must not lose a race for it here.
	if who != invoke.Executor {
		if p := h.limiter.Spend(target.Tenant); p != nil {
			return delivery.Receipt{}, p
		}
	}
	// Not among the plan's calls in flight: storage that hangs would keep synchronous calls out.
	leave, p := h.atStorage.enter(target.Tenant.Name, "asynchronous calls", submit.MaxOpen)
	if p != nil {
		return delivery.Receipt{}, p
	}
	defer leave()
	if call.Request, p = h.record(w, r, who, target, keyName); p != nil {
		return delivery.Receipt{}, p
	}
	call.RequestID = r.Header.Get(problem.HeaderRequestID)
	return h.submitter.Submit(r.Context(), target.Tenant, &call)
}

// record returns the request as its function is to get it.
func (h *handler) record(w http.ResponseWriter, r *http.Request, who invoke.Standing, target *routing.Target, keyName string) (request delivery.Request, p *problem.Problem) {
	request = delivery.Request{Method: r.Method, Path: target.Path.Escaped(), Query: r.URL.RawQuery, Host: r.Host}
	allowed := target.Tenant.Plan.RequestBytes
	request.Body, p = readWhole(w, r, min(allowed, delivery.MaxBodyBytes))
	switch {
	case p == nil:
	case p.Status == http.StatusRequestEntityTooLarge && allowed < delivery.MaxBodyBytes:
		return request, invoke.TooLarge(allowed)
	default:
		return request, p
	}

	c := h.carry(w, r, who)
	defer c.release()
	c.ids.assign(r)
	if who != invoke.Executor {
		c.screenHeader(r.Header.Add)
	}
	for _, param := range target.Params {
		r.Header.Add(param.Header, param.Value)
	}
	if keyName != "" {
		r.Header.Set(headers.KeyName, keyName)
	}
	r.Header.Set(headers.FullURL, fullURL(r))
	r.Header.Set(headers.Path, target.WholePath.Escaped())
	request.Header, p = submit.Keep(r.Header)
	return request, p
}
