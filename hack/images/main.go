// Command images builds Lodge's container images without Docker: its programs on
// no base, and the catalogue's runtimes and builders on theirs. It writes an archive
// for each image and architecture, pushes them if it is given a registry, and prints their names.
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
)

// localRegistry names images that are loaded onto nodes rather than pulled. It is the chart's default.
const localRegistry = "localhost"

type options struct {
	tag, registry, archs, ldflags, out, certificates string
	runtimes, bases, pythonPackages                  string
}

func main() {
	var o options
	flag.StringVar(&o.tag, "tag", "", "tag of the images")
	flag.StringVar(&o.registry, "registry", "", "registry and path to push to, with Docker's stored credentials")
	flag.StringVar(&o.archs, "archs", "", "architectures, separated by spaces (default this machine's)")
	flag.StringVar(&o.ldflags, "ldflags", "", "flags for Go's linker")
	flag.StringVar(&o.out, "out", "dist/images", "folder for the archives")
	flag.StringVar(&o.certificates, "certificates", os.Getenv("CA_CERTIFICATES"), "PEM file of the authorities to trust (default this machine's)")
	flag.StringVar(&o.runtimes, "runtimes", "", "languages, separated by spaces, or none (default all)")
	flag.StringVar(&o.bases, "bases", "", "bases to use, as NAME=IMAGE separated by spaces")
	flag.StringVar(&o.pythonPackages, "python-packages", "", `folder with the Python runtime's packages, or "base" (default: ask pip)`)
	flag.Parse()
	if err := run(context.Background(), o); err != nil {
		fmt.Fprintln(os.Stderr, "images:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, o options) error {
	certificates, err := readCertificates(o.certificates)
	if err != nil {
		return err
	}
	for _, program := range []string{"lodge", "lodge-fetcher"} {
		err := publish(ctx, o, program, func(arch string) (v1.Image, error) {
			binary, err := compile(ctx, "cmd/"+program, arch, o)
			if err != nil {
				return nil, err
			}
			return assemble(program, arch, binary, certificates)
		})
		if err != nil {
			return err
		}
	}
	return buildRuntimes(ctx, o)
}

func (o options) repository(image string) string {
	return strings.TrimSuffix(cmp.Or(o.registry, localRegistry), "/") + "/" + image
}

// publish builds an image for each architecture, writes the archives, and pushes them if there is a registry.
func publish(ctx context.Context, o options, repository string, build func(arch string) (v1.Image, error)) error {
	tag, err := name.NewTag(o.repository(repository)+":"+o.tag, name.WithDefaultTag(""))
	if err != nil {
		return err
	}
	var images []v1.Image
	for arch := range strings.FieldsSeq(cmp.Or(o.archs, runtime.GOARCH)) {
		image, err := build(arch)
		if err != nil {
			return fmt.Errorf("assemble %s: %w", tag, err)
		}
		if err := tarball.WriteToFile(filepath.Join(o.out, repository+"-"+arch+".tar"), tag, image); err != nil {
			return err
		}
		images = append(images, image)
	}
	if o.registry != "" {
		if err := push(ctx, tag, images); err != nil {
			return fmt.Errorf("push %s: %w", tag, err)
		}
	}
	fmt.Println(tag)
	return nil
}

// compile returns a static program. It stays on disk, so that Go need not link it again.
func compile(ctx context.Context, pkg, arch string, o options) ([]byte, error) {
	program := filepath.Base(pkg)
	path := filepath.Join(o.out, arch, program)
	cmd := exec.CommandContext(ctx, "go", "build", "-ldflags", o.ldflags, "-o", path, "lodge.dev/lodge/"+pkg)
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS=linux", "GOARCH="+arch)
	cmd.Stderr = os.Stderr
	if err := cmd.Run(); err != nil {
		return nil, fmt.Errorf("build %s for %s: %w", program, arch, err)
	}
	return os.ReadFile(path)
}
