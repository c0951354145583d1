package backup

import (
	"encoding/json"
	"fmt"
	"io"
)

// Decoded JSON can take fifty times its bytes, so maxEntryBytes alone would let a crafted file exhaust the memory.
const (
	// maxObjectBytes has room for the largest object that etcd takes, with every byte escaped.
	maxObjectBytes = 16 << 20
	// maxRows is more than an entry has room for of the shortest row that Lodge writes.
	maxRows = maxEntryBytes / 80
)

func loadObject(size int64, body io.Reader, into any) error {
	if size > maxObjectBytes {
		return fmt.Errorf("it has more than %d bytes", maxObjectBytes)
	}
	return json.NewDecoder(body).Decode(into)
}

// loadRows counts an entry's rows before it makes room for them.
func loadRows(size int64, body io.Reader, into any) error {
	if size > maxEntryBytes {
		return fmt.Errorf("it has more than %d bytes", maxEntryBytes)
	}
	text := make([]byte, size)
	if _, err := io.ReadFull(body, text); err != nil {
		return err
	}
	// A row and its comma take two bytes at least.
	if size > 2*maxRows {
		var counted struct{ Rows fewRows }
		if err := json.Unmarshal(text, &counted); err != nil {
			return err
		}
	}
	return json.Unmarshal(text, into)
}

// fewRows keeps nothing, and refuses more than maxRows.
type fewRows struct{}

func (*fewRows) UnmarshalJSON(text []byte) error {
	var rows []struct{}
	if err := json.Unmarshal(text, &rows); err != nil {
		return err
	}
	if len(rows) > maxRows {
		return fmt.Errorf("it has more than %d rows", maxRows)
	}
	return nil
}
