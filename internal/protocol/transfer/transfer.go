// Package transfer is how the operator takes what storage holds out for a backup, and puts it back.
//
// Every import can be repeated: it adds what is missing, and counts nothing twice.
package transfer

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"lodge.dev/lodge/internal/protocol/usage"
)

// The paths are on storage's archive port. Each takes an [Owner] as ?tenant= and ?uid=.
const (
	// Path answers a GET with an [Info].
	Path = "/v1/backup"
	// PathRows answers a GET with the [Page] that follows ?after=, and takes a PUT of one, which it answers with a [Receipt].
	PathRows = Path + "/rows"
	// PathArchive has the archive ?id=, for GET, HEAD and PUT.
	PathArchive = Path + "/archive"
	// PathRecords answers a GET with the names of the usage records, and takes a POST of a [Rekeying].
	PathRecords = Path + "/records"
	// PathRecord answers a GET with the usage record ?name=, and takes a PUT of a [Usage].
	PathRecord = Path + "/record"
)

// MaxBytes bounds a request's JSON. It has room for the largest usage record.
const MaxBytes = 160 << 20

// Owner is a tenant. The zero Owner is the operator, whose usage records are everyone's.
type Owner struct {
	Tenant string
	UID    types.UID
}

// Info describes a storage.
type Info struct {
	// URL is where pods reach it.
	URL string `json:"url"`
	// Database is false where there is none, and so no row.
	Database bool `json:"database"`
	// MaxArchiveBytes is the size of the largest archive that it takes.
	MaxArchiveBytes int64 `json:"maxArchiveBytes"`
	// Tables are those that it exports and imports.
	Tables []string `json:"tables"`
}

// TableSubscriptions has the places of triggers in topics.
const TableSubscriptions = "subscriptions"

// Page is some of an owner's rows of one table. No row names its owner.
type Page struct {
	Table string            `json:"table,omitempty"`
	Rows  []json.RawMessage `json:"rows"`
	// Next is empty on the last page.
	Next string `json:"next,omitempty"`
	// Events is on the last page from a storage that has no table of events. It counts those that are left out.
	Events int64 `json:"events,omitempty"`
}

// Retrigger gives the rows of [TableSubscriptions] their triggers' new UIDs, and drops those whose trigger has none.
func (p *Page) Retrigger(successor func(types.UID) types.UID) error {
	var kept []json.RawMessage
	for _, encoded := range p.Rows {
		var row map[string]json.RawMessage
		var old types.UID
		if err := errors.Join(json.Unmarshal(encoded, &row), json.Unmarshal(row["trigger"], &old)); err != nil {
			return fmt.Errorf("read a subscription: %w", err)
		}
		if uid := successor(old); uid != "" {
			row["trigger"], _ = json.Marshal(uid) // strings, and what has been decoded, always encode
			encoded, _ = json.Marshal(row)
			kept = append(kept, encoded)
		}
	}
	p.Rows = kept
	return nil
}

// Receipt answers the import of a page.
type Receipt struct {
	// Notes tell of the rows that gave way to ones which were there.
	Notes []string `json:"notes,omitempty"`
}

// Move is the change of a tenant's UID in a restore.
type Move struct {
	From types.UID `json:"from"`
	To   types.UID `json:"to"`
}

// Usage is a record as it was exported, with the moves of its tenants by name.
type Usage struct {
	Record usage.Record    `json:"record"`
	Moves  map[string]Move `json:"moves"`
}

// Rekeying moves the usage that storage has from after a backup, as it does where the bucket has outlived the cluster.
type Rekeying struct {
	Since time.Time       `json:"since"`
	Moves map[string]Move `json:"moves"`
}
