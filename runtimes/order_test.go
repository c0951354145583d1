package runtimes_test

import (
	"bufio"
	"encoding/json"
	"net/http"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gorilla/websocket"
)

// deployment is what a fetcher hands to the python or the binary runtime.
type deployment struct {
	secrets        files
	code           files
	entry, command string
	variables      map[string]string
}

func (d deployment) load(t *testing.T, language string) (*process, answer) {
	t.Helper()
	p := start(t, language)
	// A runtime that is killed could not end its program.
	t.Cleanup(func() {
		_ = p.cmd.Process.Signal(syscall.SIGTERM)
		p.awaitExit()
	})
	if d.secrets != nil {
		d.secrets.write(t, filepath.Join(p.root, "secrets"))
	}
	d.code.write(t, filepath.Join(p.root, "userfunc/deployarchive"))
	order, err := json.Marshal(map[string]any{
		"filepath": "/userfunc/deployarchive", "functionName": d.entry, "command": d.command, "variables": d.variables,
	})
	check(t, err)
	return p, p.call(post("/v2/specialize", "application/json", string(order)))
}

func (d deployment) serve(t *testing.T, language, shape string) *process {
	t.Helper()
	p, got := d.load(t, language)
	if said := got.header.Get("X-Lodge-Shape"); got.status != 200 || said != shape {
		t.Fatalf("specialize = %d %q with shape %q, want %q\n%s", got.status, got.body, said, shape, p.stderr())
	}
	return p
}

func (d deployment) fails(t *testing.T, language string, wants ...string) {
	t.Helper()
	_, got := d.load(t, language)
	for _, want := range wants {
		if got.status != 500 || !strings.Contains(got.body, want) {
			t.Errorf("specialize = %d %q, want 500 with %q", got.status, got.body, want)
		}
	}
}

func (p *process) expect(r request, status int, body string) {
	p.t.Helper()
	if got := p.call(r); got.status != status || got.body != body {
		p.t.Errorf("%s %s = %d %.300q, want %d %.300q\n%s", r.method, r.path, got.status, got.body, status, body, p.stderr())
	}
}

// belowPrefix is a call to target as a router sends it on: the request line has lost the route's prefix.
func belowPrefix(method, target, body string) request {
	path, query, _ := strings.Cut(target, "?")
	return request{method: method, path: "/?" + query, body: body, header: map[string]string{"X-Lodge-Path": path}}
}

// get makes a call of https://shop.example, and leaves its answer unread.
func (p *process) get(r request) *bufio.Reader {
	p.t.Helper()
	req, err := http.NewRequestWithContext(p.t.Context(), http.MethodGet, "http://"+p.address+r.path, nil)
	check(p.t, err)
	req.Host = "shop.example"
	req.Header.Set("X-Forwarded-Proto", "https")
	for name, value := range r.header {
		req.Header.Set(name, value)
	}
	resp, err := p.client.Do(req)
	check(p.t, err)
	p.t.Cleanup(func() { resp.Body.Close() })
	return bufio.NewReader(resp.Body)
}

// expectLine waits for the first line of an answer, and for no more of it.
func (p *process) expectLine(r request, want string) {
	p.t.Helper()
	if got, _ := p.get(r).ReadString('\n'); strings.TrimSpace(got) != want {
		p.t.Errorf("the first line of %s = %q, want %q\n%s", r.header, got, want, p.stderr())
	}
}

func (p *process) connect(path string) *websocket.Conn {
	p.t.Helper()
	conn, resp, err := websocket.DefaultDialer.DialContext(p.t.Context(), "ws://"+p.address, http.Header{"X-Lodge-Path": {path}})
	if err != nil {
		p.t.Fatalf("%v\n%s", err, p.stderr())
	}
	resp.Body.Close()
	check(p.t, conn.SetReadDeadline(time.Now().Add(patience)))
	p.t.Cleanup(func() { conn.Close() })
	return conn
}

func converse(t *testing.T, conn *websocket.Conn, message, want string) {
	t.Helper()
	check(t, conn.WriteMessage(websocket.TextMessage, []byte(message)))
	if _, got, err := conn.ReadMessage(); err != nil || string(got) != want {
		t.Errorf("answer to %.40q = %.40q, %v; want %.40q", message, got, err, want)
	}
}

func TestReleasedHandlersStillFindVolumesByRelativePaths(t *testing.T) {
	t.Parallel()
	for language, d := range map[string]deployment{
		"python": {code: files{"main.py": "main = lambda: open('secrets/acme/db/key').read()"}},
		"binary": {code: files{"run.sh": "cat secrets/acme/db/key"}, entry: "run.sh"},
	} {
		t.Run(language, func(t *testing.T) {
			t.Parallel()
			d.secrets = files{"acme/db/key": "key"}
			d.serve(t, language, "handler").expect(request{path: "/"}, 200, "key")
		})
	}
}
