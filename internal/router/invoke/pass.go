package invoke

import (
	"cmp"
	"context"
	"encoding/json"
	"math"
	"net/http"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/protocol/headers"
	"lodge.dev/lodge/internal/protocol/lease"
	"lodge.dev/lodge/internal/router/stats"
)

// PassPrefix goes before the function's URI when a router without a slot passes a call to one that has.
const PassPrefix = "/lodge/v1/pass"

// passNote goes in [headers.Pass]. Routers of two versions read it, so fields are only ever added.
type passNote struct {
	Namespace string        `json:"namespace"`
	TenantUID types.UID     `json:"tenantUID"`
	Name      string        `json:"name"`
	UID       types.UID     `json:"uid"`
	Timeout   time.Duration `json:"timeout"`
	Detailed  bool          `json:"detailed,omitempty"`
	// Retried says that the caller is Lodge, which makes the call again after a transient refusal.
	Retried bool `json:"retried,omitempty"`
	// A call that streams has Silence, and StreamTimeout in place of Timeout once it has a pod.
	Silence       time.Duration `json:"silence,omitempty"`
	StreamTimeout time.Duration `json:"streamTimeout,omitempty"`
	EndsUpgrade   bool          `json:"endsUpgrade,omitempty"`
	// Served asks for [headerServed], which an older router would pass on to its caller.
	Served bool `json:"served,omitempty"`
}

func (c *Call) passNote() string {
	fn := c.result.Function
	note := passNote{
		Namespace: fn.Namespace, TenantUID: c.tenantUID, Name: fn.Name, UID: fn.UID,
		Timeout: c.limits.Wait, Detailed: c.result.Caller != Stranger, Served: true, Retried: c.result.Caller == Executor,
	}
	if c.limits.streams() {
		note.Silence, note.StreamTimeout, note.EndsUpgrade = c.limits.Silence, c.limits.Timeout, c.limits.EndsUpgrade
	}
	encoded, _ := json.Marshal(note) // strings and integers always encode
	return string(encoded)
}

// InvokePassed runs a call that another router has passed here, given its URI and its [headers.Pass].
//
// The first router has matched, admitted and set the headers, and counts the
// metrics. This one only gets a slot and sends, so its table does not matter,
// and it counts the usage, since only it knows the time in the pod.
func (v *Invoker) InvokePassed(ctx context.Context, c *Call, uri, encodedNote string) Result {
	defer c.reset()
	var note passNote
	if err := json.Unmarshal([]byte(encodedNote), &note); err != nil {
		c.fail(problem.New(http.StatusBadGateway, lodgev1.ReasonInvalidRequest, "read %s: %v", headers.Pass, err))
		return c.result
	}
	switch {
	case note.Retried:
		c.result.Caller = Executor
	case note.Detailed:
		c.result.Caller = Owner
	}
	c.result.Function = lease.Function{Namespace: note.Namespace, Name: note.Name, UID: note.UID}
	c.start, c.uri, c.tenantUID = time.Now(), strings.TrimPrefix(uri, PassPrefix), note.TenantUID
	c.tellsServed = note.Served
	c.limits = Limits{
		Wait: note.Timeout, Timeout: cmp.Or(note.StreamTimeout, note.Timeout),
		Silence: note.Silence, EndsUpgrade: note.EndsUpgrade, BodyBytes: math.MaxInt64,
	}
	c.entry = v.book.Entry(stats.Key{Function: note.UID}, stats.Subject{Namespace: note.Namespace, TenantUID: note.TenantUID, Function: note.Name})
	if p := c.prepare(); p != nil {
		c.fail(p)
		return c.result
	}
	v.deliver(ctx, c, false)
	return c.result
}
