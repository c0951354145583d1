package intake

import "io"

// bodyCopies is how many times a body is in memory once it has been read, and parsed or encoded.
const bodyCopies = 4

// ReadAll reads a body into memory. It counts as it arrives and until the request ends, apart from what
// deploys hold. With an error come the bytes that had room.
func (h *Hold) ReadAll(body io.Reader) ([]byte, error) { return io.ReadAll(counted{h, body}) }

type counted struct {
	hold *Hold
	body io.Reader
}

func (c counted) Read(buffer []byte) (int, error) {
	n, err := c.body.Read(buffer)
	if n == 0 {
		return 0, err
	}
	bytes := bodyCopies * int64(n)
	if refusal := c.hold.intake.bodies.take(c.hold.tenant, bytes); refusal != nil {
		return 0, refusal
	}
	c.hold.bodies += bytes
	return n, err
}
