package router

import (
	"net/http"
	"net/netip"
	"slices"
	"strings"

	"lodge.dev/lodge/internal/base/problem"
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
func (c *carrier) screenHeader(add func(name, value string)) {
	r := c.r
	trusted := c.handler.trusts(r)
	for name := range r.Header {
		// A proxy writes no underscore, so such a name is its caller's.
		fromProxy := trusted && !strings.Contains(name, "_")
		forged := isForwarding(name) && !fromProxy
		posesAsID := name != problem.HeaderRequestID && spells(name, problem.HeaderRequestID)
		fromConnector := c.who == invoke.Owner && strings.HasPrefix(name, headers.QueuePrefix)
		reserved := headers.Reserved(name) && !fromConnector
		if forged || posesAsID || reserved {
			delete(r.Header, name)
		}
	}
	c.addForwarding(add)
}

func (h *handler) trusts(r *http.Request) bool {
	if len(h.trustedProxies) == 0 {
		return false
	}
	ip := remoteIP(r)
	return slices.ContainsFunc(h.trustedProxies, func(proxies netip.Prefix) bool { return proxies.Contains(ip) })
}

// addForwarding says where the call came from, after whatever a trusted proxy said.
func (c *carrier) addForwarding(add func(name, value string)) {
	r := c.r
	from := strings.Trim(r.RemoteAddr[:max(strings.LastIndexByte(r.RemoteAddr, ':'), 0)], "[]")
	if earlier := r.Header[headerForwardedFor]; earlier != nil {
		from = strings.Join(earlier, ", ") + ", " + from
		delete(r.Header, headerForwardedFor)
	}
	add(headerForwardedFor, from)
	if r.Header[headerForwardedProto] == nil {
		add(headerForwardedProto, schemeOf(r.Header.Get(headerForwarded)))
	}
	if r.Header[headerForwardedHost] != nil {
		return
	}
	add(headerForwardedHost, r.Host)
	if r.Header[headerForwarded] != nil {
		return
	}
	if c.forwarded == "" || c.forwardedHost != r.Host {
		c.forwarded, c.forwardedHost = forwardedTo(r.Host), r.Host
	}
	add(headerForwarded, c.forwarded)
}

func forwardedTo(host string) string {
	if strings.ContainsAny(host, ";,=") {
		// net/http lets these into a host, though no quote or backslash.
		return `host="` + host + `";`
	}
	return "host=" + host + ";"
}

// schemeOf returns the scheme of the first hop in a trusted proxy's Forwarded. A router itself ends no TLS.
func schemeOf(forwarded string) string {
	first, _, _ := strings.Cut(forwarded, ",")
	for pair := range strings.SplitSeq(first, ";") {
		if name, value, _ := strings.Cut(strings.TrimSpace(pair), "="); strings.EqualFold(name, "proto") && strings.EqualFold(strings.Trim(value, `"`), "https") {
			return "https"
		}
	}
	return "http"
}

func isForwarding(name string) bool {
	return spells(name, headerRealIP) || name == headerForwarded || headers.StartsAs(name, "X-Forwarded-")
}

// spells reports whether CGI and WSGI would take a name for the canonical one.
func spells(name, canonical string) bool {
	return len(name) == len(canonical) && headers.StartsAs(name, canonical)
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
