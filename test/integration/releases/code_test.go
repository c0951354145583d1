package releases_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/resource"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/code"
	"lodge.dev/lodge/internal/model/releases"
	"lodge.dev/lodge/test/framework"
)

func zipOf(name, content string) fissionv1.Archive {
	var buffer bytes.Buffer
	w := zip.NewWriter(&buffer)
	file, _ := w.Create(name) // nothing fails in memory
	fmt.Fprintln(file, content)
	w.Close()
	return framework.Literal(buffer.String())
}

// source builds a main.sh that answers with a word. Its result has 10 kB that do not compress, so no two builds give the same.
func source(word string) fissionv1.Archive {
	return zipOf("build.sh", "echo 'echo "+word+"' >main.sh\nhead -c 10000 /dev/urandom >ballast")
}

func (s *site) deploySource(word string) {
	s.fn = framework.Function(s.name, "hello", "binary", preloaded, func(fn *fissionv1.Function) {
		fn.Spec.Versioning, fn.Spec.Package.FunctionName = &fissionv1.Versioning{}, "main.sh"
	})
	pkg := framework.Package(s.name, "hello", "binary", "")
	pkg.Spec.Source, pkg.Spec.Deployment = source(word), fissionv1.Archive{}
	s.Create(s.t, s.Environment(s.name, "binary"), pkg, s.fn, framework.HTTPTrigger(s.name, "hello", "/hello"))
}

func (s *site) setSource(word string) {
	framework.Update(s.t, s.Cluster, s.pkg("hello"), func(pkg *fissionv1.Package) { pkg.Spec.Source = source(word) })
}

func (s *site) archiveOf(version string) fissionv1.Archive {
	return framework.Await(s.t, s.Cluster, s.pkg(releases.PackageName(version)), nil).Spec.Deployment
}

func (s *site) stored(archive fissionv1.Archive) bool {
	address, err := url.Parse(archive.URL)
	framework.Must(s.t, err)
	return s.Call(s.t, framework.Request{BaseURL: s.StorageURL, Path: address.RequestURI()}).Status == http.StatusOK
}

func TestVersionsKeepTheirArchivesUntilTheyGiveWay(t *testing.T) {
	// That is three results and headroom for two. What gives way may count for a few seconds more.
	s := newSite(t, lodgev1.TenantPlanSpec{Limits: lodgev1.Limits{StoredBytes: new(resource.MustParse("55k"))}})
	var archives []fissionv1.Archive
	for i, word := range []string{"one", "two", "three", "four"} {
		if i == 0 {
			s.deploySource(word)
		} else {
			s.setSource(word)
		}
		version := releases.Name("hello", int64(i+1))
		s.awaitServing(version)
		archives = append(archives, s.archiveOf(version))
	}
	s.awaitVersions(2, 3, 4)
	first, err := url.Parse(archives[0].URL)
	framework.Must(t, err)
	framework.Eventually(t, func() error { // by the list, since a download would start the grace period again
		if list := s.Call(t, framework.Request{BaseURL: s.StorageURL, Path: first.Path}); strings.Contains(list.Body, first.Query().Get("id")) {
			return fmt.Errorf("storage still has %s", first)
		}
		return nil
	})
	if !s.stored(archives[1]) {
		t.Error("storage has pruned the code of hello-v2")
	}

	s.setSource("two")
	s.awaitServing("hello-v5")
	if got := s.archiveOf("hello-v5"); got.URL != archives[1].URL {
		t.Errorf("an earlier source was built again, into %s", got.URL)
	}
}

// Fission's CLI copies the Package's spec, and takes the digest of the source.
func TestVersionPublishedByAClient(t *testing.T) {
	s := newSite(t, lodgev1.TenantPlanSpec{})
	s.deploySource("one")
	s.awaitServing("hello-v1")
	framework.Update(t, s.Cluster, s.fn, func(fn *fissionv1.Function) { fn.Spec.Versioning.Mode = fissionv1.VersioningManual })
	v, pkg := s.version("hello-v2"), s.pkg("hello-v2-pkg")
	v.Spec, pkg.Spec = framework.Await(t, s.Cluster, s.version("hello-v1"), nil).Spec, framework.Await(t, s.Cluster, s.pkg("hello"), nil).Spec
	v.Spec.Sequence, v.Spec.PackageDigest, v.Spec.Snapshot.Package.PackageRef.Name = 2, releases.Digest(code.Digest(pkg.Spec.Source)), pkg.Name
	s.Create(t, pkg, v)
	s.AwaitReady(t, pkg, v)
	if got, want := pkg.Status.Artifact.URL, s.archiveOf("hello-v1").URL; got != want {
		t.Errorf("the version runs %s, want the result of the first build, %s", got, want)
	}
	s.awaitServing("hello-v2")

	s.setSource("two")
	s.AwaitBody(t, s.name, "/hello", "two")
	s.lodge(0, "rollback", "hello", "v2")
	s.wantBody("/hello", "one")
}
