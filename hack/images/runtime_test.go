package main

import (
	"archive/zip"
	"bytes"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/types"
	"github.com/google/go-containerregistry/pkg/v1/validate"
	"sigs.k8s.io/yaml"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/model/runtimes"
)

// onOwnBase starts a registry, and returns options that build every image on a base in it and push them there.
func onOwnBase(t *testing.T) options {
	t.Chdir("../..")
	t.Setenv("DOCKER_CONFIG", t.TempDir())
	must(0, os.WriteFile(filepath.Join(os.Getenv("DOCKER_CONFIG"), "config.json"), []byte("{}"), 0o600))
	server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	t.Cleanup(server.Close)
	o := options{tag: "1.2.3", registry: server.Listener.Addr().String() + "/team", out: t.TempDir(), pythonPackages: "base"}

	base := must(mutate.ConfigFile(empty.Image, &v1.ConfigFile{OS: "linux", Architecture: runtime.GOARCH, RootFS: v1.RootFS{Type: "layers"}, Config: v1.Config{
		User: "root", Cmd: []string{"sh"}, Entrypoint: []string{"start"}, Env: []string{"PATH=/tools", "HOME=/root", "PYTHON_VERSION=3.13.7"},
	}}))
	base = must(mutate.AppendLayers(base, must(layer(types.DockerLayer, file{"from-base", 0o644, []byte("kept")}))))
	must(0, remote.Write(must(name.NewTag(o.registry+"/base:1")), base))
	for image := range must(variants("")) {
		o.bases += " " + image + "=" + o.registry + "/base:1"
	}
	return o
}

func selected(o options) map[string]lodgev1.RuntimeImages {
	var values struct {
		Runtimes map[string]lodgev1.RuntimeImages `json:"runtimes"`
	}
	must(0, yaml.UnmarshalStrict(must(os.ReadFile(filepath.Join(o.out, valuesFile))), &values))
	return values.Runtimes
}

func TestRuntimeImages(t *testing.T) {
	o := onOwnBase(t)
	must(0, buildRuntimes(t.Context(), o))
	images := selected(o)
	if diff := cmp.Diff(runtimes.Own(o.registry+"/lodge-", "1.2.3"), images); diff != "" {
		t.Fatal(diff)
	}
	for _, pair := range images {
		for reference, path := range map[string]string{pair.Image: "PATH=/tools", pair.Builder: "PATH=/app:/tools"} {
			image := must(remote.Image(must(name.NewTag(reference)), remote.WithPlatform(v1.Platform{OS: "linux", Architecture: runtime.GOARCH})))
			if err := validate.Image(image); err != nil {
				t.Errorf("%s: %v", reference, err)
			}
			config, files := must(image.ConfigFile()).Config, contents(t, image)
			if program := config.Entrypoint[len(config.Entrypoint)-1]; files[program] == "" || files["/from-base"] != "kept" || config.Cmd != nil {
				t.Errorf("%s starts %q %q, which it lacks, or has lost its base", reference, config.Entrypoint, config.Cmd)
			}
			if config.User != user || variable(config.Env, "HOME", "") != "/tmp" || !slices.Contains(config.Env, path) {
				t.Errorf("%s runs as %s with %q", reference, config.User, config.Env)
			}
			if layers := must(image.Manifest()).Layers; layers[0].MediaType != layers[1].MediaType {
				t.Errorf("%s mixes media types: %v", reference, layers)
			}
		}
	}
}

func TestPythonGetsWheelsForItsBase(t *testing.T) {
	if err := exec.Command("python3", "-c", "import pip").Run(); err != nil && os.Getenv("CI") != "true" {
		t.Skip("needs python3 with pip")
	}
	o := onOwnBase(t)
	o.runtimes, o.pythonPackages = runtimes.Python, ""
	wheels := t.TempDir()
	t.Setenv("PIP_NO_INDEX", "1")
	t.Setenv("PIP_FIND_LINKS", wheels)
	machine := map[string]string{"amd64": "x86_64", "arm64": "aarch64"}[runtime.GOARCH]
	var want []string
	for line := range strings.Lines(string(must(os.ReadFile("runtimes/python/requirements.txt")))) {
		library, version, _ := strings.Cut(strings.TrimSpace(line), "==")
		if library == "" || library[0] == '#' {
			continue
		}
		if want = append(want, "/app/"+library+".py"); version == "" {
			version = "1"
		}
		for _, python := range []string{"cp311", "cp313"} {
			var archive bytes.Buffer
			w, info, tag := zip.NewWriter(&archive), library+"-"+version, python+"-"+python+"-manylinux2014_"+machine
			must(0, w.AddFS(fstest.MapFS{
				library + ".py":              {Data: []byte(python)},
				info + ".dist-info/METADATA": {Data: []byte("Metadata-Version: 2.1\nName: " + library + "\nVersion: " + version + "\n")},
				info + ".dist-info/WHEEL":    {Data: []byte("Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: " + tag + "\n")},
				info + ".dist-info/RECORD":   {},
			}))
			must(0, w.Close())
			must(0, os.WriteFile(filepath.Join(wheels, info+"-"+tag+".whl"), archive.Bytes(), 0o600))
		}
	}
	must(0, buildRuntimes(t.Context(), o))
	files := contents(t, must(remote.Image(must(name.NewTag(selected(o)[runtimes.Python].Image)), remote.WithPlatform(v1.Platform{OS: "linux", Architecture: runtime.GOARCH}))))
	for _, library := range want {
		if files[library] != "cp313" {
			t.Errorf("%s = %q, want that of the wheel for Python 3.13", library, files[library])
		}
	}
}

func TestMistakesNameTheirCause(t *testing.T) {
	for want, edit := range map[string]func(*options){
		`RUNTIMES has "ruby"`:      func(o *options) { o.runtimes = "ruby" },
		`BASES has "node=x"`:       func(o *options) { o.bases += " node=x" },
		"BASES=node-builder=IMAGE": func(o *options) { o.bases += " node-builder=" + o.registry + "/missing:1" },
		"not for s390x":            func(o *options) { o.archs = "s390x" },
		"read PYTHON_PACKAGES":     func(o *options) { o.runtimes, o.pythonPackages = "python", filepath.Join(o.out, "missing") },
	} {
		t.Run(want, func(t *testing.T) {
			o := onOwnBase(t)
			o.runtimes = "node"
			edit(&o)
			if err := buildRuntimes(t.Context(), o); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v", err)
			}
		})
	}
}
