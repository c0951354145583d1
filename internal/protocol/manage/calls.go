package manage

import (
	"net/http"

	"lodge.dev/lodge/internal/protocol/delivery"
)

// ListCalls lists queued calls and dead letters.
type ListCalls struct {
	Returns[Page[delivery.Call]]
	InTenant
	Paging
	Function string `query:"function"`
	State    string `query:"state" doc:"One of queued, running, succeeded, dead and cancelled."`
}

// Op implements [Request].
func (ListCalls) Op() Op {
	return Op{
		ID: "listCalls", Method: http.MethodGet, Path: tenantPath + "/calls", Needs: View,
		Topic: "Queued calls", Summary: "List queued calls and dead letters",
	}
}

// GetQueue counts a tenant's queued calls and dead letters.
type GetQueue struct {
	Returns[delivery.Summary]
	InTenant
}

// Op implements [Request].
func (GetQueue) Op() Op {
	return Op{
		ID: "getQueue", Method: http.MethodGet, Path: tenantPath + "/queue", Needs: View,
		Topic: "Queued calls", Summary: "Count a tenant's queued calls and dead letters",
	}
}

// GetCall reads a queued call, with its request and result.
type GetCall struct {
	Returns[delivery.Call]
	InTenant
	ID string `path:"id"`
}

// Op implements [Request].
func (GetCall) Op() Op {
	return Op{
		ID: "getCall", Method: http.MethodGet, Path: tenantPath + "/calls/{id}", Needs: Deploy,
		Topic: "Queued calls", Summary: "Read a queued call, with its request and result",
	}
}

// CancelCall cancels a queued call.
type CancelCall struct {
	Returns[delivery.Call]
	InTenant
	ID string `path:"id"`
}

// Op implements [Request].
func (CancelCall) Op() Op {
	return Op{
		ID: "cancelCall", Method: http.MethodPost, Path: tenantPath + "/calls/{id}/cancel", Needs: Deploy,
		Topic: "Queued calls", Summary: "Cancel a queued call",
	}
}

// RedriveCall queues a dead letter again.
type RedriveCall struct {
	Returns[delivery.Call]
	InTenant
	ID string `path:"id"`
}

// Op implements [Request].
func (RedriveCall) Op() Op {
	return Op{
		ID: "redriveCall", Method: http.MethodPost, Path: tenantPath + "/calls/{id}/redrive", Needs: Deploy,
		Topic: "Queued calls", Summary: "Queue a dead letter again",
	}
}
