package image

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"lodge.dev/lodge/runtimes"
)

func TestResolve(t *testing.T) {
	const bare, withFlask, broken = "echo /bare/python; echo False", "echo /flask/python; echo True", "exit 127"
	tests := map[string]struct {
		image      string
		ownCommand bool
		pythons    []string
		want       string
	}{
		"unknown image":              {image: "nginx", want: `cannot run the image "nginx": it has no container runtime`},
		"no node":                    {image: "node-env", want: "node is not installed"},
		"no node to build with":      {image: "node-builder", ownCommand: true, want: "node is not installed"},
		"no go":                      {image: "go-builder", ownCommand: true, want: "go is not installed"},
		"no python":                  {image: "python-env", pythons: []string{broken}, want: "python3 is not installed"},
		"no Flask":                   {image: "python-env", pythons: []string{bare}, want: "Flask is not installed for any python3"},
		"a later python has Flask":   {image: "python-env", pythons: []string{broken, bare, withFlask}, want: "[/flask/python "},
		"own command needs no Flask": {image: "python-env", ownCommand: true, pythons: []string{bare}, want: "[/bare/python "},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			var path []string
			for _, script := range tt.pythons {
				path = append(path, t.TempDir())
				if err := os.WriteFile(filepath.Join(path[len(path)-1], "python3"), []byte("#!/bin/sh\n"+script), 0o755); err != nil {
					t.Fatal(err)
				}
			}
			t.Setenv("PATH", strings.Join(path, ":"))
			image, err := newCatalog(t).Resolve(t.Context(), tt.image, tt.ownCommand)
			if got := fmt.Sprint(image.Entrypoint, err); !strings.Contains(got, tt.want) {
				t.Errorf("got %s, want %q", got, tt.want)
			}
		})
	}
}

func TestStockNames(t *testing.T) {
	path := t.TempDir()
	for _, tool := range []string{"node", "python3"} {
		if err := os.WriteFile(filepath.Join(path, tool), []byte("#!/bin/sh\necho /found; echo True"), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", path)
	catalog := newCatalog(t)
	for reference, want := range map[string]string{"ghcr.io/fission/node-env-22": "node/server.js", "fission/python-env-3.9:latest": "python/server.py"} {
		if image, err := catalog.Resolve(t.Context(), reference, false); err != nil || !strings.HasSuffix(image.Entrypoint[1], want) {
			t.Errorf("%s starts %q, %v; want %s", reference, image.Entrypoint, err, want)
		}
	}
}

func TestBuilderHasItsScriptOnPath(t *testing.T) {
	image, err := newCatalog(t).Resolve(t.Context(), "local/binary-builder:1", true)
	if err != nil || len(Find("build", strings.Join(image.Path, ":"))) != 1 {
		t.Errorf("no build script in %v: %v", image.Path, err)
	}
}

func newCatalog(t *testing.T) *Catalog {
	t.Helper()
	catalog, err := NewCatalog(t.TempDir(), runtimes.Files())
	if err != nil {
		t.Fatal(err)
	}
	return catalog
}
