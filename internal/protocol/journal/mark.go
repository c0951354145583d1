package journal

import (
	"strings"

	"lodge.dev/lodge/internal/base/ops"
)

// Lodge's runtimes begin each line that is written during a call with "[call ID] ".
const (
	markStart = "[call "
	markEnd   = "] "
)

// CutMark returns the request id that a line of a pod's output begins with, if any, and the rest.
// A function may imitate the mark, by which it can mislabel only its own lines.
func CutMark(line string) (requestID, text string) {
	rest, marked := strings.CutPrefix(line, markStart)
	if !marked {
		return "", line
	}
	requestID, text, ended := strings.Cut(rest, markEnd)
	if !ended || !ops.IsRequestID(requestID) {
		return "", line
	}
	return requestID, text
}
