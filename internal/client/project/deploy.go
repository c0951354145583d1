package project

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/internal/base/status"
	"lodge.dev/lodge/internal/client/deploy"
)

// lookTimeout bounds the look at what serves after a failure, which may have been an interrupt.
const lookTimeout = 5 * time.Second

// Deployer makes a tenant match a plan.
type Deployer struct {
	// Deployer deploys each function, within its Timeout. Its Report is not used.
	deploy.Deployer
	// Prune removes the functions that the stage made and the plan no longer has.
	Prune bool
	// Force uploads, builds and loads code that has not changed.
	Force bool
	// Progress, if set, gets each function's events.
	Progress func(function string, event deploy.Event)
}

// State is what a deploy has made of a function.
type State string

// The states.
const (
	// Live: it serves as the file describes it.
	Live State = "live"
	// Incomplete: it is live, but lacks a route that another function was to give up.
	Incomplete State = "incomplete"
	Failed     State = "failed"
	// NotTried: another failed before its turn.
	NotTried State = "not tried"
	// LeftOver: the file no longer has it, and it is still there.
	LeftOver State = "left over"
	Removed  State = "removed"
	// Interrupted: a deploy through the API was cut off, and only what serves is known.
	Interrupted State = "interrupted"
)

// Outcome is what became of one function.
type Outcome struct {
	// Result has only the name unless the function is live, and the version that still serves if there is one.
	deploy.Result
	State State
	// Serves reports whether the function answers calls, be it with earlier code.
	Serves bool
	// Unknown is true if the cluster could not be asked that.
	Unknown bool
}

// Run checks the whole plan, and then deploys one function after another until one fails.
// Without outcomes, nothing has been written. It prunes only once every function is live.
func (d Deployer) Run(ctx context.Context, plan *Plan) ([]Outcome, error) {
	d.Shared = &deploy.Shared{}
	s, err := d.survey(ctx, plan)
	if err != nil {
		return nil, err
	}
	r := &run{Deployer: d, outcomes: map[string]Outcome{}}
	for _, step := range s.steps {
		r.outcomes[step.Name] = Outcome{Result: deploy.Result{Name: step.Name}, State: NotTried}
		if r.err == nil {
			r.deploy(ctx, step.first(), len(step.givers) > 0)
		}
	}
	for _, name := range s.leftOver {
		r.outcomes[name] = Outcome{Result: deploy.Result{Name: name}, State: LeftOver}
		if r.err == nil && d.Prune {
			r.remove(ctx, client.ObjectKey{Namespace: plan.Tenant, Name: name})
		}
	}
	// A route that has been given up is taken over even after a failure, or nothing would serve it.
	for _, step := range s.steps {
		if r.outcomes[step.Name].State == Incomplete && !slices.ContainsFunc(step.givers, r.unchanged) {
			step.Force = false
			r.deploy(ctx, step.Request, false)
		}
	}

	var outcomes []Outcome
	for _, fn := range plan.Functions {
		outcomes = append(outcomes, r.outcomes[fn.Name])
	}
	for _, name := range s.leftOver {
		outcomes = append(outcomes, r.outcomes[name])
	}
	d.findWhatServes(ctx, plan.Tenant, outcomes)
	return outcomes, r.err
}

// run is the writing part of one deploy.
type run struct {
	Deployer
	outcomes map[string]Outcome
	err      error
}

func (r *run) deploy(ctx context.Context, request deploy.Request, lacksRoutes bool) {
	deployer := r.Deployer.Deployer
	deployer.Report = func(event deploy.Event) { r.report(request.Name, event) }
	result, err := deployer.Run(ctx, request)
	outcome := Outcome{Result: result, State: Live, Serves: true}
	if err != nil {
		outcome = Outcome{Result: deploy.Result{Name: request.Name}, State: Failed}
		if !slices.Contains(strings.Fields(err.Error()), request.Name) {
			err = fmt.Errorf("%s: %w", request.Name, err)
		}
		r.err = errors.Join(r.err, err)
	} else if lacksRoutes {
		outcome.State = Incomplete
	}
	r.outcomes[request.Name] = outcome
}

func (r *run) remove(ctx context.Context, key client.ObjectKey) {
	ctx, cancel := context.WithTimeout(ctx, r.Timeout)
	defer cancel()
	if _, err := deploy.Remove(ctx, r.Cluster, key, func(event deploy.Event) { r.report(key.Name, event) }); err != nil {
		r.err = fmt.Errorf("remove %s: %w", key.Name, err)
		return
	}
	r.outcomes[key.Name] = Outcome{Result: deploy.Result{Name: key.Name}, State: Removed}
}

// unchanged reports whether a function still has the routes that it had.
func (r *run) unchanged(function string) bool {
	return slices.Contains([]State{Failed, NotTried, LeftOver}, r.outcomes[function].State)
}

// findWhatServes asks the cluster about the functions that this deploy has not made live.
func (d Deployer) findWhatServes(ctx context.Context, tenant string, outcomes []Outcome) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lookTimeout)
	defer cancel()
	for i := range outcomes {
		var fn fissionv1.Function
		outcome := &outcomes[i]
		if outcome.Serves || outcome.State == Removed {
			continue
		}
		err := d.Cluster.Get(ctx, client.ObjectKey{Namespace: tenant, Name: outcome.Name}, &fn)
		outcome.Unknown, outcome.Version = client.IgnoreNotFound(err) != nil, fn.Status.Version
		outcome.Serves = fn.Status.Version != "" || status.Ready(&fn).Status == metav1.ConditionTrue
	}
}

// Preview is what a deploy would do.
type Preview struct {
	Changes []deploy.Change
	// LeftOver are the functions that pruning removes.
	LeftOver []string
}

// DryRun checks all that [Deployer.Run] does, and writes nothing.
func (d Deployer) DryRun(ctx context.Context, plan *Plan) (Preview, error) {
	d.Shared = &deploy.Shared{}
	s, err := d.survey(ctx, plan)
	if err != nil {
		return Preview{}, err
	}
	preview := Preview{LeftOver: s.leftOver}
	for _, step := range s.steps {
		for _, change := range step.changes {
			// Functions of one language share their Environment.
			if !slices.ContainsFunc(preview.Changes, func(known deploy.Change) bool { return known.Applied == change.Applied }) {
				preview.Changes = append(preview.Changes, change)
			}
		}
		if len(step.givers) > 0 {
			d.report(step.Name, deploy.Warning{Text: fmt.Sprintf("it would also take over routes of %s", strings.Join(slices.Compact(step.givers), " and "))})
		}
	}
	return preview, nil
}

func (d Deployer) report(function string, event deploy.Event) {
	if d.Progress != nil {
		d.Progress(function, event)
	}
}
