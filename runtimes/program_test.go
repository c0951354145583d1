package runtimes_test

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gorilla/websocket"
)

// ownServer is a command that runs this test binary as TestServeAsAProgram.
func ownServer() string {
	return fmt.Sprintf("SERVE=1 '%s' -test.run=^TestServeAsAProgram$", os.Args[0])
}

// TestServeAsAProgram is the server that other tests deploy.
func TestServeAsAProgram(t *testing.T) {
	if os.Getenv("SERVE") == "" {
		return
	}
	stopped := make(chan os.Signal, 1)
	signal.Notify(stopped, syscall.SIGTERM)
	go func() {
		fmt.Fprintln(os.Stderr, "got", <-stopped)
		os.Exit(0)
	}()
	t.Fatal(http.ListenAndServe("127.0.0.1:"+os.Getenv("PORT"), http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/echo":
			body, _ := io.ReadAll(r.Body)
			_, _ = w.Write(body)
		case "/file":
			http.ServeFile(w, r, "./page")
		case "/events":
			fmt.Fprintln(w, "first")
			w.(http.Flusher).Flush()
			<-r.Context().Done()
			fmt.Fprintln(os.Stderr, "the caller left")
		case "/chat":
			if conn, err := new(websocket.Upgrader).Upgrade(w, r, nil); err == nil {
				kind, message, _ := conn.ReadMessage()
				_ = conn.WriteMessage(kind, message)
			}
		case "/pid":
			fmt.Fprint(w, os.Getpid())
		case "/exit":
			os.Exit(7)
		default:
			fmt.Fprintf(w, "%s %s://%s%s", os.Getenv("GREETING"), r.Header.Get("X-Forwarded-Proto"), r.Host, r.RequestURI)
		}
	})))
}

// forCommands runs a test on the runtimes of this file that take a command.
func forCommands(t *testing.T, test func(t *testing.T, language string)) {
	t.Parallel()
	for _, language := range []string{"binary", "python"} {
		t.Run(language, func(t *testing.T) {
			t.Parallel()
			test(t, language)
		})
	}
}

func TestProgramGetsTheWholeCall(t *testing.T) {
	forCommands(t, func(t *testing.T, language string) {
		d := deployment{code: files{"page": "bundled"}, command: ownServer(), variables: map[string]string{"GREETING": "hi", "PORT": "1"}}
		p := d.serve(t, language, "app")
		for _, target := range []string{"/a%2Fb//caf%C3%A9?x=1;y=%zz", "/healthz?a", "//a?b"} {
			p.expectLine(belowPrefix("GET", target, ""), "hi https://shop.example"+target)
		}
		p.expect(request{path: "/file"}, 200, "bundled")
		large := belowPrefix("POST", "/echo", strings.Repeat("é", 1<<20))
		for _, large.chunked = range []bool{false, true} {
			p.expect(large, 200, large.body)
		}
		converse(t, p.connect("/chat"), "é", "é")

		stream, err := net.Dial("tcp", p.address)
		check(t, err)
		fmt.Fprint(stream, "GET /events HTTP/1.1\r\nHost: a\r\n\r\n")
		p.expectLine(request{path: "/events"}, "first")
		_, err = stream.Read(make([]byte, 1))
		check(t, errors.Join(err, stream.Close()))
		p.awaitStderr("the caller left")
	})
}

func TestRuntimeEndsWithItsProgram(t *testing.T) {
	forCommands(t, func(t *testing.T, language string) {
		p := deployment{code: files{"a": ""}, command: ownServer()}.serve(t, language, "app")
		if resp, err := p.client.Get("http://" + p.address + "/exit"); err == nil {
			resp.Body.Close()
			t.Errorf("a call that the program never answered got %s", resp.Status)
		}
		if code := p.awaitExit().ExitCode(); code != 7 {
			t.Errorf("exit code = %d, want the program's 7", code)
		}
	})
}

func TestProgramEndsWithItsRuntime(t *testing.T) {
	forCommands(t, func(t *testing.T, language string) {
		p := deployment{code: files{"a": ""}, command: "true && " + ownServer() + " && true"}.serve(t, language, "app")
		check(t, p.cmd.Process.Signal(syscall.SIGTERM))
		if code := p.awaitExit().ExitCode(); code != 0 || !strings.Contains(p.stderr(), "got terminated") {
			t.Errorf("exit code %d, want 0 after the program got the signal: %s", code, p.stderr())
		}
	})
}

func TestStuckProgramFailsTheCheck(t *testing.T) {
	forCommands(t, func(t *testing.T, language string) {
		p := deployment{code: files{"a": ""}, command: ownServer()}.serve(t, language, "app")
		var pid int
		_, err := fmt.Sscan(p.call(request{path: "/pid"}).body, &pid)
		check(t, errors.Join(err, syscall.Kill(pid, syscall.SIGSTOP)))
		awaitStopped(t, pid)
		conn, err := net.Dial("tcp", p.address)
		check(t, err)
		defer conn.Close()
		fmt.Fprint(conn, "no-request\r\n\r\n")
		answer := func(within time.Duration) error {
			check(t, conn.SetReadDeadline(time.Now().Add(within)))
			_, err := conn.Read(make([]byte, 1))
			return err
		}
		if err := answer(300 * time.Millisecond); !os.IsTimeout(err) {
			t.Errorf("check of a stopped program = %v, want no answer", err)
		}
		check(t, errors.Join(syscall.Kill(pid, syscall.SIGCONT), answer(patience)))
	})
}

// awaitStopped waits for every thread of a process, since each runs on until it has seen the signal.
func awaitStopped(t *testing.T, pid int) {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("needs /proc")
	}
	runs := func(status string) bool {
		text, err := os.ReadFile(status)
		return err == nil && !strings.Contains(string(text), "State:\tT")
	}
	for deadline := time.Now().Add(patience); ; time.Sleep(5 * time.Millisecond) {
		threads, err := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/status", pid))
		check(t, err)
		if !slices.ContainsFunc(threads, runs) {
			return
		}
		if time.Now().After(deadline) {
			t.Fatal("the program does not stop")
		}
	}
}

func TestProgramThatDoesNotListen(t *testing.T) {
	forCommands(t, func(t *testing.T, language string) {
		run := func(command, seconds string) deployment {
			return deployment{code: files{"a": ""}, command: command, variables: map[string]string{"LISTEN_TIMEOUT": seconds}}
		}
		run("echo no database; exit 3", "").fails(t, language, "exited with code 3", "no database")
		run("left-out", "").fails(t, language, "left-out", "not found")
		run("sleep 600", "1").fails(t, language, "did not listen on $PORT within 1s")
		run("true", "soon").fails(t, language, `LISTEN_TIMEOUT is "soon"`)
	})
}

func TestProgramOnAnotherPort(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("needs /proc")
	}
	port := reservePort(t)
	d := deployment{code: files{"a": ""}, command: fmt.Sprintf("PORT=%d %s", port, ownServer()), variables: map[string]string{"LISTEN_TIMEOUT": "18"}}
	d.fails(t, "binary", fmt.Sprintf("listens on port %d of 127.0.0.1, but must listen on $PORT", port))
}

func TestInterpreter(t *testing.T) {
	t.Parallel()
	const upper = "\n{ print toupper($0) }"
	cat, err := os.ReadFile("/bin/cat")
	check(t, err)
	for name, tt := range map[string]struct{ script, want string }{
		"awk":                 {"#!/usr/bin/awk -f" + upper, "BODY"},
		"env with arguments":  {"#!/usr/bin/env awk -f" + upper, "BODY"},
		"env -S":              {"#!/usr/bin/env -S awk -v a=b -f\n{ print a }", "b"},
		"BOM and CRLF":        {"\ufeff#!/usr/bin/awk -f\r" + upper + "\r\n", "BODY"},
		"installed elsewhere": {"#!/opt/nowhere/awk -f" + upper, "BODY"},
		"missing shell":       {"#!/opt/nowhere/ash\ncat", "body"},
		"compiled":            {string(cat), "body"},
		"variable":            {`echo "$GREETING $HTTP_X_WHO $HTTP_X_FISSION_PARAMS_USER_ID"`, "hi variable 7"},
		"host":                {`echo "${HTTP_HOST%:*}"`, "127.0.0.1"},
		"bundled file":        {"cat ./pages/a.txt", "bundled"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := deployment{
				code: files{"bin/cat": tt.script, "pages/a.txt": "bundled"}, entry: "bin/cat",
				variables: map[string]string{"GREETING": "hi", "HTTP_X_WHO": "variable"},
			}
			header := map[string]string{"X-Who": "caller", "X-Fission-Params-user_id": "7"}
			d.serve(t, "binary", "handler").expect(request{method: "POST", path: "/specialize", body: "body", header: header}, 200, tt.want)
		})
	}
	t.Run("missing interpreter", func(t *testing.T) {
		t.Parallel()
		deployment{code: files{"": "#!/usr/bin/env left-out\n"}}.fails(t, "binary", "asks for left-out, which this runtime's image does not have")
	})
}
