package front

import (
	"fmt"
	"net/http"
	"net/textproto"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"lodge.dev/lodge/internal/router/wire"
)

// said is what a handler's header says of the fields that the server would otherwise add.
type said struct {
	// length is negative if there is no valid Content-Length.
	length                 int64
	typed, dated, trailers bool
	// declared is the field Trailer.
	connection, declared []string
}

func hasBody(status int) bool {
	return status != http.StatusNoContent && status != http.StatusNotModified
}

func appendStatus(b []byte, status int) []byte {
	text := http.StatusText(status)
	if text == "" {
		text = fmt.Sprint("status code ", status)
	}
	b = strconv.AppendInt(append(b, "HTTP/1.1 "...), int64(status), 10)
	return append(append(append(b, ' '), text...), "\r\n"...)
}

func appendInformational(b []byte, header http.Header) []byte {
	for name, values := range header {
		if name != "Content-Length" && name != "Transfer-Encoding" {
			b = appendValues(b, name, values)
		}
	}
	return b
}

// appendFinal appends all of a final response's fields but Connection, which may yet change.
func appendFinal(b []byte, status int, header http.Header) ([]byte, said) {
	s := said{length: -1}
	for name, values := range header {
		keep := true
		switch name {
		case "Content-Length":
			s.length = lengthOf(values)
			keep = s.length >= 0 && hasBody(status)
		case "Content-Type":
			s.typed, keep = true, status != http.StatusNotModified
		case "Content-Encoding":
			s.typed = s.typed || len(values) > 0 // an encoded body's type cannot be guessed
		case "Date":
			s.dated = true
		case "Connection":
			s.connection, keep = values, false
		case "Transfer-Encoding":
			keep = false
		case "Trailer":
			s.trailers, s.declared = true, values
		default:
			s.trailers = s.trailers || strings.HasPrefix(name, http.TrailerPrefix)
		}
		if keep {
			b = appendValues(b, name, values)
		}
	}
	return b, s
}

func lengthOf(values []string) int64 {
	if len(values) > 0 {
		if length, err := strconv.ParseUint(values[0], 10, 63); err == nil {
			return int64(length)
		}
	}
	return -1
}

// appendConnection also returns whether the connection ends with this response.
func (s *said) appendConnection(b []byte, closing bool) ([]byte, bool) {
	asked := len(s.connection) > 0 && s.connection[0] == "close"
	if closing && !asked {
		return append(b, "Connection: close\r\n"...), true
	}
	return appendValues(b, "Connection", s.connection), asked
}

func (s *said) appendTrailer(b []byte, header http.Header) []byte {
	for name, values := range header {
		if name, prefixed := strings.CutPrefix(name, http.TrailerPrefix); prefixed {
			b = appendValues(b, name, values)
		}
	}
	for _, list := range s.declared {
		for name := range strings.SplitSeq(list, ",") {
			if name = textproto.CanonicalMIMEHeaderKey(textproto.TrimString(name)); httpguts.ValidTrailerHeader(name) {
				b = appendValues(b, name, header[name])
			}
		}
	}
	return b
}

func appendValues(b []byte, name string, values []string) []byte {
	if httpguts.ValidHeaderFieldName(name) {
		for _, value := range values {
			b = wire.AppendField(b, name, textproto.TrimString(value))
		}
	}
	return b
}

// date is the field Date, formatted once a second.
type date struct {
	second int64
	line   []byte
}

func (d *date) field(now time.Time) []byte {
	if now.Unix() != d.second {
		d.second = now.Unix()
		d.line = append(now.UTC().AppendFormat(append(d.line[:0], "Date: "...), http.TimeFormat), "\r\n"...)
	}
	return d.line
}
