package proxy

import (
	"bufio"
	"bytes"
	"net/http"
	"net/textproto"
	"strconv"
	"strings"

	"lodge.dev/lodge/internal/router/wire"
)

// scratch is the memory of one exchange at a time.
type scratch struct {
	buffer   [bufferBytes]byte
	response http.Response
	body     wire.Body
}

// readResponse returns the next response's head.
func (x *exchange) readResponse() (*http.Response, error) {
	if _, err := x.conn.reader.Peek(1); err != nil {
		return nil, err
	}
	arrived, _ := x.conn.reader.Peek(x.conn.reader.Buffered())
	if size := wire.HeadBytes(arrived); size > 0 && x.proxy.config.Fast {
		if resp := x.scratch.plain(arrived[:size], x.r.Method, x.conn.reader); resp != nil {
			_, err := x.conn.reader.Discard(size)
			return resp, err
		}
	}
	return x.conn.readAny(x.r, arrived)
}

// plain returns a final response whose length is known, or else nil.
func (s *scratch) plain(b []byte, method string, from *bufio.Reader) *http.Response {
	header := s.response.Header
	if clear(header); header == nil {
		header = http.Header{}
	}
	s.response = http.Response{Header: header, Body: http.NoBody}
	head, plain := wire.Parse(b, header)
	rest, current := strings.CutPrefix(head.Line, "HTTP/1.1 ")
	code, text, _ := strings.Cut(rest, " ")
	status, err := strconv.ParseUint(code, 10, 16)
	final := err == nil && len(code) == len("200") && status >= http.StatusOK
	if !plain || !current || !final || strings.Contains(text, "\n") {
		return nil
	}
	resp := &s.response
	resp.StatusCode, resp.ContentLength, resp.Close = int(status), head.Length, head.Close
	switch {
	case method == http.MethodHead, status == http.StatusNoContent, status == http.StatusNotModified, head.Length == 0:
	case head.Length < 0:
		return nil
	default:
		s.body = wire.Body{From: from, Left: head.Length}
		resp.Body = &s.body
	}
	return resp
}

// readAny leaves a response to net/http. That drops a Connection which says close, and
// with it the names of the other fields that must not be passed on, so the head is read for them again.
func (c *conn) readAny(r *http.Request, arrived []byte) (*http.Response, error) {
	c.heard, c.listening = append(c.heard[:0], arrived...), true
	resp, err := http.ReadResponse(c.reader, r)
	if c.listening = false; err == nil && resp.Close {
		head := textproto.NewReader(bufio.NewReader(bytes.NewReader(c.heard)))
		_, _ = head.ReadLine() // neither read fails, since net/http's did not
		fields, _ := head.ReadMIMEHeader()
		resp.Header["Connection"] = fields["Connection"]
	}
	if cap(c.heard) > bufferBytes {
		c.heard = nil
	}
	return resp, err
}
