package front

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"testing"
	"time"
)

// bothPaths runs a test with a request that takes each.
func bothPaths(t *testing.T, test func(t *testing.T, fields ...string)) {
	t.Run("fast", func(t *testing.T) { test(t) })
	t.Run("standard", func(t *testing.T) { test(t, "Pragma: no-cache") })
}

type client struct {
	t *testing.T
	net.Conn
	reader *bufio.Reader
}

func dial(t *testing.T, address, text string) *client {
	conn, err := net.Dial("tcp", address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	_ = conn.SetDeadline(time.Now().Add(patience))
	c := &client{t, conn, bufio.NewReader(conn)}
	c.say(text)
	return c
}

func (c *client) say(text string) { _, _ = io.WriteString(c, text) }

func (c *client) expect(want string) (closing bool) {
	c.t.Helper()
	resp, err := http.ReadResponse(c.reader, nil)
	if err != nil {
		c.t.Fatal(err)
	}
	defer resp.Body.Close()
	if body, err := io.ReadAll(resp.Body); err != nil || string(body) != want {
		c.t.Fatalf("the answer is %q, %v; want %q", body, err, want)
	}
	return resp.Close
}

func (c *client) expectEnd() {
	c.t.Helper()
	if _, err := io.Copy(io.Discard, c.reader); errors.Is(err, os.ErrDeadlineExceeded) {
		c.t.Fatal("the connection is still open")
	}
}

func await[T any](t *testing.T, c <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-c:
	case <-time.After(patience):
		t.Fatal("nothing came")
	}
	return value
}

func TestHangUpEndsTheContext(t *testing.T) {
	bothPaths(t, func(t *testing.T, fields ...string) {
		began, ended := make(chan struct{}), make(chan struct{})
		address := listen(t, New(standardServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			derived, cancel := context.WithCancel(r.Context())
			defer cancel()
			close(began)
			_, _ = io.Copy(io.Discard, r.Body)
			<-derived.Done()
			close(ended)
		}))))
		c := dial(t, address, post("a", append(fields, "Content-Length: 2")...))
		await(t, began)
		c.say("b")
		c.Close()
		await(t, ended)
	})
}

func TestARequestThatComesWhileWatchingIsKept(t *testing.T) {
	watching, resume := make(chan struct{}), make(chan struct{})
	address := listen(t, New(standardServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet {
			watch := r.Context().(*watch)
			for reading := false; !reading && watch.Done() != nil; time.Sleep(time.Millisecond) {
				watch.mu.Lock()
				reading = watch.reading != nil
				watch.mu.Unlock()
			}
			watching <- struct{}{}
			<-resume
		}
		_, _ = io.Copy(w, r.Body)
	}))))
	c := dial(t, address, "")
	for _, early := range []string{"", "PO", post("a", "Content-Length: 1")} {
		c.say(get())
		await(t, watching)
		c.say(early)
		resume <- struct{}{}
		c.expect("")
		c.say(post("a", "Content-Length: 1")[len(early):])
		c.expect("a")
		c = dial(t, address, "") // a head that came slowly has left the fast path
	}
}

func TestTimeLimits(t *testing.T) {
	bothPaths(t, func(t *testing.T, fields ...string) {
		slowHeads := standardServer(http.NotFoundHandler())
		slowHeads.ReadHeaderTimeout = 10 * time.Millisecond
		address := listen(t, New(slowHeads))
		dial(t, address, "").expectEnd()
		dial(t, address, get(fields...)[:20]).expectEnd()

		idlers := standardServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(10 * time.Millisecond))
			if _, err := io.ReadAll(r.Body); errors.Is(err, os.ErrDeadlineExceeded) {
				w.Header().Set("Connection", "close")
				_, _ = io.WriteString(w, "late")
			}
		}))
		idlers.IdleTimeout = 10 * time.Millisecond
		address = listen(t, New(idlers))
		for request, answer := range map[string]string{get(fields...): "", post("a", append(fields, "Content-Length: 2")...): "late"} {
			c := dial(t, address, request)
			c.expect(answer)
			c.expectEnd()
		}
	})
}

func TestShutdownLetsCallsEnd(t *testing.T) {
	bothPaths(t, func(t *testing.T, fields ...string) {
		began, resume := make(chan struct{}), make(chan struct{})
		server := New(standardServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodPost {
				close(began)
				<-resume
			}
			_, _ = io.WriteString(w, "done")
		})))
		address := listen(t, server)
		idle, busy := dial(t, address, get(fields...)), dial(t, address, post("", fields...))
		idle.expect("done")
		await(t, began)

		stopped := make(chan error)
		go func() { stopped <- server.Shutdown(t.Context()) }()
		idle.expectEnd()
		select {
		case err := <-stopped:
			t.Fatalf("Shutdown returned %v while a call ran", err)
		default:
		}
		close(resume)
		if closing := busy.expect("done"); !closing {
			t.Error("the last answer does not say that the connection ends")
		}
		if err := await(t, stopped); err != nil {
			t.Error(err)
		}
	})
}

func TestAPanicEndsOnlyItsConnection(t *testing.T) {
	address := listen(t, New(standardServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			panic("a bug")
		}
	}))))
	dial(t, address, post("")).expectEnd()
	dial(t, address, get()).expect("")
}
