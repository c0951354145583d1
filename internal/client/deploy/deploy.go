// Package deploy makes a function of a user's files, with rights in its namespace alone.
//
// A deploy writes only the fields that it decides, so what the user has set by
// other means stays, and a second deploy of the same files writes nothing.
package deploy

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"lodge.dev/lodge/internal/base/status"
	"lodge.dev/lodge/internal/cli/display"
	"lodge.dev/lodge/internal/client/bundle"
	"lodge.dev/lodge/internal/client/cluster"
	"lodge.dev/lodge/internal/client/gateway"
)

// Options say what to deploy. One that is left out keeps what the cluster has, or takes its default.
type Options struct {
	Path, Namespace string
	bundle.Options

	Name        string
	Environment string
	// Route is a path or a template; ending in "/*", it takes every path below.
	Route               string
	NoRoute             bool
	Methods             []string
	Secrets, ConfigMaps []string
	// Force uploads, builds and loads code that has not changed.
	Force bool

	Gateway gateway.Location
	// RouterURL is the start of the function's URL when the Tenant has none.
	RouterURL string
	// Timeout bounds one deploy.
	Timeout time.Duration
	// Progress gets a line for each step.
	Progress io.Writer
}

// Run deploys, and returns once the code is live. The URL is empty for a function without a route.
func Run(ctx context.Context, c *cluster.Cluster, opts Options) (url string, err error) {
	ctx, cancel := context.WithTimeout(ctx, opts.Timeout)
	defer cancel()
	d, err := prepare(ctx, c, opts)
	if err != nil {
		return "", err
	}
	return d.run(ctx)
}

func (d *deployment) run(ctx context.Context) (string, error) {
	start := time.Now()
	if err := d.requireReadyTenant(); err != nil {
		return "", err
	}
	if err := d.validate(ctx); err != nil {
		return "", err
	}
	// What kept the function from running may have been mended outside its files.
	if d.Force || status.Ready(&d.fn).Status == metav1.ConditionFalse {
		d.reload = rand.Text()
	}
	if d.needsUpload() {
		if err := d.upload(ctx); err != nil {
			return "", fmt.Errorf("upload: %w", err)
		}
	}
	for _, p := range d.parts() {
		if err := d.apply(ctx, p); err != nil {
			return "", err
		}
	}

	digest, err := d.awaitCode(ctx)
	if err == nil {
		err = d.awaitLive(ctx, digest)
	}
	if err == nil {
		err = d.awaitRoute(ctx)
	}
	if err != nil {
		return "", err
	}
	d.say("%s is live after %s", d.Name, display.Elapsed(start))
	if !d.routed && !d.NoRoute {
		d.say("It has no route of its name; --route gives it one.")
	}
	return d.url(), nil
}

// Change is what a deploy would do to one object.
type Change struct {
	// Object is as it would be written.
	Object client.Object
	// Summary reads like "function/hello created".
	Summary string
}

// DryRun returns what [Run] would write, and writes nothing.
func DryRun(ctx context.Context, c *cluster.Cluster, opts Options) ([]Change, error) {
	ctx, cancel := context.WithTimeout(ctx, opts.Timeout)
	defer cancel()
	d, err := prepare(ctx, c, opts)
	if err != nil {
		return nil, err
	}
	if err := d.validate(ctx); err != nil && !apierrors.IsForbidden(err) {
		return nil, err
	}
	if d.needsUpload() {
		d.archive = storedArchive("", d.digest)
	}
	var changes []Change
	for _, p := range d.parts() {
		before := p.DeepCopyObject()
		p.fill()
		changes = append(changes, Change{p.Object, p.summary(p.GetUID() == "", !equality.Semantic.DeepEqual(before, p.Object))})
	}
	return changes, nil
}

// validate has the API server judge the route first, so that a mistyped one leaves nothing half done.
func (d *deployment) validate(ctx context.Context) error {
	if !d.routed {
		return nil
	}
	route := d.route.DeepCopy()
	_, err := controllerutil.CreateOrPatch(ctx, client.NewDryRunClient(d.cluster), route, func() error { d.fillRoute(route); return nil })
	return err
}

func (d *deployment) apply(ctx context.Context, p part) error {
	var result controllerutil.OperationResult
	// Two deploys at once may both set out to create the Environment.
	err := retry.OnError(retry.DefaultRetry, apierrors.IsAlreadyExists, func() (err error) {
		result, err = controllerutil.CreateOrPatch(ctx, d.cluster, p.Object, func() error { p.fill(); return nil })
		return err
	})
	if err != nil {
		return fmt.Errorf("write %s %q: %w", p.kind, p.GetName(), err)
	}
	changed := result != controllerutil.OperationResultNone
	d.say("%s", p.summary(result == controllerutil.OperationResultCreated || (p.Object == &d.pkg && d.pkgCreated), changed))
	return nil
}

func (d *deployment) say(format string, args ...any) {
	fmt.Fprintln(d.Progress, display.Block(fmt.Sprintf(format, args...)))
}
