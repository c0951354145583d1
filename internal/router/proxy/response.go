package proxy

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
)

// maxHeaderBytes bounds a response's header, together with any informational responses before it.
const maxHeaderBytes = 256 << 10

var errDeclined = errors.New("the target declined it")

// relay reads the response and writes it to the caller.
func (x *exchange) relay() error {
	resp, err := x.readHead() // the body is never closed, which would read it to its end; release closes the connection
	if err != nil {
		return x.blame(err)
	}
	if x.upload == nil && x.call.Declined != nil && x.call.Declined(resp.Header) {
		return x.unsent(errDeclined)
	}
	if x.writesLimited {
		x.limitWrites() // what was allowed for an informational response may have run out
	}
	if x.call.Answered != nil {
		x.call.Answered()
	}
	if resp.StatusCode == http.StatusSwitchingProtocols {
		return x.tunnel(resp)
	}
	if resp.Body == http.NoBody {
		x.release(!resp.Close)
		x.writeHead(resp)
		return nil
	}
	if err := x.relayBody(resp); err != nil {
		return err
	}
	if len(resp.Trailer) > 0 {
		// A response that is still buffered would get a length, and so lose its trailer.
		_ = http.NewResponseController(x.w).Flush()
		for name, values := range resp.Trailer {
			x.w.Header()[http.TrailerPrefix+name] = values
		}
	}
	return nil
}

// readHead returns the final response, having relayed the informational ones.
func (x *exchange) readHead() (*http.Response, error) {
	x.conn.allowance = maxHeaderBytes
	for {
		resp, err := x.readResponse()
		switch {
		case err != nil && x.conn.allowance <= 0:
			return nil, errHeaderTooLarge
		case err != nil:
			return nil, err
		case resp.StatusCode < http.StatusContinue:
			return nil, fmt.Errorf("invalid status %d", resp.StatusCode)
		case resp.StatusCode >= http.StatusOK, resp.StatusCode == http.StatusSwitchingProtocols:
			x.conn.allowance, x.conn.patience = unlimited, statedPatience(resp.Header)
			x.settleExpect(resp)
			return resp, nil
		}
		x.inform(resp)
	}
}

// settleExpect ends the wait for 100 Continue. A target that has begun to answer
// well, and has not finished, may be waiting for the body, so the caller is asked for it.
func (x *exchange) settleExpect(resp *http.Response) {
	if x.upload == nil {
		return
	}
	accepted := resp.StatusCode >= http.StatusOK && resp.StatusCode < http.StatusMultipleChoices
	unfinished := resp.ContentLength < 0 || resp.ContentLength > int64(x.conn.reader.Buffered())
	if accepted && unfinished && resp.Body != http.NoBody {
		x.inform(&http.Response{StatusCode: http.StatusContinue, Header: http.Header{}})
	}
	x.upload.decide(false)
}

func (x *exchange) inform(resp *http.Response) {
	u := x.upload
	awaited := u != nil && u.proceed != nil && !u.continued
	// Until 100 Continue is out, the upload may make the server write its own at any moment.
	if (resp.StatusCode == http.StatusContinue) != awaited {
		return
	}
	if x.r.ProtoAtLeast(1, 1) {
		x.limitWrites()
		removeHopByHop(resp.Header)
		if x.call.EditResponse != nil {
			x.call.EditResponse(resp.StatusCode, resp.Header)
		}
		header := x.w.Header()
		own := maps.Clone(header)
		addHeader(header, resp.Header)
		x.w.WriteHeader(resp.StatusCode)
		clear(header)
		maps.Copy(header, own)
	}
	if awaited {
		u.continued = true
		u.decide(true)
	}
}

func (x *exchange) writeHead(resp *http.Response) {
	keepEndToEnd(resp)
	if x.call.EditResponse != nil {
		x.call.EditResponse(resp.StatusCode, resp.Header)
	}
	header := x.w.Header()
	addHeader(header, resp.Header)
	if _, typed := header["Content-Type"]; !typed {
		header["Content-Type"] = nil // or the server would guess one
	}
	if len(resp.Trailer) > 0 {
		header.Set("Trailer", fieldNames(resp.Trailer))
	}
	if x.upload != nil && !x.upload.drained.Load() {
		_ = http.NewResponseController(x.w).EnableFullDuplex()
		x.closeCaller()
	}
	x.result.Status = resp.StatusCode
	x.w.WriteHeader(resp.StatusCode)
}

// relayBody sends each piece on as it arrives. The last is left to the server,
// which sends it when the handler returns.
func (x *exchange) relayBody(resp *http.Response) error {
	control := http.NewResponseController(x.w)
	// A stream's header goes out at once. Any other waits for the first piece, so that a failure until then gets a proper answer.
	if resp.ContentLength < 0 {
		x.writeHead(resp)
		if x.conn.reader.Buffered() == 0 {
			x.limitWrites()
			_ = control.Flush() // a failure shows at the next write
		}
	}
	for first := true; ; first = false {
		n, readErr := resp.Body.Read(x.buffer)
		last := errors.Is(readErr, io.EOF)
		if readErr != nil && !last && n == 0 {
			return x.blame(readErr)
		}
		if last {
			x.release(!resp.Close)
		}
		mayBlock := !last || n > smallBody
		if due := first && mayBlock; due || x.call.Silence > 0 {
			x.limitWrites()
		}
		if x.result.Status == 0 {
			x.writeHead(resp)
		}
		n, err := x.w.Write(x.buffer[:n])
		x.result.BytesOut += int64(n)
		if err == nil && !last {
			if err = control.Flush(); errors.Is(err, http.ErrNotSupported) {
				err = nil
			}
		}
		switch {
		case err != nil:
			return x.interrupted(ErrCallerGone, err)
		case last:
			return nil
		case readErr != nil:
			return x.blame(readErr)
		}
	}
}

// limitWrites keeps a caller who does not read from holding the pod beyond the deadline.
func (x *exchange) limitWrites() {
	if deadline := within(x.call.Silence, x.deadline); !deadline.IsZero() {
		x.writesLimited = http.NewResponseController(x.w).SetWriteDeadline(deadline) == nil
	}
}
