package router

import (
	"net/http"
	"net/netip"
	"slices"
	"strings"

	"lodge.dev/lodge/internal/protocol/headers"
	"lodge.dev/lodge/internal/router/invoke"
)

const (
	headerForwarded      = "Forwarded"
	headerForwardedFor   = "X-Forwarded-For"
	headerForwardedHost  = "X-Forwarded-Host"
	headerForwardedProto = "X-Forwarded-Proto"
	headerRealIP         = "X-Real-Ip"
)

// screenHeader removes what a caller may not say, and says where the call came from.
func (h *handler) screenHeader(r *http.Request, c *invoke.Call) {
	trusted := h.trusts(r)
	for name := range r.Header {
		// A proxy writes no underscore, so such a name is its caller's.
		fromProxy := trusted && !strings.Contains(name, "_")
		forged := isForwarding(name) && !fromProxy
		if forged || headers.Reserved(name) {
			delete(r.Header, name)
		}
	}
	addForwarding(r, c)
}

func (h *handler) trusts(r *http.Request) bool {
	if len(h.trustedProxies) == 0 {
		return false
	}
	ip := remoteIP(r)
	return slices.ContainsFunc(h.trustedProxies, func(proxies netip.Prefix) bool { return proxies.Contains(ip) })
}

// addForwarding says where the call came from, after whatever a trusted proxy said.
func addForwarding(r *http.Request, c *invoke.Call) {
	from := strings.Trim(r.RemoteAddr[:max(strings.LastIndexByte(r.RemoteAddr, ':'), 0)], "[]")
	if earlier := r.Header[headerForwardedFor]; earlier != nil {
		from = strings.Join(earlier, ", ") + ", " + from
		delete(r.Header, headerForwardedFor)
	}
	c.AddHeader(headerForwardedFor, from)
	if r.Header[headerForwardedProto] == nil {
		c.AddHeader(headerForwardedProto, "http")
	}
	if r.Header[headerForwardedHost] != nil || r.Header[headerForwarded] != nil {
		return
	}
	c.AddHeader(headerForwardedHost, r.Host)
	if strings.ContainsAny(r.Host, ";,=") {
		// net/http lets these into a host, though no quote or backslash.
		c.AddHeader(headerForwarded, `host="`+r.Host+`";`)
	} else {
		c.AddHeader(headerForwarded, "host="+r.Host+";")
	}
}

func isForwarding(name string) bool {
	realIP := len(name) == len(headerRealIP) && headers.StartsAs(name, headerRealIP)
	return realIP || name == headerForwarded || headers.StartsAs(name, "X-Forwarded-")
}

func fullURL(r *http.Request) string {
	if strings.HasPrefix(r.RequestURI, "/") {
		return r.RequestURI
	}
	return r.URL.RequestURI()
}

// remoteIP is the zero address, which nothing trusts, if the listener is not on TCP.
func remoteIP(r *http.Request) netip.Addr {
	address, _ := netip.ParseAddrPort(r.RemoteAddr)
	return address.Addr().Unmap()
}
