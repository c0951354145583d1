package journal

import (
	"slices"
	"sync"
	"time"
	"unsafe"
)

const (
	// tellEvery is how often a function that keeps losing lines is told so.
	tellEvery = time.Second
	// linger is how long an empty backlog stays, so that a steady trickle allocates nothing.
	linger = 3 * time.Second
	// keptBytes is the most that an emptied backlog keeps for its next lines.
	keptBytes = 128 << 10
	// maxGroups bounds a bundle's pairs of function and second. Storage writes a row for each, in one transaction.
	maxGroups = 64
	// entryBytes is what a line weighs beyond its strings. It also covers the JSON around them.
	entryBytes = int(unsafe.Sizeof(entry{}))
)

// backlog is what one tenant has waiting.
type backlog struct {
	namespace, uid string

	mu      sync.Mutex
	entries []entry
	// text has each entry's request id and text in turn. Being copies, they keep no request alive.
	text  []byte
	bytes int
	// paidUntil is when the lines so far will have been paid for at the plan's rate.
	paidUntil time.Time
	losses    map[loss]int64
	told      time.Time
	// retired backlogs have left the shipper, and take nothing more.
	retired bool
}

type entry struct {
	line           Line
	idLen, textLen int
	bytes          int
	stream         string
	cursor         Cursor
}

// loss names lines that were dropped for the same cause.
type loss struct {
	kind     Kind
	function string
	cause    Verdict
}

func (l loss) String() string {
	what := "lines of output"
	if l.kind == Call {
		what = "lines of calls"
	}
	switch l.cause {
	case Skipped:
		return what + " were far over the plan's logLinesPerSecond and skipped unread, so any count is an estimate"
	case Unread:
		return "a pod had gone before its output could be read"
	case OverRate:
		return what + " were over the plan's logLinesPerSecond"
	default:
		return what + " found no room while storage was away or too slow"
	}
}

// pay takes a line's cost from the tenant's allowance, unless that would overdraw it. A routine
// line may use only half, which leaves the rest to the others.
func (b *backlog) pay(now time.Time, rate, textBytes int, routine bool) bool {
	if rate <= 0 {
		return false
	}
	each := time.Second / time.Duration(rate)
	credit := time.Duration(Allowance(rate)) * each
	if routine {
		credit /= 2
	}
	if b.paidUntil.Before(now) {
		b.paidUntil = now
	}
	until := b.paidUntil.Add(time.Duration(Cost(textBytes)) * each)
	if until.Sub(now) > credit {
		return false
	}
	b.paidUntil = until
	return true
}

func (b *backlog) push(e *entry, text []string) {
	b.text = append(b.text, e.line.RequestID...)
	for _, part := range text {
		b.text = append(b.text, part...)
	}
	e.line.RequestID, e.line.Text = "", ""
	b.entries = append(b.entries, *e)
	b.bytes += e.bytes
}

func (b *backlog) lose(lost loss, count int64) {
	if b.losses == nil {
		b.losses = map[loss]int64{}
	}
	b.losses[lost] += count
}

// take removes the oldest lines, until they weigh limit or more or fill [maxGroups], and returns them with their weight.
func (b *backlog) take(limit int) (bundle Bundle, bytes int) {
	type group struct {
		function string
		second   int64
	}
	groups := map[group]bool{}
	var count, textLen int
	for ; count < len(b.entries) && bytes < limit; count++ {
		e := &b.entries[count]
		if groups[group{e.line.Function, e.line.Time.Unix()}] = true; len(groups) > maxGroups {
			break
		}
		bytes, textLen = bytes+e.bytes, textLen+e.idLen+e.textLen
	}
	bundle = Bundle{Namespace: b.namespace, UID: b.uid, Lines: make([]Line, count)}
	text := string(b.text[:textLen])
	for i, e := range b.entries[:count] {
		e.line.RequestID, text = text[:e.idLen], text[e.idLen:]
		e.line.Text, text = text[:e.textLen], text[e.textLen:]
		bundle.Lines[i] = e.line
		if e.stream == "" {
			continue
		}
		if bundle.Cursors == nil {
			bundle.Cursors = map[string]Cursor{}
		}
		bundle.Cursors[e.stream] = e.cursor
	}
	b.entries, b.text = slices.Delete(b.entries, 0, count), slices.Delete(b.text, 0, textLen)
	b.bytes -= bytes
	if b.bytes == 0 && cap(b.entries)*entryBytes+cap(b.text) > keptBytes {
		b.entries, b.text = nil, nil
	}
	return bundle, bytes
}

// confess turns losses into lines, until they weigh limit or more.
func (b *backlog) confess(now time.Time, limit int) (lines []Line, bytes int) {
	for lost, count := range b.losses {
		if bytes >= limit {
			break
		}
		text := lost.String()
		lines = append(lines, Line{Time: now, Kind: Dropped, Function: lost.function, Text: text, Count: count})
		bytes += entryBytes + len(lost.function) + len(text)
		b.told = now
		delete(b.losses, lost)
	}
	return lines, bytes
}

// spent reports whether forgetting the backlog loses nothing, not even a debt.
func (b *backlog) spent(now time.Time) bool {
	return len(b.entries) == 0 && len(b.losses) == 0 && now.Sub(b.paidUntil) > linger
}
