// Package web serves the console's pages.
//
// Pages are clients of the management API, with the session's secret as their token. So they
// hold no right of their own, and roles, rates and the audit log exist once.
//
// A page has one URL. GET shows it, and its forms post to the same URL with the field "do".
package web

import (
	"context"
	"html/template"
	"log/slog"
	"net/http"
	"net/url"
	"strings"

	"lodge.dev/lodge/internal/protocol/manage"
)

const contentSecurityPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// Sessions signs people in and out. It owns the session's cookie.
type Sessions interface {
	Secret(r *http.Request) string
	Identify(ctx context.Context, secret string) (manage.Identity, error)
	WithToken(w http.ResponseWriter, r *http.Request, token string) error
	WithLink(w http.ResponseWriter, r *http.Request, code string) error
	OffersOIDC() bool
	BeginOIDC(w http.ResponseWriter, r *http.Request, next string) error
	FinishOIDC(w http.ResponseWriter, r *http.Request) (next string, err error)
	End(w http.ResponseWriter, r *http.Request) error
}

// Config is what the pages work with.
type Config struct {
	// URL is where people open the pages. Without it there are none.
	URL      string
	API      http.Handler
	Sessions Sessions
	Log      *slog.Logger
}

type server struct {
	Config

	origin    *url.URL
	mux       *http.ServeMux
	templates *template.Template
	// assetPath changes with the assets, so that browsers may keep them.
	assetPath string
	crossSite *http.CrossOriginProtection
	longForms longForms
}

// New returns the pages.
func New(config Config) (http.Handler, error) {
	origin, err := url.Parse(config.URL)
	if err != nil {
		return nil, err
	}
	s := &server{Config: config, origin: origin, mux: http.NewServeMux(), crossSite: http.NewCrossOriginProtection()}
	if s.templates, err = parseTemplates(); err != nil {
		return nil, err
	}
	if err := s.serveAssets(); err != nil {
		return nil, err
	}
	s.serveSignIn()
	s.routeCustomer()
	s.routeOperator()
	s.mux.HandleFunc("GET /{$}", s.visiting(anywhere, home))
	s.mux.HandleFunc("/", s.visiting(anywhere, func(v *visit) { v.stop(errNoPage()) }))
	return s, nil
}

func (s *server) routeCustomer() {
	const tenant, function = "/t/{tenant}", "/t/{tenant}/functions/{function}"
	s.route(inTenant, tenant, showOverview, nil)
	s.route(inTenant, tenant+"/new", showNewFunction, actions{"starter": deployStarter, "upload": deployNewUpload})
	s.route(inTenant, tenant+"/logs", showLogs, nil)
	s.route(inTenant, tenant+"/calls", showCalls, actions{"redrive": redriveCall, "cancel": cancelCall})
	s.route(inTenant, tenant+"/calls/{id}", showCall, actions{"redrive": redriveCall, "cancel": cancelCall})
	s.route(inTenant, tenant+"/secrets", showSecrets, actions{"set": setSecret, "delete": deleteSecret})
	s.route(inTenant, tenant+"/domains", showDomains, actions{"add": addDomain, "check": checkDomain, "delete": deleteDomain})
	s.route(inTenant, tenant+"/usage", showUsage, nil)
	s.route(inTenant, tenant+"/tokens", showTokens, actions{"create": createToken, "revoke": revokeToken, "revoke-all": revokeAllTokens})
	s.route(inTenant, tenant+"/audit", showAudit, nil)
	s.mux.HandleFunc("GET "+tenant+"/usage.csv", s.visiting(inTenant, downloadUsage))
	s.mux.HandleFunc("GET "+tenant+"/logs/stream", s.visiting(inTenant, streamLogs))

	s.route(inFunction, function, showFunction, nil)
	s.route(inFunction, function+"/logs", showLogs, nil)
	s.route(inFunction, function+"/releases", showReleases, actions{"rollback": rollBack})
	s.route(inFunction, function+"/variables", showVariables, actions{"set": setVariable, "link": linkVariable, "delete": deleteVariable})
	s.route(inFunction, function+"/triggers", showTriggers, actions{
		"route": addRoute, "delete-route": deleteRoute, "schedule": addSchedule, "delete-schedule": deleteSchedule,
	})
	s.route(inFunction, function+"/call", showInvoke, actions{"call": invoke})
	s.route(inFunction, function+"/code", showCode, actions{"edit": deployEdit, "upload": deployUpload})
	s.route(inFunction, function+"/settings", showSettings, actions{"delete": deleteFunction})
	s.mux.HandleFunc("GET "+function+"/logs/stream", s.visiting(inFunction, streamLogs))
	s.mux.HandleFunc("GET "+function+"/download", s.visiting(inFunction, downloadCode))
}

func (s *server) routeOperator() {
	s.route(asOperator, "/operator", showFleet, nil)
	s.route(asOperator, "/operator/new", showNewTenant, actions{"create": createTenant})
	s.route(overTenant, "/operator/tenants/{tenant}", showTenant, actions{
		"plan": setPlan, "suspend": suspendTenant, "resume": resumeTenant, "remove": removeTenant,
	})
	s.route(asOperator, "/operator/usage", showFleetUsage, nil)
	s.route(asOperator, "/operator/plans", showPlans, nil)
	s.route(asOperator, "/operator/runtimes", showRuntimes, nil)
	s.route(asOperator, "/operator/health", showHealth, nil)
	s.route(asOperator, "/operator/tokens", showOperatorTokens, actions{"create": createOperatorToken, "revoke": revokeOperatorToken})
	s.route(asOperator, "/operator/audit", showOperatorAudit, nil)
}

// route serves a page, and the forms on it.
func (s *server) route(enter scope, path string, show func(*visit) page, forms actions) {
	s.mux.HandleFunc("GET "+path, s.visiting(enter, func(v *visit) { v.render(http.StatusOK, show(v)) }))
	if forms != nil {
		s.mux.HandleFunc("POST "+path, s.visiting(enter, func(v *visit) { v.submit(forms, show) }))
	}
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Content-Security-Policy", contentSecurityPolicy)
	header.Set("Cache-Control", "no-store")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "same-origin")
	header.Set("Cross-Origin-Opener-Policy", "same-origin")
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	switch {
	case s.URL == "":
		http.Error(w, "The console's pages are off, because it has not been told their address. Set the chart's value console.url. "+
			"The API is at "+manage.Prefix+".", http.StatusNotFound)
	case !s.isOwnHost(r.Host):
		// Functions may be served on this host too, and a cookie would reach them.
		http.Error(w, "The console is at "+s.URL, http.StatusNotFound)
	case s.crossSite.Check(r) != nil:
		http.Error(w, "This form was sent from another site, so nothing was done.", http.StatusForbidden)
	default:
		s.mux.ServeHTTP(w, r)
	}
}

func (s *server) isOwnHost(host string) bool {
	defaultPort := ":80"
	if s.isSecure() {
		defaultPort = ":443"
	}
	return strings.EqualFold(strings.TrimSuffix(host, defaultPort), strings.TrimSuffix(s.origin.Host, defaultPort))
}

func (s *server) isSecure() bool { return s.origin.Scheme == "https" }
