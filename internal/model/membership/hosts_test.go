package membership

import (
	"maps"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
)

func TestHostsAreEditedWithoutLoss(t *testing.T) {
	const granted = "B.example:8443, https://c.example"
	now := time.Date(2030, 1, 9, 0, 0, 0, 0, time.UTC)
	ns := &corev1.Namespace{}
	ns.Annotations = map[string]string{
		lodgev1.AnnotationHosts: granted, lodgev1.AnnotationHostClaims: "old.example=2030-01-01T00:00:00Z,held.example=2030-01-01T00:00:00Z,timeless.example",
	}
	hosts := HostsOf(ns)
	if !slices.Equal(hosts.CustomHosts, []string{"b.example"}) || !slices.Equal(hosts.BadHosts, []string{"https://c.example"}) {
		t.Errorf("the hosts are %+v", hosts)
	}
	hosts.Claim("a.example", now)
	for _, host := range hosts.Expired([]string{"held.example"}, now) {
		hosts.Drop(host)
	}
	hosts.Write(ns)
	want := map[string]string{lodgev1.AnnotationHosts: granted, lodgev1.AnnotationHostClaims: "a.example=2030-01-09T00:00:00Z,held.example=2030-01-01T00:00:00Z"}
	if !maps.Equal(ns.Annotations, want) {
		t.Errorf("the annotations are %v, want %v", ns.Annotations, want)
	}

	for _, item := range hosts.Named() {
		hosts.Drop(item)
	}
	if hosts.Write(ns); len(ns.Annotations) > 0 {
		t.Errorf("%v is left", ns.Annotations)
	}
}
