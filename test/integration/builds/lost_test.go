package builds_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/protocol/ticket"
	"lodge.dev/lodge/test/framework"
)

func (s *site) callStorage(method, query, body string) string {
	s.t.Helper()
	answer := s.Call(s.t, framework.Request{BaseURL: s.StorageURL, Method: method, Path: ticket.ArchivePath + query, Body: body})
	if answer.Status != http.StatusOK {
		s.t.Fatalf("storage answered %v", answer)
	}
	return answer.Body
}

func (s *site) upload(content string) fissionv1.Archive {
	s.t.Helper()
	var receipt struct{ URL, SHA256 string }
	framework.Must(s.t, json.Unmarshal([]byte(s.callStorage(http.MethodPost, "", content)), &receipt))
	return fissionv1.Archive{Type: fissionv1.ArchiveURL, URL: receipt.URL, Checksum: fissionv1.Checksum{Type: fissionv1.ChecksumSHA256, Sum: receipt.SHA256}}
}

// lose deletes an archive, and returns its id.
func (s *site) lose(address string) string {
	s.t.Helper()
	u, err := url.Parse(address)
	framework.Must(s.t, err)
	s.callStorage(http.MethodDelete, "?"+u.RawQuery, "")
	return u.Query().Get("id")
}

// loseArtifact returns once another has taken its place.
func (s *site) loseArtifact(pkg *fissionv1.Package) {
	s.t.Helper()
	lost := pkg.Status.Artifact.URL
	s.lose(lost)
	framework.Await(s.t, s.Cluster, pkg, func(pkg *fissionv1.Package) error {
		if pkg.Status.Artifact.URL == lost || meta.FindStatusCondition(pkg.Status.Conditions, lodgev1.ConditionStored) != nil {
			return fmt.Errorf("the lost artifact has not been replaced: %+v", pkg.Status)
		}
		return nil
	})
	s.awaitBuilt(pkg)
}

func TestLostArtifact(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	pkg := s.pkg("app", s.source("one"))
	s.serve(pkg, "main.sh")
	s.awaitBuilt(pkg)
	first := *pkg.Status.Artifact

	s.loseArtifact(pkg)
	if got := pkg.Status.Artifact.SHA256; got != first.SHA256 {
		t.Errorf("the same source gave digest %s, and then %s", first.SHA256, got)
	}
	s.AwaitBody(t, s.name, "/app", "one")
	s.awaitBuilds("one one")
}

func TestLostArtifactIsRebuiltOnlySoOften(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	pkg := s.pkg("app", s.source("b"))
	s.Create(t, pkg)
	s.awaitBuilt(pkg)
	for range 3 {
		s.loseArtifact(pkg)
	}
	s.lose(pkg.Status.Artifact.URL)
	wantText(t, s.await(pkg, fissionv1.BuildPending, lodgev1.ReasonArchiveNotFound), "3 rebuilds", lodgev1.AnnotationRebuild)
	s.awaitBuilds("b b b b")

	s.edit(pkg, func(pkg *fissionv1.Package) { pkg.Annotations = map[string]string{lodgev1.AnnotationRebuild: "1"} })
	s.awaitBuilt(pkg)
}

func TestLostDeployment(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	pkg := s.pkg("app", fissionv1.Archive{}, func(pkg *fissionv1.Package) { pkg.Spec.Deployment = s.upload("echo one") })
	warm := s.serve(pkg, "")
	cold := framework.Function(s.name, "cold", "binary", func(fn *fissionv1.Function) { fn.Spec.Package.PackageRef.Name = pkg.Name })
	s.Create(t, cold, framework.HTTPTrigger(s.name, "cold", "/cold"))
	s.AwaitBody(t, s.name, "/app", "one")

	id := s.lose(pkg.Spec.Deployment.URL)
	wantText(t, s.await(pkg, fissionv1.BuildFailed, lodgev1.ReasonArchiveNotFound), "spec.deployment", id, "upload it again")
	wantText(t, s.AwaitNotReady(t, cold, lodgev1.ReasonPackageNotReady), id)
	s.AwaitNotReady(t, warm, lodgev1.ReasonPackageNotReady)
	s.AwaitBody(t, s.name, "/app", "one")

	again := s.upload("echo one")
	s.edit(pkg, func(pkg *fissionv1.Package) { pkg.Spec.Deployment = again })
	s.await(pkg, fissionv1.BuildSucceeded, lodgev1.ReasonRunnable)
	s.AwaitBody(t, s.name, "/cold", "one")
}

func TestLostSource(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	source := string(s.source("one").Literal)
	pkg := s.pkg("app", s.upload(source))
	s.serve(pkg, "main.sh")
	s.awaitBuilt(pkg)

	id := s.lose(pkg.Spec.Source.URL)
	wantText(t, s.await(pkg, fissionv1.BuildSucceeded, lodgev1.ReasonArchiveNotFound), "spec.source", id)
	s.AwaitBody(t, s.name, "/app", "one")
	s.lose(pkg.Status.Artifact.URL)
	s.await(pkg, fissionv1.BuildFailed, lodgev1.ReasonArchiveNotFound)

	s.setSource(pkg, s.upload(source))
	s.awaitBuilt(pkg)
	s.AwaitBody(t, s.name, "/app", "one")
	s.awaitBuilds("one one")
}

// Not parallel: it stops storage, and restarts the executor.
func TestStorageBeingAwayChangesNoVerdict(t *testing.T) {
	s := newSite(t)
	whole := s.pkg("whole", s.source("one"))
	lost := s.pkg("lost", fissionv1.Archive{}, func(pkg *fissionv1.Package) { pkg.Spec.Deployment = s.upload("echo one") })
	s.Create(t, whole, lost)
	s.lose(lost.Spec.Deployment.URL)
	s.awaitBuilt(whole)
	s.await(lost, fissionv1.BuildFailed, lodgev1.ReasonArchiveNotFound)

	s.Lodge.Storage.Stop()
	defer s.Lodge.Restart(t, s.Lodge.Storage)
	s.Lodge.Restart(t, s.Lodge.Executors[0])
	failedSweeps := func() int { return strings.Count(s.Lodge.Logs("lost archives is put off"), "\n") }
	before := failedSweeps()
	framework.Eventually(t, func() error {
		if failedSweeps() < before+5 {
			return errors.New("too few sweeps so far")
		}
		return nil
	})
	for _, pkg := range []*fissionv1.Package{whole, lost} {
		var now fissionv1.Package
		framework.Must(t, s.Client.Get(t.Context(), client.ObjectKeyFromObject(pkg), &now))
		if now.ResourceVersion != pkg.ResourceVersion {
			t.Errorf("the status of %s went from %+v to %+v", pkg.Name, pkg.Status, now.Status)
		}
	}
}
