package ops

import (
	"net/http"
	"net/netip"
)

// IsOperator reports whether a request came through a port-forward, which takes
// the operator's rights to open. A web page can make the operator's browser call
// a forwarded port, and does not count. With distrustLoopback nothing does.
func IsOperator(r *http.Request, distrustLoopback bool) bool {
	return !distrustLoopback && FromLocalhost(r) && !fromPage(r.Header)
}

// FromLocalhost is narrower than loopback: service meshes deliver everyone's calls from 127.0.0.6.
func FromLocalhost(r *http.Request) bool {
	peer, _ := netip.ParseAddrPort(r.RemoteAddr) // the zero address is neither of the two
	address := peer.Addr().Unmap()
	return address == netip.AddrFrom4([4]byte{127, 0, 0, 1}) || address == netip.IPv6Loopback()
}

// fromPage reads what browsers add and pages cannot remove. An image or a link
// sends no Origin, and only an address that the user typed has the site "none".
func fromPage(header http.Header) bool {
	site := header.Get("Sec-Fetch-Site")
	ledBySite := site != "" && site != "none"
	return ledBySite || header.Get("Origin") != ""
}
