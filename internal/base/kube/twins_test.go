package kube

import (
	"reflect"
	"testing"

	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/randfill"
)

func TestSharingChangesNoObject(t *testing.T) {
	shared, filler := newTwins(), randfill.NewWithSeed(1).NilChance(.5).NumElements(0, 2).MaxDepth(8).
		Funcs(func(raw *runtime.RawExtension, c randfill.Continue) { c.Fill(&raw.Raw) })
	for _, kind := range Kinds() {
		for range 20 {
			obj := kind.Object.DeepCopyObject()
			filler.Fill(obj)
			want := obj.DeepCopyObject()
			twin := obj.DeepCopyObject()
			shared.share(obj)
			shared.share(twin)
			if !reflect.DeepEqual(obj, want) || !reflect.DeepEqual(twin, want) {
				t.Fatalf("%+v became %+v and %+v", want, obj, twin)
			}
		}
	}
}

func TestEqualPartsAreShared(t *testing.T) {
	shared := newTwins()
	policy := func(port string) *networkingv1.NetworkPolicy {
		p := &networkingv1.NetworkPolicy{}
		p.Spec.Ingress = append(make([]networkingv1.NetworkPolicyIngressRule, 0, 4), networkingv1.NetworkPolicyIngressRule{
			From: []networkingv1.NetworkPolicyPeer{{PodSelector: &metav1.LabelSelector{MatchLabels: map[string]string{"port": port}}}},
		})
		shared.share(p)
		return p
	}
	// Two parts of one object can hash to one slot, and displace each other.
	for range 10 {
		shared = newTwins()
		a, b, other := policy("a").Spec.Ingress, policy("a").Spec.Ingress, policy("b").Spec.Ingress
		if &a[0] == &other[0] || cap(a) != 1 {
			t.Fatalf("%v shares with %v, or has room for %d", a, other, cap(a))
		}
		if &a[0] == &b[0] {
			return
		}
	}
	t.Error("equal rules are kept twice")
}
