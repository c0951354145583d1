// Package excerpt makes a program's output fit to be quoted in a status or an Event.
package excerpt

import (
	"regexp"
	"strings"
)

// controls matches colour codes, and every control character but tab and newline.
var controls = regexp.MustCompile(`\x1b\[[0-9;?]*[A-Za-z]|[\x00-\x08\x0b-\x1f\x7f-\x9f]`)

// Tail returns at most size bytes from the end of output, in whole lines where it can,
// and without the control characters by which it could drive a reader's terminal.
func Tail(output string, size int) string {
	if len(output) > size {
		output = output[len(output)-size:]
		if _, rest, _ := strings.Cut(output, "\n"); len(rest) > size/2 {
			output = rest
		}
	}
	return controls.ReplaceAllString(strings.ToValidUTF8(output, ""), "")
}
