// Package runtimes is the catalogue of languages: how code in each is told, built
// and run, and on which images. The CLI, lodge-dev and the image builder all read
// it, so a new language is an entry here and its folder under runtimes/.
package runtimes

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
)

// The languages, by their keys in a Tenant's status.runtimes.
const (
	Node   = "node"
	Python = "python"
	Go     = "go"
	Binary = "binary"
)

// Runtime describes one language. Its builder runs the script runtimes/NAME/build.
type Runtime struct {
	Name string
	Signs

	// RunsOn names the runtime that serves what this one's builder makes, if it has no server of its own.
	RunsOn string
	// Tool is the interpreter or compiler. The binary runtime, a Go program, has none.
	Tool string
	// Probe is a shell script that is given Tool as $0. It prints, a line each, the real executable (what is on PATH may be a
	// version manager's slow shim), "True" if it has Library, and the variables that it needs in lodge-dev.
	Probe string
	// Library is what the server cannot start without, if anything.
	Library string
	// Env holds NAME=value pairs for the server and the builder.
	Env []string
	// Server is the file of runtimes/NAME that Tool starts.
	Server string
	// Base and BuilderBase are the images on which Lodge's are built by default.
	Base, BuilderBase string
}

// Signs are what a user's files tell a language and an entry point by.
type Signs struct {
	// Scripts are the extensions of the text that the runtime reads.
	Scripts []string
	// Compiled are the extensions of source that is translated before it runs.
	Compiled []string
	// Interpreters are told from a script's first line.
	Interpreters []string
	// Launchers are other programs of the language that a command may start with.
	Launchers []string
	// Mains are the stems that a handler's file goes by, best first.
	Mains []string
	// Entries are patterns for where apps keep their entry point, best first.
	Entries []string
	// Markers are files that settle the language, whatever tooling lies beside them.
	Markers []string
	// Manifests say what a build must do, the most usual first.
	Manifests []string
}

// All returns the catalogue.
func All() []Runtime {
	return []Runtime{{
		Name: Node, Tool: "node", Server: "server.js",
		Probe: `"$0" -p 'process.execPath + "\nTrue"'`,
		Base:  "docker.io/library/node:22.20.0-bookworm-slim", BuilderBase: "docker.io/library/node:22.20.0-bookworm",
		Signs: Signs{
			Scripts: []string{".js", ".mjs", ".cjs"}, Compiled: []string{".ts", ".mts", ".cts", ".tsx"},
			Interpreters: []string{"node"}, Launchers: []string{"npm", "npx"},
			Mains:     []string{"index", "main", "handler"},
			Entries:   []string{"index.*", "main.*", "handler.*", "server.*", "app.*", "src/index.*", "src/main.*", "src/server.*", "src/app.*"},
			Manifests: []string{"package.json"},
		},
	}, {
		Name: Python, Tool: "python3", Server: "server.py", Library: "Flask",
		Probe: `"$0" -c '
import importlib.util, site, sys
print(sys.executable)
print(importlib.util.find_spec("flask") is not None)
print("PYTHONUSERBASE=" + site.getuserbase())
'`,
		Env:  []string{"PYTHONUNBUFFERED=1"},
		Base: "docker.io/library/python:3.13.7-slim-bookworm", BuilderBase: "docker.io/library/python:3.13.7-bookworm",
		Signs: Signs{
			Scripts:      []string{".py"},
			Interpreters: []string{"python", "python3"}, Launchers: []string{"gunicorn", "uvicorn", "hypercorn", "flask", "fastapi"},
			Mains:     []string{"main", "handler", "app"},
			Entries:   []string{"wsgi.py", "asgi.py", "server.py", "app/main.py", "*/wsgi.py", "*/asgi.py", "src/main.py", "src/app.py", "app/__init__.py"},
			Markers:   []string{"manage.py", "wsgi.py", "asgi.py"},
			Manifests: []string{"requirements.txt", "pyproject.toml"},
		},
	}, {
		Name: Go, Tool: "go", RunsOn: Binary,
		// Without the user's own cache, each build would compile the standard library.
		Probe:       `root=$("$0" env GOROOT) && printf '%s\n' "$root/bin/go" True "GOCACHE=$("$0" env GOCACHE)"`,
		BuilderBase: "docker.io/library/golang:1.26.8-bookworm",
		Signs:       Signs{Compiled: []string{".go"}, Markers: []string{"go.mod"}, Manifests: []string{"go.mod"}},
	}, {
		Name: Binary,
		Base: "docker.io/library/buildpack-deps:bookworm-curl", BuilderBase: "docker.io/library/buildpack-deps:bookworm",
		Signs: Signs{
			Scripts: []string{".sh"}, Interpreters: []string{"sh", "bash", "dash"},
			Mains: []string{"main", "handler", "index"}, Manifests: []string{"build.sh"},
		},
	}}
}

// Named finds a language.
func Named(name string) (Runtime, bool) {
	all := All()
	if i := slices.IndexFunc(all, func(r Runtime) bool { return r.Name == name }); i >= 0 {
		return all[i], true
	}
	return Runtime{}, false
}

// Names lists the languages.
func Names() []string {
	var names []string
	for _, r := range All() {
		names = append(names, r.Name)
	}
	return names
}

// Image is the name of the image that serves the language, without a registry or a tag.
func (r Runtime) Image() string { return cmp.Or(r.RunsOn, r.Name) + "-env" }

// Builder is the name of the image that builds it.
func (r Runtime) Builder() string { return r.Name + "-builder" }

// Own returns Lodge's own images of every language, as PREFIXnode-env:TAG and so on.
func Own(prefix, tag string) map[string]lodgev1.RuntimeImages {
	images := map[string]lodgev1.RuntimeImages{}
	for _, r := range All() {
		images[r.Name] = lodgev1.RuntimeImages{Image: prefix + r.Image() + ":" + tag, Builder: prefix + r.Builder() + ":" + tag, Native: true}
	}
	return images
}

// imageName also takes the names under which Fission publishes its variants, such as python-env-3.9 and node-env-debian.
var imageName = regexp.MustCompile(`^(?:lodge-)?([a-z]+)-(env|builder)(?:-[0-9][0-9.]*|-debian|-alpine)*$`)

// OfImage tells from an image's name which language it serves or builds.
func OfImage(reference string) (r Runtime, builder, ok bool) {
	parts := imageName.FindStringSubmatch(ImageName(reference))
	if parts == nil {
		return Runtime{}, false, false
	}
	r, ok = Named(parts[1])
	builder = parts[2] == "builder"
	hasImage := builder || r.RunsOn == ""
	return r, builder, ok && hasImage
}

// ImageName returns the last part of an image's repository.
func ImageName(reference string) string {
	reference, _, _ = strings.Cut(reference, "@")
	name, _, _ := strings.Cut(path.Base(reference), ":")
	return name
}
