package messagequeue

import (
	"cmp"
	"net/http"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/record"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/model/queues"
	"lodge.dev/lodge/internal/protocol/broker"
)

// maxOutlets bounds the brokers that a tenant's connector publishes to.
const maxOutlets = 32

// route is the way from a Function or a version to the broker of one of its destinations.
type route struct {
	from   client.Object
	to     fissionv1.TopicDestination
	outlet broker.Outlet
	// why is set when there is no outlet.
	why *problem.Problem
}

type destination struct {
	from types.UID
	to   fissionv1.TopicDestination
}

// routesOf returns a tenant's routes. Where there are too many brokers, Functions come before versions, and older before newer.
func routesOf(functions []*fissionv1.Function, versions []*fissionv1.FunctionVersion, triggers []queueTrigger, install queues.Install) []route {
	routes := collect(functions, func(fn *fissionv1.Function) *fissionv1.FunctionSpec { return &fn.Spec })
	routes = append(routes, collect(versions, func(v *fissionv1.FunctionVersion) *fissionv1.FunctionSpec { return &v.Spec.Snapshot })...)
	open := map[string]bool{}
	for i := range routes {
		r := &routes[i]
		switch r.outlet, r.why = install.Outlet(r.to, triggers); {
		case r.why != nil, open[r.outlet.Key()]:
		case len(open) == maxOutlets:
			r.why = problem.New(http.StatusTooManyRequests, lodgev1.ReasonLimitExceeded,
				"events for the topic %q wait, since a tenant's destinations may name %d brokers", r.to.Topic, maxOutlets)
		default:
			open[r.outlet.Key()] = true
		}
	}
	return routes
}

func collect[T client.Object](objects []T, spec func(T) *fissionv1.FunctionSpec) []route {
	var routes []route
	for _, obj := range objects {
		for _, to := range queues.Destinations(spec(obj)) {
			routes = append(routes, route{from: obj, to: to})
		}
	}
	slices.SortStableFunc(routes, func(a, b route) int { return membership.ByAge(a.from, b.from) })
	return routes
}

func outletsOf(routes []route) []broker.Outlet {
	var outlets []broker.Outlet
	for _, r := range routes {
		if r.why == nil {
			outlets = append(outlets, r.outlet)
		}
	}
	slices.SortFunc(outlets, func(a, b broker.Outlet) int { return cmp.Compare(a.Key(), b.Key()) })
	return slices.CompactFunc(outlets, func(a, b broker.Outlet) bool { return a.Key() == b.Key() })
}

// announce records an Event on a function when the way to its broker closes or opens again. Absent is why there is no connector.
func (p *post) announce(events record.EventRecorder, routes []route, report *broker.Report, absent *problem.Problem) {
	told := map[destination]string{}
	for _, r := range routes {
		key := destination{r.from.GetUID(), r.to}
		state, was := broker.State{Reason: lodgev1.ReasonConnecting}, p.told[key]
		if why := cmp.Or(r.why, absent); why != nil {
			state = broker.State{Reason: why.Reason, Message: why.Detail}
		} else if report != nil && report.Outlets[r.outlet.Key()].Reason != "" {
			state = vetted(report.Outlets[r.outlet.Key()])
		}
		switch told[key] = state.Reason; {
		case state.Reason == lodgev1.ReasonConnecting, state.Reason == was:
			told[key] = was
		case state.Reason != lodgev1.ReasonConsuming:
			events.Eventf(r.from, corev1.EventTypeWarning, state.Reason, "cannot publish to %q: %s", r.to.Topic, state.Message)
		case was != "":
			events.Eventf(r.from, corev1.EventTypeNormal, state.Reason, "publishes to %q again", r.to.Topic)
		}
	}
	p.told = told
}
