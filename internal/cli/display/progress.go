package display

import (
	"fmt"
	"io"
)

// Progress shows how much of something is done: on one line of a terminal, and
// elsewhere as a line for each quarter.
type Progress struct {
	w           io.Writer
	title       string
	step, shown int64
}

// NewProgress shows nothing until there is some.
func NewProgress(w io.Writer, title string) *Progress {
	p := &Progress{w: w, title: title, step: 25}
	if IsTerminal(w) {
		p.step = 1
	}
	return p
}

// Show says that so many bytes of total are done.
func (p *Progress) Show(done, total int64) {
	percent := done * 100 / max(total, 1) / p.step * p.step
	if percent <= p.shown {
		return
	}
	p.shown = percent
	line := fmt.Sprintf("%s %s: %d%%", p.title, Bytes(total), percent)
	if IsTerminal(p.w) {
		fmt.Fprint(p.w, "\r"+line)
	} else {
		fmt.Fprintln(p.w, line)
	}
}

// Finish ends the line, and lets the display start afresh.
func (p *Progress) Finish() {
	if p.shown > 0 && IsTerminal(p.w) {
		fmt.Fprintln(p.w)
	}
	p.shown = 0
}
