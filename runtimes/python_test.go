package runtimes_test

import (
	"os"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/gorilla/websocket"
)

const (
	flaskApp = "from flask import Flask\napp = Flask(__name__)\n@app.get('/a/b')\ndef index():\n    return 'app'\n"
	wsgiApp  = "(environ, start):\n    start('200 OK', [])\n    return [b'app']\n"
	asgiApp  = `
async def app(scope, receive, send):
    await send({"type": "http.response.start", "status": 200})
    await send({"type": "http.response.body", "body": b"app"})
`
)

// without makes the runtime find no such library, as if it were not installed.
func without(library string) string {
	return "import sys\nsys.modules['" + library + "'] = None\n"
}

func requirePython(t *testing.T, libraries string) {
	t.Helper()
	if libraries != "" {
		require(t, "python3", "-c", "import importlib.util, sys; assert all(map(importlib.util.find_spec, sys.argv[1].split()))", libraries)
	}
}

func example(t *testing.T, folder, name string) files {
	source, err := os.ReadFile("../examples/" + folder + "/" + name)
	check(t, err)
	return files{name: string(source)}
}

func TestPythonShapes(t *testing.T) {
	t.Parallel()
	django := files{
		"manage.py":        "def main():\n    raise SystemExit('not a server')",
		"shop/settings.py": "ROOT_URLCONF = 'shop.urls'\nSECRET_KEY = 'k'\nALLOWED_HOSTS = ['*']",
		"shop/urls.py":     "from django.http import HttpResponse\nfrom django.urls import path\nurlpatterns = [path('a/b', lambda _: HttpResponse('app'))]",
		"shop/wsgi.py":     "from django.core.wsgi import get_wsgi_application\napplication = get_wsgi_application()",
		"shop/asgi.py":     "from django.core.asgi import get_asgi_application\napplication = get_asgi_application()",
	}
	settings := map[string]string{"DJANGO_SETTINGS_MODULE": "shop.settings"}
	factory := "def create_app(config=None):\n    " + strings.ReplaceAll(flaskApp, "\n", "\n    ") + "return app"
	tests := map[string]struct {
		deployment
		needs, shape string
	}{
		"no main":            {deployment{code: files{"web.py": flaskApp}, entry: "web.main"}, "", "app"},
		"Flask alone":        {deployment{code: files{"": without("waitress") + flaskApp}}, "", "app"},
		"unguarded run":      {deployment{code: files{"app.py": flaskApp + "app.run(port=5000)"}}, "", "app"},
		"main starts it":     {deployment{code: files{"": flaskApp + "def main():\n    app.run()"}}, "", "app"},
		"factory":            {deployment{code: files{"shop/__init__.py": factory}, entry: "shop.main"}, "", "app"},
		"colon":              {deployment{code: files{"a/b.py": "def site" + wsgiApp}, entry: "a.b:site"}, "", "app"},
		"dot":                {deployment{code: files{"web.py": flaskApp + "site = app"}, entry: "web.site"}, "", "app"},
		"src folder":         {deployment{code: files{"src/shop/web.py": flaskApp}, entry: "shop.web:app"}, "", "app"},
		"ASGI":               {deployment{code: files{"": asgiApp}}, "uvicorn", "app"},
		"Django":             {deployment{code: django, entry: "manage.main", variables: settings}, "django", "app"},
		"Django on ASGI":     {deployment{code: django, entry: "shop.asgi:application", variables: settings}, "django uvicorn", "app"},
		"main beside an app": {deployment{code: files{"": flaskApp + "def main():\n    return 'handler'"}}, "", "handler"},
		"handler named app":  {deployment{code: files{"": "def app():\n    return 'handler'"}, entry: "main.app"}, "", "handler"},
		"async main":         {deployment{code: files{"": "async def main():\n    return 'handler'"}}, "", "handler"},
		"main(request)":      {deployment{code: files{"": "import fastapi\ndef main(request):\n    return fastapi.Response('handler' + request.url.path[1:])"}}, "fastapi", "handler"},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			requirePython(t, tt.needs)
			tt.serve(t, "python", tt.shape).expect(belowPrefix("GET", "/a/b", ""), 200, tt.shape)
		})
	}
}

func TestPythonShapesThatCannotWork(t *testing.T) {
	t.Parallel()
	tests := map[string]struct{ needs, source, want string }{
		"no ASGI server":    {"", without("uvicorn") + asgiApp, "an ASGI app needs uvicorn: add it to requirements.txt"},
		"no WebSockets":     {"", without("wsproto") + "def main(ws, clients): pass", "needs wsproto"},
		"server in main":    {"", "import flask\ndef main():\n    app = flask.Flask('a')\n    app.run()", "main() starts a server of its own"},
		"Lambda's handler":  {"", "def main(event, context): pass", "main(event, context) cannot be called"},
		"factory arguments": {"", "def create_app(config): pass", "create_app needs arguments"},
		"empty factory":     {"", "def create_app(): pass", "(of type NoneType) is neither a WSGI nor an ASGI app"},
		"failed startup":    {"fastapi", "import fastapi\napp = fastapi.FastAPI(on_startup=[lambda: open('no-database')])", "no-database"},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			requirePython(t, tt.needs)
			deployment{code: files{"": tt.source}}.fails(t, "python", tt.want)
		})
	}
}

func TestOwnHostInPython(t *testing.T) {
	t.Parallel()
	greeting := map[string]string{"GREETING": "hi"}
	t.Run("Flask", func(t *testing.T) {
		t.Parallel()
		p := deployment{code: example(t, "flask", "app.py"), entry: "app.main", variables: greeting}.serve(t, "python", "app")
		p.expectLine(belowPrefix("GET", "/", ""), "Hello from Flask. Try https://shop.example/hello/world")
		p.expectLine(belowPrefix("GET", "/hello/a?b=c", ""), `{"greeting":"hi","hello":"a","url":"https://shop.example/hello/a?b=c"}`)
		large := strings.Repeat("é", 1<<20)
		p.expect(belowPrefix("POST", "/echo", large), 200, large)
	})
	t.Run("FastAPI", func(t *testing.T) {
		t.Parallel()
		requirePython(t, "fastapi wsproto")
		p := deployment{code: example(t, "fastapi", "main.py"), variables: greeting}.serve(t, "python", "app")
		p.expectLine(belowPrefix("GET", "/hello/caf%C3%A9?b=c", ""), `{"hello":"café","url":"https://shop.example/hello/café?b=c","greeting":"hi"}`)
		p.expect(belowPrefix("POST", "/echo", "{ }"), 200, "{ }")
		converse(t, p.connect("/chat"), "é", "You said: é")
	})
	t.Run("handler", func(t *testing.T) {
		t.Parallel()
		p := serving(t, "python", files{"": "from flask import request\ndef main():\n    return request.host_url"}, "")
		p.expectLine(request{path: "/"}, "https://shop.example/")
	})
}

func TestWSGIAppsStreamAndOverlap(t *testing.T) {
	t.Parallel()
	const source = `
import flask, threading
app = flask.Flask(__name__)
everyone = threading.Barrier(50)

@app.get("/meet")
def meet():
    everyone.wait()
    return "met"

@app.get("/events")
def events():
    def forever():
        yield "first\n"
        threading.Event().wait()
    return forever(), {"Connection": "keep-alive"}
`
	for server, prelude := range map[string]string{"waitress": "", "flask": without("waitress")} {
		t.Run(server, func(t *testing.T) {
			t.Parallel()
			requirePython(t, server)
			p := deployment{code: files{"": prelude + source}}.serve(t, "python", "app")
			p.expectLine(request{path: "/events"}, "first")
			var calls sync.WaitGroup
			for range 50 {
				calls.Go(func() { p.expect(request{path: "/meet"}, 200, "met") })
			}
			calls.Wait()
		})
	}
}

func TestASGILifespan(t *testing.T) {
	t.Parallel()
	requirePython(t, "starlette uvicorn")
	p := deployment{code: files{"": `
import contextlib, logging
from starlette.applications import Starlette

@contextlib.asynccontextmanager
async def lifespan(app):
    logging.info("opened")
    yield
    logging.info("closed")

app = Starlette(lifespan=lifespan)
`}}.serve(t, "python", "app")
	if log := p.stderr(); !strings.Contains(log, "opened") {
		t.Errorf("the load ended before the startup: %s", log)
	}
	check(t, p.cmd.Process.Signal(syscall.SIGTERM))
	if code := p.awaitExit().ExitCode(); code != 0 || !strings.Contains(p.stderr(), "closed") {
		t.Errorf("exit code %d, want 0 after the shutdown: %s", code, p.stderr())
	}
}

func TestPythonPackagesWinOverTheRuntimes(t *testing.T) {
	t.Parallel()
	code := files{"flask/__init__.py": "def application" + wsgiApp, "main.py": "from flask import application"}
	deployment{code: code}.serve(t, "python", "app").expect(request{path: "/"}, 200, "app")
}

func TestPythonLogging(t *testing.T) {
	t.Parallel()
	for name, tt := range map[string]struct{ source, want string }{
		"root":       {"def main():\n    logging.info('x')\n    return ''", "INFO:root:x"},
		"at import":  {"logging.getLogger('shop').info('x')\nmain = lambda: ''", "INFO:shop:x"},
		"own format": {"logging.basicConfig(format='<%(message)s>', level='DEBUG')\ndef main():\n    logging.debug('x')\n    return ''", "<x>"},
		"Flask's":    {"import flask\ndef main():\n    flask.current_app.logger.info('x')\n    return ''", ":x"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := serving(t, "python", files{"": "import logging\n" + tt.source}, "")
			p.expect(request{path: "/"}, 200, "")
			if log := p.stderr(); strings.Count(log, tt.want+"\n") != 1 {
				t.Errorf("log = %q, want %q once", log, tt.want)
			}
		})
	}
}

func TestPythonPaths(t *testing.T) {
	t.Parallel()
	p := serving(t, "python", files{"": "from flask import request\ndef main():\n    return request.path"}, "")
	p.expect(request{path: "/healthz"}, 200, "/healthz")
	p.expect(post("/specialize", "text/plain", ""), 200, "/specialize")
	p.expect(belowPrefix("GET", "/whole", ""), 200, "/")

	requirePython(t, "wsproto")
	p = deployment{code: files{"": `
def main(ws, clients):
    while (message := ws.receive()) not in (None, "bye"):
        for client in list(clients):
            client.send(f"{len(clients)}:{message}")
`}}.serve(t, "python", "handler")
	p.expect(request{path: "/"}, 426, "this function takes only WebSocket connections")
	first, long := p.connect("/"), strings.Repeat("é", 100_000)
	check(t, first.WriteMessage(websocket.PingMessage, nil))
	converse(t, first, long, "1:"+long)
	converse(t, p.connect("/"), "all", "2:all")
	converse(t, first, "bye", "2:all")
	if _, _, err := first.ReadMessage(); !websocket.IsCloseError(err, websocket.CloseNormalClosure) {
		t.Errorf("after the handler's return: %v, want a normal close", err)
	}
}

func TestParametersInPython(t *testing.T) {
	t.Parallel()
	p := serving(t, "python", files{"": "from flask import request\ndef main():\n    return request.headers['X-Fission-Params-user_id']"}, "")
	// The last two end in bytes that are white space in Latin-1.
	for _, value := range []string{"7", "café", "東京", "à", "Å"} {
		p.expect(request{path: "/", header: map[string]string{"X-Fission-Params-user_id": value}}, 200, value)
	}
}

func TestBundledFileInPython(t *testing.T) {
	t.Parallel()
	code := files{"pages/a.txt": "bundled", "main.py": "page = open('./pages/a.txt').read()\nmain = lambda: page"}
	serving(t, "python", code, "").expect(request{path: "/"}, 200, "bundled")
}

func TestNoStatusInPython(t *testing.T) {
	t.Parallel()
	p := serving(t, "python", files{"": "from flask import request\ndef main():\n    return request.json"}, "")
	p.expect(post("/", "application/json", `"text"`), 200, "text")
	p.expect(post("/", "application/json", `{"a":1}`), 200, `{"a":1}`)
	p.expect(post("/", "application/json", "null"), 500, "the function returned NoneType, which is no answer; return text, a dict, a Response or (body, status)")
}
