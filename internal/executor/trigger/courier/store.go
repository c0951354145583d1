package courier

import (
	"context"
	"net/http"
	"time"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/protocol/delivery"
	"lodge.dev/lodge/internal/protocol/headers"
)

// storeTimeout is well above the time that a router gives storage.
const storeTimeout = 15 * time.Second

// Store makes one attempt to have a call stored as an asynchronous one. Calls with the same key are
// stored once, so it can be repeated whatever came of it. Settled says that repeating it would not help.
func (c *Courier) Store(ctx context.Context, call Call, key string) (result fissionv1.Delivery, settled bool) {
	defer func() { c.results.WithLabelValues(call.Kind, result.Reason).Inc() }()
	tenant, p := c.config.Active(call.Namespace)
	if p != nil {
		return refused(p), false
	}
	call.Header = call.Header.Clone()
	call.Header.Set(headers.InvokeMode, string(fissionv1.InvokeAsync))
	call.Header.Set(headers.DedupKey, key)
	call.Header.Set(headers.Once, "true")
	call.Header.Set(delivery.HeaderTenantUID, string(tenant.UID))

	// The plan's lane is for calls that run. This one meets the plan when it is delivered.
	defer c.pacer.enter(tenant.Name)()
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	result, retryAfter := c.attempt(ctx, call, tenant.Plan)
	switch result.Reason {
	case lodgev1.ReasonAnswerLost, lodgev1.ReasonStorageFull, lodgev1.ReasonDatabaseTooNew:
		return result, false
	}
	return result, retryAfter == 0
}

// receiptOf returns the id of a call that a router has stored, and nothing for the answer of a function.
func (call Call) receiptOf(resp *http.Response) string {
	if call.Header.Get(headers.InvokeMode) == "" || resp.StatusCode != http.StatusAccepted {
		return ""
	}
	return resp.Header.Get(headers.InvocationID)
}
