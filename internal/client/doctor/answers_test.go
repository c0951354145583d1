package doctor

import (
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/internal/base/status"
)

// chain is a Live function with a pod, a route and a timer, beside a sound function "other".
type chain struct {
	*site
	fn    *fissionv1.Function
	route *fissionv1.HTTPTrigger
	timer *fissionv1.TimeTrigger
}

func newChain() *chain {
	now := time.Unix(1e9, 0)
	fn, other, route, timer := &fissionv1.Function{}, &fissionv1.Function{}, &fissionv1.HTTPTrigger{}, &fissionv1.TimeTrigger{}
	for name, obj := range map[string]status.Object{"fn": fn, "other": other, "route": route, "timer": timer} {
		obj.SetNamespace("acme")
		obj.SetName(name)
		obj.SetGeneration(1)
		obj.SetCreationTimestamp(metav1.NewTime(now.Add(-48 * time.Hour)))
		status.SetReady(obj, "Live", "")
	}
	fn.Status.Pods = 1
	target := fissionv1.FunctionReference{Type: fissionv1.FunctionReferenceName, Name: "fn"}
	route.Spec = fissionv1.HTTPTriggerSpec{RelativeURL: "/", Method: "GET", FunctionReference: target}
	timer.Spec.FunctionReference = target
	inv := newInventory([]kindShelf{
		{"Function", fn, shelf[status.Object]{"acme": {fn, other}}},
		{"HTTPTrigger", route, shelf[status.Object]{"acme": {route}}},
		{"TimeTrigger", timer, shelf[status.Object]{"acme": {timer}}},
	})
	e := &exam{Options: Options{Namespace: "acme"}, now: now}
	return &chain{site: &site{exam: e, inventory: inv, name: "acme", active: true}, fn: fn, route: route, timer: timer}
}

func (c *chain) ago(d time.Duration) metav1.Time { return metav1.NewTime(c.now.Add(-d)) }

func (c *chain) fails(reason string) { status.Set(c.fn, "Ready", metav1.ConditionFalse, reason, "") }

func (c *chain) updating(d time.Duration) {
	status.Set(c.fn, "Ready", metav1.ConditionUnknown, "Updating", "")
	c.fn.Status.Conditions[0].LastTransitionTime = c.ago(d)
}

func (c *chain) edited(d time.Duration) {
	c.fn.ManagedFields = []metav1.ManagedFieldsEntry{{Time: new(c.ago(d))}, {Subresource: "status", Time: new(c.ago(0))}}
}

func (c *chain) unscalable(reason string) {
	status.Set(c.fn, "Scalable", metav1.ConditionFalse, reason, "")
}

func (c *chain) incident(d time.Duration) {
	c.fn.Status.LastIncident = &fissionv1.Incident{Time: c.ago(d), Reason: "Crashed"}
}

func (c *chain) weigh(fn, other int) {
	c.route.Spec.FunctionReference = fissionv1.FunctionReference{
		Type: fissionv1.FunctionReferenceWeights, FunctionWeights: map[string]int{"fn": fn, "other": other},
	}
}

func TestNoFunctionThatCannotAnswerIsOK(t *testing.T) {
	obstacle := &Check{Verdict: Fault, Reason: "ComponentDown", Remedy: "mend it"}
	tests := map[string]struct {
		plant func(*chain)
		// want has the function's reason, and the verdicts on it, its route and its timer.
		want string
	}{
		"well":                     {func(*chain) {}, "ok ok ok"},
		"crashed":                  {func(c *chain) { c.fails("Crashed") }, "Crashed fault fault fault"},
		"stuck":                    {func(c *chain) { c.fails("PodStuck") }, "PodStuck fault fault fault"},
		"silent":                   {func(c *chain) { c.fails("PodSilent") }, "PodSilent fault fault fault"},
		"unanswered":               {func(c *chain) { c.fails("CallsUnanswered") }, "CallsUnanswered fault fault fault"},
		"a reason of a new Lodge":  {func(c *chain) { c.fails("Novel"); c.fn.Status.Pods = 0 }, "Novel fault fault fault"},
		"old code still answers":   {func(c *chain) { c.fails("LoadFailed") }, "LoadFailed fault ok ok"},
		"one of two weights":       {func(c *chain) { c.fails("Crashed"); c.weigh(10, 90) }, "Crashed fault warning fault"},
		"all the weight":           {func(c *chain) { c.fails("Crashed"); c.weigh(100, 0) }, "Crashed fault fault fault"},
		"no weight":                {func(c *chain) { c.fails("Crashed"); c.weigh(0, 100) }, "Crashed fault ok fault"},
		"updating":                 {func(c *chain) { c.updating(time.Minute) }, "Updating warning ok ok"},
		"updating without a pod":   {func(c *chain) { c.updating(time.Minute); c.fn.Status.Pods = 0 }, "Updating warning warning warning"},
		"updating for ever":        {func(c *chain) { c.updating(time.Hour); c.fn.Status.Pods = 0 }, "Stalled fault fault fault"},
		"updated again and again":  {func(c *chain) { c.updating(time.Hour); c.edited(time.Minute) }, "Updating warning ok ok"},
		"long calls hold it up":    {func(c *chain) { c.updating(time.Hour); c.fn.Spec.FunctionTimeout = 3600 }, "Updating warning ok ok"},
		"just edited":              {func(c *chain) { c.fn.Generation++; c.edited(time.Second) }, "NotReported warning ok ok"},
		"status stays stale":       {func(c *chain) { c.fn.Generation++; c.edited(time.Hour) }, "NotReported fault ok ok"},
		"never reported":           {func(c *chain) { c.fn.Status = fissionv1.FunctionStatus{} }, "NotReported fault fault fault"},
		"too few pods":             {func(c *chain) { c.unscalable("QuotaExceeded") }, "QuotaExceeded warning ok ok"},
		"no pod to be had":         {func(c *chain) { c.unscalable("QuotaExceeded"); c.fn.Status.Pods = 0 }, "QuotaExceeded fault fault fault"},
		"idle, with no autoscaler": {func(c *chain) { c.unscalable("AutoscalerRefused"); c.fn.Status.Pods = 0 }, "AutoscalerRefused warning ok ok"},
		"no router":                {func(c *chain) { c.toCalls = obstacle }, "ComponentDown fault fault fault"},
		"warm, and no executor":    {func(c *chain) { c.toPods = obstacle }, "ok ok ok"},
		"cold, and no executor":    {func(c *chain) { c.toPods, c.fn.Status.Pods = obstacle, 0 }, "ComponentDown fault fault fault"},
		"its pod went since":       {func(c *chain) { c.toPods, c.pods = obstacle, map[string][]*corev1.Pod{} }, "ComponentDown fault fault fault"},
		"a recent incident":        {func(c *chain) { c.incident(time.Hour) }, "Crashed warning ok ok"},
		"an old incident":          {func(c *chain) { c.incident(25 * time.Hour) }, "ok ok ok"},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			c := newChain()
			tt.plant(c)
			c.objects(t.Context())
			fn, route, timer := c.checks[0], c.checks[2], c.checks[3]
			got := strings.Join([]string{fn.Reason, fn.Verdict, route.Verdict, timer.Verdict}, " ")
			if strings.TrimSpace(got) != tt.want {
				t.Errorf("got %q, want %q: %+v", got, tt.want, c.checks)
			}
			if route.Verdict != OK && route.Remedy != fn.Remedy {
				t.Errorf("the route's remedy is %q, want the function's", route.Remedy)
			}
		})
	}
}

func TestFailingTimer(t *testing.T) {
	for name, tt := range map[string]struct {
		last           *fissionv1.Delivery
		verdict        Verdict
		detail, remedy string
	}{
		"not run yet": {nil, OK, "", ""},
		"succeeds":    {&fissionv1.Delivery{Reason: "Succeeded", StatusCode: 200}, OK, "", ""},
		"answers 500": {&fissionv1.Delivery{Reason: "FunctionFailed", StatusCode: 500}, Warning, "of fn, 3h ago, failed: the answer had status 500", "`lodge logs fn -n acme`"},
		"is not sent": {&fissionv1.Delivery{Reason: "NotDelivered", Message: "no router can be reached"}, Warning, "no router can be reached", "`lodge doctor acme`"},
	} {
		t.Run(name, func(t *testing.T) {
			c := newChain()
			if tt.last != nil {
				tt.last.Time = c.ago(3 * time.Hour)
			}
			watch := &fissionv1.KubernetesWatchTrigger{ObjectMeta: c.timer.ObjectMeta}
			watch.Spec.FunctionReference, watch.Status.Observed = c.timer.Spec.FunctionReference, c.timer.Status.Observed
			c.timer.Status.LastResult, watch.Status.LastResult = tt.last, tt.last
			c.kinds = append(c.kinds, kindShelf{"KubernetesWatchTrigger", watch, shelf[status.Object]{"acme": {watch}}})
			c.objects(t.Context())
			for _, got := range []Check{c.checks[3], c.checks[4]} {
				if got.Verdict != tt.verdict || !strings.Contains(got.Detail, tt.detail) || !strings.Contains(got.Remedy, tt.remedy) {
					t.Errorf("got %+v", got)
				}
			}
		})
	}
}
