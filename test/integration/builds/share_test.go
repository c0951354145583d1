package builds_test

import (
	"testing"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/test/framework"
)

func rebuild(pkg *fissionv1.Package) {
	pkg.Annotations = map[string]string{lodgev1.AnnotationRebuild: "now"}
}

func TestSharedSourceIsBuiltOnce(t *testing.T) {
	t.Parallel()
	s, other := newSite(t), newSite(t)
	source := s.source("shared", s.held())
	a, b, late := s.pkg("a", source), s.pkg("b", source), s.pkg("late", source)
	s.Create(t, a)
	s.awaitBuilds("shared")
	s.Create(t, b)
	wantText(t, s.await(b, fissionv1.BuildPending, lodgev1.ReasonBuildQueued), `Package "a" is building the same source`)
	s.release()
	s.awaitBuilt(a)
	s.awaitBuilt(b)
	s.serve(late, "main.sh")
	s.AwaitBody(t, s.name, "/late", "shared")
	s.awaitBuilds("shared")

	s.edit(a, rebuild)
	s.awaitBuilds("shared shared")
	s.edit(b, rebuild)
	s.awaitBuilds("shared shared shared")
	s.Create(t, other.pkg("a", source))
	s.awaitBuilds("shared shared shared shared")
}

func TestSharedBuildOutlastsItsFirstPackage(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	a, b := s.pkg("a", s.source("shared", s.held())), s.pkg("b", s.source("shared", s.held()))
	s.Create(t, a)
	s.awaitBuilds("shared")
	s.Create(t, b)
	s.await(b, fissionv1.BuildPending, lodgev1.ReasonBuildQueued)
	s.Delete(t, a)
	s.awaitBuilds("shared shared")
	s.release()
	s.awaitBuilt(b)
}

func TestBuildGetsItsLastResult(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	source := func(text string) fissionv1.Archive {
		return s.source(text, `echo "previous: $(cat "${LODGE_PREVIOUS:-none}/main.sh" 2>/dev/null || echo nothing)"`)
	}
	pkg := s.pkg("app", source("one"))
	s.Create(t, pkg)
	s.awaitBuilt(pkg)
	wantText(t, pkg.Status.BuildLog, "previous: nothing")
	s.setSource(pkg, source("two"))
	s.awaitBuilt(pkg)
	wantText(t, pkg.Status.BuildLog, "previous: echo one")

	framework.Update(t, s.Cluster, pkg, func(pkg *fissionv1.Package) { rebuild(pkg); pkg.Spec.Source = source("three") })
	s.awaitBuilt(pkg)
	wantText(t, pkg.Status.BuildLog, "previous: nothing")
}
