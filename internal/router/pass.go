package router

import (
	"encoding/json"
	"net/http"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/protocol/lease"
	"lodge.dev/lodge/internal/router/stats"
)

// A router without a slot passes the call to one that has: passPrefix, then the
// function's URI. The first router has matched, admitted and set the headers, and
// counts the metrics. The second only gets a slot and forwards, so its table does
// not matter, and it counts the usage, since only it knows the time in the pod.
const (
	passPrefix = "/lodge/v1/pass"
	headerPass = "X-Lodge-Pass"
	// passMargin lets the peer's own timeout come first.
	passMargin = 5 * time.Second
)

// passTerms go in headerPass. Routers of two versions read it, so fields are only ever added.
type passTerms struct {
	Namespace string        `json:"namespace"`
	TenantUID types.UID     `json:"tenantUID"`
	Name      string        `json:"name"`
	UID       types.UID     `json:"uid"`
	Timeout   time.Duration `json:"timeout"`
	Detailed  bool          `json:"detailed,omitempty"`
}

func (c *call) passTerms() string {
	encoded, _ := json.Marshal(passTerms{ // strings and integers always encode
		Namespace: c.function.Namespace, TenantUID: c.tenantUID, Name: c.function.Name, UID: c.function.UID,
		Timeout: c.timeout, Detailed: c.who != stranger,
	})
	return string(encoded)
}

func (h *handler) servePassed(w http.ResponseWriter, r *http.Request) {
	var terms passTerms
	if err := json.Unmarshal([]byte(r.Header.Get(headerPass)), &terms); err != nil {
		h.refuse(w, r, stranger, problem.New(http.StatusBadGateway, lodgev1.ReasonInvalidRequest, "read %s: %v", headerPass, err))
		return
	}
	delete(r.Header, headerPass)

	c := h.begin(stranger)
	defer h.end(c)
	if terms.Detailed {
		c.who = owner
	}
	c.function = lease.Function{Namespace: terms.Namespace, Name: terms.Name, UID: terms.UID}
	c.tenantUID, c.timeout, c.uri = terms.TenantUID, terms.Timeout, strings.TrimPrefix(r.RequestURI, passPrefix)
	c.entry = h.book.Entry(stats.Key{Function: terms.UID}, stats.Subject{Namespace: terms.Namespace, TenantUID: terms.TenantUID, Function: terms.Name})
	if p := readSmallBody(w, r, c.timeout); p != nil {
		h.fail(w, r, c, p)
		return
	}
	h.deliver(w, r, c, false)
}
