// Package display writes for people at a terminal, and for their pipes.
//
// Conditions, logs and file names hold text that tenants wrote. It passes
// through [Line] or [Block], so that it cannot steer an operator's terminal.
package display

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"golang.org/x/term"

	spelling "lodge.dev/lodge/internal/base/text"
)

// Block returns text with its control characters spelled out, except for line ends and tabs.
func Block(text string) string { return spelling.Spell(text) }

// Line returns text as [Block] does, on one line.
func Line(text string) string {
	return Block(strings.Join(strings.Fields(text), " "))
}

// Indent returns text as [Block] does, with prefix before each line.
func Indent(prefix, text string) string {
	return prefix + strings.ReplaceAll(strings.TrimRight(Block(text), "\n"), "\n", "\n"+prefix)
}

// IsTerminal reports whether w is a terminal.
func IsTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// Color is an ANSI foreground color.
type Color int

// The colors of verdicts.
const (
	Red    Color = 31
	Green  Color = 32
	Yellow Color = 33
)

// On returns text in this color if w is a terminal and NO_COLOR is not set.
func (c Color) On(w io.Writer, text string) string {
	if !IsTerminal(w) || os.Getenv("NO_COLOR") != "" || os.Getenv("TERM") == "dumb" {
		return text
	}
	return fmt.Sprintf("\x1b[%dm%s\x1b[0m", c, text)
}

// Seconds returns a time as precise as a person cares for.
func Seconds(d time.Duration) string { return fmt.Sprintf("%.2fs", d.Seconds()) }

// Bytes returns a size in binary units.
func Bytes(n int64) string {
	if n < 1<<10 {
		return fmt.Sprintf("%d B", n)
	}
	size, unit := float64(n)/(1<<10), 0
	for ; size >= 1<<10 && unit < len("KMGT")-1; unit++ {
		size /= 1 << 10
	}
	return fmt.Sprintf("%.1f %ciB", size, "KMGT"[unit])
}

// Copy passes a body on as it arrives: unchanged to a pipe, and to a terminal as [Block] does.
func Copy(w io.Writer, body io.Reader) error {
	if !IsTerminal(w) {
		_, err := io.Copy(w, body)
		return err
	}
	in, out, last := bufio.NewReader(body), bufio.NewWriter(w), '\n'
	for {
		r, _, err := in.ReadRune()
		if err != nil {
			if last != '\n' {
				fmt.Fprintln(out)
			}
			if errors.Is(err, io.EOF) {
				err = nil
			}
			return errors.Join(err, out.Flush())
		}
		if last = r; r != '\r' {
			fmt.Fprint(out, Block(string(r)))
		}
		if in.Buffered() == 0 {
			if err := out.Flush(); err != nil {
				return err
			}
		}
	}
}
