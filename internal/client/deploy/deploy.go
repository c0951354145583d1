// Package deploy makes a function of a user's files, with rights in its namespace alone.
//
// A deploy writes only the fields that it decides, so what the user has set by
// other means stays, and a second deploy of the same files writes nothing.
//
// A deploy that fails changes nothing that serves. The last version stands in while the
// Function and its Package change, triggers are written only once the code has
// loaded, and a failure puts everything back.
//
// Deploys of one name may run at once, and take no lock. The Package decides
// between them: a deploy goes on only while that holds the code that it found
// there or its own, and otherwise ends with [ErrOvertaken].
package deploy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/internal/client/cluster"
	"lodge.dev/lodge/internal/client/gateway"
)

// Deployer deploys to one cluster. It keeps no state, and may serve several requests at once.
type Deployer struct {
	Cluster *cluster.Cluster
	Gateway gateway.Location
	// RouterURL is the start of a function's URL when the Tenant has none.
	RouterURL string
	// Timeout bounds one deploy, and must be set.
	Timeout time.Duration
	// Customer says that the request is of someone who lacks Cluster's rights, and may name only the tenant's own Secrets and hosts.
	Customer bool
	// Report, if set, gets a request's events one at a time, and none after the call has returned.
	Report func(Event)
	// Shared, if set, remembers code between requests, which must then come one at a time.
	Shared *Shared
}

// Result is a function that is live.
type Result struct {
	Name string
	// URLs has one for each route: a path alone where the install has no public URL.
	URLs []string
	// Version is the FunctionVersion that serves, where there is one.
	Version string
	// Took counts from when the code had been packed.
	Took time.Duration
}

// Run deploys, and returns once the code is live.
func (dr Deployer) Run(ctx context.Context, request Request) (Result, error) {
	ctx, cancel := context.WithTimeout(ctx, dr.Timeout)
	defer cancel()
	d, err := dr.prepare(ctx, request)
	if err != nil {
		return Result{}, err
	}
	start := time.Now()
	for _, step := range []func(context.Context) error{
		d.requireReadyTenant, d.validate, // nothing has been written yet
		d.upload, d.begin, d.apply,
		d.awaitBuild, d.release, d.awaitLive,
		d.applyTriggers, d.awaitRoutes, d.finish,
	} {
		err := step(ctx)
		if errors.Is(err, context.DeadlineExceeded) && ctx.Err() != nil {
			err = fmt.Errorf("timed out: %w", err)
		}
		if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
			err = &TimeoutError{err}
		}
		if err != nil {
			return Result{}, errors.Join(err, d.withdrawProof(ctx), d.restore(ctx, err))
		}
	}
	result := Result{Name: d.Name, Took: time.Since(start), Version: d.awaitVersion(ctx)}
	for _, p := range d.routes {
		result.URLs = append(result.URLs, Address(cmp.Or(d.tenant.Status.URL, d.RouterURL), p.Object.(*fissionv1.HTTPTrigger)))
	}
	return result, nil
}

// Change is what a deploy would do to one object.
type Change struct {
	Applied
	// Object is as it would be written.
	Object client.Object
}

// DryRun returns what [Deployer.Run] would write, and writes nothing.
func (dr Deployer) DryRun(ctx context.Context, request Request) ([]Change, error) {
	ctx, cancel := context.WithTimeout(ctx, dr.Timeout)
	defer cancel()
	d, err := dr.prepare(ctx, request)
	if err != nil {
		return nil, err
	}
	if err := d.validate(ctx); err != nil && !apierrors.IsForbidden(err) {
		return nil, err
	}
	// A restart is no part of what the function should be.
	d.reload = ""
	if d.needsUpload() {
		d.archive = storedArchive("", d.digest)
	}
	var changes []Change
	if d.images != nil {
		changes = append(changes, Change{d.environmentPart().change(), &d.env})
	}
	for _, p := range slices.Concat([]part{d.packagePart(), d.functionPart()}, d.routes, d.schedules) {
		changes = append(changes, Change{p.change(), p.Object})
	}
	for _, p := range d.surplus {
		changes = append(changes, Change{Applied{Kind: p.kind, Name: p.GetName(), Outcome: Deleted}, p.Object})
	}
	return changes, nil
}

func (dr Deployer) report(event Event) {
	if dr.Report != nil {
		dr.Report(event)
	}
}
