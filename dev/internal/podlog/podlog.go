// Package podlog keeps the end of a container's output and serves it as a kubelet would.
package podlog

import (
	"bytes"
	"context"
	"io"
	"sync"
	"time"
)

const (
	// maxBytes bounds a log. The oldest lines go first.
	maxBytes = 2 << 20
	// maxLine is where a line without an end is cut.
	maxLine = 16 << 10
	// lineOverhead makes empty lines count too.
	lineOverhead = 48

	timestampFormat = "2006-01-02T15:04:05.000000000Z07:00 "
)

type line struct {
	at   time.Time
	text []byte
	// continues says that this is a further part of a long line, which has one timestamp.
	continues bool
}

// Log is the output of one run of a container. It is safe for concurrent use.
type Log struct {
	mu      sync.Mutex
	lines   []line
	dropped int // how many lines came before lines[0]
	size    int
	partial []byte
	closed  bool
	changed chan struct{} // closed and replaced on each change
}

// New returns an empty log.
func New() *Log { return &Log{changed: make(chan struct{})} }

// Write adds output. A line becomes readable when it ends.
func (l *Log) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for piece := range bytes.Lines(p) {
		l.partial = append(l.partial, piece...)
		if piece[len(piece)-1] == '\n' || len(l.partial) >= maxLine {
			l.endLine()
		}
	}
	l.announce()
	return len(p), nil
}

// Close ends the log, and with it those who follow it.
func (l *Log) Close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.partial) > 0 {
		l.endLine()
	}
	l.closed = true
	l.announce()
}

func (l *Log) endLine() {
	at, continues := time.Now(), false
	if n := len(l.lines); n > 0 && !bytes.HasSuffix(l.lines[n-1].text, []byte("\n")) {
		at, continues = l.lines[n-1].at, true
	}
	l.lines = append(l.lines, line{at: at, text: l.partial, continues: continues})
	l.size += len(l.partial) + lineOverhead
	l.partial = nil
	for l.size > maxBytes {
		l.size -= len(l.lines[0].text) + lineOverhead
		l.lines = l.lines[1:]
		l.dropped++
	}
}

func (l *Log) announce() {
	close(l.changed)
	l.changed = make(chan struct{})
}

// Options choose what to read. The zero value reads all that there is now.
type Options struct {
	Follow     bool
	Timestamps bool
	Since      time.Time
	TailLines  *int64
	LimitBytes *int64
}

// Copy writes the log to w, in one write for all lines that are there at a time.
func (l *Log) Copy(ctx context.Context, w io.Writer, opts Options) error {
	var next int
	var written int64
	for first := true; ; first = false {
		l.mu.Lock()
		lines := l.lines[max(0, next-l.dropped):]
		next = l.dropped + len(l.lines)
		last, changed := l.closed || !opts.Follow, l.changed
		l.mu.Unlock()

		if first && opts.TailLines != nil && *opts.TailLines < int64(len(lines)) {
			lines = lines[len(lines)-int(max(0, *opts.TailLines)):]
		}
		batch := format(lines, opts)
		if opts.LimitBytes != nil && written+int64(len(batch)) >= *opts.LimitBytes {
			batch, last = batch[:max(0, *opts.LimitBytes-written)], true
		}
		written += int64(len(batch))
		if _, err := w.Write(batch); err != nil || last {
			return err
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// End returns the last lines of the log, cut at the front to at most size bytes.
func (l *Log) End(lines, size int) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	text := format(l.lines[max(0, len(l.lines)-lines):], Options{})
	return string(text[max(0, len(text)-size):])
}

func format(lines []line, opts Options) []byte {
	var text []byte
	for _, line := range lines {
		if line.at.Before(opts.Since) {
			continue
		}
		if opts.Timestamps && !line.continues {
			text = line.at.UTC().AppendFormat(text, timestampFormat)
		}
		text = append(text, line.text...)
	}
	return text
}
