package build

import (
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
)

func TestWhatABuildMayReuse(t *testing.T) {
	type (
		pack        = *fissionv1.Package
		environment = *fissionv1.Environment
	)
	newSource := func(pkg pack, _ environment) { pkg.Spec.Source.Literal = []byte("new") }
	force := func(pkg pack, _ environment) { pkg.Annotations[lodgev1.AnnotationRebuild] = "2" }
	for name, tt := range map[string]struct {
		edit                func(pack, environment)
		shareable, previous bool
	}{
		"a new source":        {newSource, true, true},
		"a new builder":       {func(_ pack, env environment) { env.Spec.Builder.Image = "new" }, true, false},
		"forced":              {force, false, false},
		"forced with new one": {func(pkg pack, env environment) { force(pkg, env); newSource(pkg, env) }, true, false},
		"a URL alone": {func(pkg pack, _ environment) {
			pkg.Spec.Source = fissionv1.Archive{URL: "https://example.com/main.zip"}
		}, false, true},
	} {
		pkg, env := &fissionv1.Package{}, &fissionv1.Environment{}
		pkg.Annotations, pkg.Spec.Source.Literal = map[string]string{lodgev1.AnnotationRebuild: "1"}, []byte("old")
		first := newRecipe(pkg, env)
		pkg.Status.Artifact = &fissionv1.Artifact{Inputs: first.inputs, Builder: first.builder, Rebuild: "1"}
		tt.edit(pkg, env)
		if got := newRecipe(pkg, env); got.shareable != tt.shareable || (got.previous != nil) != tt.previous {
			t.Errorf("%s: shareable %t, previous %v", name, got.shareable, got.previous)
		}
	}
}

func TestErrands(t *testing.T) {
	a, b, foreign := client.ObjectKey{Namespace: "acme", Name: "a"}, client.ObjectKey{Namespace: "acme", Name: "b"}, client.ObjectKey{Namespace: "other", Name: "a"}
	var woken []client.ObjectKey
	e := newErrands()
	e.wake = func(key client.ObjectKey) { woken = append(woken, key) }
	if e.take(a, "x") != a || e.take(b, "x") != a || e.take(foreign, "x") != foreign {
		t.Error("a build must have one runner in each tenant")
	}
	if e.drop(a, "x"); len(woken) > 0 {
		t.Error("the runner lost a build that it still needs")
	}
	if e.take(a, "y") != a || len(woken) != 1 || e.take(woken[0], "x") != b {
		t.Errorf("when the runner turned to another build, it woke %v", woken)
	}
}
