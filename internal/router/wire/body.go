package wire

import (
	"errors"
	"io"
)

// Body is that of a message with a Content-Length. Like net/http's, it returns [io.EOF] with its last bytes.
type Body struct {
	From io.Reader
	Left int64
}

func (b *Body) Read(p []byte) (int, error) {
	if b.Left == 0 {
		return 0, io.EOF
	}
	n, err := b.From.Read(p[:min(int64(len(p)), b.Left)])
	switch b.Left -= int64(n); {
	case b.Left == 0:
		return n, io.EOF
	case errors.Is(err, io.EOF):
		return n, io.ErrUnexpectedEOF
	}
	return n, err
}

// Close leaves the rest to the connection's owner.
func (*Body) Close() error { return nil }
