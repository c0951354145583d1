// Package binary is the runtime for programs in any language.
//
// A function is either a server or a script. A server is started once, listens
// on $PORT, and is passed every call. A script is run for each call: the request
// body is its input, the request's method, URI and headers are its environment,
// and its output is the body of the answer.
package binary

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/signal"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

// shapeHeader says whether what has loaded is an "app" or a "handler".
const shapeHeader = "X-Lodge-Shape"

// Main serves until the process is told to stop or its server ends, and returns its exit code.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	listener, err := net.Listen("tcp", address(os.Getenv("LODGE_PORTS")))
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	rt := &runtime{root: os.Getenv("LODGE_ROOT"), ended: make(chan int, 1)}
	server := &http.Server{
		Handler:           rt,
		ReadHeaderTimeout: time.Minute,
		// A signal cancels every call, and so ends its script.
		BaseContext: func(net.Listener) context.Context { return ctx },
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(checkedListener{listener, &rt.app}) }()

	code := 0
	select {
	case err := <-failed:
		fmt.Fprintln(os.Stderr, err)
		code = 1
	case code = <-rt.ended:
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = server.Shutdown(grace)
	if app := rt.app.Load(); app != nil {
		app.program.stop()
	}
	return code
}

func address(ports string) string {
	for pair := range strings.SplitSeq(ports, ",") {
		if port, ok := strings.CutPrefix(pair, "8888="); ok {
			return "127.0.0.1:" + port
		}
	}
	return ":8888"
}

// runtime holds at most one function, which is an app or a script.
type runtime struct {
	root    string
	loading sync.Mutex
	app     atomic.Pointer[app]
	script  atomic.Pointer[script]
	// ended gets the exit code of the app's program.
	ended chan int
}

func (rt *runtime) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	specializes := r.URL.Path == "/specialize" || r.URL.Path == "/v2/specialize"
	switch function := rt.function(); {
	case function != nil:
		function.ServeHTTP(w, r)
	case r.Method == http.MethodPost && specializes:
		if err := rt.specialize(w, r); err != nil {
			fail(w, http.StatusInternalServerError, err)
		}
	case r.Method == http.MethodGet && r.URL.Path == "/healthz":
	default:
		fail(w, http.StatusBadRequest, errors.New("no function is loaded"))
	}
}

// function is nil until one has loaded.
func (rt *runtime) function() http.Handler {
	if app := rt.app.Load(); app != nil {
		return app
	}
	if script := rt.script.Load(); script != nil {
		return script
	}
	return nil
}

func (rt *runtime) specialize(w http.ResponseWriter, r *http.Request) error {
	rt.loading.Lock()
	defer rt.loading.Unlock()
	if rt.function() != nil {
		return errors.New("a function is loaded already")
	}
	order, err := readOrder(r, rt.root)
	if err != nil {
		return err
	}
	if err := order.enter(); err != nil {
		return err
	}
	command, err := order.server()
	if err != nil {
		return err
	}
	if command == nil {
		script, err := loadScript(r.Context(), order.Path, order.Entry)
		if err != nil {
			return err
		}
		linkVolumes(rt.root, script.path)
		rt.script.Store(script)
		w.Header().Set(shapeHeader, "handler")
		return nil
	}
	app, err := startApp(r.Context(), command)
	if err != nil {
		return err
	}
	rt.app.Store(app)
	go func() {
		code := app.program.exitCode()
		fmt.Fprintf(os.Stderr, "the program exited with code %d\n", code)
		rt.ended <- code
	}()
	w.Header().Set(shapeHeader, "app")
	return nil
}

func fail(w http.ResponseWriter, status int, err error) {
	fmt.Fprintln(os.Stderr, err)
	http.Error(w, err.Error(), status)
}
