package tenant

import (
	"cmp"
	"context"
	"errors"
	"sync"

	authorizationv1 "k8s.io/api/authorization/v1"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/model/rights"
)

type step func(context.Context) error

// together runs steps in parallel. One's failure stops no other, so that every broken link is named at once.
func together(ctx context.Context, steps ...step) []error {
	errs := make([]error, len(steps))
	var running sync.WaitGroup
	for i, step := range steps {
		running.Go(func() { errs[i] = step(ctx) })
	}
	running.Wait()
	return errs
}

// outcome is how far provisioning came.
type outcome struct {
	// chain is nil when the grants and the NetworkPolicy are in place and proved.
	chain error
	// resources is nil when the plan's quota and defaults are.
	resources error
	// policy is the part of chain that the plan's egress depends on.
	policy error
	// console is nil when its grant is as it should be. No call depends on that, so it is no part of chain.
	console error
}

// onboard takes three round trips: the bindings, all that they allow, and the status.
func (p *reconciliation) onboard(ctx context.Context, tenant membership.Tenant) error {
	console := p.children.binding.remove(p, rights.ConsoleBinding)
	if p.Console {
		console = p.children.binding.apply(p, consoleBinding(p.namespace, p.Namespace))
	}
	var report *lodgev1.Tenant
	errs := together(ctx,
		func(ctx context.Context) (err error) {
			report, err = p.children.tenant.ensure(ctx, p, tenantObject(p.namespace))
			return err
		},
		p.children.binding.apply(p, executorBinding(p.namespace, p.Namespace)),
		p.children.binding.apply(p, fetcherBinding(p.namespace)),
		console,
	)
	noReport, noExecutor, noFetcher, noConsole := errs[0], errs[1], errs[2], errs[3]

	result := outcome{chain: errors.Join(noExecutor, noFetcher)}
	if noExecutor == nil {
		proved := !p.regranted && provisioned(report)
		result = p.provision(ctx, tenant.Plan, noFetcher == nil && !proved)
		result.chain = errors.Join(noFetcher, result.chain)
	}
	result.console = cmp.Or(noConsole, result.console)

	err := errors.Join(noReport, result.chain, result.resources, result.console)
	switch {
	case err != nil && !tenant.Suspended && p.patient():
		return err
	case noReport != nil:
		p.warn(report, explain(err))
		return err
	default:
		if result.console != nil && provisioned(report) {
			p.warn(report, explain(result.console))
		}
		return errors.Join(err, p.reportOnboarding(ctx, report, tenant, result))
	}
}

// provision does what the executor's binding allows.
func (p *reconciliation) provision(ctx context.Context, plan membership.Plan, prove bool) outcome {
	quota, limits := p.children.quota.remove(p, policyName), p.children.limits.remove(p, policyName)
	if want := resourceQuota(p.namespace, plan.Spec); want != nil {
		quota = p.applyQuota(want)
	}
	if want := limitRange(p.namespace, plan.Spec.Resources); want != nil {
		limits = p.children.limits.apply(p, want)
	}
	console := func(context.Context) error { return nil }
	if prove && p.Console {
		// One right shows that the binding has taken effect, so that a customer can deploy as soon as the Tenant is Ready.
		console = p.prove(rights.Of(rights.Console, rights.Tenant)[0], p.Namespace)
	}
	steps := []step{console, quota, limits, p.isolate(plan), p.children.account.apply(p, fetcherAccount(p.namespace))}
	if prove {
		for _, right := range rights.Of(rights.Fetcher, rights.Tenant) {
			steps = append(steps, p.prove(right, p.namespace))
		}
	}
	errs := together(ctx, steps...)
	result := outcome{console: errs[0], resources: errors.Join(errs[1:3]...), policy: errs[3], chain: errors.Join(errs[3:]...)}
	if prove && result.chain == nil && result.console == nil {
		p.regranted = false
	}
	return result
}

func (p *reconciliation) isolate(plan membership.Plan) step {
	return func(ctx context.Context) (err error) {
		n := network{home: p.Namespace, inside: p.inside, openShift: p.OpenShift}
		if limitsEgress(plan) {
			if n.apiServer, err = p.apiServer.endpoints(); err != nil {
				return err
			}
		}
		_, err = p.children.policy.ensure(ctx, p, n.policy(p.namespace, plan))
		return err
	}
}

// prove asks the API server whether an account of home really has a right. A binding
// that exists may still grant nothing, if its role is missing or was edited.
func (p *reconciliation) prove(right rights.Right, home string) step {
	return func(ctx context.Context) error {
		review := &authorizationv1.LocalSubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
			User:               right.Component.User(home),
			Groups:             rights.Groups(home),
			ResourceAttributes: right.Attributes(p.namespace),
		}}
		review.Namespace = p.namespace
		if err := p.client.Create(ctx, review); err != nil {
			return refusal("create", authorizationv1.Resource("localsubjectaccessreviews"), review, err)
		}
		if !review.Status.Allowed {
			return missing(right)
		}
		return nil
	}
}
