package runtimes_test

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// nodeOrder is what the node runtime is asked to load.
type nodeOrder struct {
	code           files
	entry, command string
	variables      map[string]string
	// modules is a node_modules folder for the code to import from.
	modules string
}

func (o nodeOrder) load(p *process) answer {
	p.t.Helper()
	o.code.write(p.t, filepath.Join(p.root, "userfunc/deployarchive"))
	if o.modules != "" {
		check(p.t, os.Symlink(o.modules, filepath.Join(p.root, "node_modules")))
	}
	order, err := json.Marshal(map[string]any{
		"filepath": "/userfunc/deployarchive", "functionName": o.entry, "command": o.command, "variables": o.variables,
	})
	check(p.t, err)
	return p.call(post("/v2/specialize", "application/json", string(order)))
}

func (o nodeOrder) serve(t *testing.T, shape string) *process {
	t.Helper()
	p := start(t, "node")
	if got := o.load(p); got.status >= 300 || got.header.Get("X-Lodge-Shape") != shape {
		t.Fatalf("specialize = %d %q, shape %q, want %s", got.status, got.body, got.header.Get("X-Lodge-Shape"), shape)
	}
	return p
}

// routed is a call as the router passes it on from https://shop.example/api/PATH, under the prefix /api.
func (p *process) routed(method, path, body string) (status int, text string) {
	p.t.Helper()
	req, err := http.NewRequestWithContext(p.t.Context(), method, "http://"+p.address+path, strings.NewReader(body))
	check(p.t, err)
	req.Host = "shop.example"
	req.Header = http.Header{
		"X-Forwarded-Proto": {"https"},
		"X-Lodge-Path":      {"/api" + req.URL.EscapedPath()},
		"Content-Type":      {"text/plain"},
	}
	resp, err := p.client.Do(req)
	check(p.t, err)
	defer resp.Body.Close()
	got, err := io.ReadAll(resp.Body)
	check(p.t, err)
	return resp.StatusCode, string(got)
}

func (p *process) awaitStderr(want string) {
	p.t.Helper()
	for deadline := time.Now().Add(patience); !strings.Contains(p.stderr(), want); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.t.Fatalf("stderr = %q, want %q in it", p.stderr(), want)
		}
	}
}

// frameworks returns a node_modules with the packages of testdata/frameworks, which npm installs
// once for each version of its lock file. Call it before t.Parallel, so that it is once.
func frameworks(t *testing.T) string {
	t.Helper()
	const pinned = "testdata/frameworks"
	lock, err := os.ReadFile(filepath.Join(pinned, "package-lock.json"))
	check(t, err)
	cache, err := os.UserCacheDir()
	check(t, err)
	dir := filepath.Join(cache, "lodge", fmt.Sprintf("node-frameworks-%.8x", sha256.Sum256(lock)))
	if _, err := os.Stat(dir); err != nil {
		check(t, os.MkdirAll(filepath.Dir(dir), 0o755))
		partial, err := os.MkdirTemp(filepath.Dir(dir), "partial")
		check(t, err)
		defer os.RemoveAll(partial)
		check(t, os.CopyFS(partial, os.DirFS(pinned)))
		require(t, "npm", "ci", "--prefix", partial, "--prefer-offline", "--fetch-retries=0", "--ignore-scripts", "--no-audit", "--no-fund")
		// Another run may have been first, and its folder is as good.
		_ = os.Rename(partial, dir)
	}
	return filepath.Join(dir, "node_modules")
}

func TestNodeExitsWithItsCommand(t *testing.T) {
	t.Parallel()
	p := nodeOrder{command: "node app.js", code: files{
		"app.js": `require("http").createServer((_, r) => r.end("bye", () => process.exit(3))).listen(process.env.PORT, "127.0.0.1")`,
	}}.serve(t, "app")
	if resp, err := p.client.Get("http://" + p.address); err == nil {
		resp.Body.Close()
	}
	if got := p.awaitExit(); got.ExitCode() != 3 {
		t.Errorf("the runtime ended with %s, want the command's code 3", got)
	}
	p.awaitStderr(`the command "node app.js" exited with code 3`)
}

func TestNodeCommandEndsWithItsRuntime(t *testing.T) {
	t.Parallel()
	p := nodeOrder{command: "node app.js; true", code: files{
		"app.js": `require("http").createServer((_, r) => r.end(process.env.PORT)).listen(process.env.PORT, "127.0.0.1")`,
	}}.serve(t, "app")
	conn, err := net.Dial("tcp", "127.0.0.1:"+p.call(request{path: "/"}).body)
	check(t, err)
	defer conn.Close()
	check(t, conn.SetDeadline(time.Now().Add(patience/2)))
	check(t, p.cmd.Process.Kill())
	if _, err := conn.Read(make([]byte, 1)); errors.Is(err, os.ErrDeadlineExceeded) {
		t.Error("the command still runs")
	}
}

func (p *process) awaitExit() *os.ProcessState {
	p.t.Helper()
	select {
	case <-p.exited:
	case <-time.After(patience):
		p.t.Fatal("the runtime is still running")
	}
	return p.cmd.ProcessState
}

func TestNodeAppShutsDown(t *testing.T) {
	t.Parallel()
	code := files{"app.js": `const server = require("http").createServer().listen(process.env.PORT, "127.0.0.1");
		process.on("SIGTERM", () => server.close(() => setTimeout(console.error, 300, "closed the database")))`}
	for name, command := range map[string]string{"loaded": "", "command": "node app.js; true"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := nodeOrder{code: code, command: command}.serve(t, "app")
			check(t, p.cmd.Process.Signal(syscall.SIGTERM))
			if got := p.awaitExit(); !got.Success() || !strings.Contains(p.stderr(), "closed the database") {
				t.Errorf("after SIGTERM: %s, stderr %q", got, p.stderr())
			}
		})
	}
}
