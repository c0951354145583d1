package executor

import (
	"net/http"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/util/sets"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/base/status"
)

func failing[T status.Object](object T, tenant, reason string) T {
	object.SetNamespace(tenant)
	status.SetProblem(object, problem.New(http.StatusInternalServerError, reason, "it fails"))
	return object
}

func TestFaultsCountEachTenantOnce(t *testing.T) {
	const pull, room = lodgev1.ReasonImagePullFailed, lodgev1.ReasonUnschedulable
	got := newFaults(pull, room)
	noteFaults(got, []*fissionv1.Environment{failing(&fissionv1.Environment{}, "a", pull), failing(&fissionv1.Environment{}, "b", pull)})
	noteFaults(got, []*fissionv1.Function{failing(&fissionv1.Function{}, "a", pull), failing(&fissionv1.Function{}, "c", lodgev1.ReasonLoadFailed), {}})
	if diff := cmp.Diff(faults{pull: sets.New("a", "b"), room: sets.New[string]()}, got); diff != "" {
		t.Error(diff)
	}

	triggers := []*fissionv1.MessageQueueTrigger{
		failing(&fissionv1.MessageQueueTrigger{}, "a", pull), failing(&fissionv1.MessageQueueTrigger{}, "a", pull),
		failing(&fissionv1.MessageQueueTrigger{}, "b", lodgev1.ReasonBrokerAway),
	}
	if got := failingConnectors(triggers); got != 1 {
		t.Errorf("%d connectors fail, want 1", got)
	}
}
