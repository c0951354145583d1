package runtimes_test

import (
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

func nodeHandler(t *testing.T, source string) *process {
	t.Helper()
	return nodeOrder{code: files{"": "module.exports = " + source}}.serve(t, "handler")
}

func TestNoStatus(t *testing.T) {
	t.Parallel()
	t.Run("the obvious answer", func(t *testing.T) {
		t.Parallel()
		p := nodeHandler(t, `async ({ request }) => request.body.value`)
		returning := func(value string) request { return post("/", "application/json", `{"value": `+value+`}`) }
		exchangeAll(t, p, map[string]exchange{
			"statusCode": {returning(`{"statusCode": 201, "body": "hi", "headers": {"X-Own": "yes"}}`), 201, "hi", map[string]string{"X-Own": "yes"}},
			"base64":     {returning(`{"statusCode": 200, "body": "aGk=", "isBase64Encoded": true}`), 200, "hi", nil},
			"string":     {returning(`"hi"`), 200, "hi", nil},
			"object":     {returning(`{"status": "ok"}`), 200, `{"status":"ok"}`, map[string]string{"Content-Type": "application/json; charset=utf-8"}},
			"empty":      {returning(`{}`), 200, "{}", nil},
			"array":      {returning(`[1]`), 200, "[1]", nil},
		})
	})
	for name, tt := range map[string]struct{ source, want, hint string }{
		"nothing":            {`({ response }) => { setTimeout(() => response.send("later"), 1200) }`, "later", "returned no answer"},
		"a timer":            {`(c) => setTimeout(() => c.response.send("later"), 1200)`, "later", "returned no answer"},
		"Fission's {}":       {`async (c) => { setTimeout(() => c.response.send("later"), 1200); return {} }`, "later", "returned no answer"},
		"beside a callback":  {`async (c, done) => { setTimeout(done, 1200, 200, "later"); return "ignored" }`, "later", "takes two arguments"},
		"before its own":     {`({ response }) => { setImmediate(() => response.send("own")); return "ignored" }`, "own", ""},
		"with a header set":  {`({ response }) => { response.type("text"); return "returned" }`, "returned", ""},
		"Lambda's arguments": {`async (event, context) => ({ statusCode: 200, body: "returned" })`, "returned", ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := nodeHandler(t, tt.source)
			if got := p.call(request{path: "/"}); got.status != 200 || got.body != tt.want {
				t.Errorf("call = %d %q, want %q", got.status, got.body, tt.want)
			}
			p.awaitStderr(tt.hint)
		})
	}
}

func TestWebResponse(t *testing.T) {
	t.Parallel()
	p := nodeHandler(t, `async ({ request, response }) => {
		switch (request.path) {
		case "/redirect": return Response.redirect("https://shop.example/", 302);
		case "/packed": return { status: 200, body: require("zlib").gzipSync("unpacked"), headers: new Headers({ "Content-Encoding": "gzip" }) };
		case "/fetched": return fetch("http://" + request.headers.host + "/packed");
		default: return Response.json({ a: 1 }, { status: 201, headers: [["Set-Cookie", "a=1"], ["Set-Cookie", "b=2"]] });
		}
	}`)
	p.client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	exchangeAll(t, p, map[string]exchange{
		"redirect": {request{path: "/redirect"}, 302, "", map[string]string{"Location": "https://shop.example/"}},
		"JSON":     {request{path: "/"}, 201, `{"a":1}`, map[string]string{"Content-Type": "application/json"}},
		"fetched":  {request{path: "/fetched"}, 200, "unpacked", nil},
	})
	if got := p.call(request{path: "/"}).header["Set-Cookie"]; !slices.Equal(got, []string{"a=1", "b=2"}) {
		t.Errorf("cookies = %q", got)
	}
}

func TestRawBody(t *testing.T) {
	t.Parallel()
	p := nodeHandler(t, `async ({ request }) => {
		let streamed = "";
		if (!request.body) await new Promise((done) => request.on("data", (chunk) => streamed += chunk).on("end", done));
		return { status: 200, body: request.rawBody.toString("hex") + streamed };
	}`)
	const signed = "\ufeff{ \"a\" :\r\n1.0 }"
	large := strings.Repeat("<a/>", 100_000)
	exchangeAll(t, p, map[string]exchange{
		"JSON":     {post("/", "application/json", signed), 200, fmt.Sprintf("%x", signed), nil},
		"unparsed": {post("/", "application/xml", large), 200, fmt.Sprintf("%x%[1]s", large), nil},
		"none":     {request{path: "/"}, 200, "", nil},
	})
}

func TestLateThrow(t *testing.T) {
	t.Parallel()
	p := nodeHandler(t, `(context, callback) => {
		const waiting = (globalThis.waiting ??= []);
		if (context.request.path === "/wait") return void waiting.push(callback);
		const timer = setInterval(() => {
			if (waiting.length < 4) return;
			clearInterval(timer);
			setImmediate(() => waiting.forEach((answer) => answer(200, "finished")));
			throw new Error("thrown late");
		}, 10);
	}`)
	var calls sync.WaitGroup
	for _, path := range []string{"/wait", "/wait", "/wait", "/wait", "/throw"} {
		calls.Go(func() {
			if got, want := p.call(request{path: path}).status, map[string]int{"/wait": 200, "/throw": 500}[path]; got != want {
				t.Errorf("%s = %d, want %d", path, got, want)
			}
		})
	}
	calls.Wait()
	p.awaitStderr("thrown late")
}

func TestParametersInNode(t *testing.T) {
	t.Parallel()
	p := nodeHandler(t, `({ request }) => [request.get("X-Fission-Params-Item_id"), request.params.item_id, request.url]`)
	header := map[string]string{"X-Fission-Params-Item_id": "café 日本", "X-Lodge-Path": "/items/caf%C3%A9"}
	exchangeAll(t, p, map[string]exchange{"UTF-8": {request{path: "/", header: header}, 200, `["café 日本","café 日本","/"]`, nil}})
}

func TestBundledFileInNode(t *testing.T) {
	t.Parallel()
	const read = `const read = (name) => require("fs").readFileSync(name, "utf8"), key = read("secrets/acme/db/key");`
	for name, tt := range map[string]struct {
		code files
		want string
	}{
		"a folder":      {files{"pages/a.txt": "page ", "index.js": read + `module.exports = () => read("./pages/a.txt") + key`}, "page key"},
		"a single file": {files{"": read + "module.exports = () => key"}, "key"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := start(t, "node")
			files{"acme/db/key": "key"}.write(t, filepath.Join(p.root, "secrets"))
			loaded := nodeOrder{code: tt.code}.load(p)
			if got := p.call(request{path: "/"}); got.body != tt.want {
				t.Errorf("call = %d %q, want %q; load: %s", got.status, got.body, tt.want, loaded.body)
			}
		})
	}
}

// TestNodeHandlersStayHandlers has handlers with something of an app about them.
func TestNodeHandlersStayHandlers(t *testing.T) {
	t.Parallel()
	const handler = "module.exports = " + nodeOK + ";"
	for name, code := range map[string]files{
		"tries itself out":    {"": handler + "if (require.main === module) process.exit(1)"},
		"has a server to try": {"": handler + "if (require.main === module) require('not-installed')().listen(0)"},
		"only passes one on":  {"hello.js": "module.exports = require('./src/app').run", "src/app.js": "exports.run = " + nodeOK},
		"has a start script":  {"hello.js": handler, "try.js": "process.exit(1)", "package.json": `{"scripts": {"start": "node try.js"}}`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			exchangeAll(t, nodeOrder{code: code}.serve(t, "handler"), map[string]exchange{"call": {request{path: "/"}, 200, "ok", nil}})
		})
	}
	t.Run("has a port for metrics", func(t *testing.T) {
		t.Parallel()
		port := reservePort(t)
		p := nodeHandler(t, fmt.Sprintf(`() => fetch("http://127.0.0.1:%d");
			require("http").createServer((_, r) => r.end("metrics")).listen(%[1]d, "127.0.0.1")`, port))
		exchangeAll(t, p, map[string]exchange{"call": {request{path: "/"}, 200, "metrics", nil}})
	})
}

func TestAHandlerThatHandsItsContextOnAnswersLater(t *testing.T) {
	t.Parallel()
	p := start(t, "node")
	nodeOrder{code: files{"": `const queue = []; setInterval(() => queue.pop()?.response.status(200).send("late"), 20)
		module.exports = (context) => queue.push(context)`}}.load(p)
	if got := p.call(request{path: "/"}); got.body != "late" {
		t.Errorf("call = %d %q, want the late answer", got.status, got.body)
	}
}
