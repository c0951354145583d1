// Package courier deploys through the management API, as the packages deploy and project do through a cluster.
//
// Code is packed here, to the same bytes as for a cluster, so nothing that is left out of it leaves the
// user's machine. The console does the rest, and reads the request and writes its events with this package too.
package courier

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"lodge.dev/lodge/internal/client/bundle"
	"lodge.dev/lodge/internal/client/deploy"
	"lodge.dev/lodge/internal/client/project"
	"lodge.dev/lodge/internal/protocol/manage"
)

// Courier is what both kinds of deploy need.
type Courier struct {
	API manage.Client
	// Timeout bounds the deploy of one function.
	Timeout time.Duration
	// Manifests gives each change of a dry run its object.
	Manifests bool
}

// Function is a [deploy.Deployer] through the API.
type Function struct {
	Courier
	Report func(deploy.Event)
}

// Run is [deploy.Deployer.Run].
func (f Function) Run(ctx context.Context, request deploy.Request) (deploy.Result, error) {
	t, err := f.deliver(ctx, request, false)
	if err != nil {
		return deploy.Result{}, err
	}
	if len(t.outcomes) != 1 {
		return deploy.Result{}, fmt.Errorf("%s has not said how the deploy ended", f.API.URL)
	}
	return t.outcomes[0].Result, nil
}

// DryRun is [deploy.Deployer.DryRun].
func (f Function) DryRun(ctx context.Context, request deploy.Request) ([]deploy.Change, error) {
	t, err := f.deliver(ctx, request, true)
	return t.changes, err
}

func (f Function) deliver(ctx context.Context, request deploy.Request, dryRun bool) (*trip, error) {
	if request.Name != "" {
		request.Origin = deploy.Origin{}
	}
	request.Name = cmp.Or(request.Name, bundle.Name(request.Code))
	t := &trip{
		Courier: f.Courier, tenant: request.Namespace, dryRun: dryRun, functions: []project.Function{{Request: request}},
		spec: manage.DeploySpec{Force: request.Force}, report: func(_ string, event deploy.Event) { f.Report(event) },
	}
	err := t.run(ctx, func(faults []error) error { return faults[0] })
	if refusal, ok := errors.AsType[*manage.Error](err); ok && refusal.Reason == manage.ReasonInvalidCode {
		err = &bundle.Error{Err: err}
	}
	return t, err
}

// Project is a [project.Deployer] through the API.
type Project struct {
	Courier
	Prune, Force bool
	Progress     func(function string, event deploy.Event)
}

// Run is [project.Deployer.Run]. If the connection is lost, each outcome says only what is known.
func (p Project) Run(ctx context.Context, plan *project.Plan) ([]project.Outcome, error) {
	t, err := p.deliver(ctx, plan, false)
	return t.outcomes, err
}

// DryRun is [project.Deployer.DryRun].
func (p Project) DryRun(ctx context.Context, plan *project.Plan) (project.Preview, error) {
	t, err := p.deliver(ctx, plan, true)
	preview := project.Preview{Changes: t.changes}
	for _, outcome := range t.outcomes {
		preview.LeftOver = append(preview.LeftOver, outcome.Name)
	}
	return preview, err
}

func (p Project) deliver(ctx context.Context, plan *project.Plan, dryRun bool) (*trip, error) {
	t := &trip{
		Courier: p.Courier, tenant: plan.Tenant, dryRun: dryRun, functions: append([]project.Function{}, plan.Functions...), report: p.Progress,
		spec: manage.DeploySpec{Force: p.Force, Project: &manage.ProjectSpec{Name: plan.Project, Stage: plan.Stage, Prune: p.Prune}},
	}
	return t, t.run(ctx, plan.Blame)
}

// trip is one deploy.
type trip struct {
	Courier
	tenant    string
	dryRun    bool
	functions []project.Function
	spec      manage.DeploySpec
	report    func(function string, event deploy.Event)

	// intents and standings have one for each function.
	intents   []manage.Intent
	standings []manage.Standing

	// current is the function of the last event about a change, and changed whether that has been written.
	current  string
	changed  bool
	changes  []deploy.Change
	outcomes []project.Outcome
}

// run packs and sends. Blame words the faults of the functions, of which it gets one or nil for each.
func (t *trip) run(ctx context.Context, blame func(faults []error) error) error {
	if t.Timeout <= 0 || t.Timeout > manage.MaxDeploySeconds*time.Second {
		return fmt.Errorf("with a token, the timeout must be above 0 and at most %v", manage.MaxDeploySeconds*time.Second)
	}
	faults, err := t.pack(ctx)
	if err != nil {
		return err
	}
	if err := blame(faults); err != nil {
		return err
	}
	t.spec.TimeoutSeconds, t.spec.Manifests = t.Timeout.Seconds(), t.Manifests
	arrived, err := t.sendInTurn(ctx)
	if _, refused := errors.AsType[*manage.Error](err); err == nil || refused || t.dryRun || !arrived {
		return err
	}
	return errors.Join(err, t.awaitUndoing(ctx))
}

func (t *trip) take(news manage.DeployEvent) {
	switch event := eventOf(news); {
	case news.Type == typeChange:
		t.changes = append(t.changes, deploy.Change{Applied: appliedOf(news), Object: &unstructured.Unstructured{Object: news.Manifest}})
	case news.Type == typeOutcome && news.Result != nil:
		t.outcomes = append(t.outcomes, outcomeOf(news.Function, news.Result))
	case news.Type == typeWarning:
		t.report(news.Function, event)
	case event != nil:
		if t.current != news.Function || news.Type == typeRestored {
			t.current, t.changed = news.Function, false
		}
		t.changed = t.changed || news.Outcome == string(deploy.Configured)
		t.report(news.Function, event)
	}
}
