package storage

import (
	"cmp"
	"context"
	"net/http"
	"strings"
	"sync"
	"time"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
)

// For each owner, so many uploads run at once and so many more wait.
const (
	runningUploads = 4
	waitingUploads = 64
)

// inventory knows Lodge's own archives, and how much each owner has stored or
// is storing. The bucket is the truth; this is read from it now and then.
type inventory struct {
	mu       sync.Mutex
	archives map[string]entry
	accounts map[string]*account
	// writing counts the claims on each id. Their bytes are in the account already.
	writing map[string]int
}

type entry struct {
	size int64
	// stored is when this process stored it, or zero.
	stored time.Time
	// touched is the last upload or download, or when this process first saw the archive.
	touched time.Time
	// orphaned is when pruning first found it unused since then, or zero.
	orphaned time.Time
}

type account struct {
	// bytes includes what unfinished uploads have written.
	bytes   int64
	uploads int
	turns   chan struct{}
}

func newInventory() *inventory {
	return &inventory{archives: map[string]entry{}, accounts: map[string]*account{}, writing: map[string]int{}}
}

// update brings the ids that start with prefix in line with a list that was begun at asOf.
// Other replicas write to the bucket too, and so may the last process after this one has started.
func (inv *inventory) update(prefix string, found map[string]listed, asOf time.Time) {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	for id, e := range inv.archives {
		if _, exists := found[id]; !exists && strings.HasPrefix(id, prefix) && e.stored.Before(asOf) {
			inv.credit(ownerOf(id), e.size)
			delete(inv.archives, id)
		}
	}
	for id, archive := range found {
		e, known := inv.archives[id]
		if inv.writing[id] > 0 || e.stored.After(asOf) {
			continue
		}
		if !known {
			e.touched = cmp.Or(archive.at, asOf)
		} else if archive.at.After(e.touched) {
			e.touched = archive.at
		}
		if archive.at.After(e.orphaned) {
			e.orphaned = time.Time{}
		}
		inv.credit(ownerOf(id), e.size-archive.size)
		e.size = archive.size
		inv.archives[id] = e
	}
}

// account needs mu held.
func (inv *inventory) account(owner string) *account {
	if inv.accounts[owner] == nil {
		inv.accounts[owner] = &account{turns: make(chan struct{}, runningUploads)}
	}
	return inv.accounts[owner]
}

// credit gives bytes back to an owner. It needs mu held.
func (inv *inventory) credit(owner string, bytes int64) {
	a := inv.account(owner)
	if a.bytes -= bytes; a.bytes == 0 && a.uploads == 0 {
		delete(inv.accounts, owner)
	}
}

// touch restarts an archive's grace period.
func (inv *inventory) touch(id string) {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	if e, ok := inv.archives[id]; ok {
		inv.archives[id] = entry{size: e.size, stored: e.stored, touched: time.Now()}
	}
}

func (inv *inventory) remove(id string) {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	inv.credit(ownerOf(id), inv.archives[id].size)
	delete(inv.archives, id)
}

// claim is the room that one upload has taken so far.
type claim struct {
	inv     *inventory
	id      string
	account *account
	limit   int64
	bytes   int64
}

// begin waits for the owner's turn to upload. The owner may hold limit bytes in all.
func (inv *inventory) begin(ctx context.Context, id string, limit int64) (*claim, error) {
	inv.mu.Lock()
	a := inv.account(ownerOf(id))
	if a.uploads >= runningUploads+waitingUploads {
		inv.mu.Unlock()
		p := problem.New(http.StatusTooManyRequests, lodgev1.ReasonLimitExceeded, "%d uploads are already under way", runningUploads+waitingUploads)
		p.Limit, p.RetryAfter = "uploads", 1
		return nil, p
	}
	a.uploads++
	inv.writing[id]++
	inv.mu.Unlock()

	c := &claim{inv: inv, id: id, account: a, limit: limit}
	select {
	case a.turns <- struct{}{}:
		return c, nil
	case <-ctx.Done():
		c.settle(false)
		return nil, ctx.Err()
	}
}

// fits reports whether so many more bytes are within the limit now.
func (c *claim) fits(bytes int64) bool {
	c.inv.mu.Lock()
	defer c.inv.mu.Unlock()
	return bytes <= c.room()
}

// grow takes more bytes, if they fit.
func (c *claim) grow(bytes int64) bool {
	c.inv.mu.Lock()
	defer c.inv.mu.Unlock()
	if bytes > c.room() {
		return false
	}
	c.bytes += bytes
	c.account.bytes += bytes
	return true
}

// replaces reports whether an archive with this id was there before the upload.
func (c *claim) replaces() bool {
	c.inv.mu.Lock()
	defer c.inv.mu.Unlock()
	_, exists := c.inv.archives[c.id]
	return exists
}

// room does not count an archive that this upload replaces. It needs mu held.
func (c *claim) room() int64 {
	return c.limit - (c.account.bytes - c.inv.archives[c.id].size)
}

// end gives up the turn, and the room too unless the archive was stored.
func (c *claim) end(stored bool) {
	<-c.account.turns
	c.settle(stored)
}

func (c *claim) settle(stored bool) {
	c.inv.mu.Lock()
	defer c.inv.mu.Unlock()
	freed := c.bytes
	if stored {
		freed = c.inv.archives[c.id].size
		c.inv.archives[c.id] = entry{size: c.bytes, stored: time.Now(), touched: time.Now()}
	}
	if c.inv.writing[c.id]--; c.inv.writing[c.id] == 0 {
		delete(c.inv.writing, c.id)
	}
	c.account.uploads--
	c.inv.credit(ownerOf(c.id), freed)
}
