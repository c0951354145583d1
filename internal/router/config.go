package router

import (
	"log/slog"
	"net"
	"net/netip"
	"time"

	"go.opentelemetry.io/otel/trace"
	"k8s.io/client-go/rest"

	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/router/login"
)

// Config configures a router.
type Config struct {
	REST *rest.Config
	// Namespace is Lodge's own.
	Namespace string
	Rules     membership.Rules
	Log       *slog.Logger

	// Public serves triggers. Internal adds calls by name, Gateway serves the CLI, and
	// Mesh Lodge's other processes. Metrics has health too. Run closes them all.
	Public, Internal, Gateway, Mesh, Metrics net.Listener
	// AdvertiseHost is where the executor and other routers reach Mesh. It defaults to loopback.
	AdvertiseHost string
	// StorageMesh takes usage records, uploads and all that lives in the database. Without it there are none of them.
	StorageMesh string

	// SharedHost serves routes also on hosts that belong to no tenant.
	SharedHost bool
	// DistrustLoopback is for a pod in which a proxy makes every call come from 127.0.0.1.
	DistrustLoopback bool
	// TrustedProxies are the callers whose forwarding headers are kept.
	TrustedProxies []netip.Prefix
	Login          login.Config
	// NoFastPath leaves every request and answer to net/http.
	NoFastPath bool
	// Tracer is nil when tracing is off.
	Tracer trace.Tracer

	// IdleTimeout is how long a caller's connection stays open between calls: ops.IdleTimeout if zero.
	IdleTimeout time.Duration
	// DrainDelay is how long a stopping router goes on accepting calls, while load balancers forget it.
	DrainDelay time.Duration
	// DrainTimeout is how long its calls then have to finish: DefaultDrainTimeout if zero.
	DrainTimeout time.Duration
}

// The usual times of draining.
const (
	DefaultDrainDelay   = 5 * time.Second
	DefaultDrainTimeout = 90 * time.Second
)
