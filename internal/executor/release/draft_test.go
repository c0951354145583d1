package release

import (
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/code"
	"lodge.dev/lodge/internal/base/status"
	"lodge.dev/lodge/internal/model/references"
	"lodge.dev/lodge/internal/model/releases"
)

func hello() *fissionv1.Function {
	fn := &fissionv1.Function{ObjectMeta: metav1.ObjectMeta{Name: "hello", UID: "u", Generation: 2, Annotations: map[string]string{}}}
	fn.Spec.Versioning, fn.Spec.Package.PackageRef.Name = &fissionv1.Versioning{}, "code"
	return fn
}

func built(digest string) references.Code {
	pkg := &fissionv1.Package{ObjectMeta: metav1.ObjectMeta{Name: "code"}, Spec: fissionv1.PackageSpec{Source: fissionv1.Archive{Literal: []byte("source")}}}
	pkg.Status.BuildStatus, pkg.Status.Artifact = fissionv1.BuildSucceeded, &fissionv1.Artifact{URL: "http://storagesvc.fission/v1/archive?id=1", SHA256: digest}
	archive, _ := code.Runnable(pkg)
	return references.Code{Environment: &fissionv1.Environment{}, Package: pkg, Archive: archive}
}

func TestDue(t *testing.T) {
	first := []*fissionv1.FunctionVersion{newDraft(hello(), built("old"), 1, time.Time{}).version}
	loaded := func(fn *fissionv1.Function, value metav1.ConditionStatus, digest string) {
		fn.Annotations[lodgev1.AnnotationPreload], fn.Status.Code = "true", digest
		status.Set(fn, lodgev1.ConditionLoaded, value, "", "")
	}
	type (
		function = *fissionv1.Function
		found    = *references.Code
	)
	for name, tt := range map[string]struct {
		edit func(function, found)
		want bool
	}{
		"new code":           {func(function, found) {}, true},
		"the same code":      {func(_ function, c found) { *c = built("old") }, false},
		"a new setting":      {func(fn function, c found) { *c, fn.Spec.Concurrency = built("old"), 3 }, true},
		"a container":        {func(_ function, c found) { *c = references.Code{} }, true},
		"no versioning":      {func(fn function, _ found) { fn.Spec.Versioning = nil }, false},
		"manual":             {func(fn function, _ found) { fn.Spec.Versioning.Mode = fissionv1.VersioningManual }, false},
		"a build under way":  {func(_ function, c found) { c.Package.Status.BuildStatus = fissionv1.BuildRunning }, false},
		"a failed build":     {func(_ function, c found) { c.Package.Status.BuildStatus = fissionv1.BuildFailed }, false},
		"an unseen source":   {func(_ function, c found) { c.Package.Generation++ }, false},
		"held back":          {func(fn function, _ found) { fn.Annotations[lodgev1.AnnotationAwaitsCode] = "new" }, false},
		"no longer held":     {func(fn function, _ found) { fn.Annotations[lodgev1.AnnotationAwaitsCode] = "old" }, true},
		"loaded":             {func(fn function, _ found) { loaded(fn, metav1.ConditionTrue, "new") }, true},
		"did not load":       {func(fn function, _ found) { loaded(fn, metav1.ConditionFalse, "new") }, false},
		"old code loaded":    {func(fn function, _ found) { loaded(fn, metav1.ConditionTrue, "old") }, false},
		"an old spec loaded": {func(fn function, _ found) { loaded(fn, metav1.ConditionTrue, "new"); fn.Generation++ }, false},
	} {
		fn, c := hello(), built("new")
		tt.edit(fn, &c)
		next := due(fn, c, first, time.Time{})
		if (next != nil) != tt.want {
			t.Errorf("%s: due = %v, want %t", name, next, tt.want)
		}
		if next == nil {
			continue
		}
		told, _ := releases.Current(fn, code.Digest(c.Archive), first)
		if now, published := releases.Current(fn, code.Digest(c.Archive), append(first, next.version)); !published || now != told {
			t.Errorf("%s: pods were told %s, and with %s published it is %s", name, told, next.version.Name, now)
		}
	}
}

func TestDraftRunsTheSameArchive(t *testing.T) {
	fn, c := hello(), built("new")
	fn.Annotations = map[string]string{lodgev1.AnnotationCommand: "serve", lodgev1.AnnotationPreload: "true"}
	d := newDraft(fn, c, 3, time.Time{})
	if got, _ := code.Runnable(d.pkg); got.URL != c.Archive.URL || got.Checksum != c.Archive.Checksum || code.Digest(d.pkg.Spec.Source) != "" {
		t.Errorf("the copy has %+v", d.pkg.Spec)
	}
	if snapshot := d.version.Spec.Snapshot; snapshot.Package.PackageRef.Name != "hello-v3-pkg" || snapshot.Versioning != nil {
		t.Errorf("the snapshot is %+v", snapshot)
	}
	if got := d.version.Annotations; len(got) != 2 || got[lodgev1.AnnotationCommand] != "serve" || got[fissionv1.AnnotationSourcePackage] != "code" {
		t.Errorf("the version has the annotations %v", got)
	}
}
