package caller

import (
	"context"
	"errors"
	"net/netip"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/model/membership"
)

// lister answers every list with the same pods.
type lister struct {
	client.Reader
	pods  []corev1.Pod
	err   error
	asked atomic.Int32
}

func (l *lister) List(_ context.Context, list client.ObjectList, _ ...client.ListOption) error {
	l.asked.Add(1)
	list.(*corev1.PodList).Items = l.pods
	return l.err
}

func TestWhoCalls(t *testing.T) {
	const address = "10.0.0.7"
	type pods = []corev1.Pod
	at := func(namespace string, changes ...func(*corev1.Pod)) corev1.Pod {
		pod := corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: namespace}, Spec: corev1.PodSpec{NodeName: "node"}}
		pod.Status.PodIPs = []corev1.PodIP{{IP: "fd00::7"}, {IP: address}}
		for _, change := range changes {
			change(&pod)
		}
		Trim(&pod)
		return pod
	}
	starting := func(pod *corev1.Pod) { pod.Status.PodIPs = nil }
	ended := func(pod *corev1.Pod) { pod.Status.Phase = corev1.PodFailed }
	leaving := func(pod *corev1.Pod) { pod.DeletionTimestamp = &metav1.Time{} }
	taken := func(pod *corev1.Pod) {
		pod.Labels = map[string]string{fissionv1.LabelFunctionNamespace: "a", lodgev1.LabelTenantUID: "uid"}
	}
	noUID := func(pod *corev1.Pod) { taken(pod); pod.Labels[lodgev1.LabelTenantUID] = "" }
	shared, a, b := lodgev1.SharedNamespace("lodge"), Home{Namespace: "a"}, Home{Namespace: "b"}

	for name, tt := range map[string]struct {
		// The watch shows first, and after the delay then.
		first, then, listed pods
		delay               time.Duration
		down, asks          bool
		want                Home
	}{
		"an own pod":                 {first: pods{at("a")}, want: a},
		"an address reported late":   {first: pods{at("a", starting)}, then: pods{at("a")}, delay: time.Second, want: a},
		"later, and no answer":       {first: pods{at("a", starting)}, then: pods{at("a")}, delay: 4 * time.Second, down: true, asks: true, want: a},
		"a spare labelled late":      {first: pods{at(shared)}, then: pods{at(shared, taken)}, delay: time.Second, want: Home{"a", "uid"}},
		"a spare that nobody took":   {first: pods{at(shared)}},
		"a spare without a UID":      {first: pods{at(shared, noUID)}},
		"a spare that is only named": {listed: pods{at(shared)}, asks: true},
		"labels outside the shared":  {first: pods{at("b", taken)}, want: b},
		"two tenants":                {first: pods{at("a"), at("b")}},
		"an own heir":                {first: pods{at("a", leaving), at("b")}, want: b},
		"another heir":               {first: pods{at("a", leaving)}, listed: pods{at("a", leaving), at("b")}, asks: true, want: b},
		"a pod that is leaving":      {first: pods{at("a", leaving)}, listed: pods{at("a", leaving)}, asks: true, want: a},
		"a pod that has ended":       {first: pods{at("a", ended)}, asks: true},
		"another pod":                {first: pods{at("a", starting)}, listed: pods{at("b")}, asks: true, want: b},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				api, began := &lister{pods: tt.listed}, time.Now()
				if tt.down {
					api.err = errors.New("away")
				}
				own := func(key string) (found []*corev1.Pod) {
					shown := tt.first
					if tt.then != nil && time.Since(began) >= tt.delay {
						shown = tt.then
					}
					for i := range shown {
						if slices.Contains(addressesOf(&shown[i]), key) {
							found = append(found, &shown[i])
						}
					}
					return found
				}
				got, err := newPods(own, api, membership.Rules{Home: "lodge"}).Home(t.Context(), netip.MustParseAddr(address))
				if asked := api.asked.Load() > 0; got != tt.want || err != nil || asked != tt.asks {
					t.Errorf("Home() = %v, %v, asked: %v; want %v, asked: %v", got, err, asked, tt.want, tt.asks)
				}
			})
		})
	}
}
