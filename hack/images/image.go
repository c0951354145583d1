package main

import (
	"archive/tar"
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

// user is numeric, so that the kubelet can tell that it is not root.
const user = "65532:65532"

// file is a folder if its name ends in a slash.
type file struct {
	name string
	mode int64
	data []byte
}

// assemble returns an image that runs /<program>. It holds no time, so the same input gives the same digest.
func assemble(program, arch string, binary, certificates []byte) (v1.Image, error) {
	base, err := layer(types.OCILayer,
		file{"etc/", 0o755, nil},
		file{"etc/passwd", 0o644, []byte("nonroot:x:" + user + "::/:/sbin/nologin\n")},
		file{"etc/ssl/", 0o755, nil},
		file{"etc/ssl/certs/", 0o755, nil},
		file{"etc/ssl/certs/ca-certificates.crt", 0o644, certificates},
		file{"tmp/", 0o1777, nil},
	)
	if err != nil {
		return nil, err
	}
	top, err := layer(types.OCILayer, file{program, 0o755, binary})
	if err != nil {
		return nil, err
	}
	image := mutate.ConfigMediaType(mutate.MediaType(empty.Image, types.OCIManifestSchema1), types.OCIConfigJSON)
	image, err = mutate.ConfigFile(image, &v1.ConfigFile{
		OS:           "linux",
		Architecture: arch,
		RootFS:       v1.RootFS{Type: "layers"},
		Config:       v1.Config{User: user, Entrypoint: []string{"/" + program}, Env: []string{"PATH=/"}},
	})
	if err != nil {
		return nil, err
	}
	return mutate.AppendLayers(image, base, top)
}

func layer(kind types.MediaType, files ...file) (v1.Layer, error) {
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	for _, f := range files {
		if err := w.WriteHeader(&tar.Header{Name: f.name, Mode: f.mode, Size: int64(len(f.data))}); err != nil {
			return nil, err
		}
		if _, err := w.Write(f.data); err != nil {
			return nil, err
		}
	}
	if err := w.Close(); err != nil {
		return nil, err
	}
	open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(archive.Bytes())), nil }
	return tarball.LayerFromOpener(open, tarball.WithMediaType(kind), tarball.WithCompressedCaching)
}

// push stores the images, one for each architecture, under one tag.
func push(ctx context.Context, tag name.Tag, images []v1.Image) error {
	index := mutate.IndexMediaType(empty.Index, types.OCIImageIndex)
	for _, image := range images {
		config, err := image.ConfigFile()
		if err != nil {
			return err
		}
		index = mutate.AppendManifests(index, mutate.IndexAddendum{Add: image, Descriptor: v1.Descriptor{Platform: config.Platform()}})
	}
	return remote.WriteIndex(tag, index, remote.WithContext(ctx), remote.WithAuthFromKeychain(authn.DefaultKeychain))
}

// readCertificates returns the named file, or else this machine's authorities.
// Debian's copy of Mozilla's list comes first, as it lacks the machine's private ones.
func readCertificates(path string) ([]byte, error) {
	if path != "" {
		return os.ReadFile(path)
	}
	for _, pattern := range []string{
		"/usr/share/ca-certificates/mozilla/*.crt",
		"/etc/ssl/certs/ca-certificates.crt",
		"/etc/pki/tls/certs/ca-bundle.crt",
		"/etc/ssl/cert.pem",
	} {
		paths, _ := filepath.Glob(pattern) // the patterns are valid
		var bundle []byte
		for _, path := range paths {
			pem, err := os.ReadFile(path)
			if err != nil {
				return nil, err
			}
			bundle = append(append(bundle, pem...), '\n')
		}
		if bundle != nil {
			return bundle, nil
		}
	}
	return nil, errors.New("found no CA certificates on this machine; name a PEM file in CA_CERTIFICATES")
}
