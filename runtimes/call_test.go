package runtimes_test

import (
	"strings"
	"testing"

	"github.com/gorilla/websocket"
)

type exchange struct {
	request
	status int
	// want is the body, or its start if it ends in "...".
	want       string
	wantHeader map[string]string
}

// exchangeAll uses one process and one connection, so a call that leaves either in a bad state fails another.
func exchangeAll(t *testing.T, p *process, tests map[string]exchange) {
	for range 2 {
		for name, tt := range tests {
			got := p.call(tt.request)
			prefix, open := strings.CutSuffix(tt.want, "...")
			if matches := got.body == tt.want || open && strings.HasPrefix(got.body, prefix); !matches || got.status != tt.status {
				t.Errorf("%s: got %d %.200q, want %d %q", name, got.status, got.body, tt.status, tt.want)
			}
			for key, want := range tt.wantHeader {
				if got := got.header.Get(key); got != want {
					t.Errorf("%s: %s = %q, want %q", name, key, got, want)
				}
			}
		}
	}
}

func post(path, mediaType, body string) request {
	return request{method: "POST", path: path, body: body, header: contentType(mediaType)}
}

func TestNodeCalls(t *testing.T) {
	t.Parallel()
	p := serving(t, "node", files{"": `
		const { Readable } = require("stream");
		module.exports = async ({ request, response }) => {
			switch (request.path) {
			case "/body": return { status: 201, body: { got: request.body }, headers: { "X-Own": "yes" } };
			case "/ask": return { status: 200, body: [request.method, request.query.a, request.get("X-Who")] };
			case "/raw": return { status: 200, body: request };
			case "/stream": return { status: 200, body: Readable.from(["a", "b"]) };
			case "/self": return void response.status(202).cookie("k", "a b", { httpOnly: true }).type("text").send("mine");
			case "/forget": Promise.reject(new Error("forgotten")); return { status: 204 };
			case "/header": return { status: 200, headers: { "X-Bad": "a\nb" } };
			default: throw new Error("private detail");
			}
		}`}, "")
	exchangeAll(t, p, map[string]exchange{
		"JSON":       {post("/body", "application/json; charset=utf-8", `{"a":1}`), 201, `{"got":{"a":1}}`, map[string]string{"X-Own": "yes", "Content-Type": "application/json; charset=utf-8"}},
		"form":       {post("/body", "application/x-www-form-urlencoded", "a=b+c"), 201, `{"got":{"a":"b c"}}`, nil},
		"text":       {post("/body", "text/plain", "é"), 201, `{"got":"é"}`, nil},
		"bytes":      {post("/body", "application/octet-stream", "a"), 201, `{"got":{"type":"Buffer","data":[97]}}`, nil},
		"unparsed":   {post("/raw", "image/png", "pixels"), 200, "pixels", nil},
		"bad JSON":   {post("/body", "application/json", "{"), 400, "the body is not application/json...", nil},
		"too large":  {post("/body", "text/plain", strings.Repeat("a", 1<<20+1)), 413, "the body is larger than BODY_PARSER_LIMIT...", nil},
		"request":    {request{method: "PATCH", path: "/ask?a=1&a=2", header: map[string]string{"X-Who": "me"}}, 200, `["PATCH",["1","2"],"me"]`, nil},
		"stream":     {request{path: "/stream"}, 200, "ab", nil},
		"response":   {request{path: "/self"}, 202, "mine", map[string]string{"Set-Cookie": "k=a%20b; Path=/; HttpOnly"}},
		"rejection":  {request{path: "/forget"}, 204, "", nil},
		"bad header": {request{path: "/header"}, 500, "Internal server error", nil},
		"throw":      {request{path: "/"}, 500, "Internal server error", nil},
	})
	if log := p.stderr(); !strings.Contains(log, "private detail") {
		t.Errorf("stderr lacks the error: %s", log)
	}
}

func TestNodeCallback(t *testing.T) {
	t.Parallel()
	p := serving(t, "node", files{"": `module.exports = (context, done) => { setImmediate(done, 418, "later", { "X-Own": "yes" }) }`}, "")
	exchangeAll(t, p, map[string]exchange{"callback": {request{path: "/"}, 418, "later", map[string]string{"X-Own": "yes"}}})
}

func TestNodeWebSocket(t *testing.T) {
	t.Parallel()
	p := serving(t, "node", files{"": `module.exports = (ws, clients) => {
		ws.on("message", (data) => clients.forEach((client) => client.send(clients.size + ":" + data)));
	}`}, "")
	conn, resp, err := websocket.DefaultDialer.DialContext(t.Context(), "ws://"+p.address, nil)
	check(t, err)
	defer resp.Body.Close()
	defer conn.Close()

	// The sizes take each form of a frame's length, and the client splits the last into several frames.
	for _, size := range []int{0, 200, 100_000} {
		sent := strings.Repeat("é", size)
		check(t, conn.WriteMessage(websocket.PingMessage, nil))
		check(t, conn.WriteMessage(websocket.TextMessage, []byte(sent)))
		_, got, err := conn.ReadMessage()
		if err != nil || string(got) != "1:"+sent {
			t.Fatalf("echo of %d letters = %d bytes, %v", size, len(got), err)
		}
	}
	check(t, conn.WriteMessage(websocket.CloseMessage, websocket.FormatCloseMessage(4000, "")))
	if _, _, err := conn.ReadMessage(); !websocket.IsCloseError(err, 4000) {
		t.Errorf("answer to closing = %v, want close 4000", err)
	}
}

func TestPythonCalls(t *testing.T) {
	t.Parallel()
	p := serving(t, "python", files{"": `
import threading
from flask import Response, request

def main():
    if request.path == "/json":
        return {"got": request.get_json()}, 201, {"X-Own": "yes"}
    if request.path == "/ask/é":
        return " ".join([request.method, request.args["a"], request.headers["X-Who"]])
    if request.path == "/stream":
        return Response(iter(["a", "", "b"]))
    if request.path == "/connection":
        return threading.current_thread().name
    if request.path == "/unread":
        return "", 204
    raise ValueError("private detail")
`}, "")
	chunked := post("/json", "application/json", "[1]")
	chunked.chunked = true
	unreadChunked := post("/unread", "text/plain", "GET / HTTP/1.1\r\n\r\n")
	unreadChunked.chunked = true
	first := p.call(request{path: "/connection"}).body
	exchangeAll(t, p, map[string]exchange{
		"JSON":           {post("/json", "application/json", "[1]"), 201, `{"got":[1]}`, map[string]string{"X-Own": "yes"}},
		"chunked":        {chunked, 201, `{"got":[1]}`, nil},
		"request":        {request{method: "PATCH", path: "/ask/%C3%A9?a=b+c", header: map[string]string{"X-Who": "me", "X_Who": "you"}}, 200, "PATCH b c me", nil},
		"stream":         {request{path: "/stream"}, 200, "ab", nil},
		"HEAD":           {request{method: "HEAD", path: "/stream"}, 200, "", nil},
		"unread":         {post("/unread", "text/plain", "GET / HTTP/1.1\r\n\r\n"), 204, "", nil},
		"unread chunked": {unreadChunked, 204, "", nil},
		"raise":          {request{path: "/"}, 500, "<!...", nil},
		"keep-alive":     {request{path: "/connection"}, 200, first, nil},
	})
	if log := p.stderr(); !strings.Contains(log, "private detail") {
		t.Errorf("stderr lacks the error: %s", log)
	}
}

func TestBinaryCalls(t *testing.T) {
	t.Parallel()
	p := serving(t, "binary", files{"": `case $REQUEST_URI in
		/cat) echo "$CONTENT_LENGTH $(cat)" ;;
		/ask*) echo "$REQUEST_METHOD $REQUEST_URI $HTTP_X_WHO ${HTTP_PROXY:-none}" ;;
		/endless) yes ;;
		*) echo partial; echo private detail >&2; exit 3 ;;
		esac`}, "")
	exchangeAll(t, p, map[string]exchange{
		"body":    {post("/cat", "text/plain", "abc"), 200, "3 abc", nil},
		"request": {request{method: "PUT", path: "/ask?a=1", header: map[string]string{"X-Who": "$(id)", "Proxy": "elsewhere"}}, 200, "PUT /ask?a=1 $(id) none", nil},
		"endless": {request{path: "/endless"}, 500, "the function wrote more than 64 MiB", nil},
		"exit":    {request{path: "/"}, 500, "the function failed: exit status 3", nil},
	})
	if log := p.stderr(); !strings.Contains(log, "private detail") {
		t.Errorf("stderr lacks the script's: %s", log)
	}
}
