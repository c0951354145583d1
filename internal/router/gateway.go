package router

import (
	"encoding/json"
	"errors"
	"net/http"
	"time"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/model/routing"
	"lodge.dev/lodge/internal/protocol/account"
	"lodge.dev/lodge/internal/protocol/headers"
	"lodge.dev/lodge/internal/protocol/lease"
	"lodge.dev/lodge/internal/router/caller"
	"lodge.dev/lodge/internal/router/invoke"
	"lodge.dev/lodge/internal/router/proxy"
)

const uploadTimeout = 30 * time.Minute

// serveGateway serves users who have rights in their own namespace only:
//
//	/v1/namespaces/{namespace}/functions/{name}/{path...}
//	/v1/namespaces/{namespace}/{calls,topics,logs,outbox,tokens,archives}/{path...}
//	POST /v1/namespaces/{namespace}/packages/{name}/archive
//
// It also tells anyone, at [lease.PathHealth], whether routers and the executor are there.
func (h *handler) serveGateway(w http.ResponseWriter, r *http.Request) {
	path, ok := h.cleanPath(w, r)
	if !ok {
		return
	}
	if path.Is(lease.PathHealth) && r.Method == http.MethodGet {
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(h.health()) // fails only when the caller has gone
		return
	}
	if namespace, part := tenantPart(path); part.name != "" {
		if h.admitToken(w, r, h.tokens, namespace) {
			h.forwardFor(w, r, path, part, namespace)
		}
		return
	}
	whole := path
	var segments [5]string
	for i := range segments {
		segments[i], path = path.Cut()
	}
	namespace, kind, name := segments[2], segments[3], segments[4]
	ofTenant := segments[0] == "v1" && segments[1] == "namespaces"
	named := ofTenant && name != ""
	switch {
	case ofTenant && "/"+kind == account.PathTokens:
		// It is no [tenantPart], since those are open to the tenant's pods on the internal port.
		if h.admitToken(w, r, h.keepers, namespace) {
			h.forwardFor(w, r, whole, storagePart{name: kind}, namespace)
		}
	case named && kind == "archives":
		// Nor is this: a pod gets only the archive that its ticket names.
		if h.admitToken(w, r, h.tokens, namespace) {
			h.forwardFor(w, r, whole, storagePart{name: kind, lasting: true}, namespace)
		}
	case named && kind == "functions":
		if h.admitToken(w, r, h.tokens, namespace) {
			h.invokeByName(w, r, invoke.Owner, namespace, name, path)
		}
	case named && kind == "packages" && path.Is("/archive") && r.Method == http.MethodPost:
		h.upload(w, r)
	default:
		h.refuse(w, r, invoke.Stranger, routing.NotFound())
	}
}

// admitToken reports whether the caller has shown a token of namespace, and refuses one who has not.
func (h *handler) admitToken(w http.ResponseWriter, r *http.Request, tokens *caller.Tokens, namespace string) bool {
	switch home, err := tokens.Namespace(r.Context(), r.Header.Get(headers.Token)); {
	case err != nil:
		h.refuse(w, r, invoke.Stranger, invoke.Unavailable("%v", err))
	case home == "":
		h.refuse(w, r, invoke.Owner, problem.New(http.StatusUnauthorized, lodgev1.ReasonUnauthenticated,
			"%s needs a token of the tenant's ServiceAccount fission-fetcher, for the audience %s", headers.Token, tokens.Audience()))
	case home != namespace:
		h.refuse(w, r, invoke.Owner, problem.New(http.StatusForbidden, lodgev1.ReasonForeignCaller, "the token is for namespace %q", home))
	default:
		return true
	}
	return false
}

// upload sends an archive on to storage, which checks the caller's proof and bounds the size.
func (h *handler) upload(w http.ResponseWriter, r *http.Request) {
	if h.storageMesh == "" {
		h.refuse(w, r, invoke.Owner, invoke.Unavailable("this router has no storage to upload to"))
		return
	}
	setReadDeadline(w, uploadTimeout)
	result, err := h.upstream.Forward(w, r, &proxy.Call{Peer: h.storageMesh, URI: r.URL.EscapedPath(), Timeout: uploadTimeout})
	switch {
	case result.Status != 0, errors.Is(err, proxy.ErrCallerGone):
	case errors.Is(err, proxy.ErrRequest):
		h.refuse(w, r, invoke.Owner, invoke.BadBody(err))
	default:
		h.refuse(w, r, invoke.Owner, invoke.Unavailable("storage does not answer"), "error", err)
	}
}
