package function

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/executor/capacity"
	"lodge.dev/lodge/internal/executor/fleet"
	"lodge.dev/lodge/internal/executor/ledger"
	"lodge.dev/lodge/internal/executor/revision"
	"lodge.dev/lodge/internal/executor/supply"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/model/releases"
	"lodge.dev/lodge/internal/protocol/lease"
)

const confirmTimeout = 5 * time.Second

// target is what a function should run, or why it should not.
type target struct {
	// fn is nil if the Function is gone.
	fn     *fissionv1.Function
	tenant membership.Tenant
	// version is set if the key is that of a version, for which fn then stands.
	version *fissionv1.FunctionVersion
	// rev is nil if fault says why there is none, or if that is not known yet.
	rev   *revision.Revision
	fault *problem.Problem
	// published names the version that rev is, if that exists.
	published string
	// fallback is the last version that loaded, if the spec is no longer that.
	fallback *revision.Revision
	// former is rev on an earlier image of its runtime, until the function has answered on the catalogue's.
	former *revision.Revision
	// barred says that the fault allows no pods at all, not even those of the last working revision.
	barred bool
	// doubtful says that the cache bars the function, but the API server has not confirmed it.
	doubtful bool
}

// observation is all that a decision knows of the world.
type observation struct {
	target
	key lease.Function
	// pods are the function's own, oldest first; neighbours are all in its namespace.
	pods, neighbours []fleet.Pod
	usage            ledger.Usage
	stocks           bySource[supply.Stock]
	room             capacity.Room
	// hasTurn says that it holds one of the [patchTurns].
	hasTurn bool
}

// bySource holds one value for each place that pods come from.
type bySource[T any] struct{ pool, deployment T }

// resolve is the only part of an observation that may wait for the network.
func (s *Scaler) resolve(ctx context.Context, key lease.Function) (target, error) {
	var t target
	named, ok := s.Functions.Get(key.Namespace, key.Name)
	if ok && named.UID == key.UID {
		t.fn = named
	} else if ok {
		if t.version = s.versionOf(named, key); t.version != nil {
			t.fn = releases.AsFunction(t.version)
		}
	}
	t.tenant, t.fault = s.Directory.Active(key.Namespace)
	switch plan := t.tenant.Plan; {
	case t.fault != nil:
	case t.fn == nil:
		t.fault = problem.New(http.StatusNotFound, lodgev1.ReasonFunctionNotFound, "Function %q has been deleted", key.Name)
	case !membership.WithinLimit(named, s.Functions.In(key.Namespace), plan.Functions):
		t.fault = membership.OverLimit("functions", int64(plan.Functions))
	}
	if t.fault != nil {
		confirmed, err := s.confirm(ctx, key, t.fault)
		if t.barred, t.doubtful = confirmed, !confirmed; t.doubtful {
			t.fault = nil
		}
		return t, err
	}

	var err error
	t.rev, err = s.Resolver.Resolve(ctx, t.fn, t.tenant.Plan)
	if p := problem.As(err); p != nil && p.Reason == lodgev1.ReasonImageNotAllowed {
		// A new image in the catalogue that the plan does not allow takes nothing from those that have an earlier one.
		t.rev, err = s.Resolver.ResolveOn(ctx, t.fn, t.tenant.Plan, cmp.Or(t.fn.Status.Runtime, s.imageOfNeighbour(t)))
	}
	t.fault = problem.As(err)
	t.barred = t.fault != nil && t.fault.Reason == lodgev1.ReasonImageNotAllowed
	switch {
	case errors.Is(err, revision.ErrOnboarding):
		return t, nil
	case err != nil && t.fault == nil:
		return t, err
	case t.version != nil && t.rev != nil:
		t.rev = t.rev.As(t.version.Name)
	}
	if t, err = s.withVersions(ctx, t); err != nil {
		return t, err
	}
	return s.withFormer(ctx, t)
}

// confirm asks the API server before warm pods go for a missing Function or label, since a cache may be stale.
func (s *Scaler) confirm(ctx context.Context, key lease.Function, fault *problem.Problem) (bool, error) {
	running := s.Deployments.Stock(key).Exists || s.Ledger.Usage(key).Demand > 0 ||
		slices.ContainsFunc(s.Fleet.In(key.Namespace), func(pod fleet.Pod) bool { return pod.Owner() == key && !pod.Leaving })
	if !running || !s.recall(key).stopped.IsZero() {
		return true, nil
	}
	ctx, cancel := context.WithTimeout(ctx, confirmTimeout)
	defer cancel()
	var (
		stale bool
		err   error
	)
	switch fault.Reason {
	case lodgev1.ReasonFunctionNotFound:
		var fn fissionv1.Function
		err = s.API.Get(ctx, client.ObjectKey{Namespace: key.Namespace, Name: key.Name}, &fn)
		stale = fn.UID == key.UID
	case lodgev1.ReasonNotATenant, lodgev1.ReasonSuspended:
		var ns corev1.Namespace
		err = s.API.Get(ctx, client.ObjectKey{Name: key.Namespace}, &ns)
		member, ok := s.Directory.Rules.Of(&ns)
		stale = ok && !member.Suspended
	}
	if err != nil && !apierrors.IsNotFound(err) {
		return false, fmt.Errorf("confirm %s: %w", fault.Reason, err)
	}
	return !stale, nil
}

// observe reads the fleet before the ledger, so that no pod is judged by usage that is older than the pod.
func (s *Scaler) observe(key lease.Function, t target) observation {
	if t.rev != nil && s.NameVersion != nil {
		s.NameVersion(key, t.rev.ID, t.rev.Version)
		if t.former != nil {
			s.NameVersion(key, t.former.ID, t.former.Version)
		}
	}
	o := observation{target: t, key: key, neighbours: s.Fleet.In(key.Namespace)}
	for _, pod := range o.neighbours {
		if pod.Owner() == key {
			o.pods = append(o.pods, pod)
		}
	}
	slices.SortFunc(o.pods, func(a, b fleet.Pod) int { return cmp.Or(a.Born.Compare(b.Born), cmp.Compare(a.Key.Name, b.Key.Name)) })
	o.usage = s.Ledger.Usage(key)
	o.stocks = bySource[supply.Stock]{s.Pools.Stock(key), s.Deployments.Stock(key)}
	o.room, o.hasTurn = s.Capacity.Room(key), s.turns.has(key)
	return o
}
