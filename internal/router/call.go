package router

import (
	"errors"
	"net/http"
	"time"

	"k8s.io/apimachinery/pkg/types"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/protocol/lease"
	"lodge.dev/lodge/internal/router/admit"
	"lodge.dev/lodge/internal/router/holder"
	"lodge.dev/lodge/internal/router/proxy"
	"lodge.dev/lodge/internal/router/stats"
)

// standing is how far a caller is trusted.
type standing uint8

const (
	// A stranger is told a problem's reason only.
	stranger standing = iota
	// An owner is the function's tenant, or the operator, and is told the detail too.
	owner
	// The executor may also set Lodge's and Fission's headers.
	executor
)

// call is the state of one call. It is pooled with its callbacks, so a warm call allocates none of it.
type call struct {
	callState
	request proxy.Call
	fields  []proxy.Field
}

type callState struct {
	who       standing
	function  lease.Function
	tenantUID types.UID
	uri       string
	timeout   time.Duration

	account *admit.Account
	entry   *stats.Entry
	slot    holder.Slot

	start time.Time
	// untilHeader is the time from start to the response's header.
	untilHeader time.Duration
	status      int
	reason      string
	waited      time.Duration
	cold        bool
}

func newCall() any {
	c := &call{}
	c.request.Declined, c.request.EditResponse = c.declined, c.editResponse
	c.request.Answered, c.request.Done = c.answered, c.done
	return c
}

func (h *handler) begin(who standing) *call {
	c, _ := h.calls.Get().(*call)
	c.who, c.start = who, time.Now()
	return c
}

func (h *handler) end(c *call) {
	c.release()
	clear(c.fields)
	c.callState, c.fields = callState{}, c.fields[:0]
	h.calls.Put(c)
}

// release runs before the caller sees the last byte, so that its next call finds the place free.
func (c *call) release() {
	c.slot.Release()
	if c.account != nil {
		c.account.Release()
		c.account = nil
	}
}

func (c *call) answered() {
	c.untilHeader = time.Since(c.start)
	c.slot.Answered(c.start.Add(c.untilHeader))
}

func (c *call) done(err error) {
	c.slot.End(endingOf(err))
	c.release()
}

func endingOf(err error) holder.Ending {
	switch {
	case err == nil, errors.Is(err, proxy.ErrRequest), errors.Is(err, proxy.ErrBodyPending):
		return holder.Blameless
	case errors.Is(err, proxy.ErrTimeout):
		return holder.TimedOut
	case errors.Is(err, proxy.ErrCallerGone):
		return holder.HungUp
	default:
		return holder.Lost
	}
}

// declined recognises the answer of a peer that has stopped since it was named as a holder.
func (c *call) declined(header http.Header) bool {
	return c.request.Peer != "" && header.Get(problem.HeaderReason) == lodgev1.ReasonRouterUnavailable
}

func (c *call) editResponse(_ int, header http.Header) {
	// A peer has already taken it from the function's answer, so from there it is Lodge's own.
	if c.request.Peer == "" {
		delete(header, problem.HeaderReason)
	}
}

func (c *call) add(name, value string) {
	c.fields = append(c.fields, proxy.Field{Name: name, Value: value})
}
