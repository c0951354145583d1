// Package binary is the runtime for functions that are shell scripts.
//
// Each call runs the script with sh. The request body is its input, the
// request's method, URI and headers are its environment, and its output is the
// body of the answer.
package binary

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

const maxSpecializeBytes = 1 << 20

// Main serves until the process is told to stop, and returns its exit code.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	server := &http.Server{
		Addr:              address(os.Getenv("LODGE_PORTS")),
		Handler:           &runtime{root: os.Getenv("LODGE_ROOT")},
		ReadHeaderTimeout: time.Minute,
		// A signal cancels every call, and so ends its script.
		BaseContext: func(net.Listener) context.Context { return ctx },
	}
	failed := make(chan error, 1)
	go func() { failed <- server.ListenAndServe() }()
	select {
	case err := <-failed:
		fmt.Fprintln(os.Stderr, err)
		return 1
	case <-ctx.Done():
		grace, cancel := context.WithTimeout(context.Background(), time.Second)
		defer cancel()
		_ = server.Shutdown(grace)
		return 0
	}
}

func address(ports string) string {
	for pair := range strings.SplitSeq(ports, ",") {
		if port, ok := strings.CutPrefix(pair, "8888="); ok {
			return "127.0.0.1:" + port
		}
	}
	return ":8888"
}

type runtime struct {
	root    string
	loading sync.Mutex
	script  atomic.Pointer[script]
}

func (rt *runtime) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	specializes := r.URL.Path == "/specialize" || r.URL.Path == "/v2/specialize"
	switch script := rt.script.Load(); {
	case r.Method == http.MethodPost && specializes:
		if err := rt.specialize(r); err != nil {
			fail(w, http.StatusBadRequest, err)
		}
	case r.Method == http.MethodGet && r.URL.Path == "/healthz":
	case script == nil:
		fail(w, http.StatusBadRequest, errors.New("no function is loaded"))
	default:
		script.ServeHTTP(w, r)
	}
}

func (rt *runtime) specialize(r *http.Request) error {
	rt.loading.Lock()
	defer rt.loading.Unlock()
	if rt.script.Load() != nil {
		return errors.New("a function is loaded already")
	}
	order := struct {
		Path  string `json:"filepath"`
		Entry string `json:"functionName"`
	}{Path: "/userfunc/user"}
	if r.URL.Path == "/v2/specialize" {
		if err := json.NewDecoder(io.LimitReader(r.Body, maxSpecializeBytes)).Decode(&order); err != nil {
			return fmt.Errorf("read the request to specialize: %w", err)
		}
	}
	if !strings.HasPrefix(order.Path, rt.root+"/") {
		order.Path = filepath.Join(rt.root, order.Path)
	}
	script, err := load(r.Context(), rt.root, order.Path, order.Entry)
	if err != nil {
		return err
	}
	rt.script.Store(script)
	return nil
}

func fail(w http.ResponseWriter, status int, err error) {
	fmt.Fprintln(os.Stderr, err)
	http.Error(w, err.Error(), status)
}
