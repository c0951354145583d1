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
	"io"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/cli/display"
	"lodge.dev/lodge/internal/client/cluster"
)

const (
	// Answer is the body that the function gives.
	Answer = "hello from layer1"
	// DefaultTimeout leaves a node the time to pull the runtime's image.
	DefaultTimeout = 3 * time.Minute

	cleanupTimeout = 30 * time.Second
)

// ErrFailed is in the chain of every error whose cause [Run] has already printed.
var ErrFailed = errors.New("verification failed")

// Options may all be left out.
type Options struct {
	// Out gets a line for each step, and the totals.
	Out io.Writer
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
	// Curl prints a command that calls the kept function, before the totals.
	Curl bool
	// Timeout bounds each step.
	Timeout time.Duration
}

// Result tells how to call the function of a tenant that was kept.
type Result struct {
	Tenant string
	// URL is the function's address at the router that was used.
	URL string
	// Host is the Host header that the call needed, if any.
	Host string
}

// Curl returns a command that calls the function.
func (r Result) Curl() string {
	if r.Host == "" {
		return "curl " + r.URL
	}
	return fmt.Sprintf("curl -H 'Host: %s' %s", r.Host, r.URL)
}

// run is the state that the steps hand on to each other.
type run struct {
	Options
	cluster *cluster.Cluster

	namespace *corev1.Namespace
	created   bool
	tenant    *lodgev1.Tenant
	result    Result

	passed, failed int
}

// Run takes the five steps, checks that no pod of the control plane restarted, and cleans up.
func Run(ctx context.Context, config *rest.Config, opts Options) (Result, error) {
	opts.Timeout = cmp.Or(opts.Timeout, DefaultTimeout)
	opts.LodgeNamespace = cmp.Or(opts.LodgeNamespace, cluster.DefaultLodgeNamespace)
	if opts.Out == nil {
		opts.Out = io.Discard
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
	if cause == nil && r.Curl {
		r.printCurl()
	}

	fmt.Fprintf(r.Out, "PASS=%d FAIL=%d\n", r.passed, r.failed)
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
		title := fmt.Sprintf("%d. %-46s", i+1, step.title)
		if cause != nil {
			fmt.Fprintf(r.Out, "%s  %d. %s\n", display.Yellow.On(r.Out, "SKIP"), i+1, step.title)
			continue
		}
		start := time.Now()
		limited, cancel := context.WithTimeout(ctx, r.Timeout)
		detail, err := step.take(limited)
		cancel()
		if err != nil {
			cause = r.fail(fmt.Sprintf("%s %7s", title, display.Elapsed(start)), err)
			continue
		}
		r.passed++
		fmt.Fprintf(r.Out, "%s  %s %7s  %s\n", display.Green.On(r.Out, "PASS"), title, display.Elapsed(start), display.Line(detail))
	}
	return cause
}

func (r *run) printCurl() {
	result := r.result
	if r.RouterURL == "" {
		// The run's own port-forward has ended.
		fmt.Fprintf(r.Out, "Try: kubectl port-forward -n %s service/router 8888:80 &\n", r.LodgeNamespace)
		result.URL = "http://127.0.0.1:8888" + r.path()
	}
	fmt.Fprintln(r.Out, "Try:", result.Curl())
}

func (r *run) fail(title string, cause error) error {
	r.failed++
	fmt.Fprintf(r.Out, "%s  %s\n%s\n", display.Red.On(r.Out, "FAIL"), title, display.Indent("      ", cause.Error()))
	return cause
}

// cleanUp runs after an interrupt too, and deletes only what this run created.
func (r *run) cleanUp(ctx context.Context) error {
	if r.namespace == nil {
		return nil
	}
	if r.Keep || !r.created {
		fmt.Fprintf(r.Out, "Kept namespace %s.\n", r.namespace.Name)
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanupTimeout)
	defer cancel()
	if err := r.cluster.Delete(ctx, r.namespace, client.Preconditions{UID: &r.namespace.UID}); client.IgnoreNotFound(err) != nil {
		return r.fail("Delete namespace "+r.namespace.Name, err)
	}
	fmt.Fprintf(r.Out, "Deleted namespace %s.\n", r.namespace.Name)
	return nil
}
