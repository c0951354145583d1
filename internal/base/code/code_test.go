package code

import (
	"bytes"
	"context"
	"errors"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
)

const sumOfABC = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"

func TestDigest(t *testing.T) {
	tests := map[string]struct {
		archive fissionv1.Archive
		want    string
	}{
		"empty":                 {fissionv1.Archive{Type: fissionv1.ArchiveLiteral}, ""},
		"a checksum alone":      {fissionv1.Archive{Checksum: fissionv1.Checksum{Sum: "aa"}}, ""},
		"literal wins":          {fissionv1.Archive{Literal: []byte("abc"), URL: "u", Checksum: fissionv1.Checksum{Sum: "aa"}}, sumOfABC},
		"URL with its checksum": {fissionv1.Archive{URL: "u", Checksum: fissionv1.Checksum{Sum: "AA"}}, "aa"},
		"URL without":           {fissionv1.Archive{URL: "abc"}, sumOfABC},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			if got := Digest(tt.archive); got != tt.want {
				t.Errorf("Digest() = %q, want %q", got, tt.want)
			}
		})
	}
}

func TestRunnable(t *testing.T) {
	own := fissionv1.Archive{Literal: []byte("abc")}
	built := func(supersedes string) *fissionv1.Artifact {
		return &fissionv1.Artifact{URL: "u", SHA256: "built", Supersedes: supersedes}
	}
	tests := map[string]struct {
		deployment fissionv1.Archive
		artifact   *fissionv1.Artifact
		want       string
	}{
		"nothing":                    {want: ""},
		"a deployment":               {own, nil, sumOfABC},
		"a build":                    {fissionv1.Archive{}, built(""), "built"},
		"a build after a deployment": {own, built(sumOfABC), "built"},
		"a deployment after a build": {own, built(""), sumOfABC},
		"a deployment changed since": {own, built("older"), sumOfABC},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			pkg := &fissionv1.Package{}
			pkg.Spec.Deployment, pkg.Status.Artifact = tt.deployment, tt.artifact
			if got, ok := Runnable(pkg); Digest(got) != tt.want || ok != (tt.want != "") {
				t.Errorf("Runnable() = %q, %v, want %q", Digest(got), ok, tt.want)
			}
		})
	}
}

type storedPackage struct {
	client.Reader
	pkg *fissionv1.Package
}

func (s storedPackage) Get(_ context.Context, _ client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	s.pkg.DeepCopyInto(into.(*fissionv1.Package))
	return nil
}

func TestTrimAndWhole(t *testing.T) {
	stored := &fissionv1.Package{}
	stored.Spec.Source.Literal = bytes.Repeat([]byte("s"), maxCachedBytes+1)
	stored.Spec.Deployment.Literal = bytes.Repeat([]byte("d"), maxCachedBytes)
	cached := stored.DeepCopy()
	Trim(cached)
	Trim(cached)
	if len(cached.Spec.Source.Literal) != 0 || Digest(cached.Spec.Source) != Digest(stored.Spec.Source) {
		t.Fatalf("a large literal became %+v", cached.Spec.Source)
	}

	small, err := Whole(t.Context(), nil, client.ObjectKey{}, cached.Spec.Deployment)
	if err != nil || !bytes.Equal(small.Literal, stored.Spec.Deployment.Literal) {
		t.Errorf("a small literal did not stay in the cache: %v", err)
	}
	large, err := Whole(t.Context(), storedPackage{pkg: stored}, client.ObjectKey{}, cached.Spec.Source)
	if err != nil || !bytes.Equal(large.Literal, stored.Spec.Source.Literal) {
		t.Errorf("a large literal did not come back: %v", err)
	}
	stored.Spec.Source.Literal = []byte("newer")
	if _, err := Whole(t.Context(), storedPackage{pkg: stored}, client.ObjectKey{}, cached.Spec.Source); !errors.Is(err, ErrChanged) {
		t.Errorf("Whole() after a change = %v, want ErrChanged", err)
	}
}
