package queue

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/internal/protocol/delivery"
)

// handOvers stands where a function's name would. Such a call carries the end of
// another to a router, which submits it under the destination's own policy.
const handOvers = ""

// lane is the calls of one function.
type lane struct {
	tenant   types.UID
	function string
}

// terms is the part of a call that is stored as JSON, and never changes.
type terms struct {
	// Request has no body here.
	Request  delivery.Request      `json:"request"`
	Policy   *fissionv1.Invocation `json:"policy,omitempty"`
	Depth    int                   `json:"depth,omitempty"`
	Once     bool                  `json:"once,omitempty"`
	HandOver *handOver             `json:"handOver,omitempty"`
}

// handOver is from a call's id to a function, which may have an alias or a version after a colon.
type handOver struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// call is a row of the table, as far as storing and delivering need it.
type call struct {
	lane
	terms
	id, version, requestID  string
	dedup                   sql.NullString
	accepted, firstDue, due time.Time
	attempts, cuts          int
	size                    int64
	claim                   string
	encoded, body           []byte
	// paused is how long its tenant could not run since it was first due.
	paused time.Duration
	// undecodable is why the stored terms cannot be read.
	undecodable error
}

func newCall(tenant types.UID, s delivery.Submission, h *handOver, now time.Time) (*call, error) {
	due := now.Add(s.Delay)
	c := &call{
		lane:  lane{tenant, s.Function},
		terms: terms{Request: s.Request, Policy: s.Policy, Depth: s.Depth, Once: s.Once, HandOver: h},
		id:    newID(now), version: s.Version, requestID: storable(s.RequestID),
		accepted: now, firstDue: due, due: due,
		body: s.Request.Body,
	}
	c.Request.Body = nil
	if s.DedupKey != "" {
		// A digest has one length, and no byte that a database refuses.
		digest := sha256.Sum256([]byte(string(tenant) + "/" + s.Function + "/" + s.DedupKey))
		c.dedup = sql.NullString{String: hex.EncodeToString(digest[:]), Valid: true}
	}
	var err error
	c.encoded, err = json.Marshal(c.terms)
	c.size = int64(len(c.encoded) + len(c.body))
	return c, err
}

// newID returns an id that cannot be guessed, and sorts by time.
func newID(now time.Time) string {
	var random [9]byte
	rand.Read(random[:])
	return fmt.Sprintf("%014x%x", now.UnixMicro(), random)
}

func (q *Queue) insert(ctx context.Context, tx *sql.Tx, calls ...*call) error {
	if len(calls) == 0 {
		return nil
	}
	p := q.params()
	values := make([]string, len(calls))
	for i, c := range calls {
		values[i] = "('queued'," + p.Add(string(c.tenant), c.id, c.function, c.due.UnixMicro(), c.firstDue.UnixMicro(), c.accepted.UnixMicro(),
			policyOf(c.Policy).maxAttempts, c.size, c.dedup, c.version, c.requestID, c.encoded, c.body) + ")"
	}
	_, err := tx.ExecContext(ctx, `INSERT INTO calls (state, tenant, id, function, due, first_due, accepted,
		max_attempts, size, dedup, version, request_id, terms, body) VALUES `+strings.Join(values, ","), p.Values...)
	return err
}
