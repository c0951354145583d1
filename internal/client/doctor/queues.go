package doctor

import (
	"cmp"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/status"
	"lodge.dev/lodge/internal/model/queues"
)

// judgeQueues adds to an object's check what is amiss with its use of queues. A fault that is there already stands.
func (s *site) judgeQueues(about subject, obj status.Object, check Check) Check {
	if check.Verdict == Fault {
		return check
	}
	switch obj := obj.(type) {
	case *fissionv1.Function:
		return cmp.Or(s.lacksBroker(about, obj), check)
	case *fissionv1.MessageQueueTrigger:
		if s.specsOnly && obj.Annotations[lodgev1.AnnotationConsume] != "true" {
			return s.check(about, Warning, lodgev1.ReasonAwaitsConsent, "Lodge will start it only when told to, since KEDA may go on consuming it")
		}
		if check.Verdict == OK && obj.Status.Failed > 0 {
			return s.check(about, OK, "", "%d messages were delivered and %d failed, the last one so: %s", obj.Status.Delivered, obj.Status.Failed, obj.Status.LastFailure)
		}
	}
	return check
}

// lacksBroker returns the zero Check for a function whose topic destinations all have one.
func (s *site) lacksBroker(about subject, fn *fissionv1.Function) Check {
	if s.queues == nil {
		return Check{}
	}
	for _, to := range queues.Destinations(&fn.Spec) {
		if _, why := (queues.Install{}).Outlet(to, s.queues[s.name]); why != nil {
			return s.check(about, Fault, why.Reason, "%s", why.Detail)
		}
		if s.planKnown && s.plan.Pods < queues.MinPods {
			return s.check(about, Fault, lodgev1.ReasonLimitExceeded, "events for the topic %q wait: %s", to.Topic, queues.TooSmall(s.plan).Detail)
		}
	}
	return Check{}
}
