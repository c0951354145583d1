package bundle

import (
	"archive/zip"
	"bytes"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"lodge.dev/lodge/internal/cli/display"
)

type files map[string]string

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// folder writes files. Content that starts with "->" makes a link.
func folder(t *testing.T, content files) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range content {
		path := filepath.Join(dir, name)
		err := os.MkdirAll(filepath.Dir(path), 0o755)
		if target, link := strings.CutPrefix(text, "->"); err == nil && link {
			err = os.Symlink(target, path)
		} else if err == nil {
			err = os.WriteFile(path, []byte(text), 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func pack(path string, opts Options, forBuild bool) (*Source, Code, error) {
	in := Input{FS: os.DirFS(filepath.Dir(path)), Path: filepath.Base(path), Options: opts}
	if root, err := os.OpenRoot(path); err == nil {
		defer root.Close()
		in.FS, in.Path = root.FS(), "."
	}
	source, err := Open(in)
	if err != nil {
		return nil, Code{}, err
	}
	defer source.Close()
	code, err := source.Pack(forBuild)
	return source, code, err
}

func packed(t *testing.T, path string, forBuild bool) Code {
	t.Helper()
	_, code, err := pack(path, Options{}, forBuild)
	if err != nil {
		t.Fatal(err)
	}
	return code
}

func unzip(code Code) files {
	content := files{}
	for _, file := range must(zip.NewReader(bytes.NewReader(code.Data), int64(len(code.Data)))).File {
		content[file.Name] = string(must(io.ReadAll(must(file.Open()))))
	}
	return content
}

func TestFileAsPeopleSaveIt(t *testing.T) {
	const clean = "echo café\necho two\n"
	crlf := strings.ReplaceAll(clean, "\n", "\r\n")
	for name, saved := range map[string]string{
		"clean":     clean,
		"CRLF":      crlf,
		"CR":        strings.ReplaceAll(clean, "\n", "\r"),
		"BOM":       "\ufeff" + crlf,
		"UTF-16 LE": must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)),
		"UTF-16 BE": must(unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(clean)),
	} {
		t.Run(name, func(t *testing.T) {
			dir := folder(t, files{"Mon Café.SH": saved})
			source, code, err := pack(filepath.Join(dir, "Mon Café.SH"), Options{}, false)
			if err != nil {
				t.Fatal(err)
			}
			if source.Name != "mon-cafe" || source.Language != binary || string(code.Data) != clean {
				t.Errorf("got %s in %s: %q", source.Name, source.Language, code.Data)
			}
			if diff := cmp.Diff(files{"Mon Café.SH": clean}, unzip(packed(t, dir, false))); diff != "" {
				t.Errorf("in a folder: %s", diff)
			}
		})
	}
}

func TestLabel(t *testing.T) {
	for name, want := range map[string]string{
		"hello": "hello", "Cafe\u0301 Menu (2)": "cafe-menu-2", "Größe_ändern": "grosse-andern", "--a..b--": "a-b", "注文": "",
		strings.Repeat("a", 62) + " b": strings.Repeat("a", 62),
	} {
		if got := Label(name); got != want {
			t.Errorf("Label(%q) = %q, want %q", name, got, want)
		}
	}
}

func TestFolderTellsItsRuntime(t *testing.T) {
	type told struct{ Language, Entrypoint, Dependencies string }
	tests := map[string]struct {
		files files
		opts  Options
		want  told
	}{
		"index wins":              {files: files{"a.js": "1", "index.js": "1", "deploy.sh": "1"}, want: told{node, "index", ""}},
		"declared main":           {files: files{"package.json": `{"main":"./src/app"}`, "src/app.js": "1", "lint.js": "1"}, want: told{node, "src/app", ""}},
		"main that npm made up":   {files: files{"package.json": "\ufeff" + `{"main":"index.js","dependencies":{"a":"1"}}`, "fn.mjs": "1"}, want: told{node, "fn", "package.json"}},
		"development only":        {files: files{"package.json": `{"devDependencies":{"a":"1"}}`, "index.js": "1"}, want: told{node, "index", ""}},
		"dot in a name":           {files: files{"my.fn.JS": "1"}, want: told{node, "my_fn", ""}},
		"python with tooling":     {files: files{"main.py": "1", "package.json": "{}", "requirements.txt": "# pinned\r\nflask\r\n"}, want: told{python, "main.main", "requirements.txt"}},
		"only comments":           {files: files{"MAIN.PY": "1", "requirements.txt": "# none\n\n"}, want: told{python, "MAIN.main", ""}},
		"build.sh is no entry":    {files: files{"run.sh": "1", "build.sh": "make"}, want: told{binary, "run.sh", "build.sh"}},
		"unknown":                 {files: files{"Main.java": "1"}, want: told{}},
		"unknown with a helper":   {files: files{"Main.java": "1", "deploy.sh": "1"}, want: told{}},
		"the user settles a draw": {files: files{"main.py": "1", "index.js": "1"}, opts: Options{Language: python, Entrypoint: "x.y"}, want: told{python, "x.y", ""}},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			source, _, err := pack(folder(t, tt.files), tt.opts, false)
			if err != nil {
				t.Fatal(err)
			}
			if got := (told{source.Language, source.Entrypoint, source.Dependencies}); got != tt.want {
				t.Errorf("got %+v, want %+v", got, tt.want)
			}
		})
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	outside := filepath.Join(folder(t, files{"key": "secret"}), "key")
	tests := map[string]struct {
		files      files
		path, want string
	}{
		"missing":             {files{}, "nope.js", "there is no file or folder"},
		"empty file":          {files{"a.js": "\ufeff\r\n"}, "a.js", "the file is empty"},
		"Windows-1252":        {files{"a.js": "1\n'caf\xe9'"}, "a.js", "line 2 is not UTF-8"},
		"in a folder":         {files{"a.js": "'caf\xe9'"}, "", "a.js: line 1 is not UTF-8"},
		"not text":            {files{"a.py": "d\x00e\x00f\x00"}, "a.py", "NUL bytes"},
		"not a zip":           {files{"a.zip": "text"}, "a.zip", "not a valid zip"},
		"empty folder":        {files{".env": "x"}, "", "it is empty"},
		"two languages":       {files{"index.js": "1", "main.py": "1"}, "", "files for node and for python; choose one with --runtime"},
		"no entry point":      {files{"a.py": "1", "b.py": "1"}, "", "name one main.py, or give --entrypoint"},
		"broken manifest":     {files{"index.js": "1", "package.json": "{,}"}, "", "package.json: it is not valid"},
		"no second name":      {files{"package.json": `{"main":"a.b.js"}`, "a.b.js": "1", "a_b.js": "2"}, "", "rename it"},
		"bad pattern":         {files{"a.js": "1", IgnoreFile: "ok\n[x"}, "", ".lodgeignore: line 2"},
		"endless patterns":    {files{"a.js": "1", IgnoreFile: strings.Repeat("x\n", maxIgnoreBytes)}, "", ".lodgeignore is more than 256 KiB"},
		"ignored entry point": {files{"package.json": `{"main":"dist/a.js"}`, "dist/a.js": "1", IgnoreFile: "dist"}, "", "dist/a.js is left out"},
		"link to the outside": {files{"a.js": "1", "key": "->" + outside}, "", "stay inside the folder"},
		"links in a loop":     {files{"a.js": "1", "sub/up": "->.."}, "", "link"},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			_, _, err := pack(filepath.Join(folder(t, tt.files), tt.path), Options{}, false)
			if err == nil || !strings.Contains(display.Explain(err), tt.want) {
				t.Errorf("got %v, want %q", err, tt.want)
			}
		})
	}
}

func TestIgnoreFile(t *testing.T) {
	kept := []string{".env.example", "docs/deep/a.md", "index.js", "keep.log", "key10.pem", "src/here", "src/tmp", "src/top.txt"}
	content := files{IgnoreFile: "\ufeff# notes\r\n*.log\r\n!keep.log\r\n/top.txt\r\ntmp/\r\ndocs/*.md\r\nkey?.pem\r\nnotes (copy).txt \r\n**/c++/**\r\n!.env.example\r\nRésumé.txt\r\n  indented\t\r\n./here\r\n"}
	for _, name := range append(kept, "a.log", "src/b.log", "top.txt", "indented", "here", "tmp/x", "docs/a.md", "key1.pem", "notes (copy).txt", "src/c++/a/b",
		"Re\u0301sume\u0301.txt", ".env", ".env.local", ".git/config", "src/__pycache__/a", ".index.js.swp", "index.js~", "#index.js#") {
		content[name] = "1"
	}
	content[".#index.js"] = "->user@host.1234"
	if diff := cmp.Diff(kept, slices.Sorted(maps.Keys(unzip(packed(t, folder(t, content), false))))); diff != "" {
		t.Error(diff)
	}
}

func TestWhatIsPacked(t *testing.T) {
	dir := folder(t, files{
		"index.js": "1\r\n", "Helper.JS": "2", "old.js": "'caf\xe9'", "data.csv": "\ufeffa\r\n", "cafe\u0301.txt": "3",
		"node_modules/a/index.js": "4\r\n", "same.txt": "->data.csv",
	})
	want := files{
		"index.js": "1\n", "Helper.JS": "2", "Helper.js": "2", "old.js": "'caf\xe9'", "data.csv": "\ufeffa\r\n", "café.txt": "3",
		"node_modules/a/index.js": "4\r\n", "same.txt": "\ufeffa\r\n",
	}
	code := packed(t, dir, false)
	if diff := cmp.Diff(want, unzip(code)); diff != "" {
		t.Error(diff)
	}
	if len(code.Warnings) != 1 || !strings.HasPrefix(code.Warnings[0], "old.js: line 1") {
		t.Errorf("warnings = %q, want one about old.js", code.Warnings)
	}
	delete(want, "node_modules/a/index.js")
	if diff := cmp.Diff(want, unzip(packed(t, dir, true))); diff != "" {
		t.Errorf("for a build: %s", diff)
	}
}

func TestSameContentSameBytes(t *testing.T) {
	content := files{"index.js": "1\n", "lib/a.js": "2\n"}
	want := packed(t, folder(t, content), false).Data

	other := folder(t, files{"index.js": "1\r\n", "lib/a.js": "\ufeff2\n", ".DS_Store": "x"})
	if err := os.Chtimes(filepath.Join(other, "index.js"), time.Time{}, time.Unix(1e9, 0)); err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(packed(t, other, false).Data, want) {
		t.Error("another copy of the folder gives other bytes")
	}

	var desktop bytes.Buffer
	writer := zip.NewWriter(&desktop)
	for name, text := range (files{"app/index.js": "1\n", "app/lib/a.js": "2\n", "__MACOSX/app/._index.js": "x"}) {
		must(must(writer.Create(name)).Write([]byte(text)))
	}
	must(0, writer.Close())
	if !bytes.Equal(packed(t, filepath.Join(folder(t, files{"App.ZIP": desktop.String()}), "App.ZIP"), false).Data, want) {
		t.Error("a desktop's zip of the folder gives other bytes")
	}
}

func TestCodeInMemory(t *testing.T) {
	zipped := packed(t, folder(t, files{"index.js": "1\n"}), false).Data
	memory := fstest.MapFS{
		"app.zip":      {Data: zipped},
		"src/index.js": {Data: []byte("\ufeff1\r\n")},
		"script":       {Data: must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes([]byte("#!/bin/sh\r\necho\r\n")))},
		"program":      {Data: []byte("\xff\xfe\x00\r\n\x80")},
	}
	for path, want := range map[string]string{
		"app.zip": string(zipped), "src": string(zipped), "script": "#!/bin/sh\necho\n", "program": "\xff\xfe\x00\r\n\x80",
	} {
		source := must(Open(Input{FS: memory, Path: path}))
		if got := must(source.Pack(false)).Data; string(got) != want || source.Name != stem(path) {
			t.Errorf("%s: got %s, %q; want %q", path, source.Name, got, want)
		}
		must(0, source.Close())
	}
}
