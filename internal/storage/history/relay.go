package history

import (
	"sync"

	"k8s.io/utils/lru"

	"lodge.dev/lodge/internal/protocol/journal"
)

const (
	relaySources = 1000
	relayCursors = 50_000
)

// relay remembers in the database's place, where there is none and lines only pass through to the exporter.
type relay struct {
	// mu makes one step of looking a batch up and noting it.
	mu                 sync.Mutex
	sequences, cursors *lru.Cache
}

func newRelay() *relay {
	return &relay{sequences: lru.New(relaySources), cursors: lru.New(relayCursors)}
}

func (s *Store) relaying() bool { return s.DB.Dialect == "" && s.Exporter != nil }

// pass hands a batch to the exporter, once.
func (s *Store) pass(batch journal.Batch) {
	if !s.relay.isNew(batch) {
		return
	}
	now := s.now()
	for _, bundle := range batch.Tenants {
		for i := range bundle.Lines {
			tidy(&bundle.Lines[i], now)
		}
		s.Exporter.offer(bundle.Namespace, bundle.Lines)
		for stream, cursor := range bundle.Cursors {
			s.relay.cursors.Add(streamKey(stream), cursor)
		}
	}
}

func (r *relay) isNew(batch journal.Batch) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	found, _ := r.sequences.Get(batch.Source)
	if last, known := found.(int64); known && batch.Sequence <= last {
		return false
	}
	r.sequences.Add(batch.Source, batch.Sequence)
	return true
}

func (r *relay) cursorsOf(streams []string) map[string]journal.Cursor {
	cursors := map[string]journal.Cursor{}
	for _, stream := range streams {
		found, _ := r.cursors.Get(streamKey(stream))
		if cursor, known := found.(journal.Cursor); known {
			cursors[stream] = cursor
		}
	}
	return cursors
}
