package runtimes_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"lodge.dev/lodge/internal/local/port"
	"lodge.dev/lodge/runtimes"
	"lodge.dev/lodge/runtimes/binary"
)

const patience = time.Minute

func TestMain(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == "binary-env" {
		os.Exit(binary.Main())
	}
	os.Exit(m.Run())
}

// files maps a path to its text. The path "" is a package that is a single file.
type files map[string]string

func (f files) write(t *testing.T, dir string) {
	t.Helper()
	for name, text := range f {
		path := filepath.Join(dir, name)
		check(t, os.MkdirAll(filepath.Dir(path), 0o755))
		check(t, os.WriteFile(path, []byte(text), 0o644))
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// require skips the test where the command fails, except in CI, which must have everything.
func require(t *testing.T, command ...string) {
	t.Helper()
	if err := exec.Command(command[0], command[1:]...).Run(); err != nil {
		if os.Getenv("CI") == "true" {
			t.Fatalf("%q: %v", command, err)
		}
		t.Skipf("needs %q to work: %v", command, err)
	}
}

// sources unpacks the embedded files, so that a file left out of them fails the tests.
func sources(t *testing.T) string {
	dir := t.TempDir()
	check(t, os.CopyFS(dir, runtimes.Files()))
	return dir
}

// process is a running runtime.
type process struct {
	t       *testing.T
	cmd     *exec.Cmd
	exited  chan struct{}
	root    string
	address string
	client  *http.Client
}

func start(t *testing.T, language string) *process {
	t.Helper()
	p := &process{t: t, root: t.TempDir(), exited: make(chan struct{})}
	p.client = &http.Client{Timeout: patience, Transport: &http.Transport{}}
	switch language {
	case "node":
		require(t, "node", "--version")
		p.cmd = exec.Command("node", filepath.Join(sources(t), "node/server.js"))
	case "python":
		require(t, "python3", "-c", "import flask")
		p.cmd = exec.Command("python3", filepath.Join(sources(t), "python/server.py"))
	default:
		p.cmd = exec.Command(os.Args[0], "binary-env")
	}
	number := reservePort(t)
	p.address = port.Address(number)
	log, err := os.Create(filepath.Join(p.root, "stderr"))
	check(t, err)
	defer log.Close()
	p.cmd.Stderr, p.cmd.Dir = log, p.root
	p.cmd.Env = append(os.Environ(), "LODGE_ROOT="+p.root, fmt.Sprintf("LODGE_PORTS=8000=1,8888=%d", number))
	check(t, p.cmd.Start())
	go func() {
		_ = p.cmd.Wait()
		close(p.exited)
	}()
	t.Cleanup(func() {
		_ = p.cmd.Process.Kill()
		<-p.exited
	})

	for deadline := time.After(patience); ; {
		if conn, err := net.Dial("tcp", p.address); err == nil {
			conn.Close()
			return p
		}
		select {
		case <-p.exited:
			t.Fatalf("the runtime exited: %s", p.stderr())
		case <-deadline:
			t.Fatalf("the runtime does not listen: %s", p.stderr())
		case <-time.After(20 * time.Millisecond):
		}
	}
}

func reservePort(t *testing.T) int {
	reserved, err := port.Reserve()
	check(t, err)
	t.Cleanup(reserved.Release)
	return reserved.Number
}

func (p *process) stderr() string {
	text, _ := os.ReadFile(filepath.Join(p.root, "stderr"))
	return string(text)
}

type request struct {
	method, path, body string
	header             map[string]string
	chunked            bool
}

type answer struct {
	status int
	body   string
	header http.Header
}

func (p *process) call(r request) answer {
	p.t.Helper()
	req, err := http.NewRequestWithContext(p.t.Context(), r.method, "http://"+p.address+r.path, strings.NewReader(r.body))
	check(p.t, err)
	for name, value := range r.header {
		req.Header.Set(name, value)
	}
	if r.chunked {
		req.ContentLength = -1
	}
	resp, err := p.client.Do(req)
	if err != nil {
		p.t.Fatalf("%v\n%s", err, p.stderr())
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	check(p.t, err)
	return answer{resp.StatusCode, string(bytes.TrimSpace(body)), resp.Header}
}

func (p *process) specialize(code files, entry string) answer {
	p.t.Helper()
	code.write(p.t, filepath.Join(p.root, "userfunc/deployarchive"))
	order, err := json.Marshal(map[string]string{"filepath": "/userfunc/deployarchive", "functionName": entry})
	check(p.t, err)
	return p.call(request{method: "POST", path: "/v2/specialize", body: string(order), header: contentType("application/json")})
}

func serving(t *testing.T, language string, code files, entry string) *process {
	t.Helper()
	p := start(t, language)
	if got := p.specialize(code, entry); got.status >= 300 {
		t.Fatalf("specialize: %d %s", got.status, got.body)
	}
	return p
}

func contentType(value string) map[string]string { return map[string]string{"Content-Type": value} }
