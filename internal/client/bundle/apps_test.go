package bundle

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const elf = "\x7fELF\x02\x00\r\n\xff"

func TestAppsAsPeopleHaveThem(t *testing.T) {
	type told struct{ Language, Entrypoint, Dependencies string }
	const built = `{"main":"dist/index.js","scripts":{"build":"node build.js","start":"node dist/index.js"}}`
	tests := map[string]struct {
		files         files
		path, command string
		want          told
	}{
		"server.js":            {files: files{"server.js": "1", "db.js": "1"}, want: told{node, "server", ""}},
		"start script":         {files: files{"package.json": `{"scripts":{"start":"node -r ./a.js ./web"}}`, "a.js": "1", "web.js": "1"}, want: told{node, "web", ""}},
		"start of a framework": {files: files{"package.json": `{"scripts":{"start":"serve"},"devDependencies":{"serve":"1"}}`}, want: told{node, "", "package.json"}},
		"TypeScript":           {files: files{"src/index.d.ts": "1", "src/index.ts": "1", "eslint.config.js": "1"}, want: told{node, "src/index", ""}},
		"not built yet":        {files: files{"package.json": built, "build.js": "1", "src/index.ts": "1"}, want: told{node, "", "package.json"}},
		"handler beside start": {files: files{"package.json": `{"scripts":{"start":"node dev.js"}}`, "dev.js": "1", "index.js": "1"}, want: told{node, "index", ""}},
		"wsgi.py":              {files: files{"wsgi.py": "1", "views.py": "1"}, want: told{python, "wsgi.main", ""}},
		"app/main.py":          {files: files{"app/main.py": "1", "ci.sh": "1", "pyproject.toml": "\ufeff[project]\r\ndependencies = ['fastapi']\r\n"}, want: told{python, "app.main.main", "pyproject.toml"}},
		"Django":               {files: files{"manage.py": "1", "shop/wsgi.py": "1", "shop/asgi.py": "1", "package.json": "{}"}, want: told{python, "shop.wsgi.main", ""}},
		"Poetry":               {files: files{"app.py": "1", "pyproject.toml": "[tool.poetry.dependencies]\nflask = '3'"}, want: told{python, "app.main", "pyproject.toml"}},
		"settings of a linter": {files: files{"main.py": "1", "pyproject.toml": "[tool.ruff]\nline-length = 99"}, want: told{python, "main.main", ""}},
		"Go module":            {files: files{"go.mod": "module a", "cmd/a/main.go": "1", "package.json": "{}"}, want: told{"go", "", "go.mod"}},
		"Go without a module":  {files: files{"main.go": "1", "deploy.sh": "1"}, want: told{"go", "", "main.go"}},
		"one Go file":          {files: files{"web.go": "1"}, path: "web.go", want: told{"go", "", "web.go"}},
		"only a build":         {files: files{"build.sh": "make", "main.c": "1"}, want: told{binary, "", "build.sh"}},
		"command":              {files: files{"bin/web": elf}, command: "bin/web", want: told{binary, "", ""}},
		"command settles it":   {files: files{"index.js": "1", "main.py": "1"}, command: "A=1 gunicorn main:app", want: told{python, "", ""}},
		"command and one file": {files: files{"web.py": "1", "package.json": "{"}, path: "web.py", command: "./web.py", want: told{python, "", ""}},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			source, code, err := pack(filepath.Join(folder(t, tt.files), tt.path), Options{Command: tt.command}, true)
			if err != nil {
				t.Fatal(err)
			}
			if got := (told{source.Language, source.Entrypoint, source.Dependencies}); got != tt.want {
				t.Errorf("got %+v, want %+v", got, tt.want)
			}
			if tt.command != "" && tt.path != "" && !maps.Equal(unzip(code), files{tt.path: "1"}) {
				t.Errorf("packed %v, want %s alone", unzip(code), tt.path)
			}
		})
	}
}

func TestInterpreter(t *testing.T) {
	for name, content := range map[string]string{"count.awk": "#!/usr/bin/awk -f\n{ print }\n", "server": elf} {
		dir := folder(t, files{name: content, "README": "text"})
		for _, language := range []string{"", binary} {
			source, code, err := pack(filepath.Join(dir, name), Options{Language: language}, false)
			if err != nil || source.Language != binary || string(code.Data) != content {
				t.Errorf("%s: got %+v, %q, %v", name, source, code.Data, err)
			}
		}
		source, code, err := pack(dir, Options{}, false)
		if err != nil || source.Language != binary || source.Entrypoint != name || unzip(code)[name] != content {
			t.Errorf("%s in a folder: got %+v, %v", name, source, err)
		}
	}
}

func TestGitignored(t *testing.T) {
	content := files{
		".gitignore": "\ufeffprod.env\r\n*.pem\r\nnode_modules\r\ndist/\r\nlogs/\r\n", "lib/.gitignore": "/local.js\n", IgnoreFile: "!dist/\n",
		"index.js": "1", "local.js": "1", "lib/local.js": "1", "prod.env": "1", "key.pem": "1", "logs/a": "1", "logs/b/c": "1", "dist/a.js": "1", "node_modules/a.js": "1",
	}
	code := packed(t, folder(t, content), false)
	const named = `: "key.pem", "lib/local.js", "logs/", "prod.env";`
	if len(code.Warnings) != 1 || !strings.Contains(code.Warnings[0], named) || unzip(code)["key.pem"] == "" {
		t.Errorf("warnings = %q, want the files packed and %s", code.Warnings, named)
	}

	_, byOption, err := pack(folder(t, content), Options{Gitignore: true}, false)
	must(0, err)
	content[IgnoreFile] += IncludeGitignore + "\r\n"
	for _, code := range []Code{byOption, packed(t, folder(t, content), false)} {
		want := []string{".gitignore", "dist/a.js", "index.js", "lib/.gitignore", "local.js"}
		if diff := cmp.Diff(want, slices.Sorted(maps.Keys(unzip(code)))); diff != "" || len(code.Warnings) > 0 {
			t.Error(diff, code.Warnings)
		}
	}
}
