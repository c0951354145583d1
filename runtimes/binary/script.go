package binary

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"lodge.dev/lodge/internal/protocol/headers"
)

// maxOutputBytes bounds an answer, which is held until the exit code is known.
const maxOutputBytes = 64 << 20

// script is a function that is run for each call.
type script struct {
	path    string
	command []string
	env     []string
}

// loadScript finds the entry point in code, a file or a folder, and what runs it.
func loadScript(ctx context.Context, code, entry string) (*script, error) {
	path, err := locate(code, entry)
	if err != nil {
		return nil, err
	}
	command, err := commandFor(ctx, path)
	if err != nil {
		return nil, err
	}
	return &script{path: path, command: command, env: os.Environ()}, nil
}

func locate(code, entry string) (string, error) {
	if info, err := os.Stat(code); err != nil || !info.IsDir() {
		return code, err
	}
	entries, err := os.ReadDir(code)
	if err != nil {
		return "", err
	}
	if entry == "" && len(entries) == 1 {
		entry = entries[0].Name()
	}
	path := filepath.Join(code, entry)
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		return path, nil
	}
	var names []string
	for _, e := range entries[:min(len(entries), 20)] {
		name := e.Name()
		if e.IsDir() {
			name += "/"
		}
		names = append(names, name)
	}
	return "", fmt.Errorf("entry point %q is not a file of the package, which holds: %s", entry, strings.Join(names, ", "))
}

func (s *script) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	log, err := markedLog(markOf(r))
	if err != nil {
		fail(w, http.StatusInternalServerError, err)
		return
	}
	defer log.Close()
	// Through the same pipe, the cause comes after the script's own last words.
	failCall := func(err error) {
		fmt.Fprintln(log, err)
		http.Error(w, err.Error(), http.StatusInternalServerError)
	}

	var out output
	cmd := exec.CommandContext(r.Context(), s.command[0], s.command[1:]...)
	// The last value of a name counts, so no header replaces a variable.
	cmd.Env = append(requestEnv(r), s.env...)
	cmd.Stdout, cmd.Stderr = &out, log
	if r.ContentLength != 0 {
		cmd.Stdin = r.Body
	}
	// A child left in the background keeps the output open, but must not keep the caller waiting.
	cmd.WaitDelay = time.Second

	switch err := cmd.Run(); {
	case out.overflowed:
		failCall(errOverflow)
	case err != nil && !errors.Is(err, exec.ErrWaitDelay):
		failCall(fmt.Errorf("the function failed: %w", err))
	default:
		w.Header().Set("Content-Length", strconv.Itoa(len(out.bytes)))
		_, _ = w.Write(out.bytes)
	}
}

func requestEnv(r *http.Request) []string {
	env := []string{
		"REQUEST_METHOD=" + r.Method,
		"REQUEST_URI=" + r.RequestURI,
		"HTTP_HOST=" + r.Host,
		"CONTENT_LENGTH=" + strconv.FormatInt(r.ContentLength, 10),
	}
	for name, values := range r.Header {
		// HTTP_PROXY would let a caller redirect the script's own requests, and a name with an
		// underscore could pose as one with a hyphen. Only the router names parameters.
		ambiguous := strings.Contains(name, "_") && !strings.HasPrefix(name, headers.ParamsPrefix)
		if name == "Proxy" || ambiguous {
			continue
		}
		pair := "=" + strings.Join(values, ", ")
		name = "HTTP_" + strings.ToUpper(name)
		// Fission keeps the hyphens, but sh can expand only a name without them.
		env = append(env, name+pair, strings.ReplaceAll(name, "-", "_")+pair)
	}
	return env
}

var errOverflow = fmt.Errorf("the function wrote more than %d MiB", maxOutputBytes>>20)

type output struct {
	bytes      []byte
	overflowed bool
}

func (o *output) Write(p []byte) (int, error) {
	if len(o.bytes)+len(p) > maxOutputBytes {
		o.overflowed = true
		return 0, errOverflow
	}
	o.bytes = append(o.bytes, p...)
	return len(p), nil
}
