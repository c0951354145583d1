package router

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
)

// raw is a function that answers with these bytes.
func raw(text string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		conn, _, _ := http.NewResponseController(w).Hijack()
		defer conn.Close()
		_, _ = io.WriteString(conn, text)
	}
}

func TestHangUpWithBody(t *testing.T) {
	sized := func(bytes int) string {
		return fmt.Sprintf("Content-Length: %d\r\n\r\n%s", bytes, strings.Repeat("b", bytes))
	}
	for name, rest := range map[string]string{
		"20 kB":      sized(20_000),
		"1 MB":       sized(1 << 20),
		"unfinished": sized(20_000)[:100],
		"chunked":    "Transfer-Encoding: chunked\r\nTrailer: Sum\r\n\r\n1\r\nb\r\n0\r\nSum: 1\r\n\r\n",
	} {
		t.Run(name, func(t *testing.T) {
			bothWays(t, func(t *testing.T, entry, holder *rig) {
				conn := entry.send("POST /fn HTTP/1.1\r\nHost: a\r\n" + rest)
				holder.awaitSeries("lodge_router_waiting_calls 1")
				conn.Close()
				holder.awaitSeries("lodge_router_waiting_calls 0")
				if !waitUntil(t.Context(), patience, func() bool { return holder.aheadBytes.Load() == 0 }) {
					t.Errorf("%d bytes are still counted", holder.aheadBytes.Load())
				}
			})
		})
	}
}

func TestABodyThatWasReadAheadArrivesWhole(t *testing.T) {
	bothWays(t, func(t *testing.T, entry, holder *rig) {
		conn := entry.send("POST /fn HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\nTrailer: Sum\r\n\r\n5\r\nearly\r\n")
		if !waitUntil(t.Context(), patience, func() bool { return holder.aheadBytes.Load() > 0 }) {
			t.Fatal("nothing is read ahead")
		}
		heard := make(chan struct{})
		holder.serve(func(w http.ResponseWriter, r *http.Request) {
			first := make([]byte, len("early"))
			_, _ = io.ReadFull(r.Body, first)
			close(heard)
			rest, _ := io.ReadAll(r.Body)
			fmt.Fprint(w, string(first), string(rest), " ", r.Trailer.Get("Sum"))
		})
		select {
		case <-heard:
		case <-time.After(patience):
			t.Fatal("the function does not get the first piece until a second comes")
		}
		_, _ = io.WriteString(conn, "5\r\n late\r\n0\r\nSum: 7\r\n\r\n")
		if got := entry.receive(conn); got.body != "early late 7" {
			t.Errorf("answer = %+v", got)
		}
	})
}

func TestEarlyAnswer(t *testing.T) {
	bothWays(t, func(t *testing.T, entry, holder *rig) {
		holder.serve(func(w http.ResponseWriter, _ *http.Request) {
			conn, buffered, _ := http.NewResponseController(w).Hijack()
			defer conn.Close()
			_, _ = io.WriteString(conn, "HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\n")
			_, _ = io.CopyN(conn, buffered, 5)
		})
		conn := entry.send("POST /fn HTTP/1.1\r\nHost: a\r\nExpect: 100-continue\r\nContent-Length: 5\r\n\r\n")
		reader := bufio.NewReader(conn)
		for _, want := range []int{http.StatusContinue, http.StatusOK} {
			resp, err := http.ReadResponse(reader, nil)
			// On a slow machine the router may have asked for the body by itself.
			for err == nil && want == http.StatusOK && resp.StatusCode == http.StatusContinue {
				resp, err = http.ReadResponse(reader, nil)
			}
			if err != nil || resp.StatusCode != want {
				t.Fatalf("got %v, %v; want %d", resp, err, want)
			}
			if want == http.StatusContinue {
				_, _ = io.WriteString(conn, "hello")
			} else if got := answerOf(t, resp); got.body != "hello" {
				t.Errorf("answer = %+v", got)
			}
			resp.Body.Close()
		}
	})
}

func TestHalfClose(t *testing.T) {
	bothWays(t, func(t *testing.T, entry, holder *rig) {
		began := make(chan struct{})
		holder.serve(func(_ http.ResponseWriter, r *http.Request) {
			close(began)
			<-r.Context().Done()
		})
		conn := entry.send("GET /fn HTTP/1.1\r\nHost: a\r\n\r\n")
		<-began
		_ = conn.CloseWrite()
		if got := entry.receive(conn); got.reason() != lodgev1.ReasonCallAbandoned {
			t.Errorf("answer = %+v", got)
		}
	})
}

func TestHopHeader(t *testing.T) {
	bothWays(t, func(t *testing.T, entry, holder *rig) {
		for _, connection := range []string{"close, X-Hop", "X-Hop", "close\r\nConnection: x-hop"} {
			holder.serve(raw("HTTP/1.1 200 OK\r\nConnection: " + connection + "\r\nX-Hop: 1\r\nX-End: 2\r\nContent-Length: 0\r\n\r\n"))
			if got := do(t, entry.public, "GET /fn", ""); got.header.Get("X-Hop") != "" || got.header.Get("X-End") != "2" {
				t.Errorf("with Connection %q, the answer is %+v", connection, got)
			}
		}
		holder.serve(raw("HTTP/1.1 426 Upgrade Required\r\nConnection: Upgrade, close\r\nUpgrade: websocket\r\nContent-Length: 0\r\n\r\n"))
		if got := do(t, entry.public, "GET /fn", ""); got.header.Get("Upgrade") != "websocket" || got.header.Get("Connection") != "Upgrade" {
			t.Errorf("answer = %+v", got)
		}
	})
}
