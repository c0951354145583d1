// Package doctor walks the chain from the install to a route, and names each
// link that is broken, with its cause and its remedy.
//
// It changes nothing, unless it is asked to probe the network. It judges objects itself as well as by their status, so it
// works while the executor is down, and it reports what the user's rights keep
// it from checking rather than skipping it in silence.
package doctor

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"lodge.dev/lodge/internal/base/kube"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/client/cluster"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/protocol/manage"
	"lodge.dev/lodge/internal/protocol/stock"
)

// Verdict is what a check found.
type Verdict = string

// The verdicts. Only a fault makes a report unhealthy.
const (
	OK      Verdict = "ok"
	Warning Verdict = "warning"
	Fault   Verdict = "fault"
	Skipped Verdict = "skipped"
)

// The links of the chain, beside those that are named after a kind.
const (
	linkAPI        = "API server"
	linkCRDs       = "CRDs"
	linkComponent  = "component"
	linkRights     = "rights"
	linkLabel      = "label"
	linkGrants     = "grants"
	linkPlan       = "plan"
	linkQuota      = "quota"
	linkSuspension = "suspension"
	linkMigration  = "migration"
)

// Check is the verdict on one link. Its reason, for a fault or a warning, is a key of [Remedies].
type Check = manage.Check

// Report lists checks in the order of the chain, so the first fault is the one to mend first.
type Report manage.Diagnosis

// Count returns how many checks have a verdict.
func (r Report) Count(verdict Verdict) (n int) {
	for _, check := range r.Checks {
		if check.Verdict == verdict {
			n++
		}
	}
	return n
}

// Options say what to examine.
type Options struct {
	// Namespace is examined link by link. Without one, every tenant is, and only what is amiss is listed.
	Namespace string
	// Fallback is examined instead of all, for a user who may not list namespaces.
	Fallback       string
	LodgeNamespace string
	// GatewayURL wins over the Tenant's.
	GatewayURL string
	// Migration asks what Lodge would refuse of a Fission install's objects. It is implied where Fission still runs.
	Migration bool
	// Platform examines the install alone, so that nothing a tenant has written can be a fault.
	Platform bool
	// ProbeNetwork runs two pods for a moment, to see whether NetworkPolicies are enforced.
	ProbeNetwork bool
}

// exam is one run.
type exam struct {
	Options
	config    *rest.Config
	client    client.Client
	discovery discovery.DiscoveryInterface
	checks    []Check
	now       time.Time

	// rules have Lodge's namespace, and the tenants that the executor's Deployment names.
	rules membership.Rules
	// executor is nil where its Deployment is not known.
	executor *appsv1.Deployment
	// databaseState is what storage has said of its database, if it was asked.
	databaseState *stock.Database
	// console is what the Deployments say of it.
	console consoleInstall
	// executorDown is true only where that is known.
	executorDown bool
	// everywhere are the obstacles in the install, which every tenant meets.
	everywhere obstacles
	// reviewed counts the tenants whose grants have been reviewed.
	reviewed int
	// customer keeps the platform's faults out of the report. Unreadable is then the first of them.
	customer   bool
	unreadable error
}

// Run examines a cluster. What goes wrong in reaching it is part of the report.
func Run(ctx context.Context, config *rest.Config, opts Options) (Report, error) {
	e := &exam{Options: opts, now: time.Now()}
	config = kube.Unthrottled(config)
	config.Timeout = cmp.Or(config.Timeout, requestTimeout)
	e.config = config
	var err error
	if e.client, err = kube.NewClient(config); err != nil {
		return Report{}, err
	}
	if e.discovery, err = discovery.NewDiscoveryClientForConfig(config); err != nil {
		return Report{}, fmt.Errorf("create Kubernetes client: %w", err)
	}

	e.rules.Home = cluster.Home(ctx, e.client, e.LodgeNamespace)
	switch e.identify(ctx) {
	case runsLodge:
		e.components(ctx)
		e.chartPolicy(ctx)
		e.componentRights(ctx)
		namespaces := e.namespaces(ctx)
		if e.Namespace == "" {
			e.platform(ctx)
		}
		if e.Namespace == "" || e.ProbeNetwork {
			e.network(ctx)
		}
		if !e.Platform {
			e.tenants(ctx, namespaces)
		}
	case runsFission:
		e.migration(ctx)
	}
	healthy := !slices.ContainsFunc(e.checks, func(check Check) bool { return check.Verdict == Fault })
	return Report{Healthy: healthy, Checks: e.checks}, ctx.Err()
}

// last returns the latest check.
func (e *exam) last() *Check { return &e.checks[len(e.checks)-1] }

// subject is what a check is about.
type subject struct{ link, namespace, name string }

// add records a check, and returns it so that the caller can give a more exact remedy than its reason's.
func (e *exam) add(s subject, verdict Verdict, reason, format string, args ...any) *Check {
	e.checks = append(e.checks, e.check(s, verdict, reason, format, args...))
	return e.last()
}

func (e *exam) check(s subject, verdict Verdict, reason, format string, args ...any) Check {
	check := Check{
		Link: s.link, Namespace: s.namespace, Name: s.name, Verdict: verdict,
		Reason: reason, Detail: fmt.Sprintf(format, args...), Remedy: e.remedy(reason, s),
	}
	if blamesDisk(reason, check.Detail) {
		check.Remedy = fullDiskRemedy
	}
	return check
}

func (e *exam) ok(s subject, format string, args ...any) { e.add(s, OK, "", format, args...) }

func (e *exam) problem(s subject, verdict Verdict, p *problem.Problem) *Check {
	return e.add(s, verdict, p.Reason, "%s", p.Detail)
}

// unread records a link that could not be read. Only a lack of rights is no fault.
func (e *exam) unread(s subject, action string, err error) {
	if e.customer {
		e.unreadable = cmp.Or(e.unreadable, fmt.Errorf("%s: %w", action, err))
		return
	}
	if apierrors.IsForbidden(err) {
		e.add(s, Skipped, "", "you may not %s", action)
		return
	}
	e.add(s, Fault, ReasonUnreachable, "cannot %s: %v", action, err)
}

// finding is a problem that only the doctor will see, so it has no HTTP status.
func finding(reason, format string, args ...any) *problem.Problem {
	return problem.New(0, reason, format, args...)
}
