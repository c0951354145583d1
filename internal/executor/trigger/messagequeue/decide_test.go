package messagequeue

import (
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/status"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/model/queues"
	"lodge.dev/lodge/internal/protocol/broker"
)

func TestDecide(t *testing.T) {
	now := time.Now()
	pod := func(edits ...func(*connectorPod)) connectorPod {
		p := connectorPod{current: true, object: &corev1.Pod{Status: corev1.PodStatus{Phase: corev1.PodRunning, PodIP: "10.1.2.3"}}}
		p.Born = now
		for _, edit := range edits {
			edit(&p)
		}
		return p
	}
	old := func(p *connectorPod) { p.Born = now.Add(-time.Hour) }
	leaving := func(p *connectorPod) { p.Leaving = true }
	unpulled := func(p *connectorPod) {
		p.object.Status = corev1.PodStatus{Phase: corev1.PodPending, ContainerStatuses: []corev1.ContainerStatus{
			{State: corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "ErrImagePull"}}},
		}}
	}
	unplaced := func(p *connectorPod) {
		p.object.Status = corev1.PodStatus{Conditions: []corev1.PodCondition{{Type: corev1.PodScheduled, Reason: corev1.PodReasonUnschedulable}}}
	}
	type outcome struct {
		removed               int
		create, serve, failed bool
		reason                string
	}
	for name, tt := range map[string]struct {
		pods     []connectorPod
		unwanted bool
		want     outcome
	}{
		"none":            {want: outcome{create: true}},
		"none is wanted":  {unwanted: true},
		"running":         {pods: []connectorPod{pod()}, want: outcome{serve: true}},
		"unwanted":        {pods: []connectorPod{pod()}, unwanted: true, want: outcome{removed: 1}},
		"two":             {pods: []connectorPod{pod(), pod()}, want: outcome{removed: 1, serve: true}},
		"not in cache":    {pods: []connectorPod{{}}, want: outcome{reason: lodgev1.ReasonConnecting}},
		"outdated":        {pods: []connectorPod{pod(func(p *connectorPod) { p.current = false })}, want: outcome{removed: 1, reason: lodgev1.ReasonConnecting}},
		"leaving":         {pods: []connectorPod{pod(leaving)}, want: outcome{reason: lodgev1.ReasonConnecting}},
		"on a lost node":  {pods: []connectorPod{pod(leaving, func(p *connectorPod) { p.Overdue = now.Add(-time.Second) })}, want: outcome{create: true}},
		"no image":        {pods: []connectorPod{pod(unpulled)}, want: outcome{reason: lodgev1.ReasonImagePullFailed}},
		"long no image":   {pods: []connectorPod{pod(unpulled, old)}, want: outcome{removed: 1, failed: true, reason: lodgev1.ReasonImagePullFailed}},
		"long no node":    {pods: []connectorPod{pod(unplaced, old)}, want: outcome{reason: lodgev1.ReasonUnschedulable}},
		"long silent":     {pods: []connectorPod{pod(func(p *connectorPod) { p.silent = time.Hour })}, want: outcome{removed: 1, failed: true, reason: lodgev1.ReasonContainerFailed}},
		"ended by itself": {pods: []connectorPod{pod(func(p *connectorPod) { p.object.Status.Phase = corev1.PodSucceeded })}, want: outcome{removed: 1, failed: true, reason: lodgev1.ReasonContainerFailed}},
	} {
		m := decide(tt.pods, !tt.unwanted, now)
		got := outcome{removed: len(m.remove), create: m.create, serve: m.serve != nil, failed: m.failed}
		if m.why != nil {
			got.reason = m.why.Reason
		}
		if got != tt.want {
			t.Errorf("%s: got %+v, want %+v", name, got, tt.want)
		}
	}
}

func TestConsent(t *testing.T) {
	served := epoch{created: time.Unix(1000, 0), version: 50}
	marked := func(obj queueTrigger) {
		status.Set(obj, lodgev1.ConditionReady, metav1.ConditionFalse, lodgev1.ReasonSuspended, "")
	}
	told := func(obj queueTrigger) { obj.Annotations = map[string]string{lodgev1.AnnotationConsume: "true"} }
	for name, tt := range map[string]struct {
		created int64
		version string
		edit    func(queueTrigger)
		want    bool
	}{
		"older, without status":        {created: 999, version: "70"},
		"newer, without status":        {created: 1001, version: "70", want: true},
		"earlier in the same second":   {created: 1000, version: "49"},
		"later in the same second":     {created: 1000, version: "51", want: true},
		"marked by the release before": {created: 1001, edit: marked},
		"older, and told to":           {created: 999, edit: told, want: true},
	} {
		obj := &fissionv1.MessageQueueTrigger{ObjectMeta: metav1.ObjectMeta{CreationTimestamp: metav1.Unix(tt.created, 0), ResourceVersion: tt.version}}
		if tt.edit != nil {
			tt.edit(obj)
		}
		if got := served.consented(obj); got != tt.want {
			t.Errorf("%s: got %t", name, got)
		}
		served.record(obj)
		obj.Annotations, obj.Generation = nil, 9
		for _, other := range []epoch{{}, {created: time.Unix(5000, 0)}} {
			if other.consented(obj) != tt.want {
				t.Errorf("%s: the verdict does not outlast an edit and another install", name)
			}
		}
	}
}

func builtInTrigger(name string, created int64) queueTrigger {
	obj := &fissionv1.MessageQueueTrigger{ObjectMeta: metav1.ObjectMeta{Name: name, UID: types.UID(name), CreationTimestamp: metav1.Unix(created, 0)}}
	obj.Spec.MessageQueueType = fissionv1.QueueBuiltIn
	return obj
}

func TestWhoKeepsAPlaceInATopic(t *testing.T) {
	all := []queueTrigger{
		builtInTrigger("runs", 1), builtInTrigger("lacks-function", 2), builtInTrigger("unfit", 3), builtInTrigger("unfit-but-held", 4),
		builtInTrigger("over-limit", 5), builtInTrigger("over-limit-but-held", 6),
	}
	held := map[string]broker.State{"unfit-but-held": {}, "over-limit-but-held": {}, "deleted": {}}
	fit := func(obj queueTrigger) bool { return !strings.HasPrefix(obj.Name, "unfit") }
	var got []string
	for _, wanted := range withPaused([]broker.Trigger{{Name: "runs"}}, all, held, 4, queues.Install{}, fit) {
		if got = append(got, wanted.Name); wanted.Paused == (wanted.Name == "runs") {
			t.Errorf("%s has Paused %t", wanted.Name, wanted.Paused)
		}
	}
	if want := []string{"lacks-function", "over-limit-but-held", "runs", "unfit-but-held"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAConnectorsWordIsVetted(t *testing.T) {
	got := vetted(broker.State{Reason: "not a reason!", Message: strings.Repeat("x", 1<<20), LastFailure: "\xff"})
	if got.Reason != lodgev1.ReasonBrokerAway || len(got.Message) > 4096 || got.LastFailure != "" {
		t.Errorf("got %.100v", got)
	}
}

func TestOutletsAreSharedAndBounded(t *testing.T) {
	var functions []*fissionv1.Function
	for i := range maxOutlets + 2 {
		to := &fissionv1.Destination{Topic: &fissionv1.TopicDestination{MessageQueueType: fissionv1.QueueRedis, Secret: strings.Repeat("s", i+1)}}
		fn := &fissionv1.Function{ObjectMeta: metav1.ObjectMeta{CreationTimestamp: metav1.Unix(int64(i), 0)}}
		fn.Spec.Invocation = &fissionv1.Invocation{OnSuccess: to, OnFailure: to}
		functions = append(functions, fn)
	}
	slices.Reverse(functions)
	routes := routesOf(functions, nil, nil, queues.Install{})
	if got := len(outletsOf(routes)); got != maxOutlets {
		t.Errorf("got %d outlets, want %d", got, maxOutlets)
	}
	if oldest := slices.MinFunc(functions, membership.ByAge); routes[0].from != oldest || routes[0].why != nil || routes[len(routes)-1].why == nil {
		t.Error("the oldest function is not served first, or the newest is not told why it waits")
	}
}
