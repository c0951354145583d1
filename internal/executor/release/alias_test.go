package release

import (
	"fmt"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/status"
)

func secondGeneration(_, _ string) (*fissionv1.Environment, bool) {
	return &fissionv1.Environment{ObjectMeta: metav1.ObjectMeta{Generation: 2}}, true
}

func TestAliasConditions(t *testing.T) {
	own := history{hello(), published(3)}
	own.versions[1].Spec.EnvObservedGeneration = 1
	status.Set(own.versions[2], lodgev1.ConditionReady, metav1.ConditionFalse, lodgev1.ReasonSecretNotFound, "")
	for _, tt := range []struct {
		own  history
		spec fissionv1.FunctionAliasSpec
		want string
	}{
		{own, fissionv1.FunctionAliasSpec{Version: "hello-v1"}, "Resolved=Resolved Ready=Resolved"},
		{own, fissionv1.FunctionAliasSpec{Version: "hello-v2"}, "EnvDrift=EnvironmentChanged Resolved=Resolved Ready=Resolved"},
		{own, fissionv1.FunctionAliasSpec{Version: "hello-v1", SecondaryVersion: "hello-v3", Weight: new(90)}, "Resolved=Resolved Ready=SecretNotFound"},
		{own, fissionv1.FunctionAliasSpec{Version: "hello-v3", SecondaryVersion: "hello-v1", Weight: new(0)}, "Resolved=Resolved Ready=Resolved"},
		{own, fissionv1.FunctionAliasSpec{Version: "hello-v4"}, "Resolved=VersionNotFound Ready=VersionNotFound"},
		{history{}, fissionv1.FunctionAliasSpec{Version: "hello-v1"}, "Resolved=FunctionNotFound Ready=FunctionNotFound"},
	} {
		alias := &fissionv1.FunctionAlias{Spec: tt.spec}
		assessAlias(alias, tt.own, secondGeneration, time.Time{})
		var got []string
		for _, c := range alias.Status.Conditions {
			got = append(got, c.Type+"="+c.Reason)
		}
		if strings.Join(got, " ") != tt.want {
			t.Errorf("%+v: got %q, want %s", tt.spec, got, tt.want)
		}
	}
}

func TestAliasRemembersTenTargets(t *testing.T) {
	own, alias := history{hello(), published(12)}, &fissionv1.FunctionAlias{}
	for _, v := range own.versions {
		alias.Spec.Version = v.Name
		assessAlias(alias, own, secondGeneration, time.Time{})
		assessAlias(alias, own, secondGeneration, time.Time{})
	}
	s := alias.Status
	if got := fmt.Sprintln(s.ResolvedVersion, len(s.History), s.History[0].Version, s.History[9].PackageDigest); got != "hello-v12 10 hello-v2 sha256:11\n" {
		t.Errorf("got %s", got)
	}
}
