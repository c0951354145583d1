package router

import (
	"context"
	"net"
	"net/http"
	"net/netip"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/ops"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/model/routing"
	"lodge.dev/lodge/internal/router/caller"
	"lodge.dev/lodge/internal/router/invoke"
)

// connection remembers whose pod is at the other end, which cannot change while it
// lasts. Its requests come one at a time.
type connection struct{ home caller.Home }

type connectionKey struct{}

func withConnection(ctx context.Context, _ net.Conn) context.Context {
	return context.WithValue(ctx, connectionKey{}, &connection{})
}

// serveInternal serves triggers to anyone. Functions by name and storage's paths are for port-forwards and their own tenant's pods.
func (h *handler) serveInternal(w http.ResponseWriter, r *http.Request) {
	path, ok := h.cleanPath(w, r)
	if !ok {
		return
	}
	first, named := path.Cut()
	if first != routing.SegmentFunctions {
		if !h.serveStored(w, r, path) {
			h.serveTrigger(w, r, path)
		}
		return
	}

	home, p := h.callerOf(r)
	if p != nil {
		h.refuse(w, r, invoke.Stranger, p)
		return
	}
	namespace, name, rest := h.splitName(named, home)
	if home != "" && home != namespace {
		h.refuse(w, r, invoke.Stranger, foreignCaller())
		return
	}
	h.login.Strip(r.Header)
	h.invokeByName(w, r, invoke.Owner, namespace, name, rest)
}

// callerOf returns the namespace of the calling pod, or none for the operator.
func (h *handler) callerOf(r *http.Request) (home string, p *problem.Problem) {
	switch {
	case ops.IsOperator(r, h.distrustLoopback):
		return "", nil
	case ops.FromLocalhost(r):
		return "", foreignCaller() // the address is no pod's
	}
	return h.homeOf(r.Context(), remoteIP(r))
}

// homeOf returns the namespace that the calling pod works for.
func (h *handler) homeOf(ctx context.Context, ip netip.Addr) (string, *problem.Problem) {
	conn, _ := ctx.Value(connectionKey{}).(*connection)
	if conn.home.Namespace == "" {
		home, err := h.pods.Home(ctx, ip)
		if err != nil {
			return "", invoke.Unavailable("%v", err)
		}
		conn.home = home
	}
	if conn.home.Namespace == "" || h.outlived(conn.home) {
		return "", foreignCaller()
	}
	return conn.home.Namespace, nil
}

// outlived reports whether the tenant that took a shared spare is gone, though another may have its name.
func (h *handler) outlived(home caller.Home) bool {
	if home.UID == "" {
		return false
	}
	tenant, ok := h.table.Tenant(home.Namespace)
	return !ok || tenant.UID != home.UID
}

func foreignCaller() *problem.Problem {
	return problem.New(http.StatusForbidden, lodgev1.ReasonForeignCaller, "only a tenant's own pods may call its functions by name, or ask for what it has stored")
}

// splitName reads <namespace>/<function>, or Fission's short <function> for the namespace
// default. A pod's reading depends on its own namespace alone, so it learns nothing of others.
func (h *handler) splitName(path routing.Path, home string) (namespace, name string, rest routing.Path) {
	first, belowFirst := path.Cut()
	second, belowSecond := belowFirst.Cut()
	qualified := second != "" && first == home
	if home == "" && second != "" {
		exists := func(namespace, name string) bool {
			return h.table.Function(namespace, routing.ParseReference(name).Function) != nil
		}
		qualified = exists(first, second) || !exists(metav1.NamespaceDefault, first)
	}
	if qualified {
		return first, second, belowSecond
	}
	return metav1.NamespaceDefault, first, belowFirst
}

func (h *handler) invokeByName(w http.ResponseWriter, r *http.Request, who invoke.Standing, namespace, name string, path routing.Path) {
	target, p := h.table.Resolve(namespace, name, path)
	if p != nil {
		h.refuseAbout(w, r, who, p, about(&target))
		return
	}
	h.serveCall(w, r, who, &target, "")
}
