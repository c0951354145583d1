package collector

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"iter"
	"strings"
	"time"
	"unicode/utf8"

	"lodge.dev/lodge/internal/protocol/journal"
)

// piece is a line of a log, or a part of a long one. The parts share the line's time and call.
type piece struct {
	time            time.Time
	requestID, text string
}

// pieces reads a log with timestamps. It leaves out lines that have none, which are the kubelet's own,
// and a line that an error has cut short, which the next read brings whole.
func pieces(log io.Reader) iter.Seq2[piece, error] {
	return func(yield func(piece, error) bool) {
		reader := bufio.NewReader(log)
		for {
			more, err := readLine(reader, func(p piece) bool { return yield(p, nil) })
			if err != nil {
				yield(piece{}, err)
			}
			if !more {
				return
			}
		}
	}
}

// readLine gives one line's pieces to take, and reports whether to read on.
func readLine(reader *bufio.Reader, take func(piece) bool) (more bool, err error) {
	var (
		p       piece
		text    []byte
		stamped bool
	)
	emit := func(part []byte) bool {
		p.text = strings.ToValidUTF8(string(part), string(utf8.RuneError))
		return !stamped || take(p)
	}
	for first := true; ; first = false {
		chunk, err := reader.ReadSlice('\n')
		unended, last := errors.Is(err, bufio.ErrBufferFull), errors.Is(err, io.EOF)
		if err != nil && !unended && !last {
			return false, err
		}
		if first {
			p, chunk, stamped = cutHead(chunk)
		}
		if text = append(text, chunk...); !unended {
			text = bytes.TrimSuffix(bytes.TrimSuffix(text, []byte("\n")), []byte("\r"))
		}
		for len(text) > journal.MaxTextBytes {
			end := breakAt(text)
			if !emit(text[:end]) {
				return false, nil
			}
			text = text[end:]
		}
		if !unended {
			return emit(text) && !last, nil
		}
	}
}

// cutHead takes the time and the call's mark from the start of a line.
func cutHead(line []byte) (p piece, rest []byte, ok bool) {
	stamp, rest, _ := bytes.Cut(line, []byte(" "))
	if p.time.UnmarshalText(stamp) != nil {
		return piece{}, nil, false
	}
	id, text := journal.CutMark(string(rest))
	p.requestID = id
	return p, rest[len(rest)-len(text):], true
}

// breakAt returns where to break a long text, which is not within a character.
func breakAt(text []byte) int {
	end := journal.MaxTextBytes
	for end > journal.MaxTextBytes-utf8.UTFMax && !utf8.RuneStart(text[end]) {
		end--
	}
	return end
}
