package archive_test

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"lodge.dev/lodge/internal/fetcher/archive"
)

// entry is one member of a zip. Without a mode it is as Windows writes it.
type entry struct {
	name, body string
	mode       fs.FileMode
	change     func(*zip.FileHeader)
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func zipOf(entries ...entry) []byte {
	var buffer bytes.Buffer
	w := zip.NewWriter(&buffer)
	for _, e := range entries {
		size := uint64(len(e.body))
		header := &zip.FileHeader{Name: e.name, CRC32: crc32.ChecksumIEEE([]byte(e.body)), CompressedSize64: size, UncompressedSize64: size}
		if e.mode != 0 {
			header.SetMode(e.mode)
		}
		if e.change != nil {
			e.change(header)
		}
		must(must(w.CreateRaw(header)).Write([]byte(e.body)))
	}
	check(w.Close())
	return buffer.Bytes()
}

func small() archive.Limits { return archive.Limits{Bytes: 1 << 16, Files: 200} }

// unpack returns each file's text by its path, with * after an executable's. Whatever
// the zip, nothing may appear beside the target, and the limits must hold.
func unpack(t *testing.T, data []byte) (map[string]string, archive.Contents, error) {
	t.Helper()
	parent := t.TempDir()
	target := filepath.Join(parent, "target")
	check(os.Mkdir(target, 0o755))
	dir := must(os.OpenRoot(target))
	defer dir.Close()
	contents, err := archive.Unpack(t.Context(), bytes.NewReader(data), int64(len(data)), dir, small())
	if _, refused := errors.AsType[*archive.Error](err); err != nil && !refused {
		t.Errorf("the zip was not refused as bad: %v", err)
	}
	if beside := must(os.ReadDir(parent)); len(beside) != 1 {
		t.Errorf("written outside the target: %v", beside)
	}
	files, count, size := map[string]string{}, 0, int64(0)
	check(fs.WalkDir(dir.FS(), ".", func(name string, d fs.DirEntry, walkErr error) error {
		if name == "." || walkErr != nil {
			return walkErr
		}
		count++
		if d.Type() == fs.ModeSymlink {
			files[name] = "->" + must(dir.Readlink(name))
			if end, err := filepath.EvalSymlinks(filepath.Join(target, name)); err == nil && !strings.HasPrefix(end, must(filepath.EvalSymlinks(target))) {
				t.Errorf("%s leads to %s", name, end)
			}
			return nil
		}
		info := must(d.Info())
		special := !d.IsDir() && !d.Type().IsRegular()
		if info.Mode().Perm()&0o666 != 0o666 || special {
			t.Errorf("%s has mode %s", name, info.Mode())
		}
		if !d.IsDir() {
			size += info.Size()
			files[name+strings.Repeat("*", int(info.Mode()&1))] = string(must(dir.ReadFile(name)))
		}
		return nil
	}))
	if count > small().Files || size > small().Bytes {
		t.Errorf("%d entries of %d bytes were written", count, size)
	}
	return files, contents, err
}

func unicodePath(original, name string) func(*zip.FileHeader) {
	return func(h *zip.FileHeader) {
		h.Extra = binary.LittleEndian.AppendUint16([]byte{0x75, 0x70}, uint16(5+len(name)))
		h.Extra = append(binary.LittleEndian.AppendUint32(append(h.Extra, 1), crc32.ChecksumIEEE([]byte(original))), name...)
	}
}

func TestZipsAsPeopleMakeThem(t *testing.T) {
	for name, tt := range map[string]struct {
		entries []entry
		want    map[string]string
		wrapper string
	}{
		"unix modes": {
			[]entry{{name: "run.sh", body: "a", mode: 0o700}, {name: "lib/", mode: fs.ModeDir | 0o500}, {name: "lib/a", body: "b", mode: 0o400}},
			map[string]string{"run.sh*": "a", "lib/a": "b"}, "",
		},
		"windows": {
			[]entry{{name: `lib\`}, {name: `lib\deep\a.js`, body: "a"}, {name: "build.sh", body: "b"}},
			map[string]string{"lib/deep/a.js*": "a", "build.sh*": "b"}, "",
		},
		"macOS folder": {
			[]entry{{name: "app/a.js", mode: 0o644}, {name: "__MACOSX/app/._a.js"}, {name: ".DS_Store"}, {name: "app/._a.js"}},
			map[string]string{"app/a.js": ""}, "app",
		},
		"non-ASCII names": {
			[]entry{{name: "日本語.py"}, {name: "cafe\u0301.py"}, {name: "gr\x81n.py"}, {name: "\x95\x5c.py", change: unicodePath("\x95\x5c.py", "表.py")}},
			map[string]string{"日本語.py*": "", "caf\u00e9.py*": "", "grün.py*": "", "表.py*": ""}, "",
		},
		"dots and repeats": {
			[]entry{{name: "./"}, {name: "./a", body: "older"}, {name: "a", body: "new"}, {name: "b//..c"}},
			map[string]string{"a*": "new", "b/..c*": ""}, "",
		},
		"two folders": {[]entry{{name: "a/x"}, {name: "b/x"}}, map[string]string{"a/x*": "", "b/x*": ""}, ""},
		"empty":       {nil, map[string]string{}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			data := zipOf(tt.entries...)
			got, contents, err := unpack(t, data)
			if err != nil || contents.Wrapper != tt.wrapper || !archive.IsZip(bytes.NewReader(data)) {
				t.Errorf("got wrapper %q, error %v; want %q", contents.Wrapper, err, tt.wrapper)
			}
			if diff := cmp.Diff(tt.want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func badZips() map[string][]byte {
	good := zipOf(entry{name: "a", body: "hello"})
	var many []entry
	for i := range 201 {
		many = append(many, entry{name: fmt.Sprint(i)})
	}
	declare := func(size uint64) func(*zip.FileHeader) {
		return func(h *zip.FileHeader) { h.UncompressedSize64 = size }
	}
	return map[string][]byte{
		`"../x" leads outside`:        zipOf(entry{name: "../x"}),
		`"a/../../x" leads outside`:   zipOf(entry{name: `a\..\..\x`}),
		`"/x" leads outside`:          zipOf(entry{name: "/x"}),
		`"C:/x" leads outside`:        zipOf(entry{name: `C:\x`}),
		`"../y" leads outside`:        zipOf(entry{name: "y", change: unicodePath("y", "../y")}),
		"both a link and a folder":    zipOf(entry{name: "l", body: "..", mode: fs.ModeSymlink | 0o777}, entry{name: "l/x"}),
		"neither a file nor":          zipOf(entry{name: "p", mode: fs.ModeNamedPipe | 0o666}),
		`"a" is both a file and`:      zipOf(entry{name: "a"}, entry{name: "a/b"}),
		`"b" is both a file and`:      zipOf(entry{name: "b/c"}, entry{name: "b"}),
		"NUL":                         zipOf(entry{name: "a\x00"}),
		"too long":                    zipOf(entry{name: strings.Repeat("n", 256)}),
		"encrypted":                   zipOf(entry{name: "a", change: func(h *zip.FileHeader) { h.Flags = 1 }}),
		"method 9":                    zipOf(entry{name: "a", change: func(h *zip.FileHeader) { h.Method = 9 }}),
		"more than 200 files":         zipOf(many...),
		"200 files and folders":       zipOf(entry{name: strings.Repeat("d/", 201) + "x"}),
		"more than 65536 bytes":       zipOf(entry{name: "a", body: "x"}, entry{name: "b", change: declare(1<<64 - 1)}),
		`entry "understated" is corr`: zipOf(entry{name: "understated", body: strings.Repeat("x", 1<<17), change: declare(1)}),
		"checksum error":              bytes.Replace(good, []byte("hello"), []byte("jello"), 1),
		"cut short":                   good[:len(good)-9],
	}
}

func TestBadZipsAreRefusedWithTheCause(t *testing.T) {
	for want, data := range badZips() {
		if _, _, err := unpack(t, data); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestHugeIndexIsNotReadToItsEnd(t *testing.T) {
	entries := make([]entry, 300)
	for i := range entries {
		entries[i] = entry{name: "a", change: func(h *zip.FileHeader) { h.Comment = strings.Repeat("c", 60_000) }}
	}
	if _, _, err := unpack(t, zipOf(entries...)); err == nil || !strings.Contains(err.Error(), "list of files is too long") {
		t.Errorf("got %v", err)
	}
}

func FuzzUnpack(f *testing.F) {
	f.Add(zipOf(entry{name: `a\b`, body: "text"}, entry{name: "c/", mode: fs.ModeDir | 0o755}))
	for _, data := range badZips() {
		if len(data) < 1<<10 {
			f.Add(data)
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		_, _, _ = unpack(t, data) // which checks what must hold for any input
	})
}

func TestDamagedZipsStayWithinBounds(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	parts := []string{"a", "b", ".", "..", "/", `\`, "C:", "\xff", "é", "__MACOSX"}
	accepted := 0
	for range 400 {
		entries := make([]entry, 1+random.IntN(3))
		for i := range entries {
			for range 1 + random.IntN(4) {
				entries[i].name += parts[random.IntN(len(parts))]
			}
		}
		data := zipOf(entries...)
		for range random.IntN(3) {
			data[random.IntN(len(data))] = byte(random.Uint32())
		}
		if _, _, err := unpack(t, data); err == nil {
			accepted++
		}
	}
	if accepted < 40 || accepted > 360 {
		t.Errorf("%d of 400 were accepted, so one side is hardly tested", accepted)
	}
}

func write(dir *os.Root, name, body string, mode fs.FileMode) {
	check(dir.MkdirAll(filepath.Dir(name), 0o755))
	check(dir.WriteFile(name, []byte(body), mode))
}

func TestPackThenUnpackGivesTheSameFiles(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	folders := []string{"", "lib/", "lib/ü/", "with space/"}
	for range 25 {
		dir := must(os.OpenRoot(t.TempDir()))
		want := map[string]string{}
		for i := range 1 + random.IntN(12) {
			name, executable := folders[random.IntN(len(folders))]+fmt.Sprint("é", i), random.IntN(2)
			body := strings.Repeat(fmt.Sprint(random.Uint32()), random.IntN(100))
			write(dir, "out/"+name, body, fs.FileMode(0o600+0o100*executable))
			want[name+strings.Repeat("*", executable)] = body
		}
		var first, second bytes.Buffer
		must(archive.Pack(t.Context(), &first, dir, "out", small()))
		must(archive.Pack(t.Context(), &second, dir, "out", small()))
		check(dir.Close())
		got, _, err := unpack(t, first.Bytes())
		if diff := cmp.Diff(want, got); diff != "" || err != nil || !bytes.Equal(first.Bytes(), second.Bytes()) {
			t.Fatalf("error %v, or two packs differ, or:\n%s", err, diff)
		}
	}
}

func TestPackRefusesAListThatUnpackWould(t *testing.T) {
	dir := must(os.OpenRoot(t.TempDir()))
	defer dir.Close()
	long := strings.Repeat("n", 240)
	out := filepath.Join("out", long, long)
	check(dir.MkdirAll(out, 0o755))
	// Links multiply the entries: 130 times 130, with paths of nearly 1,000 bytes.
	for i := range 130 {
		check(dir.MkdirAll(fmt.Sprint("shared/", long, i), 0o755))
		check(dir.Symlink("../../../shared", filepath.Join(out, fmt.Sprint(long, i))))
	}
	_, err := archive.Pack(t.Context(), io.Discard, dir, "out", archive.Limits{Bytes: 1, Files: 100_000})
	if err == nil || !strings.Contains(err.Error(), "list of files is too long") {
		t.Errorf("got %v", err)
	}
}

func TestPackFollowsOnlyLinksThatStayInside(t *testing.T) {
	outside := filepath.Join(t.TempDir(), "private")
	check(os.WriteFile(outside, []byte("private"), 0o600))
	dir := must(os.OpenRoot(t.TempDir()))
	defer dir.Close()
	write(dir, "src/dep/index.js", "dep", 0o644)
	write(dir, "out/main.js", "main", 0o644)
	for link, target := range map[string]string{
		"out/dep": "../src/dep", "out/absolute": filepath.Join(dir.Name(), "out/main.js"),
		"out/escape": outside, "out/loop": ".", "out/parent": "..", "out/dangling": "nothing", "src/dep/back": "../../out",
	} {
		check(dir.Symlink(target, link))
	}
	var packed bytes.Buffer
	skipped := must(archive.Pack(t.Context(), &packed, dir, "out", small()))
	got, _, err := unpack(t, packed.Bytes())
	check(err)
	if diff := cmp.Diff(map[string]string{"main.js": "main", "absolute": "->main.js", "dep/index.js": "dep"}, got); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff([]string{"dangling", "dep/back", "escape", "loop", "parent"}, skipped); diff != "" {
		t.Error(diff)
	}
	if _, err := archive.Pack(t.Context(), &packed, dir, "out", archive.Limits{Bytes: 5, Files: 100}); err == nil || !strings.Contains(err.Error(), "more than 5 bytes") {
		t.Errorf("past the limit: got %v", err)
	}
}
