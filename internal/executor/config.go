package executor

import (
	"cmp"
	"log/slog"
	"net"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/executor/domain"
	"lodge.dev/lodge/internal/executor/trigger/ingress"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/model/podspec"
)

// What the command line and the chart default to.
const (
	DefaultSpareBudget = 100
	DefaultSpareIdle   = 10 * time.Minute
	DefaultMaxStarting = 8

	DefaultSharedSpares      = 4
	DefaultSharedSpareBudget = 60
)

// Config is all that an executor needs to run.
type Config struct {
	REST *rest.Config
	// Namespace is Lodge's own.
	Namespace string
	Rules     membership.Rules
	Log       *slog.Logger

	// Announce hears from new fetchers, Mesh from routers. Run closes all three.
	Announce, Mesh, Metrics net.Listener
	// AdvertiseHost is where others reach those listeners.
	AdvertiseHost string

	FetcherImage string
	PullPolicy   corev1.PullPolicy
	// Platform is what the cluster needs of the pods that Lodge makes.
	Platform podspec.Platform
	// ConnectorImage is that of Lodge's servers. Without it, no broker is consumed.
	ConnectorImage string
	// KafkaBrokers are those of triggers with mqtkind fission, separated by commas.
	KafkaBrokers string
	// SpareBudget is the most spare pods in the cluster.
	SpareBudget int
	// SpareIdle is how long an Environment keeps its spares after its last call.
	SpareIdle time.Duration
	// SharedSpares is how many a quiet shared pool has, and SharedSpareBudget the most in all of them.
	SharedSpares, SharedSpareBudget int
	// MaxStarting is the most pool pods that one tenant has starting at once.
	MaxStarting int
	// ClusterStarts is the same for all tenants' pods together. Zero means as many as the cluster is found to take.
	ClusterStarts int
	// BuildTimeout bounds a build and MaxBuilds the builds at once in the cluster. Zero means the default.
	BuildTimeout time.Duration
	MaxBuilds    int
	// ArchiveSweep is how often storage is asked for lost archives. Zero means the default.
	ArchiveSweep time.Duration

	// Console has onboarding bind the console's role in each tenant, and each Tenant keep a summary.
	Console bool
	// SharedHost must be the same as the routers', so that status tells what they do.
	SharedHost bool
	// StorageURL is where pods reach archives, StorageMesh where Lodge reaches storage.
	StorageURL, StorageMesh string
	// InternalURL is where pods call functions by name. Empty means the Service router-internal in Namespace.
	InternalURL string
	// PublicURL, GatewayURL and Runtimes are shown to tenants.
	PublicURL, GatewayURL string
	Runtimes              map[string]lodgev1.RuntimeImages
	// ClusterCIDRs are what a plan with External egress keeps pods from reaching.
	ClusterCIDRs []string
	// Ingress bounds what createingress may ask for.
	Ingress ingress.Policy
	// Domains says how custom domains are checked and exposed.
	Domains domain.Policy
}

// advertised returns the address at which others reach listener.
func (c *Config) advertised(listener net.Listener) string {
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	return net.JoinHostPort(c.AdvertiseHost, port)
}

func (c *Config) internalURL() string {
	return cmp.Or(c.InternalURL, "http://router-internal."+c.Namespace+":8889")
}
