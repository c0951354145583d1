package storage

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/protocol/usage"
	"lodge.dev/lodge/internal/storage/bucket"
	"lodge.dev/lodge/internal/storage/service"
)

const (
	// A record's key is usageFolder + <day>/<hour>.<source>.json.gz, in UTC.
	dayLayout    = "2006-01-02/"
	hourLayout   = dayLayout + "15"
	recordSuffix = ".json.gz"

	maxRecordBytes  = 128 << 20
	concurrentReads = 4
	// maxRemembered bounds the sequences that save reading a record before replacing it.
	maxRemembered = 1024
	// replaceAttempts is for copies of one source's record that several replicas store at once.
	replaceAttempts = 5
)

var validSource = regexp.MustCompile(`^[a-z0-9-]{1,100}$`)

// records keeps usage records in the bucket.
type records struct {
	bucket *bucket.Bucket
	// shared is true if other replicas write records too.
	shared bool

	// mu is held through a write, so that checking a sequence and storing are one step.
	mu        sync.Mutex
	sequences map[string]int64
}

func (s *server) storeUsage(w http.ResponseWriter, r *http.Request) error {
	var record usage.Record
	switch err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxRecordBytes)).Decode(&record); {
	case err != nil:
		return service.BadRequest("read usage record: %v", err)
	case record.Version != usage.FormatVersion:
		return service.BadRequest("the record has format %d; this storage writes %d", record.Version, usage.FormatVersion)
	case !validSource.MatchString(record.Source), record.Hour.IsZero(), !record.Hour.Equal(record.Hour.Truncate(time.Hour)):
		return service.BadRequest("a record needs a source and a whole hour")
	}
	return s.records.put(r.Context(), record)
}

func (s *server) reportUsage(w http.ResponseWriter, r *http.Request) error {
	if err := s.requireOperator(r); err != nil {
		return err
	}
	values := r.URL.Query()
	query := usage.Query{Tenant: values.Get("tenant"), Until: time.Now()}
	for name, t := range map[string]*time.Time{"since": &query.Since, "until": &query.Until} {
		if text := values.Get(name); text != "" && t.UnmarshalText([]byte(text)) != nil {
			return service.BadRequest("%s must be a time such as 2026-01-31T00:00:00Z, not %.100q", name, text)
		}
	}
	if query.Until.Before(query.Since) {
		return service.BadRequest("since is after until")
	}
	report, err := s.records.report(r.Context(), query)
	if err != nil {
		return err
	}
	return service.WriteJSON(w, report)
}

// put stores a record, unless a later one from its source is there.
func (rs *records) put(ctx context.Context, record usage.Record) error {
	var packed bytes.Buffer
	zip := gzip.NewWriter(&packed)
	if err := json.NewEncoder(zip).Encode(record); err != nil {
		return err
	}
	if err := zip.Close(); err != nil {
		return err
	}
	key := usageFolder + record.Hour.UTC().Format(hourLayout) + "." + record.Source + recordSuffix
	if rs.shared {
		return rs.replace(ctx, key, record.Sequence, packed.Bytes())
	}

	rs.mu.Lock()
	defer rs.mu.Unlock()
	sequence, known := rs.sequences[key]
	if !known {
		var err error
		if sequence, _, err = rs.stored(ctx, key); err != nil {
			return err
		}
	}
	if record.Sequence <= sequence {
		return nil
	}
	delete(rs.sequences, key) // a failed write may yet have happened
	if err := rs.bucket.Put(ctx, key, &packed); err != nil {
		return fmt.Errorf("store usage record: %w", err)
	}
	if len(rs.sequences) >= maxRemembered {
		clear(rs.sequences)
	}
	rs.sequences[key] = record.Sequence
	return nil
}

// replace has S3 make one step of checking a sequence and storing.
func (rs *records) replace(ctx context.Context, key string, sequence int64, packed []byte) error {
	for attempt := 1; ; attempt++ {
		stored, version, err := rs.stored(ctx, key)
		if err != nil || sequence <= stored {
			return err
		}
		if err = rs.bucket.Replace(ctx, key, version, packed); err == nil {
			return nil
		} else if !errors.Is(err, bucket.ErrChanged) || attempt == replaceAttempts {
			return fmt.Errorf("store usage record: %w", err)
		}
	}
}

// stored gives a record that is absent or damaged sequence 0, so that it is replaced.
func (rs *records) stored(ctx context.Context, key string) (sequence int64, version string, err error) {
	record, version, err := rs.get(ctx, key)
	if bucket.IsNotFound(err) || problem.As(err) != nil {
		err = nil
	}
	return record.Sequence, version, err
}

// get returns a Problem for a record that it cannot understand: a bill without it would be silently wrong.
func (rs *records) get(ctx context.Context, key string) (record usage.Record, version string, err error) {
	object, err := rs.bucket.Get(ctx, key)
	if err != nil {
		return usage.Record{}, "", err
	}
	defer object.Close()
	packed, err := io.ReadAll(object)
	if err != nil {
		return usage.Record{}, "", fmt.Errorf("read usage record: %w", err)
	}
	if record, err = unpack(packed); err != nil {
		record, err = usage.Record{}, problem.New(http.StatusInternalServerError, lodgev1.ReasonStorageFailed, "usage record %s cannot be read: %v", key, err)
	}
	return record, bucket.VersionOf(object), err
}

func unpack(packed []byte) (record usage.Record, err error) {
	zip, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return record, err
	}
	// Only reading to the end verifies the checksum.
	text, err := io.ReadAll(io.LimitReader(zip, maxRecordBytes+1))
	if err != nil {
		return record, err
	}
	if err = json.Unmarshal(text, &record); err == nil && record.Version != usage.FormatVersion {
		err = fmt.Errorf("it has format %d, not %d", record.Version, usage.FormatVersion)
	}
	return record, err
}

// report adds up the hours that overlap the query.
func (rs *records) report(ctx context.Context, query usage.Query) (usage.Report, error) {
	since := query.Since.UTC().Truncate(time.Hour)
	until := query.Until.UTC().Add(time.Hour - 1).Truncate(time.Hour)
	keys, err := rs.keys(ctx, since, until)
	if err != nil {
		return usage.Report{}, fmt.Errorf("list usage records: %w", err)
	}

	var mu sync.Mutex
	sums := usage.Sums{}
	readers, ctx := errgroup.WithContext(ctx)
	readers.SetLimit(concurrentReads)
	for _, key := range keys {
		readers.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			record, _, err := rs.get(ctx, key)
			mu.Lock()
			defer mu.Unlock()
			for _, row := range record.Rows {
				if query.Tenant == "" || row.Tenant == query.Tenant {
					sums.Add(usage.Key{Function: row.Function}, row.Counts)
				}
			}
			return err
		})
	}
	if err := readers.Wait(); err != nil {
		return usage.Report{}, err
	}
	return usage.Report{Since: since, Until: until, Rows: sums.Rows()}, nil
}

func (rs *records) keys(ctx context.Context, since, until time.Time) ([]string, error) {
	var keys []string
	for folder, err := range rs.bucket.Children(ctx, usageFolder) {
		if err != nil {
			return nil, err
		}
		day, err := time.Parse(dayLayout, strings.TrimPrefix(folder.Key, usageFolder))
		if err != nil || !day.Before(until) || !day.AddDate(0, 0, 1).After(since) {
			continue
		}
		for object, err := range rs.bucket.Below(ctx, folder.Key) {
			if err != nil {
				return nil, err
			}
			stamp, _, _ := strings.Cut(strings.TrimPrefix(object.Key, usageFolder), ".")
			hour, err := time.Parse(hourLayout, stamp)
			if err == nil && strings.HasSuffix(object.Key, recordSuffix) && !hour.Before(since) && hour.Before(until) {
				keys = append(keys, object.Key)
			}
		}
	}
	return keys, nil
}
