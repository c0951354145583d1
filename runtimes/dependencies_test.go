package runtimes_test

import (
	"archive/zip"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const reused = "reusing the dependencies of the last build"

// artifact is the outcome of a build script.
type artifact struct {
	dir, log string
	err      error
}

// buildOffline builds with no home and no registry, but for what env adds.
func buildOffline(t *testing.T, language string, source files, env ...string) artifact {
	t.Helper()
	from, to := filepath.Join(t.TempDir(), "the source"), filepath.Join(t.TempDir(), "the deployment")
	source.write(t, from)
	cache, err := exec.Command("go", "env", "GOCACHE").Output()
	check(t, err)
	cmd := exec.CommandContext(t.Context(), "sh", filepath.Join(sources(t), language, "build"))
	cmd.Env = append([]string{
		"PATH=" + os.Getenv("PATH"), "SRC_PKG=" + from, "DEPLOY_PKG=" + to,
		"PIP_NO_INDEX=1", "GOPROXY=off", "GOSUMDB=off", "GOCACHE=" + strings.TrimSpace(string(cache)),
	}, env...)
	log, err := cmd.CombinedOutput()
	return artifact{to, string(log), err}
}

func (a artifact) has(t *testing.T, name string) artifact {
	t.Helper()
	if _, err := os.Stat(filepath.Join(a.dir, name)); a.err != nil || err != nil {
		t.Fatalf("build = %v, %v:\n%s", a.err, err, a.log)
	}
	return a
}

func (a artifact) prints(t *testing.T, want string) artifact {
	t.Helper()
	a.has(t, ".lodge-server")
	if got, err := exec.Command(filepath.Join(a.dir, ".lodge-server")).CombinedOutput(); err != nil || string(got) != want {
		t.Errorf("the program printed %q, %v; want %q", got, err, want)
	}
	return a
}

func (a artifact) failsWith(t *testing.T, want string) {
	t.Helper()
	if a.err == nil || !strings.Contains(a.log, want) {
		t.Errorf("build = %v, want a failure with %q:\n%s", a.err, want, a.log)
	}
}

func (f files) with(more files) files {
	all := maps.Clone(f)
	maps.Copy(all, more)
	return all
}

func TestPythonBuildReusesDependencies(t *testing.T) {
	t.Parallel()
	require(t, "python3", "-c", "import pip")
	const name = "dep-1-py3-none-any.whl"
	index := t.TempDir()
	files{name: wheel(t)}.write(t, index)
	source := files{"requirements.txt": "\ufeff# Ours\r\n-r lists/base.in\r\n", "lists/base.in": "dep", "old.py": ""}
	first := buildOffline(t, "python", source, "PIP_FIND_LINKS="+index).has(t, "dep.py")

	delete(source, "old.py")
	second := buildOffline(t, "python", source.with(files{"new.py": ""}), "LODGE_PREVIOUS="+first.dir).has(t, "dep.py").has(t, "new.py")
	if _, err := os.Stat(filepath.Join(second.dir, "old.py")); err == nil || !strings.Contains(second.log, reused) {
		t.Errorf("want the dependencies of the last build, and none of its code:\n%s", second.log)
	}
	buildOffline(t, "python", source, "LODGE_PREVIOUS="+second.dir).has(t, "dep.py")
	buildOffline(t, "python", source.with(files{"lists/base.in": "dep==2"}), "LODGE_PREVIOUS="+second.dir).failsWith(t, "dep==2")
}

func TestPythonBuildsPyproject(t *testing.T) {
	t.Parallel()
	require(t, "python3", "-c", "import pip, tomllib")
	source := files{
		"pyproject.toml":                    "\ufeff[project]\r\nname = 'a'\r\ndependencies = ['dep']\r\n[tool.uv]\r\nno-index = true\r\nfind-links = ['our wheels']",
		"our wheels/dep-1-py3-none-any.whl": wheel(t),
	}
	first := buildOffline(t, "python", source).has(t, "dep.py")
	damaged := source.with(files{"our wheels/dep-1-py3-none-any.whl": "no zip"})
	buildOffline(t, "python", damaged, "LODGE_PREVIOUS="+first.dir).failsWith(t, "invalid")
	buildOffline(t, "python", files{"pyproject.toml": "[tool.ruff]", "main.py": ""}).has(t, "main.py")
	buildOffline(t, "python", files{"pyproject.toml": "\n[project"}).failsWith(t, "pyproject.toml: Expected ']'")
}

func TestGoBuilds(t *testing.T) {
	t.Parallel()
	const module, program = "module a\ngo 1.22\n", "package main\nfunc main() { print(1) }"
	buildOffline(t, "go", files{"": program}).prints(t, "1")
	buildOffline(t, "go", files{"go.mod": module, "a.go": "package a", "cmd/web/main.go": program, "page": ""}).prints(t, "1").has(t, "page")
	buildOffline(t, "go", files{
		"go.mod":                      module + "require example.com/dep v1.0.0",
		"main.go":                     "package main\nimport _ \"example.com/dep\"\nfunc main() {}",
		"vendor/modules.txt":          "# example.com/dep v1.0.0\n## explicit\nexample.com/dep\n",
		"vendor/example.com/dep/a.go": "package dep\nfunc init() { print(2) }",
	}).prints(t, "2")
	buildOffline(t, "go", files{"go.mod": module, "cmd/one/main.go": program, "cmd/two/main.go": program}).failsWith(t, "a/cmd/one\na/cmd/two")
	buildOffline(t, "go", files{"go.mod": module, "a.go": "package a"}).failsWith(t, "no package main")
	buildOffline(t, "go", files{"main.go": "package main\nfunc main() { left() }"}).failsWith(t, "main.go:2")
}

func TestGoBuildReusesDependencies(t *testing.T) {
	t.Parallel()
	var archive strings.Builder
	w := zip.NewWriter(&archive)
	for _, name := range []string{"one", "two"} {
		file, err := w.Create("example.com/dep@v1.0.0/" + name + "/a.go")
		check(t, err)
		_, err = file.Write([]byte("package " + name + "\nfunc init() { print(`" + name + "`) }"))
		check(t, err)
	}
	check(t, w.Close())
	proxy := t.TempDir()
	files{"v1.0.0.zip": archive.String(), "v1.0.0.mod": "module example.com/dep", "v1.0.0.info": `{"Version": "v1.0.0"}`}.
		write(t, filepath.Join(proxy, "example.com/dep/@v"))
	importing := func(name string) files {
		return files{
			"go.mod":  "module a\ngo 1.22\nrequire example.com/dep v1.0.0\n",
			"main.go": "package main\nimport _ \"example.com/dep/" + name + "\"\nfunc main() {}",
		}
	}
	online := "GOPROXY=file://" + proxy
	previous := "LODGE_PREVIOUS=" + buildOffline(t, "go", importing("one"), online).prints(t, "one").dir
	if log := buildOffline(t, "go", importing("one"), previous).prints(t, "one").log; !strings.Contains(log, reused) {
		t.Errorf("the log does not tell of the reuse:\n%s", log)
	}
	buildOffline(t, "go", importing("two"), previous, online).prints(t, "two")
	newer := importing("one").with(files{"go.mod": "module a\ngo 1.22\nrequire example.com/dep v1.1.0\n"})
	buildOffline(t, "go", newer, previous).failsWith(t, "GOPROXY=off")
}

func TestBuiltGoProgramIsServed(t *testing.T) {
	t.Parallel()
	built := buildOffline(t, "go", example(t, "go", "main.go").with(example(t, "go", "go.mod"))).has(t, ".lodge-server")
	program, err := os.ReadFile(filepath.Join(built.dir, ".lodge-server"))
	check(t, err)
	p := deployment{code: files{".lodge-server": string(program)}, variables: map[string]string{"GREETING": "hi"}}.serve(t, "binary", "app")
	p.expectLine(belowPrefix("GET", "/hello/a?b=c", ""), `{"greeting":"hi","hello":"a","url":"https://shop.example/hello/a?b=c"}`)
}
