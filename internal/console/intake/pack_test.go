package intake

import (
	"archive/zip"
	"bytes"
	"cmp"
	"compress/flate"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"lodge.dev/lodge/internal/client/bundle"
)

func upload(t *testing.T, hold *Hold, data []byte) *File {
	t.Helper()
	file, err := hold.Create()
	if err == nil {
		_, err = file.Write(data)
	}
	if err != nil {
		t.Fatal(err)
	}
	return file
}

// zipOf takes names and contents in turn. A content that starts with "-> " makes a link.
func zipOf(pairs ...string) []byte {
	var buffer bytes.Buffer
	archive := zip.NewWriter(&buffer)
	for i := 0; i < len(pairs); i += 2 {
		header := &zip.FileHeader{Name: pairs[i]}
		content, link := strings.CutPrefix(pairs[i+1], "-> ")
		if link {
			header.SetMode(fs.ModeSymlink | 0o777)
		}
		entry, _ := archive.CreateHeader(header) // a buffer takes all
		_, _ = io.WriteString(entry, content)
	}
	_ = archive.Close()
	return buffer.Bytes()
}

func packed(t *testing.T, job Job, data []byte) ([]byte, error) {
	t.Helper()
	hold := New().Hold("a")
	defer hold.Close()
	job.Filename = cmp.Or(job.Filename, "code.zip")
	parcel, _, err := hold.Pack(t.Context(), upload(t, hold, data), job)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(io.NewSectionReader(parcel.Content, 0, parcel.Size))
}

func TestPackerMakesWhatTheCommandDoes(t *testing.T) {
	for name, tt := range map[string]struct {
		data    []byte
		options bundle.Options
	}{
		"hello.js":  {data: []byte("\ufeffmodule.exports = 1\r\n")},
		"hello.ts":  {data: []byte("export default (): number => 1")},
		"server.py": {[]byte("print(1)"), bundle.Options{Command: "python3 server.py"}},
		"code.zip":  {data: zipOf("app/index.ts", `import "./b"`, "app/b.ts", "export {}", "app/.env", "A=1", "__MACOSX/app/._index.ts", "x")},
	} {
		t.Run(name, func(t *testing.T) {
			source, err := bundle.Open(bundle.Input{FS: fstest.MapFS{name: {Data: tt.data, Mode: 0o755}}, Path: name, Options: tt.options})
			if err != nil {
				t.Fatal(err)
			}
			want, wantErr := source.Pack(false)
			got, err := packed(t, Job{Filename: name, Options: tt.options}, tt.data)
			if err != nil || wantErr != nil || !bytes.Equal(got, want.Data) {
				t.Errorf("got %q, %v\nwant %q, %v", got, err, want.Data, wantErr)
			}
		})
	}
}

// inflating is a small zip with a file of zeros.
func inflating(mebibytes int, declared uint64) []byte {
	var buffer bytes.Buffer
	archive := zip.NewWriter(&buffer)
	entry, _ := archive.Create("index.js") // a buffer takes all
	_, _ = io.WriteString(entry, "1")
	var deflated bytes.Buffer
	deflater, _ := flate.NewWriter(&deflated, flate.BestSpeed)
	_, _ = deflater.Write(make([]byte, 1<<20))
	_ = deflater.Flush()
	entry, _ = archive.CreateRaw(&zip.FileHeader{
		Name: "zeros", Method: zip.Deflate, UncompressedSize64: declared, CompressedSize64: uint64(mebibytes * deflated.Len()),
	})
	_, _ = entry.Write(bytes.Repeat(deflated.Bytes(), mebibytes))
	_ = archive.Close()
	return buffer.Bytes()
}

func TestPackerTakesPowerShellsZip(t *testing.T) {
	want, wantErr := packed(t, Job{}, zipOf("index.js", "1", "lib/a.js", "2"))
	got, err := packed(t, Job{}, zipOf(`app\index.js`, "1", `app\lib\`, "", `app\lib\a.js`, "2"))
	if err != nil || wantErr != nil || !bytes.Equal(got, want) {
		t.Errorf("got %q, %v\nwant %q, %v", got, err, want, wantErr)
	}
}

func TestPackerTakesALargeFile(t *testing.T) {
	large := strings.Repeat("\x00", packMemory/3)
	var buffer bytes.Buffer
	archive := zip.NewWriter(&buffer)
	for name, content := range map[string]string{"index.js": "1", "large": large} {
		entry, _ := archive.Create(name) // a buffer takes all
		_, _ = io.WriteString(entry, content)
	}
	_ = archive.Close()
	if code, err := packed(t, Job{}, buffer.Bytes()); err != nil || !bytes.Contains(code, []byte("large")) {
		t.Errorf("got %d bytes, %v", len(code), err)
	}
}

func TestPackerRefusesWithTheCause(t *testing.T) {
	many := []string{"index.js", "1"}
	for i := range 50_001 {
		many = append(many, fmt.Sprintf("d%d/%d", i%100, i), "")
	}
	for name, tt := range map[string]struct {
		filename string
		data     []byte
		want     string
	}{
		"a zip that says it is huge":     {"", inflating(1, 1<<40), "more than 512 MiB"},
		"a zip that hides its size":      {"", inflating(600, 10), "zeros"},
		"a file that outgrows memory":    {"", inflating(500, 500<<20), "MiB of memory"},
		"too many files":                 {"", zipOf(many...), "50000 files"},
		"a path that climbs":             {"", zipOf("index.js", "1", "../up.js", "1"), `"../up.js" leads out`},
		"a path that climbs, as Windows": {"", zipOf("index.js", "1", `..\up.js`, "1"), "leads out"},
		"an absolute path":               {"", zipOf("index.js", "1", "/up.js", "1"), "leads out"},
		"a link that leads out":          {"", zipOf("index.js", "1", "up", "-> ../up"), "stay inside"},
		"a loop of links":                {"", zipOf("index.js", "1", "self", "-> ."), "loop"},
		"half a zip":                     {"", zipOf("index.js", "1")[:40], "damaged"},
		"endless nesting":                {"a.ts", bytes.Repeat([]byte("["), 1<<20), "nested too deeply"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := packed(t, Job{Filename: tt.filename}, tt.data)
			if _, ofCode := errors.AsType[*bundle.Error](err); !ofCode || !strings.Contains(err.Error(), tt.want) {
				t.Errorf("got %v, want a fault of the code with %q", err, tt.want)
			}
		})
	}
}

// The result must be the same whether or not the machine has the files that the code names.
func TestPackerSeesNoFileOfItsMachine(t *testing.T) {
	dir := t.TempDir()
	climb := strings.Repeat("../", 20) + dir[1:]
	cases := map[string][]byte{
		"an absolute import":  zipOf("index.ts", fmt.Sprintf("import a from %q; console.log(a)", dir+"/own.json")),
		"an import that goes": zipOf("index.ts", fmt.Sprintf("console.log(require(%q))", climb+"/own.json")),
		"a pattern":           zipOf("index.ts", "console.log(require(`"+climb+"/${process.pid}.json`))"),
		"a source map":        zipOf("index.ts", "console.log(1)\n//# sourceMappingURL=file://"+dir+"/own.map"),
		"extends":             zipOf("index.tsx", "console.log(<a/>)", "tsconfig.json", fmt.Sprintf(`{"extends": [%q, %q]}`, dir+"/own.json", climb+"/own.json")),
		"a package":           zipOf("index.ts", `import a from "own"; console.log(a)`, "tsconfig.json", fmt.Sprintf(`{"compilerOptions": {"baseUrl": %q}}`, dir+"/node_modules")),
		"a link":              zipOf("index.js", "1", "own", "-> "+dir+"/own.json"),
	}
	results := func() map[string]string {
		all := map[string]string{}
		for name, data := range cases {
			code, err := packed(t, Job{}, data)
			if _, ofCode := errors.AsType[*bundle.Error](err); err != nil && !ofCode {
				t.Fatalf("%s: %v", name, err)
			}
			all[name] = fmt.Sprintf("%v %q", err, code)
		}
		return all
	}
	without := results()
	for name, text := range map[string]string{
		"own.json":                  `{"compilerOptions": {"jsxFactory": "own"}}`,
		"own.map":                   `{"version": 3, "sources": ["own"], "names": [], "mappings": "AAAA"}`,
		"node_modules/own/index.js": "module.exports = 1",
	} {
		name = filepath.Join(dir, name)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, []byte(text), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	for name, got := range results() {
		if got != without[name] {
			t.Errorf("%s: with the files: %s\nwithout them: %s", name, got, without[name])
		}
	}
}
