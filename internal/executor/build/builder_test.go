package build

import (
	"strings"
	"testing"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/status"
)

func following(builder string) *fissionv1.Environment {
	env := &fissionv1.Environment{}
	env.Annotations, env.Spec.Builder.Image = map[string]string{lodgev1.AnnotationRuntime: "node"}, builder
	return env
}

func sourcePackage() *fissionv1.Package {
	return &fissionv1.Package{Spec: fissionv1.PackageSpec{Source: fissionv1.Archive{Literal: []byte("source")}}}
}

// builtBy returns a Package that a builder has built, with no record of which, as an earlier release left it.
func builtBy(builder string) *fissionv1.Package {
	pkg := sourcePackage()
	pkg.Status.BuildInputs = newRecipe(pkg, following(builder)).inputs
	pkg.Status.Artifact = &fissionv1.Artifact{Inputs: pkg.Status.BuildInputs}
	succeed(pkg)
	return pkg
}

func recorded(pkg *fissionv1.Package, builder string) *fissionv1.Package {
	noteBuilder(pkg, following(builder))
	return pkg
}

func TestANewBuilderAloneBuildsNothing(t *testing.T) {
	for name, tt := range map[string]struct {
		pkg     *fissionv1.Package
		written string
		stays   bool
	}{
		"its builder is recorded":             {recorded(builtBy("node-builder:1"), "node-builder:1"), "unused", true},
		"an earlier release has built it":     {builtBy("node-builder:1"), "node-builder:1", true},
		"the Environment tells a wrong story": {builtBy("node-builder:0"), "node-builder:1", false},
		"it comes from another line":          {builtBy("other-builder:1"), "other-builder:1", false},
	} {
		if _, former := chooseBuilder(tt.pkg, following(tt.written), following("node-builder:2")); staysWith(tt.pkg, former) != tt.stays {
			t.Errorf("%s: it stays is %t, want %t", name, !tt.stays, tt.stays)
		}
	}
}

func TestABuildThatLacksItsBuilder(t *testing.T) {
	// try has the builder fail to be pulled until the Package says so, and returns those that were tried.
	try := func(pkg *fissionv1.Package, written, offered string, neighbours ...*fissionv1.Package) (tried string) {
		for range 5 {
			used, former := chooseBuilder(pkg, following(written), following(offered))
			tried += used.Spec.Builder.Image + " "
			assess(pkg, used)
			notReady(pkg, fissionv1.BuildFailed, lodgev1.ReasonImagePullFailed, "cannot pull "+used.Spec.Builder.Image)
			if changeBuilder(pkg, neighbours, following(offered), former); lacksBuilder(pkg) {
				break
			}
		}
		return strings.TrimSpace(tried)
	}
	changed, lone := recorded(builtBy("b:1"), "b:1"), sourcePackage()
	changed.Spec.Source.Literal = []byte("new source")
	for _, tt := range []struct{ name, tried, want string }{
		{"a later build", try(changed, "b:2", "b:2"), "b:2 b:1 b:2"},
		{"its retry", try(changed, "b:2", "b:2"), "b:2"},
		{"a first build beside an earlier one", try(sourcePackage(), "b:2", "b:2", recorded(builtBy("b:1"), "b:1")), "b:2 b:1 b:2"},
		{"a tenant's first build", try(lone, "b:2", "b:2"), "b:2"},
	} {
		if tt.tried != tt.want {
			t.Errorf("%s tries %q, want %q", tt.name, tt.tried, tt.want)
		}
	}
	if message := status.Ready(lone).Message; !strings.Contains(message, "only the operator can mend") {
		t.Errorf("the tenant is told: %s", message)
	}
	if used, _ := chooseBuilder(lone, following("b:2"), following("b:3")); used.Spec.Builder.Image != "b:3" {
		t.Errorf("once the catalogue is mended, it tries %s", used.Spec.Builder.Image)
	}
}
