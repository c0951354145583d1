package binary

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net/http"
	"os"
	"regexp"
	"slices"

	"lodge.dev/lodge/internal/base/problem"
)

// maxLineBytes is where a line of a script's log is broken.
const maxLineBytes = 16 << 10

var fitID = regexp.MustCompile(`^[!-~]{1,128}$`)

// markOf returns what begins each line of a call, by which Lodge files the line under it.
func markOf(r *http.Request) string {
	if id := r.Header.Get(problem.HeaderRequestID); fitID.MatchString(id) {
		return "[call " + id + "] "
	}
	return ""
}

// markedLog returns a pipe to the runtime's log, which the caller must close. It is
// read for as long as any process has it, so a child left in the background goes on logging.
func markedLog(mark string) (*os.File, error) {
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, fmt.Errorf("open the function's log: %w", err)
	}
	go func() {
		defer reader.Close()
		copyMarked(os.Stderr, reader, mark)
	}()
	return writer, nil
}

// copyMarked writes each line at once, so that those of calls that run together do not mix.
func copyMarked(log io.Writer, from io.Reader, mark string) {
	lines := bufio.NewReaderSize(from, maxLineBytes)
	for {
		line, _ := lines.ReadSlice('\n')
		if len(line) == 0 {
			return
		}
		_, _ = log.Write(slices.Concat([]byte(mark), bytes.TrimSuffix(line, []byte("\n")), []byte("\n"))) // there is nowhere to report a failure
	}
}
