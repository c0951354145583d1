package binary

import (
	"bytes"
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

	"lodge.dev/lodge/internal/base/text"
)

const (
	shell = "/bin/sh"
	// maxOutputBytes bounds an answer, which is held until the exit code is known.
	maxOutputBytes = 64 << 20
)

// script is a loaded function.
type script struct {
	path string
	env  []string
}

// load finds the entry point in code, a file or a folder, and checks that sh can parse it.
func load(ctx context.Context, root, code, entry string) (*script, error) {
	path, err := locate(code, entry)
	if err != nil {
		return nil, err
	}
	if err := toUnixText(path); err != nil {
		return nil, err
	}
	if out, err := exec.CommandContext(ctx, shell, "-n", path).CombinedOutput(); err != nil {
		return nil, fmt.Errorf("sh cannot run the function (%w): %s", err, bytes.TrimSpace(out))
	}
	env := []string{"PATH=" + strings.Join([]string{os.Getenv("PATH"), code, filepath.Dir(code)}, ":")}
	if root != "" {
		env = append(env, "LODGE_ROOT="+root)
	}
	return &script{path: path, env: env}, nil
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

// toUnixText mends a script that was saved with a byte order mark or with CRLF, which sh reads as part of a command.
func toUnixText(path string) error {
	saved, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	mended, err := text.Decode(saved)
	if err != nil {
		return err
	}
	if first, _, _ := bytes.Cut(mended, []byte("\n")); bytes.HasSuffix(first, []byte("\r")) {
		mended = bytes.ReplaceAll(mended, []byte("\r\n"), []byte("\n"))
	}
	if bytes.Equal(mended, saved) {
		return nil
	}
	// The file may belong to the fetcher's user, so it is replaced rather than written.
	if err := errors.Join(os.WriteFile(path+".unix", mended, 0o755), os.Rename(path+".unix", path)); err != nil {
		return fmt.Errorf("the script has CRLF line endings or a byte order mark, and cannot be converted: %w", err)
	}
	return nil
}

func (s *script) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var out output
	cmd := exec.CommandContext(r.Context(), shell, s.path)
	cmd.Env = append(requestEnv(r), s.env...)
	cmd.Stdout, cmd.Stderr = &out, os.Stderr
	if r.ContentLength != 0 {
		cmd.Stdin = r.Body
	}
	// A child left in the background keeps the output open, but must not keep the caller waiting.
	cmd.WaitDelay = time.Second

	switch err := cmd.Run(); {
	case out.overflowed:
		fail(w, http.StatusInternalServerError, errOverflow)
	case err != nil && !errors.Is(err, exec.ErrWaitDelay):
		fail(w, http.StatusInternalServerError, fmt.Errorf("the function failed: %w", err))
	default:
		w.Header().Set("Content-Length", strconv.Itoa(len(out.bytes)))
		_, _ = w.Write(out.bytes)
	}
}

func requestEnv(r *http.Request) []string {
	env := []string{
		"REQUEST_METHOD=" + r.Method,
		"REQUEST_URI=" + r.RequestURI,
		"CONTENT_LENGTH=" + strconv.FormatInt(r.ContentLength, 10),
	}
	for name, values := range r.Header {
		// HTTP_PROXY would let a caller redirect the script's own requests, and
		// a name with an underscore could pose as one with a hyphen.
		if name == "Proxy" || strings.Contains(name, "_") {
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
