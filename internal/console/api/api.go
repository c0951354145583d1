// Package api serves the management API.
//
// Every operation passes through [Server.admit] before its request is even parsed: the
// credential, the tenant, the role, the rate, and the audit log, in that order. So a handler
// never checks rights, and a tenant that is not the caller's looks like one that does not exist.
package api

import (
	"context"
	"log/slog"
	"net/http"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/util/rand"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/kube"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/client/cluster"
	"lodge.dev/lodge/internal/client/gateway"
	"lodge.dev/lodge/internal/console/intake"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/protocol/account"
	"lodge.dev/lodge/internal/protocol/manage"
)

// Config is what the API works with.
type Config struct {
	// Cluster has the console's own rights.
	Cluster *cluster.Cluster
	Gateway gateway.Location

	Directory *membership.Directory
	Tenants   kube.View[*lodgev1.Tenant]
	Plans     kube.View[*lodgev1.TenantPlan]

	// Accounts also tells where storage is, and has the HTTP client that storage admits.
	Accounts account.Client
	// Identify returns who holds a secret, or a problem with the status 401.
	Identify func(ctx context.Context, secret string) (manage.Identity, error)

	// CreateTenants is true if the install has given the console that right.
	CreateTenants bool
	// Runtimes are the install's catalogue, and Routers is how many it is to have.
	Runtimes map[string]lodgev1.RuntimeImages
	Routers  int

	// ConsoleURL is where people open the pages, if that is known.
	ConsoleURL string
	// Stopping ends the streams that would otherwise last for ever.
	Stopping <-chan struct{}

	Log     *slog.Logger
	Metrics prometheus.Registerer
}

// Server is the API.
type Server struct {
	Config

	mux      *http.ServeMux
	huma     huma.API
	throttle *throttle
	intake   *intake.Intake
	recent   *recentCalls
	requests *prometheus.CounterVec
}

// New returns the API, with every operation.
func New(config Config) *Server {
	s := &Server{Config: config, mux: http.NewServeMux(), throttle: newThrottle(), intake: intake.New()}
	s.requests = prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: "lodge_console_requests_total", Help: "Requests to the management API.",
	}, []string{"operation", "code"})
	s.Metrics.MustRegister(s.requests)
	s.huma = humago.New(s.mux, description())

	// tokens and the audit log
	s.serveTokens()
	s.serveAudit()

	// functions
	s.serveFunctions()
	s.serveInvocations()
	s.serveReleases()
	s.serveTriggers()
	s.serveKeys()
	s.serveVariables()
	s.serveSecrets()
	s.serveLogs()
	s.serveCalls()
	s.serveTopics()

	// deploys
	s.serveCode()
	s.serveDeploys()

	// domains
	s.serveDomains()

	// tenants and the platform
	s.serveTenants()
	s.servePlatform()

	// usage
	s.serveUsage()

	s.mux.HandleFunc("GET "+manage.PathDescription, s.describe)
	s.mux.HandleFunc("/", s.unknown)
	return s
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set(problem.HeaderRequestID, rand.String(20))
	header.Set("Cache-Control", "no-store")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Content-Security-Policy", "default-src 'none'; frame-ancestors 'none'; sandbox")
	s.mux.ServeHTTP(w, r)
}

// unknown answers what no operation takes.
func (s *Server) unknown(w http.ResponseWriter, r *http.Request) {
	var allowed []string
	for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodDelete} {
		other := r.Clone(r.Context())
		other.Method = method
		if _, pattern := s.mux.Handler(other); pattern != "/" {
			allowed = append(allowed, method)
		}
	}
	if len(allowed) == 0 {
		refuse(w, notFound("the API has no such path; see %s", manage.PathDescription))
		return
	}
	w.Header()["Allow"] = allowed
	refuse(w, manage.Errorf(http.StatusMethodNotAllowed, lodgev1.ReasonMethodNotAllowed, "this path takes %v", allowed))
}
