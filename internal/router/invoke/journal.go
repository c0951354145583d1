package invoke

import (
	"net/http"
	"strconv"
	"strings"
	"time"

	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/model/releases"
	"lodge.dev/lodge/internal/model/routing"
	"lodge.dev/lodge/internal/protocol/delivery"
	"lodge.dev/lodge/internal/protocol/journal"
)

const (
	// headerServed is how a peer tells the first router, which writes a call's line, what only
	// the peer knows: "POD VERSION COLD". No caller sees it.
	headerServed = "X-Lodge-Served"
	// maxServedBytes is room for two names of Kubernetes. A peer that is too old to set the header lets a function's through.
	maxServedBytes = 512
	maxPathBytes   = 512
)

// served is what a call's line says beyond its [Result].
type served struct {
	pod, version string
	// reason is that of a peer's refusal, and cold says that the call was cold there.
	reason string
	cold   bool
}

// note writes the line of a call that has ended.
func (v *Invoker) note(c *Call, target *routing.Target, request *Request, elapsed time.Duration) {
	line := journal.Line{
		Time: c.start.Add(elapsed), Kind: journal.Call, Function: target.Function.Name, Version: c.served.version, Pod: c.served.pod,
		Status: c.result.Status, DurationMS: float64(elapsed.Microseconds()) / 1000, Cold: c.result.Cold || c.served.cold,
	}
	if pinned := releases.VersionOf(target.Function); pinned != nil {
		line.Version = pinned.Name
	}
	if len(request.ID) > 0 {
		line.RequestID = request.ID[0]
	}
	reason, space := c.served.reason, ""
	if p := c.result.Problem; p != nil && !c.result.Gone {
		reason = p.Reason
	}
	if reason != "" {
		space = " "
	}
	tenant := target.Tenant
	owner := journal.Owner{Namespace: tenant.Name, UID: string(tenant.UID), Rate: tenant.Plan.LogLinesPerSecond}
	v.Journal.Note(owner, &line, request.Method.String(), " ", request.loggedPath(), space, reason)
}

// loggedPath is the path that the caller sent, unless that is one of Lodge's own, which would tell a customer nothing.
func (r *Request) loggedPath() string {
	uri := r.FullURL
	if r.Caller != Stranger && strings.HasPrefix(uri, delivery.Tenants) {
		uri = r.URI
	}
	// A query often holds a secret.
	path, _, _ := strings.Cut(uri[:min(len(uri), maxPathBytes)], "?")
	return path
}

// shareServed reads a peer's [headerServed] from an answer, or puts this router's on it.
func (c *Call) shareServed(header http.Header) {
	if c.out.Peer != "" {
		c.served.reason = header.Get(problem.HeaderReason)
		if told := header.Get(headerServed); len(told) <= maxServedBytes {
			var cold string
			c.served.pod, told, _ = strings.Cut(strings.Clone(told), " ") // or a log line would keep the whole head in memory
			c.served.version, cold, _ = strings.Cut(told, " ")
			c.served.cold = cold == "true"
		}
	}
	delete(header, headerServed)
	if c.tellsServed && c.served.pod != "" {
		header.Set(headerServed, c.served.pod+" "+c.served.version+" "+strconv.FormatBool(c.result.Cold))
	}
}
