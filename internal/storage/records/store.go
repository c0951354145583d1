// Package records keeps usage records in the bucket, and adds them up with the help of an index in the database.
//
// The bucket is the truth. The index notes the version of each record that it has, and is
// believed for a day only after a listing of that day's folder has shown the same versions.
// So nothing depends on a write reaching the index: whatever it has missed, through a crash,
// an outage, another replica or the operator's hand, is put in first or read from the records.
package records

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"regexp"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/protocol/usage"
	"lodge.dev/lodge/internal/storage/bucket"
	"lodge.dev/lodge/internal/storage/database"
	"lodge.dev/lodge/internal/storage/service"
)

const (
	// A record's name is <day>/<hour>.<source>.json.gz, in UTC.
	dayLayout    = "2006-01-02/"
	hourLayout   = dayLayout + "15"
	recordSuffix = ".json.gz"

	// MaxBytes bounds a record's JSON.
	MaxBytes = 128 << 20
	// maxRemembered bounds the sequences that save reading a record before replacing it.
	maxRemembered = 1024
	// replaceAttempts is for copies of one source's record that several replicas store at once.
	replaceAttempts = 5

	// concurrentReads and concurrentQueries are for all reports together. The queue needs SQLite's other readers.
	concurrentReads   = 4
	concurrentQueries = 2
)

var validSource = regexp.MustCompile(`^[a-z0-9-]{1,100}$`)

// Config configures a Store.
type Config struct {
	Bucket *bucket.Bucket
	// Folder comes before each record's name.
	Folder string
	// Shared is true if other replicas write records too.
	Shared bool
	// DB may be off or away. Reports then read the records.
	DB  *database.DB
	Log *slog.Logger
}

// Store is safe for concurrent use.
type Store struct {
	config  Config
	backlog *backlog
	// indexing is held for one record at a time, which bounds memory, and what other writes to SQLite wait for.
	indexing, reads, queries *semaphore.Weighted

	// mu is held through a write, so that checking a sequence and storing are one step.
	mu        sync.Mutex
	sequences map[string]int64
}

// New returns a Store. Until it is run, only reports fill the index.
func New(config Config) *Store {
	return &Store{
		config: config, backlog: newBacklog(), sequences: map[string]int64{},
		indexing: semaphore.NewWeighted(1), reads: semaphore.NewWeighted(concurrentReads), queries: semaphore.NewWeighted(concurrentQueries),
	}
}

// Put stores a record, unless a later one from its source is there. It does not wait for the index.
func (s *Store) Put(ctx context.Context, record usage.Record) error {
	name, err := nameOf(record)
	if err != nil {
		return err
	}
	// Even a write that fails may have happened.
	defer s.backlog.add(name)
	return s.put(ctx, s.config.Folder+name, record)
}

// nameOf refuses a record that cannot be stored.
func nameOf(record usage.Record) (string, error) {
	switch {
	case record.Version != usage.FormatVersion:
		return "", service.BadRequest("the record has format %d; this storage writes %d", record.Version, usage.FormatVersion)
	case !validSource.MatchString(record.Source), record.Hour.IsZero(), !record.Hour.Equal(record.Hour.Truncate(time.Hour)):
		return "", service.BadRequest("a record needs a source and a whole hour")
	}
	return record.Hour.UTC().Format(hourLayout) + "." + record.Source + recordSuffix, nil
}

func pack(record usage.Record) (*bytes.Buffer, error) {
	var text, packed bytes.Buffer
	if err := json.NewEncoder(&text).Encode(record); err != nil {
		return nil, err
	}
	// It could not be read again, and every tenant in it would lose its usage.
	if text.Len() > MaxBytes {
		return nil, service.BadRequest("the usage record would have more than %d bytes", MaxBytes)
	}
	zip := gzip.NewWriter(&packed)
	if _, err := text.WriteTo(zip); err != nil {
		return nil, err
	}
	return &packed, zip.Close()
}

func (s *Store) put(ctx context.Context, key string, record usage.Record) error {
	packed, err := pack(record)
	if err != nil {
		return err
	}
	if s.config.Shared {
		return s.replace(ctx, key, record.Sequence, packed.Bytes())
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	sequence, known := s.sequences[key]
	if !known {
		if sequence, _, err = s.stored(ctx, key); err != nil {
			return err
		}
	}
	if record.Sequence <= sequence {
		return nil
	}
	delete(s.sequences, key) // a failed write may yet have happened
	if err := s.config.Bucket.Put(ctx, key, packed); err != nil {
		return fmt.Errorf("store usage record: %w", err)
	}
	if len(s.sequences) >= maxRemembered {
		clear(s.sequences)
	}
	s.sequences[key] = record.Sequence
	return nil
}

// replace has S3 make one step of checking a sequence and storing.
func (s *Store) replace(ctx context.Context, key string, sequence int64, packed []byte) error {
	for attempt := 1; ; attempt++ {
		stored, version, err := s.stored(ctx, key)
		if err != nil || sequence <= stored {
			return err
		}
		if err = s.config.Bucket.Replace(ctx, key, version, packed); err == nil {
			return nil
		} else if !errors.Is(err, bucket.ErrChanged) || attempt == replaceAttempts {
			return fmt.Errorf("store usage record: %w", err)
		}
	}
}

// stored gives a record that is absent or damaged sequence 0, so that it is replaced.
func (s *Store) stored(ctx context.Context, key string) (sequence int64, version string, err error) {
	found, err := s.get(ctx, key)
	if bucket.IsNotFound(err) || problem.As(err) != nil {
		err = nil
	}
	return found.Sequence, found.version, err
}

// fetched is a record as it was in the bucket.
type fetched struct {
	usage.Record
	version string
	written time.Time
}

// get returns a Problem for a record that it cannot understand: a bill without it would be silently wrong.
func (s *Store) get(ctx context.Context, key string) (fetched, error) {
	object, err := s.config.Bucket.Get(ctx, key)
	if err != nil {
		return fetched{}, err
	}
	defer object.Close()
	packed, err := io.ReadAll(object)
	if err != nil {
		return fetched{}, fmt.Errorf("read usage record: %w", err)
	}
	record, err := unpack(packed)
	if err != nil {
		record, err = usage.Record{}, problem.New(http.StatusInternalServerError, lodgev1.ReasonStorageFailed, "usage record %s cannot be read: %v", key, err)
	}
	return fetched{record, s.config.Bucket.VersionOf(object), object.ModTime()}, err
}

func unpack(packed []byte) (record usage.Record, err error) {
	zip, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return record, err
	}
	// Only reading to the end verifies the checksum.
	text, err := io.ReadAll(io.LimitReader(zip, MaxBytes+1))
	if err != nil {
		return record, err
	}
	if err = json.Unmarshal(text, &record); err == nil && record.Version != usage.FormatVersion {
		err = fmt.Errorf("it has format %d, not %d", record.Version, usage.FormatVersion)
	}
	return record, err
}
