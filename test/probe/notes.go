package main

import (
	"encoding/json"
	"io"
	"sync"
	"time"
)

// maxNotes bounds the keys that are remembered.
const maxNotes = 1 << 20

// notes are the calls that came with each key.
type notes struct {
	mu   sync.Mutex
	keys map[string]note
}

type note struct {
	Calls int
	First time.Time
}

func (n *notes) add(key string) {
	now := time.Now()
	n.mu.Lock()
	defer n.mu.Unlock()
	seen, known := n.keys[key]
	if !known {
		seen.First = now
	}
	if seen.Calls++; known || len(n.keys) < maxNotes {
		n.keys[key] = seen
	}
}

func (n *notes) write(w io.Writer) {
	n.mu.Lock()
	text, _ := json.Marshal(n.keys) // it has only numbers and times
	n.mu.Unlock()
	_, _ = w.Write(text)
}
