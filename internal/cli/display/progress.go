package display

import (
	"fmt"
	"io"
	"sync"
)

// Progress is a reader that shows how much of it has been read: on one line of
// a terminal, and elsewhere as a line for each quarter.
type Progress struct {
	w           io.Writer
	title       string
	source      io.Reader
	total, step int64

	// An HTTP transport may still be reading when its answer has arrived.
	mu          sync.Mutex
	read, shown int64
	finished    bool
}

// NewProgress wraps a source of total bytes.
func NewProgress(w io.Writer, title string, source io.Reader, total int64) *Progress {
	p := &Progress{w: w, title: title, source: source, total: max(total, 1), step: 25}
	if IsTerminal(w) {
		p.step = 1
	}
	return p
}

func (p *Progress) Read(buffer []byte) (int, error) {
	n, err := p.source.Read(buffer)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.read += int64(n)
	if percent := p.read * 100 / p.total / p.step * p.step; percent > p.shown && !p.finished {
		p.shown = percent
		line := fmt.Sprintf("%s %s: %d%%", p.title, Bytes(p.total), percent)
		if IsTerminal(p.w) {
			fmt.Fprint(p.w, "\r"+line)
		} else {
			fmt.Fprintln(p.w, line)
		}
	}
	return n, err
}

// Finish ends the display.
func (p *Progress) Finish() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.finished = true; p.shown > 0 && IsTerminal(p.w) {
		fmt.Fprintln(p.w)
	}
}
