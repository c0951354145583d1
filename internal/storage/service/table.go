package service

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/json"
	"errors"

	"lodge.dev/lodge/internal/protocol/transfer"
	"lodge.dev/lodge/internal/storage/database"
)

// A page of a backup ends with the row that reaches either bound.
const (
	PageRows  = 200
	pageBytes = 4 << 20
)

var errPageFull = errors.New("the page is full")

// Table is one kind of row in a backup. Its rows are a stored format: a field keeps its name and meaning.
type Table struct {
	Name string
	// Export returns some of an owner's rows after a key, and the key to go on from. That is empty if no more follow.
	Export func(ctx context.Context, owner transfer.Owner, after string) (rows []json.RawMessage, next string, err error)
	Import Import
}

// Import adds the rows that the owner lacks, and no row of another's. Notes tell of those that gave way.
type Import func(ctx context.Context, owner transfer.Owner, rows []json.RawMessage) (notes []string, err error)

// ExportRows returns a page of a query that has the owner's UID as $1, the key after which it starts as $2, and its limit as $3.
// Fields returns where a row's columns go, the key first. More are the parameters from $4 on.
func ExportRows[Row any](ctx context.Context, db *database.DB, owner transfer.Owner, after, query string,
	fields func(*Row) (key *string, others []any), more ...any,
) (rows []json.RawMessage, next string, err error) {
	size := 0
	err = db.Each(ctx, func(found *sql.Rows) error {
		var row Row
		key, others := fields(&row)
		if err := found.Scan(append([]any{key}, others...)...); err != nil {
			return err
		}
		encoded, err := json.Marshal(row)
		if err != nil {
			return err
		}
		if rows, size = append(rows, encoded), size+len(encoded); len(rows) == PageRows || size >= pageBytes {
			next = *key
			return errPageFull
		}
		return nil
	}, query, append([]any{string(owner.UID), after, PageRows}, more...)...)
	if errors.Is(err, errPageFull) {
		err = nil
	}
	return rows, next, err
}

// DecodeRows refuses a field that it does not know, since a restore without it would be silently wrong.
func DecodeRows[Row any](encoded []json.RawMessage) ([]Row, error) {
	rows := make([]Row, len(encoded))
	for i, text := range encoded {
		decoder := json.NewDecoder(bytes.NewReader(text))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&rows[i]); err != nil {
			return nil, BadRequest("read row %d: %v", i+1, err)
		}
	}
	return rows, nil
}
