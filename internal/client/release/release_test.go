package release

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/internal/model/releases"
	"lodge.dev/lodge/internal/protocol/manage"
)

// history has a version for each code, from the second on.
func history(serving string, codes ...string) History {
	h := History{Function: &fissionv1.Function{ObjectMeta: metav1.ObjectMeta{Name: "hello"}, Status: fissionv1.FunctionStatus{Version: serving}}}
	for i, code := range codes {
		h.Versions = append(h.Versions, &fissionv1.FunctionVersion{
			ObjectMeta: metav1.ObjectMeta{Name: releases.Name("hello", int64(i+2))},
			Spec:       fissionv1.FunctionVersionSpec{Sequence: int64(i + 2), PackageDigest: releases.Digest(code)},
		})
	}
	return h
}

func TestPick(t *testing.T) {
	for _, tt := range []struct{ serving, name, want string }{
		{"hello-v4", "", "hello-v3"},
		{"hello-v3", "", "hello-v2"},
		{"", "", "hello-v3"},
		{"hello-v2", "", "hello has no version before hello-v2"},
		{"hello-v4", "2", "hello-v2"},
		{"hello-v4", "v2", "hello-v2"},
		{"hello-v4", "hello-v2", "hello-v2"},
		{"hello-v4", "1", `no version "hello-v1"; it has v2, v3, v4`},
		{"hello-v4", "bye-v2", `no version "bye-v2"; it has v2, v3, v4`},
	} {
		v, err := history(tt.serving, "a", "b", "c").Pick(tt.name)
		got := fmt.Sprint(err)
		if err == nil {
			got = v.Name
		}
		if !strings.HasSuffix(got, tt.want) {
			t.Errorf("%+v: got %s", tt, got)
		}
	}
	if _, err := history("").Pick(""); err == nil || !strings.Contains(err.Error(), "versioning is off") {
		t.Errorf("without versions: got %v", err)
	}
}

func TestDescribe(t *testing.T) {
	h := history("hello-v4", "a", "b", "a")
	h.Versions[1].Spec.Snapshot = fissionv1.FunctionSpec{Env: []corev1.EnvVar{{Name: "A"}}, FunctionTimeout: 5}
	split := fissionv1.FunctionAliasSpec{FunctionName: "hello", Version: "hello-v2", SecondaryVersion: "hello-v3", Weight: new(90)}
	all := []string{"code", "variables", "settings"}
	want := []manage.Release{
		{Number: 4, Name: "hello-v4", Code: "sha256:a", Changed: all, SameAs: 2, Serving: true},
		{Number: 3, Name: "hello-v3", Code: "sha256:b", Changed: all, Aliases: []string{"live (10%)"}},
		{Number: 2, Name: "hello-v2", Code: "sha256:a", Aliases: []string{"live (90%)"}},
	}
	got := h.describe([]fissionv1.FunctionAlias{
		{ObjectMeta: metav1.ObjectMeta{Name: "live"}, Spec: split},
		{Spec: fissionv1.FunctionAliasSpec{FunctionName: "bye", PackageDigest: "sha256:a"}},
	})
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
