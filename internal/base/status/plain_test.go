package status

import (
	"reflect"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/record"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
)

func TestRawEscapes(t *testing.T) {
	const raw, want = "a\x1b]0;x\a\u009b\u202e\r\n\té", `a\u001b]0;x\u0007\u009b\u202e` + "\n\té"
	var fn fissionv1.Function
	fn.Status.Conditions = []metav1.Condition{{Message: raw, LastTransitionTime: metav1.Now()}}
	fn.Status.LastIncident = &fissionv1.Incident{Message: raw}
	makePlain(reflect.ValueOf(&fn.Status))
	events := record.NewFakeRecorder(1)
	NewWriter(nil, events, nil).Events.Eventf(&fn, "Warning", "Crashed", "%s", raw)

	for _, got := range []string{fn.Status.Conditions[0].Message, fn.Status.LastIncident.Message, strings.TrimPrefix(<-events.Events, "Warning Crashed "), plain(want)} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if got := len(plain(strings.Repeat("\x1b", 10_000))); got != maxMessageBytes {
		t.Errorf("a message of escapes grew to %d bytes, want %d", got, maxMessageBytes)
	}
}
