package runtimes_test

import (
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

const (
	nodeOK   = `async () => ({status: 200, body: "ok"})`
	pythonOK = "():\n    return 'ok'\n"
)

func TestEntryPoints(t *testing.T) {
	t.Parallel()
	const other = "throw new Error('wrong file')"
	tests := map[string]struct {
		code  files
		entry string
	}{
		"node/single file":       {files{"": "module.exports = " + nodeOK}, ""},
		"node/single ES module":  {files{"": "await 1; export const run = " + nodeOK}, "any.run"},
		"node/BOM and CRLF":      {files{"": "\ufeff// a\r\nmodule.exports = " + nodeOK + "\r\n"}, ""},
		"node/file and export":   {files{"a.js": other, "lib/b.cjs": "exports.run = " + nodeOK}, "lib/b.run"},
		"node/bare word":         {files{"a.js": other, "b.mjs": "export default " + nodeOK}, "b"},
		"node/file name":         {files{"a.js": other, "b.js": "module.exports = " + nodeOK}, "b.js"},
		"node/only script":       {files{"Héllo World.JS": "module.exports = " + nodeOK}, ""},
		"node/index":             {files{"a.js": other, "index.js": "module.exports = " + nodeOK}, ""},
		"node/package main":      {files{"package.json": `{"type": "module", "main": "src/x.js"}`, "src/x.js": "export default " + nodeOK}, ""},
		"python/single file":     {files{"": "def main" + pythonOK}, ""},
		"python/ignores module":  {files{"": "\ufeffdef run" + pythonOK}, "any.run"},
		"python/bare word":       {files{"main.py": "def run" + pythonOK}, "run"},
		"python/nested module":   {files{"app/web.py": "from server import run", "server.py": "def run" + pythonOK}, "app.web.run"},
		"binary/single file":     {files{"": "echo ok"}, "any.sh"},
		"binary/UTF-16":          {files{"": "\xff\xfee\x00c\x00h\x00o\x00 \x00o\x00k\x00\r\x00\n\x00"}, ""},
		"binary/BOM and CRLF":    {files{"": "\ufeffif true; then\r\necho ok\r\nfi\r\n"}, ""},
		"binary/path in package": {files{"bin/run.sh": ". word; echo $word", "word": "word=ok"}, "bin/run.sh"},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			language, _, _ := strings.Cut(name, "/")
			if got := serving(t, language, tt.code, tt.entry).call(request{path: "/"}); got.status != 200 || got.body != "ok" {
				t.Errorf("call = %d %q, want 200 ok", got.status, got.body)
			}
		})
	}
}

func TestLoadErrorsNameTheirCause(t *testing.T) {
	t.Parallel()
	tests := map[string]struct {
		code        files
		entry, want string
	}{
		"node/syntax":            {files{"": "\nmodule.exports = )"}, "", "deployarchive:2"},
		"node/dependency":        {files{"": `require("left-out")`}, "", "Cannot find module 'left-out'"},
		"node/export":            {files{"a.js": "exports.run = 1"}, "a.start", `no function named "start"; it exports: run`},
		"node/wrapping folder":   {files{"app/a.js": ""}, "a", "it holds: app"},
		"python/syntax":          {files{"": "\ndef main(:"}, "", "line 2"},
		"python/dependency":      {files{"main.py": "import left_out"}, "", "No module named 'left_out'"},
		"python/function":        {files{"": "def run" + pythonOK}, "", `no function "main"; it has: run`},
		"python/exit":            {files{"": "raise SystemExit('no key')"}, "", "no key"},
		"python/wrapping folder": {files{"app/main.py": ""}, "", "it holds: app"},
		"binary/syntax":          {files{"": "if true; then"}, "", "yntax error"},
		"binary/wrapping folder": {files{"app/run.sh": ""}, "run.sh", "holds: app/"},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			language, _, _ := strings.Cut(name, "/")
			p := start(t, language)
			if got := p.specialize(tt.code, tt.entry); got.status < 400 || !strings.Contains(got.body, tt.want) {
				t.Errorf("specialize = %d %q, want a failure with %q", got.status, got.body, tt.want)
			}
			if log := p.stderr(); !strings.Contains(log, tt.want) {
				t.Errorf("stderr = %q, want %q in it", log, tt.want)
			}
		})
	}
}

func TestLifeOfARuntime(t *testing.T) {
	t.Parallel()
	for language, code := range map[string]string{
		"node":   "module.exports = async () => ({status: 200, body: process.env.LODGE_ROOT})",
		"python": "import os\ndef main():\n    return os.environ['LODGE_ROOT']",
		"binary": "echo $LODGE_ROOT",
	} {
		t.Run(language, func(t *testing.T) {
			t.Parallel()
			p := start(t, language)
			if got := p.call(request{path: "/"}); got.status < 400 {
				t.Errorf("call before loading = %d", got.status)
			}
			files{"": code}.write(t, filepath.Join(p.root, "userfunc/user"))
			if got := p.call(request{method: "POST", path: "/specialize"}); got.status >= 300 {
				t.Fatalf("specialize, version 1 = %d %s", got.status, got.body)
			}
			if got := p.specialize(files{"": code}, ""); got.body != p.root {
				t.Errorf("second specialize = %d %q, want the function's answer", got.status, got.body)
				t.Errorf("second specialize = %d, want 400", got.status)
			}
			if got := p.call(request{path: "/"}); got.body != p.root {
				t.Errorf("the function's LODGE_ROOT = %q, want %q", got.body, p.root)
			}

			check(t, p.cmd.Process.Signal(syscall.SIGTERM))
			select {
			case <-p.exited:
				if !p.cmd.ProcessState.Success() {
					t.Errorf("after SIGTERM: %s", p.cmd.ProcessState)
				}
			case <-time.After(patience):
				t.Error("still running after SIGTERM")
			}
		})
	}
}
