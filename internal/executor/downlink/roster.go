package downlink

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"lodge.dev/lodge/internal/executor/ledger"
	"lodge.dev/lodge/internal/protocol/lease"
)

// The roster's keys. Each router is "v1.router.<id>: <address>".
const (
	termKey      = "v1.term"
	routerPrefix = "v1.router."
)

const rosterTimeout = 3 * time.Second

var errDeposed = errors.New("another executor has taken over the roster")

// roster stores the routers that may hold slots, for the next leader.
//
// A router is stored before it is granted anything. Each leader begins by
// writing its own term, so a deposed one cannot add a router unseen.
type roster struct {
	client client.Client
	key    client.ObjectKey
	ledger *ledger.Ledger
	term   string

	// mu is held from the check that a router is stored until it has joined, so that it is not removed in between.
	mu sync.Mutex
	// stored has only routers that are certainly stored; unsure says that there may be more.
	stored map[string]string
	unsure bool
}

func newRoster(c client.Client, namespace string, ledger *ledger.Ledger) *roster {
	return &roster{client: c, key: client.ObjectKey{Namespace: namespace, Name: lease.RosterName}, ledger: ledger, term: rand.Text()}
}

// open begins the term and opens the Ledger.
func (r *roster) open(ctx context.Context) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	var object corev1.ConfigMap
	if err := r.client.Get(ctx, r.key, &object); err != nil {
		return fmt.Errorf("read roster of routers: %w", err)
	}
	r.stored = map[string]string{}
	var routers []lease.Router
	for key, address := range object.Data {
		if id, ok := strings.CutPrefix(key, routerPrefix); ok {
			r.stored[id] = address
			routers = append(routers, lease.Router{ID: id, Address: address})
		}
	}
	if err := r.write(ctx, &object, r.stored); err != nil {
		return err
	}
	r.ledger.Open(routers)
	return nil
}

// join stores a router unless it is stored, so a known one can reconnect while the API server is away.
func (r *roster) join(ctx context.Context, d lease.Declaration) (*ledger.Session, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if _, ok := r.stored[d.Router.ID]; !ok {
		if err := r.store(ctx, append(r.ledger.Roster(), d.Router)); err != nil {
			return nil, err
		}
	}
	return r.ledger.Join(d)
}

// prune removes the routers that the Ledger has done with.
func (r *roster) prune(ctx context.Context) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.store(ctx, r.ledger.Roster())
}

func (r *roster) store(ctx context.Context, routers []lease.Router) error {
	want := make(map[string]string, len(routers))
	for _, router := range routers {
		want[router.ID] = router.Address
	}
	if !r.unsure && maps.Equal(want, r.stored) {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, rosterTimeout)
	defer cancel()
	var object corev1.ConfigMap
	if err := r.client.Get(ctx, r.key, &object); err != nil {
		return fmt.Errorf("read roster of routers: %w", err)
	}
	if term := object.Data[termKey]; term != "" && term != r.term {
		return errDeposed
	}
	// A write that seems to fail may have happened.
	maps.DeleteFunc(r.stored, func(id, _ string) bool { _, stays := want[id]; return !stays })
	r.unsure = true
	if err := r.write(ctx, &object, want); err != nil {
		return err
	}
	r.stored, r.unsure = want, false
	return nil
}

func (r *roster) write(ctx context.Context, object *corev1.ConfigMap, routers map[string]string) error {
	object.Data = map[string]string{termKey: r.term}
	for id, address := range routers {
		object.Data[routerPrefix+id] = address
	}
	if err := r.client.Update(ctx, object); err != nil {
		return fmt.Errorf("write roster of routers: %w", err)
	}
	return nil
}
