package watch

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/status"
	"lodge.dev/lodge/internal/executor/trigger/courier"
)

type unheard struct{}

func (unheard) Changed(client.ObjectKey)    {}
func (unheard) Progressed(client.ObjectKey) {}

// A real API server forgets a position only after minutes, so this one follows a script.
func TestStreamResumesAndReportsAGap(t *testing.T) {
	change := func(kind, version string) string {
		return fmt.Sprintf(`{"type":%q,"object":{"apiVersion":"v1","kind":"Pod","metadata":{"name":"a","resourceVersion":%q}}}`, kind, version)
	}
	list := func(version string) string {
		return fmt.Sprintf(`{"apiVersion":"v1","kind":"PodList","metadata":{"resourceVersion":%q},"items":[]}`, version)
	}
	script := []string{
		list("10"),
		change("ADDED", "11") + change("BOOKMARK", "15"),
		`{"type":"ERROR","object":{"apiVersion":"v1","kind":"Status","status":"Failure","reason":"Expired","code":410}}`,
		list("90"),
		change("DELETED", "91") + change("ADDED", "92"),
	}
	var mu sync.Mutex
	var asked, delivered []string
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, script[min(len(asked), len(script)-1)])
		asked = append(asked, r.URL.Query().Get("resourceVersion"))
	}))
	defer api.Close()

	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	s := &stream{
		objects:  dynamic.NewForConfigOrDie(&rest.Config{Host: api.URL}).Resource(corev1.SchemeGroupVersion.WithResource("pods")),
		notifier: unheard{},
		send: func(_ context.Context, call courier.Call) fissionv1.Delivery {
			if len(delivered) == 2 {
				stop()
				return fissionv1.Delivery{Reason: lodgev1.ReasonNotDelivered}
			}
			delivered = append(delivered, call.Header.Get("X-Kubernetes-Event-Type"))
			return fissionv1.Delivery{Reason: lodgev1.ReasonFunctionFailed}
		},
	}
	s.run(ctx)

	mu.Lock()
	defer mu.Unlock()
	if !slices.Equal(asked, []string{"", "10", "15", "", "90"}) || strings.Join(delivered, " ") != "ADDED DELETED" {
		t.Errorf("asked from %q, and delivered %q", asked, delivered)
	}
	var obj fissionv1.KubernetesWatchTrigger
	if !s.describe(&obj) || obj.Status.ResourceVersion != "91" || obj.Status.LastGap == nil || status.Ready(&obj).Reason != lodgev1.ReasonWatching {
		t.Errorf("status is %+v, want a gap, and the position before the change that was not delivered", obj.Status)
	}
}
