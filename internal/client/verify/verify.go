// Package verify proves Lodge's promise on a cluster: a namespace that is
// labelled serves a function, and nothing restarts.
//
// Each run has a namespace and a path of its own, so runs do not disturb each
// other or any tenant, and none can pass on another's answer.
package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/client/cluster"
)

const (
	// Answer is the body that the function gives.
	Answer = "hello from layer1"
	// DefaultTimeout leaves a node the time to pull the runtime's image.
	DefaultTimeout = 3 * time.Minute

	cleanupTimeout = 30 * time.Second
)

// ErrFailed is in the chain of every error whose cause [Run] has already reported.
var ErrFailed = errors.New("verification failed")

// Options may all be left out.
type Options struct {
	// Report gets each event as it happens.
	Report func(Event)
	// RouterURL is the public router. Without it, a port-forward is opened.
	RouterURL string
	// Token is from the router's login, if that is on.
	Token string
	// LodgeNamespace holds the control plane's pods.
	LodgeNamespace string
	// Image is the runtime. Without it, one of the Tenant's status.runtimes is used.
	Image string
	// Language is binary, node or python. Without it, the image's name tells.
	Language string
	// Tenant names the namespace, in place of a random name. One that exists is
	// refused, unless an earlier run kept it; then it is used again, and stays.
	Tenant string
	// Keep leaves the tenant serving.
	Keep bool
	// Timeout bounds each step.
	Timeout time.Duration
}

// Result has the totals, and tells how to call the function of a tenant that was kept.
type Result struct {
	Passed, Failed int

	Tenant string
	// URL is the function's address at the router that was used, and Path the end of it.
	URL, Path string
	// Host is the Host header that the call needed, if any.
	Host string
}

// run is the state that the steps hand on to each other.
type run struct {
	Options
	cluster *cluster.Cluster

	namespace *corev1.Namespace
	created   bool
	tenant    *lodgev1.Tenant
	result    Result
}

// Run takes the five steps, checks that no pod of the control plane restarted, and cleans up.
func Run(ctx context.Context, config *rest.Config, opts Options) (Result, error) {
	opts.Timeout = cmp.Or(opts.Timeout, DefaultTimeout)
	opts.LodgeNamespace = cmp.Or(opts.LodgeNamespace, cluster.DefaultLodgeNamespace)
	if opts.Report == nil {
		opts.Report = func(Event) {}
	}
	if err := opts.check(); err != nil {
		return Result{}, err
	}
	c, err := cluster.New(config)
	if err != nil {
		return Result{}, err
	}
	r := &run{Options: opts, cluster: c}

	before, err := r.controlPlane(ctx)
	if err != nil {
		return Result{}, err
	}
	cause := r.takeSteps(ctx)
	if ctx.Err() == nil {
		cause = errors.Join(cause, r.checkRestarts(ctx, before))
	}
	cause = errors.Join(cause, r.cleanUp(ctx))
	if cause != nil {
		return r.result, fmt.Errorf("%w: %w", ErrFailed, cause)
	}
	return r.result, nil
}

func (r *run) takeSteps(ctx context.Context) error {
	steps := []struct {
		title string
		take  func(context.Context) (detail string, err error)
	}{
		{"Create a namespace", r.createNamespace},
		{"Label it fission.io/managed=true", r.label},
		{"Lodge picks it up", r.awaitTenant},
		{"Create an Environment, a Function and a route", r.createObjects},
		{"The router answers", r.call},
	}
	var cause error
	for i, step := range steps {
		if cause != nil {
			r.Report(Step{Number: i + 1, Title: step.title, Skipped: true})
			continue
		}
		start := time.Now()
		limited, cancel := context.WithTimeout(ctx, r.Timeout)
		detail, err := step.take(limited)
		cancel()
		if cause = err; err != nil {
			r.result.Failed++
		} else {
			r.result.Passed++
		}
		r.Report(Step{Number: i + 1, Title: step.title, Took: time.Since(start), Detail: detail, Err: err})
	}
	return cause
}

func (r *run) fail(title string, cause error) error {
	r.result.Failed++
	r.Report(Fault{Title: title, Err: cause})
	return cause
}

// cleanUp runs after an interrupt too, and deletes only what this run created.
func (r *run) cleanUp(ctx context.Context) error {
	if r.namespace == nil {
		return nil
	}
	if r.Keep || !r.created {
		r.Report(CleanedUp{Namespace: r.namespace.Name, Kept: true})
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanupTimeout)
	defer cancel()
	if err := r.cluster.Delete(ctx, r.namespace, client.Preconditions{UID: &r.namespace.UID}); client.IgnoreNotFound(err) != nil {
		return r.fail("Delete namespace "+r.namespace.Name, err)
	}
	r.Report(CleanedUp{Namespace: r.namespace.Name})
	return nil
}
