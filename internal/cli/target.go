package cli

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/base/status"
	"lodge.dev/lodge/internal/client/calls"
	"lodge.dev/lodge/internal/client/cluster"
	"lodge.dev/lodge/internal/client/deploy"
	"lodge.dev/lodge/internal/client/function"
	"lodge.dev/lodge/internal/client/gateway"
	"lodge.dev/lodge/internal/client/key"
	"lodge.dev/lodge/internal/client/logs"
	"lodge.dev/lodge/internal/client/release"
	"lodge.dev/lodge/internal/client/remote"
	"lodge.dev/lodge/internal/client/secret"
	"lodge.dev/lodge/internal/client/topic"
	"lodge.dev/lodge/internal/protocol/delivery"
	"lodge.dev/lodge/internal/protocol/manage"
)

// target is the tenant that a command works on, through a kubeconfig or with a token.
type target interface {
	name() string
	// check fails early for what is no tenant.
	check(context.Context) error
	functions(context.Context) ([]manage.Function, error)
	delete(ctx context.Context, function string) (manage.Removal, error)
	invoke(context.Context, gateway.Location, gateway.Call) (*http.Response, error)
	logs(ctx context.Context, opts logs.Options, follow bool) error
	releases(function string) releaseHistory
	keys(function, route string) keyRing
	secrets() secretStore
	calls(context.Context, gateway.Location) (callQueue, error)
	topics(context.Context, gateway.Location) (topicStore, error)
}

type releaseHistory interface {
	List(context.Context) ([]manage.Release, error)
	Versioning(context.Context) (manage.Versioning, error)
	Get(ctx context.Context, version string) (manage.Release, error)
	Rollback(ctx context.Context, version string, timeout time.Duration) (manage.RolledBack, error)
}

type keyRing interface {
	List(context.Context) (manage.Keys, error)
	Create(ctx context.Context, name string) (manage.IssuedKey, error)
	Revoke(ctx context.Context, name string, mayOpen bool) (manage.Key, error)
}

type secretStore interface {
	List(context.Context) ([]manage.Secret, error)
	Set(ctx context.Context, name string, values map[string][]byte) (manage.Written, error)
	Delete(ctx context.Context, name, key string, force bool) (usedBy []string, err error)
}

type callQueue interface {
	calls.Pager
	Get(ctx context.Context, id string) (delivery.Call, error)
	Cancel(ctx context.Context, id string) (delivery.Call, error)
	Redrive(ctx context.Context, id string) (delivery.Call, error)
}

type topicStore interface {
	List(context.Context) ([]delivery.Topic, error)
	Publish(context.Context, delivery.Event) (delivery.Published, error)
	Peek(ctx context.Context, topic string, limit int, before int64) (delivery.Peek, error)
	Purge(ctx context.Context, topic string) (int64, error)
}

// target chooses the way to the tenant. With a token, it refuses these flags.
func (k *kubeFlags) target(cmd *cobra.Command, needKubeconfig ...string) (target, error) {
	api, err := k.session(cmd, needKubeconfig...)
	if err != nil {
		return nil, err
	}
	if api != nil {
		in, err := api.In()
		return remoteTarget{remote.Tenant{Client: api.Client, InTenant: in}}, err
	}
	c, namespace, err := k.connect()
	return directTarget{c, namespace}, err
}

// directTarget is a namespace of a cluster.
type directTarget struct {
	cluster   *cluster.Cluster
	namespace string
}

func (t directTarget) name() string { return t.namespace }

func (t directTarget) key(function string) client.ObjectKey {
	return client.ObjectKey{Namespace: t.namespace, Name: function}
}

func (t directTarget) check(ctx context.Context) error {
	_, err := t.cluster.Tenant(ctx, t.namespace)
	return err
}

func (t directTarget) functions(ctx context.Context) ([]manage.Function, error) {
	return function.Catalog{Cluster: t.cluster, Namespace: t.namespace}.List(ctx)
}

func (t directTarget) delete(ctx context.Context, function string) (manage.Removal, error) {
	return deploy.Delete(ctx, t.cluster, t.key(function))
}

func (t directTarget) invoke(ctx context.Context, at gateway.Location, call gateway.Call) (*http.Response, error) {
	tenant, err := t.cluster.Tenant(ctx, t.namespace)
	if err != nil {
		return nil, err
	}
	g, err := gateway.New(t.cluster, tenant, at)
	if err != nil {
		return nil, err
	}
	resp, err := g.Invoke(ctx, call)
	if ready := status.Ready(tenant); err != nil && problem.As(err) == nil && ready.Status == metav1.ConditionFalse {
		err = fmt.Errorf("%w\ntenant %q is not ready: %s", err, t.namespace, cluster.Cause(&ready))
	}
	return resp, err
}

func (t directTarget) logs(ctx context.Context, opts logs.Options, follow bool) error {
	if follow {
		return logs.Follow(ctx, t.cluster, opts)
	}
	return logs.Read(ctx, t.cluster, opts)
}

func (t directTarget) releases(function string) releaseHistory {
	return release.Releases{Cluster: t.cluster, Function: t.key(function)}
}

func (t directTarget) keys(function, route string) keyRing {
	return key.Ring{Cluster: t.cluster, Namespace: t.namespace, Function: function, Route: route}
}

func (t directTarget) secrets() secretStore {
	return secret.Store{Client: t.cluster, Namespace: t.namespace}
}

func (t directTarget) gateway(ctx context.Context, at gateway.Location) (*gateway.Client, error) {
	tenant, err := t.cluster.Tenant(ctx, t.namespace)
	if err != nil {
		return nil, err
	}
	return gateway.New(t.cluster, tenant, at)
}

func (t directTarget) calls(ctx context.Context, at gateway.Location) (callQueue, error) {
	g, err := t.gateway(ctx, at)
	return calls.Client{Gateway: g}, err
}

func (t directTarget) topics(ctx context.Context, at gateway.Location) (topicStore, error) {
	g, err := t.gateway(ctx, at)
	return topic.Client{Gateway: g}, err
}

// remoteTarget is a tenant of the management API, which knows for itself where the gateway is.
type remoteTarget struct{ api remote.Tenant }

func (t remoteTarget) name() string { return t.api.Tenant }

// check has nothing to add to the session, which has had its token accepted.
func (remoteTarget) check(context.Context) error { return nil }

func (t remoteTarget) functions(ctx context.Context) ([]manage.Function, error) {
	return t.api.Functions(ctx)
}

func (t remoteTarget) delete(ctx context.Context, function string) (manage.Removal, error) {
	return manage.Call(ctx, t.api.Client, manage.DeleteFunction{InFunction: t.api.Function(function)})
}

func (t remoteTarget) invoke(ctx context.Context, _ gateway.Location, call gateway.Call) (*http.Response, error) {
	return t.api.Invoke(ctx, call)
}

func (t remoteTarget) logs(ctx context.Context, opts logs.Options, follow bool) error {
	return t.api.Logs(ctx, opts, follow)
}

func (t remoteTarget) releases(function string) releaseHistory {
	return remote.Releases{Client: t.api.Client, InFunction: t.api.Function(function)}
}

func (t remoteTarget) keys(function, route string) keyRing {
	return remote.Keys{Client: t.api.Client, InFunction: t.api.Function(function), Route: route}
}

func (t remoteTarget) secrets() secretStore { return remote.Secrets(t.api) }

func (t remoteTarget) calls(context.Context, gateway.Location) (callQueue, error) {
	return remote.Calls(t.api), nil
}

func (t remoteTarget) topics(context.Context, gateway.Location) (topicStore, error) {
	return remote.Topics(t.api), nil
}
