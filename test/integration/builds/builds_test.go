package builds_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/test/framework"
)

func TestGitopsBuild(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	pkg := s.pkg("app", s.source("one", "echo compiling"))
	s.serve(pkg, "main.sh")
	s.awaitBuilt(pkg)
	s.AwaitBody(t, s.name, "/app", "one")
	wantText(t, pkg.Status.BuildLog, "compiling")

	for revision := range 3 {
		manifest := s.pkg("app", s.source("two"))
		manifest.Labels = map[string]string{"revision": fmt.Sprint(revision)}
		s.edit(pkg, func(pkg *fissionv1.Package) {
			manifest.ResourceVersion = pkg.ResourceVersion
			manifest.DeepCopyInto(pkg)
		})
		s.awaitBuilt(pkg)
	}
	s.AwaitBody(t, s.name, "/app", "two")
	s.awaitNoBuildPod()
	if s.builds() != "one two" || pkg.Generation != 2 {
		t.Errorf("builds %q at generation %d; want one for each source, and a spec that only the user writes", s.builds(), pkg.Generation)
	}
}

// Not parallel: it restarts the executor.
func TestBuildOrder(t *testing.T) {
	s := bareSite(t)
	pkg := s.pkg("app", s.source("one", s.held()))
	s.serve(pkg, "main.sh")
	s.await(pkg, fissionv1.BuildPending, lodgev1.ReasonEnvironmentNotFound)
	s.Create(t, s.Environment(s.name, "binary"))
	s.await(pkg, fissionv1.BuildRunning, lodgev1.ReasonBuilding)
	s.awaitBuilds("one")

	s.Lodge.Restart(t, s.Lodge.Executors[0])
	s.release()
	s.awaitBuilt(pkg)
	s.AwaitBody(t, s.name, "/app", "one")
	s.awaitBuilds("one")
}

// Not parallel: it stops storage.
func TestStorageOutageIsRetried(t *testing.T) {
	s := newSite(t)
	s.Lodge.Storage.Stop()
	pkg := s.pkg("app", s.source("one"))
	s.Create(t, pkg)
	s.await(pkg, fissionv1.BuildPending, lodgev1.ReasonUploadFailed)
	s.Lodge.Restart(t, s.Lodge.Storage)
	s.awaitBuilt(pkg)
}

func TestEachDistinctBuilderAndCommandBuildsOnce(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	pkg := s.pkg("app", s.source("b"))
	s.Create(t, pkg)
	s.awaitBuilt(pkg)
	env := s.Environment(s.name, "binary")
	want := "b"
	for _, change := range []func(){
		func() {
			s.edit(pkg, func(pkg *fissionv1.Package) { pkg.Annotations = map[string]string{lodgev1.AnnotationRebuild: "1"} })
		},
		func() { s.edit(pkg, func(pkg *fissionv1.Package) { pkg.Spec.BuildCommand = "build again" }) },
		func() {
			framework.Update(t, s.Cluster, env, func(env *fissionv1.Environment) { env.Spec.Builder.Image = "elsewhere/binary-builder:2" })
		},
	} {
		framework.Update(t, s.Cluster, env, func(env *fissionv1.Environment) { env.Spec.TerminationGracePeriod++ })
		before := pkg.Status.BuildInputs
		change()
		framework.Await(t, s.Cluster, pkg, func(pkg *fissionv1.Package) error {
			if pkg.Status.BuildInputs == before {
				return fmt.Errorf("no build after %q", want)
			}
			return nil
		})
		s.awaitBuilt(pkg)
		want += " b"
		s.awaitBuilds(want)
	}
}

func TestFailedCompileIsFinalAndLastWorkingCodeServes(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	good := s.source("good")
	pkg := s.pkg("app", good)
	s.serve(pkg, "main.sh")
	s.AwaitBody(t, s.name, "/app", "good")

	s.setSource(pkg, s.source("bad", s.held(), "seq 5000; printf 'main.c:3: \\033[1msyntax error\\n' >&2; exit 2"))
	s.awaitBuilds("good bad")
	wantText(t, s.Get(t, s.name, "/app").Text(), "good")
	s.release()
	message := s.await(pkg, fissionv1.BuildFailed, lodgev1.ReasonBuildFailed)
	wantText(t, message, "code 2", "main.c:3: syntax error")
	if log := pkg.Status.BuildLog; !strings.Contains(log, "4900\n") || strings.Count(log, "syntax error") != 1 || strings.Contains(log, "\033") {
		t.Errorf("the log is %q", log)
	}
	s.awaitNoBuildPod()

	// A suspension replaces the Ready condition and every warm pod, but not the outcome.
	s.suspend("true")
	s.await(pkg, fissionv1.BuildFailed, lodgev1.ReasonSuspended)
	s.suspend("false")
	wantText(t, s.await(pkg, fissionv1.BuildFailed, lodgev1.ReasonBuildFailed), message)
	s.AwaitBody(t, s.name, "/app", "good")

	s.setSource(pkg, good)
	s.awaitBuilt(pkg)
	s.awaitBuilds("good bad")
}

func TestNewSourceStopsTheRunningBuild(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	pkg := s.pkg("app", s.source("stale", s.held()))
	s.serve(pkg, "main.sh")
	s.awaitBuilds("stale")
	s.setSource(pkg, s.source("fresh"))
	s.AwaitBody(t, s.name, "/app", "fresh")
	s.awaitNoBuildPod()
}

func TestDeletedPodIsRetried(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	pkg := s.pkg("app", s.source("try", s.held()))
	s.Create(t, pkg)
	s.awaitBuilds("try")
	s.Delete(t, &s.buildPods()[0])
	s.awaitBuilds("try try")
	s.release()
	s.awaitBuilt(pkg)
}

func TestPackageBuiltByFissionRunsUntilItsSourceChanges(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	deployment := func(text string) func(*fissionv1.Package) {
		return func(pkg *fissionv1.Package) { pkg.Spec.Deployment = framework.Literal(zipOf("main.sh", "echo "+text)) }
	}
	pkg := s.pkg("app", s.source("never"), deployment("fission"))
	s.serve(pkg, "main.sh")
	s.await(pkg, fissionv1.BuildSucceeded, lodgev1.ReasonRunnable)
	s.AwaitBody(t, s.name, "/app", "fission")

	s.setSource(pkg, s.source("lodge"))
	s.AwaitBody(t, s.name, "/app", "lodge")
	for _, text := range []string{"by-hand", "fission"} {
		s.edit(pkg, deployment(text))
		s.await(pkg, fissionv1.BuildSucceeded, lodgev1.ReasonRunnable)
		s.AwaitBody(t, s.name, "/app", text)
	}
	s.awaitBuilds("lodge")
}

func TestSourceBehindAURL(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	var published atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !published.Load() {
			http.NotFound(w, r)
			return
		}
		fmt.Fprint(w, string(s.source("remote").Literal))
	}))
	defer server.Close()
	pkg := s.pkg("app", fissionv1.Archive{URL: server.URL + "/app.zip"})
	s.serve(pkg, "main.sh")
	wantText(t, s.await(pkg, fissionv1.BuildFailed, lodgev1.ReasonDownloadFailed), "404")
	published.Store(true)
	s.awaitBuilt(pkg)

	// The result is in storage, where only a ticket reaches it, and serves as a source in turn.
	again := s.pkg("again", fissionv1.Archive{URL: pkg.Status.Artifact.URL, Checksum: fissionv1.Checksum{Sum: pkg.Status.Artifact.SHA256}})
	s.serve(again, "main.sh")
	s.AwaitBody(t, s.name, "/again", "remote")

	// The checksum is right, and the URL is not.
	right := again.Spec.Source
	s.setSource(pkg, fissionv1.Archive{URL: server.URL, Checksum: right.Checksum})
	s.await(pkg, fissionv1.BuildFailed, lodgev1.ReasonChecksumMismatch)
	s.awaitNoBuildPod()
	s.setSource(pkg, right)
	s.awaitBuilt(pkg)
}

func TestLargeLiteralAndOwnCommand(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	// One file, too large to stay in the executor's cache.
	source := framework.Literal("#" + strings.Repeat("x", 200<<10) + "\necho 'echo one file' >\"$DEPLOY_PKG\"; echo \"$1\"; env\n")
	pkg := s.pkg("app", source, func(pkg *fissionv1.Package) { pkg.Spec.BuildCommand = "sh src $(SRC_PKG);" })
	s.serve(pkg, "")
	s.awaitBuilt(pkg)
	s.AwaitBody(t, s.name, "/app", "one file")
	if log := pkg.Status.BuildLog; !strings.HasPrefix(log, "$(SRC_PKG);\n") || strings.Contains(log, "lodge1.") {
		t.Errorf("want the argument as it was written, and no ticket among the variables; got %q", log)
	}
}

func TestDependenciesFromLocalFiles(t *testing.T) {
	t.Parallel()
	wheel := zipOf(
		"greeting.py", "TEXT = 'from a wheel'",
		"greeting-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: greeting\nVersion: 1.0\n",
		"greeting-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
		"greeting-1.0.dist-info/RECORD", "",
	)
	for language, tt := range map[string]struct {
		needs            []string
		source           string
		entrypoint, want string
	}{
		"node": {[]string{"npm", "--version"}, zipOf(
			"package.json", `{"name": "app", "dependencies": {"greeting": "file:vendor/greeting"}}`,
			"vendor/greeting/package.json", `{"name": "greeting", "version": "1.0.0"}`,
			"vendor/greeting/index.js", "module.exports = 'from a folder'",
			"index.js", "module.exports = async () => ({status: 200, body: require('greeting')})",
		), "index", "from a folder"},
		"python": {[]string{"python3", "-c", "import flask, pip"}, zipOf(
			"requirements.txt", "--no-index\n./greeting-1.0-py3-none-any.whl\n",
			"greeting-1.0-py3-none-any.whl", wheel,
			"app.py", "import greeting\ndef main():\n    return greeting.TEXT\n",
		), "app.main", "from a wheel"},
	} {
		t.Run(language, func(t *testing.T) {
			t.Parallel()
			framework.NeedsCommand(t, tt.needs...)
			s := bareSite(t)
			s.Create(t, s.Environment(s.name, language))
			pkg := s.pkg("app", framework.Literal(tt.source), func(pkg *fissionv1.Package) { pkg.Spec.Environment.Name = language })
			s.serve(pkg, tt.entrypoint)
			s.awaitBuilt(pkg)
			s.AwaitBody(t, s.name, "/app", tt.want)
		})
	}
}
