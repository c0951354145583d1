package fleet

import (
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/model/podspec"
	"lodge.dev/lodge/internal/protocol/fetcherapi"
	"lodge.dev/lodge/internal/protocol/lease"
)

// The annotations by which an executor knows pods that an earlier one made.
const (
	// annotationTemplate is the digest of a pool pod's template.
	annotationTemplate = "lodge.dev/template"
	// annotationRevision is the revision that a pod serves.
	annotationRevision = "lodge.dev/revision"
	// annotationMadeFor is [Pod.MadeFor].
	annotationMadeFor = "lodge.dev/made-for"
	// annotationSeal shows that an executor made the pod, or its Deployment.
	annotationSeal = "lodge.dev/seal"
)

// Phase is how far a pod has come.
type Phase string

// The phases of a pod.
const (
	// Starting pods have not answered yet, or no longer do.
	Starting Phase = "starting"
	// Spare pods wait for an order.
	Spare Phase = "spare"
	// Loading pods have been given an order.
	Loading Phase = "loading"
	// Loaded pods can take calls.
	Loaded Phase = "loaded"
	// Failed pods will never take another call.
	Failed Phase = "failed"
)

// Pod is a snapshot of what the fleet knows about one pod.
type Pod struct {
	Key  client.ObjectKey
	Role string
	// Node is empty until the pod has been scheduled.
	Node string
	// Target has no addresses until the pod has an IP.
	Target fetcherapi.Pod
	// Environment and Template say which pool a pool pod came from.
	Environment, Template string
	// MadeFor is the UID of the one function whose pool that is. It is empty for an Environment's.
	MadeFor types.UID
	Commons Commons
	// Terms are those of the plan that the pod was made under.
	Terms string
	Size  podspec.Size
	// Assignment is zero while a pool pod has no function.
	Assignment fetcherapi.Assignment

	Phase Phase
	// Fault is why the pod failed, or cannot start so far.
	Fault *problem.Problem
	// Born is when the fleet first saw the pod, Since when it last changed its phase or
	// fault or began to leave, and Checked when the last probe that it answered began.
	Born, Since, Checked time.Time
	// Retired is when a pool pod was marked to take no further call.
	Retired time.Time
	// Overdue is when a Leaving pod has outstayed its grace period, and stops counting against
	// limits. It is zero until the API server has accepted the deletion.
	Overdue time.Time
	// Incident is the last thing that went wrong after the pod had loaded. It is set
	// once the cause is known in full, which may be a moment after Fault, and is never changed in place.
	Incident *fissionv1.Incident

	// Restarts counts those of all containers. A pool pod has none.
	Restarts int

	// Adopted pods may have been leased out by an earlier executor.
	Adopted bool
	// Outdated spares have a fetcher that takes no [fetcherapi.Order.Extended] order.
	Outdated bool
	// Running is true while the kubelet reports every container as running.
	Running bool
	// Withheld is true while a readiness probe of the user's own fails.
	Withheld bool
	// Served is true once the pod has been Loaded, so a later fault is no fault of loading.
	Served bool
	// Tracing is true while the cause of a crash is sought, for 8 s at most. Deleting the pod would lose it.
	Tracing bool
	// Suspect spares are being probed because a neighbour is silent, and take no order until they answer.
	Suspect bool
	// Leaving pods are being deleted.
	Leaving bool
	// Confirmed is true once the fetcher has said whose a pool pod is, or its labels do.
	Confirmed bool
}

// Pooled reports whether the executor owns the pod directly, not through a Deployment.
func (p *Pod) Pooled() bool { return p.Role == lodgev1.RolePool }

// Unassigned reports whether the pod still belongs to its pool.
func (p *Pod) Unassigned() bool { return p.Pooled() && p.Assignment.FunctionUID == "" && !p.Leaving }

// Broken reports whether the pod has a fault that waiting will not mend.
func (p *Pod) Broken() bool {
	faulty := p.Fault != nil && p.Fault.Reason != lodgev1.ReasonUnschedulable
	return p.Phase == Failed || faulty
}

// Usable reports whether calls may go to the pod.
func (p *Pod) Usable() bool {
	return p.Phase == Loaded && !p.Broken() && !p.Withheld && !p.Leaving && p.Retired.IsZero()
}

// Owner returns the function that the pod is for. Its UID is empty if there is none.
func (p *Pod) Owner() lease.Function {
	return lease.Function{Namespace: p.Tenant(), Name: p.Assignment.Function, UID: types.UID(p.Assignment.FunctionUID)}
}

// Alive reports whether the pod takes calls or is on its way to.
func (p *Pod) Alive() bool { return !p.Leaving && !p.Broken() && p.Retired.IsZero() }

// Lost reports whether the pod should have gone by now, as on a node that is gone.
func (p *Pod) Lost(now time.Time) bool {
	return p.Leaving && !p.Overdue.IsZero() && now.After(p.Overdue)
}
