// Package code tells what a Package runs, and identifies it by content.
package code

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
)

// maxCachedBytes is the largest literal that stays in a cache, where it saves a cold start one read.
const maxCachedBytes = 8 << 10

// trimmed is the type of an archive whose literal has been swapped for its
// checksum. The CRD's enum keeps users from storing it.
const trimmed fissionv1.ArchiveType = "trimmed"

// ErrChanged means that a Package no longer holds the literal that a cache saw.
var ErrChanged = errors.New("the Package has changed")

// Trim drops a Package's large literals, so that a cache of all Packages stays
// small. Digests are unaffected, and [Whole] brings a literal back.
func Trim(pkg *fissionv1.Package) {
	for _, archive := range []*fissionv1.Archive{&pkg.Spec.Source, &pkg.Spec.Deployment} {
		if len(archive.Literal) > maxCachedBytes {
			*archive = fissionv1.Archive{Type: trimmed, Checksum: fissionv1.Checksum{Sum: Digest(*archive)}}
		}
	}
}

// Whole returns an archive of pkg with its literal, reading it from api if [Trim] dropped it.
func Whole(ctx context.Context, api client.Reader, pkg client.ObjectKey, archive fissionv1.Archive) (fissionv1.Archive, error) {
	if archive.Type != trimmed {
		return archive, nil
	}
	var stored fissionv1.Package
	if err := api.Get(ctx, pkg, &stored); err != nil {
		return archive, fmt.Errorf("read Package %q: %w", pkg.Name, err)
	}
	for _, candidate := range []fissionv1.Archive{stored.Spec.Deployment, stored.Spec.Source} {
		if Digest(candidate) == Digest(archive) {
			return candidate, nil
		}
	}
	return archive, ErrChanged
}

// Digest identifies an archive's content, or is empty if it has none. It is the
// SHA-256 of the bytes where that is known, and of the URL otherwise.
func Digest(archive fissionv1.Archive) string {
	switch {
	case len(archive.Literal) > 0:
		return sum(archive.Literal)
	case archive.Type == trimmed:
		return archive.Checksum.Sum
	case archive.URL != "":
		return cmp.Or(strings.ToLower(archive.Checksum.Sum), sum([]byte(archive.URL)))
	default:
		return ""
	}
}

// Runnable returns what a Package's functions run: the last successful build,
// unless the user has set a deployment since.
func Runnable(pkg *fissionv1.Package) (fissionv1.Archive, bool) {
	deployed := Digest(pkg.Spec.Deployment)
	built := pkg.Status.Artifact
	overridden := built != nil && deployed != "" && deployed != built.Supersedes
	if built != nil && !overridden {
		return fissionv1.Archive{
			Type:     fissionv1.ArchiveURL,
			URL:      built.URL,
			Checksum: fissionv1.Checksum{Type: fissionv1.ChecksumSHA256, Sum: built.SHA256},
		}, true
	}
	return pkg.Spec.Deployment, deployed != ""
}

func sum(data []byte) string {
	digest := sha256.Sum256(data)
	return hex.EncodeToString(digest[:])
}
