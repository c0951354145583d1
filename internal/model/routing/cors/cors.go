// Package cors turns a trigger's corsConfig into the headers that tell a browser which pages may call it.
package cors

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"golang.org/x/net/http/httpguts"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
)

const (
	wildcard = "*"
	prefix   = "Access-Control-"
)

// Policy is a corsConfig that has been checked. It never changes.
type Policy struct {
	origins                           []string
	methods, headers, exposed, maxAge string
	anyHeader, credentials            bool
}

// New checks the config of a trigger that takes these methods.
func New(config *fissionv1.CORS, methods []string) (*Policy, error) {
	p := &Policy{credentials: config.AllowCredentials}
	// With no header allowed, a page could not even post JSON.
	p.anyHeader = len(config.AllowHeaders) == 0 || slices.Contains(config.AllowHeaders, wildcard)
	for _, text := range config.AllowOrigins {
		origin, err := parseOrigin(text)
		if err != nil {
			return nil, fmt.Errorf("allowOrigins has %q: %w", text, err)
		}
		p.origins = append(p.origins, origin)
	}
	if p.credentials && slices.Contains(p.origins, wildcard) {
		return nil, errors.New("allowCredentials needs origins by name, and not *")
	}
	for _, name := range slices.Concat(config.AllowMethods, config.AllowHeaders, config.ExposeHeaders) {
		if !httpguts.ValidHeaderFieldName(name) {
			return nil, fmt.Errorf("%q is not the name of one method or header", name)
		}
	}
	if len(config.AllowMethods) > 0 {
		methods = config.AllowMethods
	}
	p.methods = strings.ToUpper(strings.Join(methods, ", "))
	p.headers, p.exposed = strings.Join(config.AllowHeaders, ", "), strings.Join(config.ExposeHeaders, ", ")
	if config.MaxAge != "" {
		age, err := time.ParseDuration(config.MaxAge)
		if err != nil || age < 0 {
			return nil, fmt.Errorf("maxAge is %q, but must be a duration such as 10m", config.MaxAge)
		}
		p.maxAge = strconv.Itoa(int(age.Seconds()))
	}
	return p, nil
}

// parseOrigin returns an origin as a browser spells it.
func parseOrigin(text string) (string, error) {
	text = strings.ToLower(text)
	switch {
	case text == wildcard:
		return text, nil
	case strings.Contains(text, wildcard):
		return "", errors.New("an origin is exact, or * alone")
	case strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII }):
		return "", errors.New("browsers send such a host in its xn-- form")
	}
	u, err := url.Parse(text)
	if err != nil || u.Hostname() == "" || text != u.Scheme+"://"+u.Host || strings.HasSuffix(text, ":") {
		return "", errors.New("an origin is scheme://host[:port], with no path or final slash")
	}
	if usual := map[string]string{"http": ":80", "https": ":443"}[u.Scheme]; usual != "" {
		text = strings.TrimSuffix(text, usual)
	}
	return text, nil
}

// PreflightFor returns the method that a request asks leave for, or "" if it is no preflight.
func PreflightFor(r *http.Request) string {
	if r.Method != http.MethodOptions || r.Header.Get("Origin") == "" {
		return ""
	}
	return r.Header.Get(prefix + "Request-Method")
}

// Preflight fills the header of the answer to a preflight, and reports whether its origin is allowed.
func (p *Policy) Preflight(answer, request http.Header) bool {
	if !p.allow(answer, request) {
		return false
	}
	headers := p.headers
	if p.anyHeader {
		// To a browser, * covers neither Authorization nor a call with credentials.
		headers = strings.Join(request[prefix+"Request-Headers"], ", ")
		answer.Add("Vary", prefix+"Request-Headers")
	}
	set(answer, "Allow-Methods", p.methods)
	set(answer, "Allow-Headers", headers)
	set(answer, "Max-Age", p.maxAge)
	return true
}

// Mark lets the page that sent a request read the answer, if its origin is allowed.
func (p *Policy) Mark(answer, request http.Header) {
	if p.allow(answer, request) {
		set(answer, "Expose-Headers", p.exposed)
	}
}

// Strip removes what a function says about CORS, so that a policy has the only word.
func Strip(answer http.Header) {
	for name := range answer {
		if strings.HasPrefix(name, prefix) {
			delete(answer, name)
		}
	}
}

func (p *Policy) allow(answer, request http.Header) bool {
	answer.Add("Vary", "Origin") // also without one, or a cache would keep an unmarked answer for every page
	origin := request.Get("Origin")
	switch {
	case origin == "":
		return false
	case slices.Contains(p.origins, origin):
	case slices.Contains(p.origins, wildcard):
		origin = wildcard
	default:
		return false
	}
	set(answer, "Allow-Origin", origin)
	if p.credentials {
		set(answer, "Allow-Credentials", "true")
	}
	return true
}

func set(answer http.Header, name, value string) {
	if value != "" {
		answer.Set(prefix+name, value)
	}
}
