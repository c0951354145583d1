package router

import (
	"net/http"
	"net/netip"
	"slices"
	"strings"

	"lodge.dev/lodge/internal/model/routing"
)

const (
	headerForwarded      = "Forwarded"
	headerForwardedFor   = "X-Forwarded-For"
	headerForwardedHost  = "X-Forwarded-Host"
	headerForwardedProto = "X-Forwarded-Proto"
)

// setHeaders removes what the caller may not say, and adds what Fission's functions expect.
func (h *handler) setHeaders(r *http.Request, c *call, target *routing.Target) {
	fn := target.Function
	c.add("X-Fission-Function-Name", fn.Name)
	c.add("X-Fission-Function-Namespace", fn.Namespace)
	c.add("X-Fission-Function-Uid", string(fn.UID))
	c.add("X-Fission-Function-Resourceversion", fn.ResourceVersion)
	c.add("X-Fission-Full-Url", fullURL(r))
	for _, param := range target.Params {
		c.add(param.Header, param.Value)
	}
	if c.who == executor {
		return
	}

	trusted := h.trusts(r)
	for name := range r.Header {
		if isReserved(name) || isForwarding(name) && (!trusted || strings.Contains(name, "_")) {
			delete(r.Header, name)
		}
	}
	c.addForwarding(r)
}

func (h *handler) trusts(r *http.Request) bool {
	if len(h.trustedProxies) == 0 {
		return false
	}
	ip := remoteIP(r)
	return slices.ContainsFunc(h.trustedProxies, func(proxies netip.Prefix) bool { return proxies.Contains(ip) })
}

// addForwarding says where the call came from, after whatever a trusted proxy said.
func (c *call) addForwarding(r *http.Request) {
	from := strings.Trim(r.RemoteAddr[:max(strings.LastIndexByte(r.RemoteAddr, ':'), 0)], "[]")
	if earlier := r.Header[headerForwardedFor]; earlier != nil {
		from = strings.Join(earlier, ", ") + ", " + from
		delete(r.Header, headerForwardedFor)
	}
	c.add(headerForwardedFor, from)
	if r.Header[headerForwardedProto] == nil {
		c.add(headerForwardedProto, "http")
	}
	if r.Header[headerForwardedHost] != nil || r.Header[headerForwarded] != nil {
		return
	}
	c.add(headerForwardedHost, r.Host)
	if strings.ContainsAny(r.Host, ";,=") {
		// net/http lets these into a host, though no quote or backslash.
		c.add(headerForwarded, `host="`+r.Host+`";`)
	} else {
		c.add(headerForwarded, "host="+r.Host+";")
	}
}

// isReserved is true for the headers by which a function knows how it was called.
func isReserved(name string) bool {
	return startsAs(name, "x-fission-") || startsAs(name, "x-lodge-") ||
		startsAs(name, "x-kubernetes-event-type") || startsAs(name, "x-kubernetes-object-type")
}

func isForwarding(name string) bool {
	return startsAs(name, "x-forwarded-") || name == headerForwarded || len(name) == len("x-real-ip") && startsAs(name, "x-real-ip")
}

// startsAs reads a header's name as CGI and WSGI do, to which X_Fission and x-fission are the same.
func startsAs(name, prefix string) bool {
	if len(name) < len(prefix) {
		return false
	}
	for i := range len(prefix) {
		c := name[i]
		if 'A' <= c && c <= 'Z' {
			c += 'a' - 'A'
		} else if c == '_' || c == '.' {
			c = '-'
		}
		if c != prefix[i] {
			return false
		}
	}
	return true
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
