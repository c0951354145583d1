package bundle_test

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/base64"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"lodge.dev/lodge/internal/client/bundle"
)

type typeScript struct {
	files map[string]string
	// path is the file to deploy, if not the folder.
	path, entrypoint string
	forBuild         bool
}

func (ts typeScript) pack() (bundle.Code, error) {
	tree := fstest.MapFS{}
	for name, text := range ts.files {
		tree[name] = &fstest.MapFile{Data: []byte(text)}
	}
	source, err := bundle.Open(bundle.Input{FS: tree, Path: cmp.Or(ts.path, "."), Options: bundle.Options{Entrypoint: ts.entrypoint}})
	if err != nil {
		return bundle.Code{}, err
	}
	defer source.Close()
	return source.Pack(ts.forBuild)
}

func TestTypeScriptRuns(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("node"); err != nil && os.Getenv("CI") != "true" {
		t.Skip("this test needs node")
	}
	const word = `export enum Word { OK = "ok" }; export default Word.OK as string`
	tests := map[string]struct {
		typeScript
		run, want string
	}{
		"one file, as Windows saves it": {typeScript{path: "a.ts", files: map[string]string{"a.ts": "\ufeffconst a: string = 'ok'\r\nconsole.log(a)\r\n"}}, "a", "ok"},
		"imports in every spelling": {typeScript{files: map[string]string{
			"index.ts": `import a from "./a"; import b from "./b.js"; import { Word } from "./lib"; import d from "./d.json"; import type { T } from "./gone"
				import e from "./e.cjs"; import("./a.ts").then(() => console.log(a, b, Word.OK, d.word, e))`,
			"a.ts": word, "b.ts": word, "lib/index.ts": word, "d.json": `{"word": "ok"}`, "e.cts": `export = "ok"`,
		}}, "index.js", "ok ok ok ok ok"},
		"CommonJS": {typeScript{files: map[string]string{
			"index.ts": `if (require.main === module) console.log(require("./a").default, require("path").basename(__filename))`, "a.ts": word,
		}}, "index.js", "ok index.js"},
		"ES modules": {typeScript{files: map[string]string{
			"package.json": `{"type": "module"}`, "src/a.ts": word,
			"src/index.ts": `import a from "./a"; console.log(await a, require("path").basename(__dirname))`,
		}}, "src/index.js", "ok src"},
		"its own require": {typeScript{files: map[string]string{
			"index.ts": `import { createRequire } from "module"; const require = createRequire(import.meta.url); console.log(typeof require("fs").open)`,
		}}, "index.mjs", "function"},
		"await in an import": {typeScript{files: map[string]string{
			"package.json": `{"type": "commonjs"}`, "index.ts": `import a from "./a"; console.log(a)`, "a.ts": `export default await "ok"`,
		}}, "index.mjs", "ok"},
		"tsconfig": {typeScript{files: map[string]string{
			"tsconfig.json":  "\ufeff{ // as tsc --init writes it\r\n\"extends\": [\"@tsconfig/node20\", \"./conf/base\"], \"compilerOptions\": {\"jsxFactory\": \"h\",},}",
			"conf/base.json": `{"compilerOptions": {"paths": {"@/*": ["../src/lib/*"]}}}`,
			"src/index.tsx":  `import a from "@/a"; const h = (tag: string) => tag; console.log(a, <b/>)`, "src/lib/a.ts": word,
		}}, "src/index.js", "ok b"},
		"a named entry point": {typeScript{entrypoint: "api/b.run", files: map[string]string{"index.js": "", "api/b.ts": "console.log('ok' as string)"}}, "api/b.js", "ok"},
		"a build that only checks": {typeScript{forBuild: true, files: map[string]string{
			"package.json": `{"scripts": {"build": "tsc --noEmit", "start": "tsx src/web.ts"}}`, "src/web.ts": "console.log('ok' as string)",
		}}, "src/web.js", "ok"},
		"a stack": {typeScript{files: map[string]string{
			"index.ts": `import "./lib/a"`, "lib/a.ts": "interface A {\n}\n\nconsole.log(new Error().stack)",
		}}, "index.js", "lib/a.ts:4:13"},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			code, err := tt.pack()
			if err != nil {
				t.Fatal(err)
			}
			dir := t.TempDir()
			if archive, notZip := zip.NewReader(bytes.NewReader(code.Data), int64(len(code.Data))); notZip == nil {
				err = os.CopyFS(dir, archive)
			} else {
				err = os.WriteFile(filepath.Join(dir, tt.run), code.Data, 0o644)
			}
			if err != nil {
				t.Fatal(err)
			}
			output, err := exec.CommandContext(t.Context(), "node", "--enable-source-maps", filepath.Join(dir, tt.run)).CombinedOutput()
			if err != nil || !strings.Contains(string(output), tt.want) {
				t.Errorf("node %s = %v, want %q in:\n%s", tt.run, err, tt.want, output)
			}
		})
	}
}

func TestTypeScriptFaultsNameTheirPlace(t *testing.T) {
	t.Parallel()
	tests := map[string]struct {
		typeScript
		want string
	}{
		"syntax":       {typeScript{files: map[string]string{"index.ts": `import "./lib/a"`, "lib/a.ts": "\nconst a: = 1"}}, "lib/a.ts:2:10: "},
		"import":       {typeScript{files: map[string]string{"index.ts": "\n\nimport '../a'"}}, `index.ts:3:8: there is no file for "../a"`},
		"JSON":         {typeScript{files: map[string]string{"index.ts": "import './a.json'", "a.json": "\n{a}"}}, "a.json:2:2: "},
		"without rest": {typeScript{path: "a.ts", files: map[string]string{"a.ts": "import './b'", "b.ts": ""}}, "deploy the folder"},
		"tsconfig":     {typeScript{files: map[string]string{"index.ts": "1", "tsconfig.json": "{\n,}"}}, "tsconfig.json: hujson: line 2"},
		"loop":         {typeScript{files: map[string]string{"index.ts": "1", "tsconfig.json": `{"extends": "./tsconfig"}`}}, "extends itself"},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if _, err := tt.pack(); err == nil || !strings.Contains(err.Error(), tt.want) {
				t.Errorf("pack = %v, want %q", err, tt.want)
			}
		})
	}
}

func TestTypeScriptThatIsNotRun(t *testing.T) {
	t.Parallel()
	code, err := typeScript{files: map[string]string{"index.ts": "1", "draft.ts": "const", "types.d.ts": "declare"}}.pack()
	if err != nil || code.Files != 4 || len(code.Warnings) != 1 || !strings.Contains(code.Warnings[0], "draft.ts:1") {
		t.Errorf("a broken file that nothing imports: %d files, warnings %q, %v", code.Files, code.Warnings, err)
	}
	built := typeScript{forBuild: true, files: map[string]string{"package.json": `{"scripts": {"build": "tsc"}}`, "src/index.ts": "1"}}
	if code, err := built.pack(); err != nil || code.Files != 2 {
		t.Errorf("what a build script compiles: %d files, %v, want 2", code.Files, err)
	}
}

func TestTypeScriptReadsNothingOutsideItsCode(t *testing.T) {
	const private = "not-for-the-function"
	dir := t.TempDir()
	t.Chdir(dir)
	for name, text := range map[string]string{
		"data/own.json": `"` + private + `"`,
		"own.map":       `{"version": 3, "sources": ["` + private + `"], "names": [], "mappings": "AAAA"}`,
	} {
		if err := cmp.Or(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, []byte(text), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	_, err := typeScript{path: "a.ts", files: map[string]string{"a.ts": "console.log(require(`./data/${process.pid}.json`))"}}.pack()
	if err == nil || !strings.Contains(err.Error(), "put the path in a variable") {
		t.Errorf("a path that is put together: got %v", err)
	}
	code, err := typeScript{path: "a.ts", files: map[string]string{"a.ts": "console.log(1)\n//# sourceMappingURL=file://" + dir + "/own.map"}}.pack()
	_, encoded, _ := bytes.Cut(code.Data, []byte("base64,"))
	sourceMap, _ := base64.StdEncoding.DecodeString(strings.TrimSpace(string(encoded)))
	if err != nil || !bytes.Contains(sourceMap, []byte("a.ts")) || bytes.Contains(sourceMap, []byte(private)) {
		t.Errorf("a comment that names a file: got %v and the map %s", err, sourceMap)
	}
}
