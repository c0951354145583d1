package main

import (
	"archive/tar"
	"errors"
	"io"
	"log"
	"net/http/httptest"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/validate"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestPushedImagesCanBePulled(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("DOCKER_CONFIG", t.TempDir())
	server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	defer server.Close()
	tag := must(name.NewTag(server.Listener.Addr().String() + "/team/lodge:1"))

	archs := []string{"amd64", "arm64"}
	var images []v1.Image
	for _, arch := range archs {
		images = append(images, must(assemble("lodge", arch, []byte("code for "+arch), []byte("authorities"))))
	}
	if err := push(t.Context(), tag, images); err != nil {
		t.Fatal(err)
	}

	for _, arch := range archs {
		image := must(remote.Image(tag, remote.WithPlatform(v1.Platform{OS: "linux", Architecture: arch})))
		if err := validate.Image(image); err != nil {
			t.Errorf("%s: %v", arch, err)
		}
		config, files := must(image.ConfigFile()).Config, contents(t, image)
		got := []string{config.User, files[config.Entrypoint[0]], files["/etc/ssl/certs/ca-certificates.crt"]}
		if diff := cmp.Diff([]string{"65532:65532", "code for " + arch, "authorities"}, got); diff != "" {
			t.Errorf("%s: user, program and certificates (-want +got):\n%s", arch, diff)
		}
	}
}

func TestSameInputSameDigest(t *testing.T) {
	digest := func(code string) v1.Hash {
		return must(must(assemble("lodge", "amd64", []byte(code), nil)).Digest())
	}
	first, again, other := digest("a"), digest("a"), digest("b")
	if first != again || first == other {
		t.Errorf("digests of a, a and b = %s, %s, %s", first, again, other)
	}
}

func contents(t *testing.T, image v1.Image) map[string]string {
	flat := mutate.Extract(image)
	defer flat.Close()
	files, archive := map[string]string{}, tar.NewReader(flat)
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return files
		} else if err != nil {
			t.Fatal(err)
		}
		files["/"+header.Name] = string(must(io.ReadAll(archive)))
	}
}
