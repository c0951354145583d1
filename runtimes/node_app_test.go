package runtimes_test

import (
	"bufio"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"
)

// Each of these apps answers POST /api/... with its URL, the body and a variable that it read as it loaded.
const (
	expressApp = `const express = require("express"), app = express(), word = process.env.WORD;
		app.post("/api/*rest", express.text({limit: "9mb"}), (q, r) => r.send([q.protocol + "://" + q.host + q.originalUrl, q.body, word].join(" ")));
	`
	fastifyRoute = `const word = process.env.WORD;
		app.post("/api/*", {bodyLimit: 9e6}, async (q) => [q.protocol + "://" + q.host + q.url, q.body, word].join(" "));
	`
	koaApp = `const app = new (require("koa"))(), word = process.env.WORD;
		app.use(async (c) => { c.body = [c.href, await require("stream/consumers").text(c.req), word].join(" ") });
	`
	honoApp = `import { Hono } from "hono"; const app = new Hono(), word = process.env.WORD;
		app.post("/api/*", async (c) => c.text([c.req.url, await c.req.text(), word].join(" ")));
	`
	plainListener = `const http = require("http"), word = process.env.WORD;
		const listener = async (q, r) => r.end([q.headers["x-forwarded-proto"] + "://" + q.headers.host + q.url, await require("stream/consumers").text(q), word].join(" "));
	`
)

// TestOwnHostInNode shows for every shape of app that it gets the caller's URL and the whole body.
func TestOwnHostInNode(t *testing.T) {
	modules := frameworks(t)
	t.Parallel()
	tests := map[string]nodeOrder{
		"Express, exported":             {code: files{"index.js": expressApp + "module.exports = app"}},
		"Express, by name":              {code: files{"web.js": expressApp + "exports.site = app"}, entry: "web.site"},
		"Express, on a fixed port":      {code: files{"": expressApp + "app.listen(80, '127.0.0.1')"}},
		"Express, after a wait":         {code: files{"index.js": expressApp + "setTimeout(() => app.listen(process.env.PORT), 100)"}},
		"Express, beside metrics":       {code: files{"index.js": expressApp + "express().listen(9090, '127.0.0.1'); app.listen(process.env.PORT)"}},
		"Express, as main":              {code: files{"index.js": expressApp + "if (require.main === module) app.listen(3000)"}},
		"Express, from a start script":  {code: files{"app.js": "require('express')", "bin/www": expressApp + "app.listen(3000)", "package.json": `{"scripts": {"start": "node ./bin/www"}}`}},
		"Express, as built":             {code: files{"eslint.config.js": "module.exports = []", "dist/web.js": expressApp + "app.listen(3000)", "package.json": `{"main": "dist/web.js"}`}},
		"Fastify, exported":             {code: files{"index.js": "const app = require('fastify')();" + fastifyRoute + "module.exports = app"}},
		"Fastify, awaited":              {code: files{"index.mjs": "import Fastify from 'fastify'; const app = Fastify();" + fastifyRoute + "await app.listen({port: 3000})"}},
		"Fastify, with its factory":     {code: files{"index.js": "const Fastify = require('fastify'); function build() { const app = Fastify();" + fastifyRoute + "return app }; module.exports = build; if (require.main === module) build().listen({port: 3000})"}},
		"Koa, exported":                 {code: files{"index.js": koaApp + "module.exports = app"}},
		"Hono, exported":                {code: files{"index.mjs": honoApp + "export default app"}},
		"Hono, as main":                 {code: files{"index.mjs": honoApp + "import { serve } from '@hono/node-server'; if (process.argv[1] === import.meta.filename) serve(app)"}},
		"Hono, served":                  {code: files{"index.mjs": honoApp + "import { serve } from '@hono/node-server'; serve({fetch: app.fetch, port: 3000})"}},
		"fetch":                         {code: files{"": `export default { fetch: async (q, env) => new Response([q.url, await q.text(), env.WORD].join(" ")) }`}},
		"http, with its listener":       {code: files{"": plainListener + "module.exports = listener; http.createServer(listener).listen()"}},
		"http, in a cluster of workers": {code: files{"": plainListener + "const cluster = require('cluster'); cluster.isPrimary ? cluster.fork() : http.createServer(listener).listen(process.env.PORT, '127.0.0.1')"}},
		"a command":                     {code: files{"web.js": plainListener + "http.createServer(listener).listen(process.env.PORT, '127.0.0.1')"}, command: "node web.js"},
	}
	for name, order := range tests {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			order.modules, order.variables = modules, map[string]string{"WORD": "é"}
			p := order.serve(t, "app")
			for path, body := range map[string]string{"/a%20b?c=%2F": `{ "a" :`, "/v2/specialize": strings.Repeat("a", 2<<20)} {
				if status, got := p.routed("POST", path, body); status != 200 || got != "https://shop.example/api"+path+" "+body+" é" {
					t.Errorf("POST %s = %d %.200q", path, status, got)
				}
			}
		})
	}
}

func TestNodeShapesThatCannotWork(t *testing.T) {
	modules := frameworks(t)
	t.Parallel()
	soon := map[string]string{"LISTEN_TIMEOUT": "0.2"}
	tests := map[string]struct {
		nodeOrder
		want string
	}{
		"no export and no listen": {nodeOrder{code: files{"a.js": "require('express')()"}}, "a.js never listens and exports no function or app"},
		"wrong export":            {nodeOrder{code: files{"a.js": "setInterval(() => {}, 1000); module.exports = 'hi'"}}, "it exports: a string"},
		"Lambda's export":         {nodeOrder{code: files{"a.mjs": "setInterval(() => {}, 1000); export const handler = () => {}"}}, "entry point to FILE.handler"},
		"router":                  {nodeOrder{code: files{"a.js": "module.exports = require('express').Router()"}}, "an Express Router"},
		"request listener":        {nodeOrder{code: files{"a.js": "module.exports = (req, res) => res.end()"}}, "http.createServer("},
		"listen never comes":      {nodeOrder{code: files{"a.js": "setInterval(() => {}, 1000)"}, variables: soon}, "does not listen within 0.2 s"},
		"gives up":                {nodeOrder{code: files{"a.js": "Promise.reject('no database').catch(console.error)"}}, "last output:\nno database"},
		"throws before listen":    {nodeOrder{code: files{"a.js": "setInterval(() => { throw new Error('no database') }, 10)"}}, "no database"},
		"exits":                   {nodeOrder{code: files{"a.js": "console.error('set KEY'); process.exit(2)"}}, "code 2 while it was loading\nIts last output:\nset KEY"},
		"awaits for ever":         {nodeOrder{code: files{"a.mjs": "await new Promise(() => {})"}}, "will never happen"},
		"TLS":                     {nodeOrder{code: files{"a.js": "require('https').createServer().listen(process.env.PORT, '127.0.0.1')"}}, "plain HTTP"},
		"another program":         {nodeOrder{code: files{"next.config.js": "", "package.json": `{"scripts": {"start": "next start"}}`}}, `--command "npm start"`},
		"uncompiled TypeScript":   {nodeOrder{code: files{"index.ts": ""}}, "TypeScript runs once"},
		"command fails":           {nodeOrder{code: files{"a": ""}, command: "echo no key; exit 4"}, "code 4 before it listened on $PORT\nIts last output:\nno key"},
		"command never listens":   {nodeOrder{code: files{"a": ""}, command: "exec sleep 60", variables: soon}, "does not listen on $PORT within 0.2 s"},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			tt.modules = modules
			if got := tt.load(start(t, "node")); got.status != 500 || !strings.Contains(got.body, tt.want) {
				t.Errorf("specialize = %d %q, want 500 with %q", got.status, got.body, tt.want)
			}
		})
	}
}

func TestNodeAppsStreamAndUpgrade(t *testing.T) {
	modules := frameworks(t)
	t.Parallel()
	code := files{"app.js": `const server = require("http").createServer((_, r) => r.write("first\n")).listen(process.env.PORT, "127.0.0.1");
		new (require("ws").WebSocketServer)({server, path: "/api/chat"}).on("connection", (ws) => ws.on("message", (m) => ws.send("got " + m)))`}
	for name, command := range map[string]string{"loaded": "", "command": "node app.js"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := nodeOrder{code: code, command: command, modules: modules}.serve(t, "app")
			if got := p.firstLine("/"); got != "first\n" {
				t.Errorf("the stream starts with %q", got)
			}

			conn, resp, err := websocket.DefaultDialer.DialContext(t.Context(), "ws://"+p.address+"/chat", http.Header{"X-Lodge-Path": {"/api/chat"}})
			check(t, err)
			defer resp.Body.Close()
			defer conn.Close()
			check(t, conn.WriteMessage(websocket.TextMessage, []byte("hi")))
			if _, got, err := conn.ReadMessage(); string(got) != "got hi" {
				t.Errorf("message = %q, %v", got, err)
			}

			probe, err := net.Dial("tcp", p.address)
			check(t, err)
			defer probe.Close()
			check(t, probe.SetDeadline(time.Now().Add(patience)))
			_, err = probe.Write([]byte("no HTTP\r\n\r\n"))
			check(t, err)
			if got, err := bufio.NewReader(probe).ReadString('\n'); !strings.Contains(got, "400") {
				t.Errorf("answer to a router's check = %q, %v", got, err)
			}
		})
	}
}

// firstLine hangs up after one line of an answer.
func (p *process) firstLine(path string) string {
	p.t.Helper()
	resp, err := p.client.Get("http://" + p.address + path)
	check(p.t, err)
	defer resp.Body.Close()
	line, err := bufio.NewReader(resp.Body).ReadString('\n')
	check(p.t, err)
	return line
}

func TestNodeFetch(t *testing.T) {
	t.Parallel()
	p := nodeOrder{code: files{"": `export default { async fetch(request) {
		switch (new URL(request.url).pathname) {
		case "/stream": return new Response(new ReadableStream({ start: (c) => c.enqueue("first\n"), cancel: () => console.error("hung up") }));
		case "/unread": return new Response("unread");
		case "/half": await request.body.getReader().read(); return new Response("half");
		case "/text": return "no Response";
		default: throw new Error("private detail");
		}
	} }`}}.serve(t, "app")
	large := strings.Repeat("a", 200_000)
	exchangeAll(t, p, map[string]exchange{
		"unread":      {post("/unread", "text/plain", large), 200, "unread", nil},
		"half read":   {post("/half", "text/plain", large), 200, "half", nil},
		"no Response": {request{path: "/text"}, 500, "Internal server error", nil},
		"throw":       {request{path: "/"}, 500, "Internal server error", nil},
	})
	p.awaitStderr("fetch must return a Response")
	if got := p.firstLine("/stream"); got != "first\n" {
		t.Errorf("the stream starts with %q", got)
	}
	p.awaitStderr("hung up")
}
