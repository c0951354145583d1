package archive_test

import (
	"bytes"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"lodge.dev/lodge/internal/client/bundle"
	"lodge.dev/lodge/internal/fetcher/archive"
)

func link(name, target string) entry {
	return entry{name: name, body: target, mode: fs.ModeSymlink | 0o777}
}

// greet runs only from where it really is, as a program of npm's does.
const greet = "#!/bin/sh\ncat \"$(dirname \"$(readlink -f \"$0\")\")/../words\"\n"

func TestNpmLink(t *testing.T) {
	installed := func() *os.Root {
		dir := must(os.OpenRoot(t.TempDir()))
		t.Cleanup(func() { dir.Close() })
		write(dir, "app/index.js", "1", 0o644)
		write(dir, "app/node_modules/.store/greet/bin/cli", greet, 0o755)
		write(dir, "app/node_modules/.store/greet/words", "hello", 0o644)
		check(dir.Mkdir("app/node_modules/.bin", 0o755))
		check(dir.Symlink(".store/greet", "app/node_modules/greet"))
		check(dir.Symlink("../greet/bin/cli", "app/node_modules/.bin/greet"))
		return dir
	}
	built := func(dir *os.Root, name string) []byte {
		var packed bytes.Buffer
		must(archive.Pack(t.Context(), &packed, dir, name, small()))
		return packed.Bytes()
	}
	deployed := func(tree fs.FS, name string) []byte {
		source := must(bundle.Open(bundle.Input{FS: tree, Path: name}))
		defer source.Close()
		return must(source.Pack(false)).Data
	}
	zipped := zipOf(
		link("node_modules/.bin/greet", "../greet/bin/cli"), link("index.js", "main.txt"), entry{name: "main.txt", body: "1"},
		entry{name: "node_modules/greet/bin/cli", body: greet, mode: 0o755}, entry{name: "node_modules/greet/words", body: "hello"},
	)
	linking := installed()
	check(linking.Mkdir("out", 0o755))
	check(linking.Symlink("../app/node_modules", "out/node_modules"))

	for name, data := range map[string][]byte{
		"a zip":                            zipped,
		"a zip that is deployed":           deployed(fstest.MapFS{"app.zip": {Data: zipped}}, "app.zip"),
		"a vendored folder":                deployed(installed().FS(), "app"),
		"a build's output":                 built(installed(), "app"),
		"an output that links its modules": built(linking, "out"),
	} {
		t.Run(name, func(t *testing.T) {
			dir := must(os.OpenRoot(t.TempDir()))
			defer dir.Close()
			must(archive.Unpack(t.Context(), bytes.NewReader(data), int64(len(data)), dir, small()))
			if out, err := exec.Command(filepath.Join(dir.Name(), "node_modules/.bin/greet")).CombinedOutput(); string(out) != "hello" {
				t.Errorf("got %q, %v", out, err)
			}
		})
	}
}

func TestLinksThatStayInside(t *testing.T) {
	got, _, err := unpack(t, zipOf(
		entry{name: "a/b/file", body: "x", mode: 0o644}, link("deep", "a/b"), link("a/chain", "../deep/../b/file"), link("a/top", ".."),
		link("dangling", "nothing"), entry{name: "later", mode: 0o644}, link("later", "a"), link("earlier", "/"), entry{name: "earlier", mode: 0o644},
	))
	want := map[string]string{"a/b/file": "x", "deep": "->a/b", "a/chain": "->b/file", "a/top": "->..", "dangling": "->nothing", "later": "->a", "earlier": ""}
	if diff := cmp.Diff(want, got); diff != "" || err != nil {
		t.Error(err, diff)
	}
}

func TestLinksThatLeadOutAreRefused(t *testing.T) {
	for want, entries := range map[string][]entry{
		`link "l", to "../x", is refused: it leads outside`:    {link("l", "../x")},
		`link "l", to "/x", is refused: it leads outside`:      {link("l", "/x")},
		`link "l", to "a/up/..", is refused: it leads outside`: {link("a/up", ".."), link("l", "a/up/..")},
		`link "a", to "b", is refused: it leads outside`:       {link("a", "b"), link("b", "c/.."), link("c", ".")},
		"a loop of links":                  {link("a", "b"), link("b", "a")},
		`"l" is both a link and a folder`:  {link("l", ".."), {name: "l/x"}},
		`"m" is both a link and a folder`:  {{name: "m/x"}, link("m", "..")},
		`target of link "l" is not a path`: {link("l", "")},
		`target of link "l" is too long`:   {link("l", strings.Repeat("a/", 600))},
	} {
		data := zipOf(append(entries, entry{name: "index.js", body: "1"})...)
		if files, _, err := unpack(t, data); err == nil || !strings.Contains(err.Error(), want) || len(files) > 0 {
			t.Errorf("got %v and %v, want %q", files, err, want)
		}
	}

	data := zipOf(entry{name: "index.js", body: "1"}, link("node_modules/up", ".."), link("node_modules/out", "up/.."))
	source := must(bundle.Open(bundle.Input{FS: fstest.MapFS{"app.zip": {Data: data}}, Path: "app.zip"}))
	defer source.Close()
	if _, err := source.Pack(false); err == nil || !strings.Contains(err.Error(), "node_modules/out: it leads outside") {
		t.Errorf("a deploy of such a zip: got %v", err)
	}
}
