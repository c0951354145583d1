package membership

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
)

type pairs = map[string]string

func TestInstalledFromEnv(t *testing.T) {
	tests := map[string]struct {
		env  pairs
		want []string
	}{
		"unset":                  {nil, nil},
		"spaces and empty items": {pairs{EnvResourceNamespaces: " b, ,a,,"}, []string{"a", "b"}},
		"both, overlapping":      {pairs{EnvResourceNamespaces: "a,b", EnvDefaultNamespace: "a"}, []string{"a", "b"}},
		"the default alone":      {pairs{EnvDefaultNamespace: "default"}, []string{"default"}},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(tt.want, InstalledFromEnv(func(key string) string { return tt.env[key] })); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestOf(t *testing.T) {
	rules := Rules{Installed: []string{"old"}, DefaultPlan: "free"}
	managed := pairs{"fission.io/managed": "true"}
	tests := map[string]struct {
		ns   metav1.ObjectMeta
		want *Member
	}{
		"no label":           {metav1.ObjectMeta{Name: "a"}, nil},
		"only true counts":   {metav1.ObjectMeta{Name: "a", Labels: pairs{"fission.io/managed": "True"}}, nil},
		"annotation":         {metav1.ObjectMeta{Name: "a", Annotations: managed}, nil},
		"terminating":        {metav1.ObjectMeta{Name: "old", Labels: managed, DeletionTimestamp: &metav1.Time{Time: time.Unix(1, 0)}}, nil},
		"managed":            {metav1.ObjectMeta{Name: "a", UID: "1", Labels: managed}, &Member{Name: "a", UID: "1", Source: lodgev1.SourceLabel, PlanName: "free"}},
		"enabled":            {metav1.ObjectMeta{Name: "a", Labels: pairs{"fission.io/enabled": "true"}}, &Member{Name: "a", Source: lodgev1.SourceLabel, PlanName: "free"}},
		"installed":          {metav1.ObjectMeta{Name: "old"}, &Member{Name: "old", Source: lodgev1.SourceInstall, Installed: true, PlanName: "free"}},
		"installed, labeled": {metav1.ObjectMeta{Name: "old", Labels: managed}, &Member{Name: "old", Source: lodgev1.SourceLabel, Installed: true, PlanName: "free"}},
		"suspended by label": {
			metav1.ObjectMeta{Name: "old", Labels: pairs{lodgev1.Suspended: "true"}},
			&Member{Name: "old", Source: lodgev1.SourceInstall, Installed: true, Suspended: true, PlanName: "free"},
		},
		"the operator's annotations": {
			metav1.ObjectMeta{Name: "a", Labels: managed, Annotations: pairs{
				lodgev1.Suspended: "true", lodgev1.AnnotationPlan: " paid ", lodgev1.AnnotationHosts: "B.example, a.example,b.example",
			}},
			&Member{Name: "a", Source: lodgev1.SourceLabel, Suspended: true, PlanName: "paid", Hosts: Hosts{CustomHosts: []string{"a.example", "b.example"}}},
		},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			var got *Member
			if member, ok := rules.Of(&corev1.Namespace{ObjectMeta: tt.ns}); ok {
				got = &member
			}
			if diff := cmp.Diff(tt.want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}
