package releases_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/model/releases"
)

func function() *fissionv1.Function {
	fn := &fissionv1.Function{ObjectMeta: metav1.ObjectMeta{Name: "hello", UID: "u", Annotations: map[string]string{}}}
	fn.Spec.Versioning, fn.Spec.Package.PackageRef.Name = &fissionv1.Versioning{}, "hello"
	return fn
}

func version(uid string, sequence int64, code string) *fissionv1.FunctionVersion {
	v := &fissionv1.FunctionVersion{
		ObjectMeta: metav1.ObjectMeta{Name: releases.Name("hello", sequence), UID: "v"},
		Spec:       fissionv1.FunctionVersionSpec{FunctionName: "hello", FunctionUID: uid, Sequence: sequence, PackageDigest: releases.Digest(code)},
	}
	v.Spec.Snapshot.Package.PackageRef.Name = releases.PackageName(v.Name)
	return v
}

func TestCurrent(t *testing.T) {
	all := []*fissionv1.FunctionVersion{version("u", 10, "b"), version("u", 9, "a")}
	for name, tt := range map[string]struct {
		code string
		edit func(*fissionv1.Function)
		want string
	}{
		"the newest":              {"b", func(*fissionv1.Function) {}, "hello-v10"},
		"an older one's code":     {"a", func(*fissionv1.Function) {}, "hello-v11"},
		"a setting":               {"b", func(fn *fissionv1.Function) { fn.Spec.FunctionTimeout = 5 }, "hello-v11"},
		"a command":               {"b", func(fn *fissionv1.Function) { fn.Annotations[lodgev1.AnnotationCommand] = "run" }, "hello-v11"},
		"how long idle pods stay": {"b", func(fn *fissionv1.Function) { fn.Spec.IdleTimeout, fn.Spec.RetainPods = new(5), 1 }, "hello-v10"},
		"a deleted namesake's":    {"b", func(fn *fissionv1.Function) { fn.UID = "new" }, "hello-v11"},
		"another function's":      {"b", func(fn *fissionv1.Function) { fn.Name = "bye" }, "bye-v1"},
	} {
		fn := function()
		tt.edit(fn)
		if got, published := releases.Current(fn, tt.code, all); got != tt.want || published != (tt.want == "hello-v10") {
			t.Errorf("%s: got %s, %t, want %s", name, got, published, tt.want)
		}
	}
}

func TestRestored(t *testing.T) {
	fn, v := function(), version("u", 1, "a")
	fn.Annotations = map[string]string{lodgev1.AnnotationCommand: "new", "team": "web"}
	fn.Spec.FunctionTimeout, v.Annotations = 5, map[string]string{lodgev1.AnnotationOwnPod: "true", fissionv1.AnnotationDescription: "first"}
	want := function()
	want.Annotations, want.Spec.Package.PackageRef.Name = map[string]string{lodgev1.AnnotationOwnPod: "true", "team": "web"}, "hello-v1-pkg"
	if diff := cmp.Diff(want, releases.Restored(fn, v)); diff != "" {
		t.Error(diff)
	}
	if releases.VersionOf(releases.AsFunction(v)) == nil || releases.VersionOf(fn) != nil {
		t.Error("VersionOf does not tell a version's Function from a real one")
	}
}

func TestNamesOfALongFunction(t *testing.T) {
	for _, function := range []string{strings.Repeat("a", 56), strings.Repeat("a", 57), strings.Repeat("a-", 31) + "a"} {
		first, second := releases.Name(function, 1), releases.Name(function, 2)
		faults := append(validation.IsDNS1123Label(releases.PackageName(first)), validation.IsValidLabelValue(releases.LabelValue(first))...)
		if len(faults) > 0 || releases.PackageName(first) == releases.PackageName(second) {
			t.Errorf("%s has the Package %s: %v", first, releases.PackageName(first), faults)
		}
	}
}

func TestResolve(t *testing.T) {
	own := []*fissionv1.FunctionVersion{version("u", 1, "a"), version("u", 2, "b"), version("u", 3, "a")}
	for want, spec := range map[string]fissionv1.FunctionAliasSpec{
		"hello-v1":                 {Version: "hello-v1"},
		"hello-v3":                 {PackageDigest: "sha256:A"},
		"hello-v1 hello-v2":        {Version: "hello-v1", SecondaryVersion: "hello-v2"},
		"VersionNotFound":          {Version: "hello-v4"},
		"hello-v1 VersionNotFound": {Version: "hello-v1", SecondaryVersion: "hello-v4"},
		"DigestUnmatched":          {PackageDigest: "sha256:c"},
	} {
		primary, secondary, p := releases.Resolve(&fissionv1.FunctionAlias{Spec: spec}, own)
		var got []string
		for _, v := range []*fissionv1.FunctionVersion{primary, secondary} {
			if v != nil {
				got = append(got, v.Name)
			}
		}
		if p != nil {
			got = append(got, p.Reason)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%+v: got %q, want %s", spec, got, want)
		}
	}
}
