package project

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/internal/client/deploy"
	"lodge.dev/lodge/internal/model/routing"
)

// step is the deploy of one function.
type step struct {
	Function
	// free are its routes without those that it takes over from givers, which are functions of the same stage.
	free   []deploy.Route
	givers []string
	// changes are what it is expected to write.
	changes []deploy.Change
}

// survey is what it takes to get from the tenant as it is to a plan.
type survey struct {
	*Plan
	mistakes
	steps []step
	// leftOver are the functions that the stage made, and no longer has.
	leftOver []string
}

// survey reads the code and the tenant, has each deploy checked, and writes nothing.
func (d Deployer) survey(ctx context.Context, plan *Plan) (*survey, error) {
	ctx, cancel := context.WithTimeout(ctx, d.Timeout)
	defer cancel()
	if _, err := d.Cluster.Tenant(ctx, plan.Tenant); err != nil {
		return nil, err
	}
	var (
		functions fissionv1.FunctionList
		routes    fissionv1.HTTPTriggerList
	)
	in := client.InNamespace(plan.Tenant)
	if err := errors.Join(d.Cluster.List(ctx, &functions, in), d.Cluster.List(ctx, &routes, in)); err != nil {
		return nil, err
	}
	s := &survey{Plan: plan}
	for _, existing := range functions.Items {
		i := slices.IndexFunc(plan.Functions, func(fn Function) bool { return fn.Name == existing.Name })
		switch {
		case i < 0 && plan.made(&existing):
			s.leftOver = append(s.leftOver, existing.Name)
		case i >= 0 && !plan.made(&existing):
			if err := adoptable(&existing); err != nil {
				s.note(plan.Functions[i].Line, err)
			} else {
				d.report(existing.Name, deploy.Warning{Text: "it was deployed by itself; the project takes it over, and replaces its routes and settings"})
			}
		}
	}
	if err := s.err(); err != nil {
		return nil, err
	}

	for _, fn := range plan.Functions {
		fn.Namespace, fn.Force = plan.Tenant, d.Force
		next := s.stepOf(fn, routes.Items, d.Prune)
		checker := d.Deployer
		checker.Report = func(event deploy.Event) { d.report(fn.Name, event) }
		var err error
		next.changes, err = checker.DryRun(ctx, next.first())
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		s.blame(fn, err)
		s.steps = append(s.steps, next)
	}
	// No function gives up a route before the one that takes it is live.
	slices.SortStableFunc(s.steps, func(a, b step) int { return min(len(b.givers), 1) - min(len(a.givers), 1) })
	return s, s.err()
}

// first is the step's request as long as the givers have their routes.
func (s step) first() deploy.Request {
	request := s.Request
	request.Routes = s.free
	return request
}

func (p *Plan) made(obj metav1.Object) bool {
	return labels.SelectorFromSet(p.Labels()).Matches(labels.Set(obj.GetLabels()))
}

// adoptable refuses a function that is someone else's to describe.
func adoptable(fn *fissionv1.Function) error {
	const otherwise = "give this one another name, stage or tenant, or remove that one with: lodge delete"
	switch owner := fn.Labels[LabelProject]; {
	case owner != "":
		return fmt.Errorf("function %s belongs to %s; %s %[1]s -n %[4]s", fn.Name, Describe(owner, fn.Labels[LabelStage]), otherwise, fn.Namespace)
	case !deploy.Made(fn):
		return fmt.Errorf("function %s exists, and no deploy made it; %s %[1]s -n %[3]s", fn.Name, otherwise, fn.Namespace)
	default:
		return nil
	}
}

// Describe names a project and its stage for people.
func Describe(project, stage string) string {
	if stage == "" {
		return "project " + project
	}
	return fmt.Sprintf("stage %s of project %s", stage, project)
}

// stepOf finds who has a function's routes now.
func (s *survey) stepOf(fn Function, existing []fissionv1.HTTPTrigger, prune bool) step {
	next := step{Function: fn}
	for i, route := range fn.Routes {
		wanted, free := route.Trigger(fn.Name), true
		for _, held := range existing {
			holders := deploy.Targets(&held)
			if slices.Contains(holders, fn.Name) || len(routing.Contested(wanted, &held)) == 0 {
				continue
			}
			free, next.givers = false, append(next.givers, holders...)
			switch line := fn.RouteLines[i]; {
			case !s.made(&held):
				s.notef(line, "route %s is taken by function %s, which is no part of %s", route.Path, strings.Join(holders, " and "), Describe(s.Project, s.Stage))
			case len(held.Spec.APIKeys) > 0:
				s.notef(line, "route %s of %s has API keys, which would not move to %s; deploy without the route first", route.Path, holders[0], fn.Name)
			case slices.Contains(s.leftOver, holders[0]) && !prune:
				s.notef(line, "route %s is taken by %s, which the file no longer has; deploy with --prune", route.Path, holders[0])
			}
		}
		if free {
			next.free = append(next.free, route)
		}
	}
	// Keys are kept on routes, and for a moment it would have none.
	closed := slices.ContainsFunc(existing, func(held fissionv1.HTTPTrigger) bool {
		return len(held.Spec.APIKeys) > 0 && slices.Contains(deploy.Targets(&held), fn.Name)
	})
	if closed && len(next.givers) > 0 && len(next.free) == 0 {
		s.notef(fn.Line, "%s would lose its API keys while it waits for the route of %s; let it keep one of its own for this deploy", fn.Name, next.givers[0])
	}
	return next
}
