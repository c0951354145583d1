package proxy

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"lodge.dev/lodge/internal/router/wire"
)

// hopByHop reports whether a field, by its canonical name, concerns one connection only.
func hopByHop(name string, connection []string) bool {
	switch name {
	case "Connection", "Proxy-Connection", "Keep-Alive", "Proxy-Authenticate", "Proxy-Authorization",
		"Te", "Trailer", "Transfer-Encoding", "Upgrade":
		return true
	}
	return len(connection) > 0 && httpguts.HeaderValuesContainsToken(connection, name)
}

// framing reports whether a request's field is one that only the proxy may write.
func framing(name string) bool {
	return name == "Host" || name == "Content-Length" || name == "Expect"
}

func removeHopByHop(header http.Header) {
	connection := header["Connection"]
	for name := range header {
		if hopByHop(name, connection) {
			delete(header, name)
		}
	}
}

// keepEndToEnd leaves a final response with the fields that its caller is to see. A 426 must say what to upgrade to.
func keepEndToEnd(resp *http.Response) {
	offered := resp.Header["Upgrade"]
	removeHopByHop(resp.Header)
	if resp.StatusCode == http.StatusUpgradeRequired && offered != nil {
		resp.Header["Upgrade"], resp.Header["Connection"] = offered, []string{"Upgrade"}
	}
}

// upgradeOf returns the protocol to which a message switches, or asks to.
func upgradeOf(header http.Header) string {
	if !httpguts.HeaderValuesContainsToken(header["Connection"], "Upgrade") {
		return ""
	}
	return header.Get("Upgrade")
}

// appendHeader appends the end-to-end fields of a request's header or trailer.
func appendHeader(b []byte, header http.Header) ([]byte, error) {
	connection := header["Connection"]
	for name, values := range header {
		if hopByHop(name, connection) || framing(name) {
			continue
		}
		if err := checkName(name); err != nil {
			return nil, err
		}
		for _, value := range values {
			b = wire.AppendField(b, name, value)
		}
	}
	return b, nil
}

func checkName(name string) error {
	if !httpguts.ValidHeaderFieldName(name) {
		return fmt.Errorf("invalid header name %q", name)
	}
	return nil
}

func fieldNames(header http.Header) string {
	return strings.Join(slices.Sorted(maps.Keys(header)), ", ")
}

func addHeader(to, from http.Header) {
	for name, values := range from {
		if present := to[name]; len(present) > 0 {
			values = slices.Concat(present, values)
		}
		to[name] = values
	}
}
