package uplink

import (
	"context"
	"fmt"
	"sync"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"lodge.dev/lodge/internal/protocol/lease"
)

const (
	// An informer backs off for up to 30 s after the API server was away; a new leader waits only 10 s.
	rewatchInterval = 500 * time.Millisecond
	// watchLife bounds how long a watch can be dead without anyone noticing.
	watchLife = 8 * time.Second
)

// leader is the last executor that was seen to lead.
type leader struct {
	mu       sync.Mutex
	identity lease.Leader
	replaced chan struct{}
}

// get returns the leader's mesh address, if one is known, and a channel that is closed when another leads.
func (l *leader) get() (string, <-chan struct{}) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.identity.Address(), l.replaced
}

func (l *leader) observe(election *coordinationv1.Lease) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if holder := lease.LeaderOf(election); holder != "" && holder != l.identity {
		close(l.replaced)
		l.identity, l.replaced = holder, make(chan struct{})
	}
}

// followLeader keeps c.leader current until ctx ends.
func (c *Client) followLeader(ctx context.Context) {
	var lastFault string
	for ctx.Err() == nil {
		if err := c.watchLease(ctx); err == nil {
			lastFault = ""
		} else if ctx.Err() == nil && err.Error() != lastFault {
			lastFault = err.Error()
			c.config.Log.Warn("cannot tell which executor leads; retrying", "error", err)
		}
		select {
		case <-time.After(rewatchInterval):
		case <-ctx.Done():
		}
	}
}

// watchLease returns when the watch ends, or falls silent: a leader renews its Lease every few seconds.
func (c *Client) watchLease(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	watchdog := time.AfterFunc(watchLife, cancel)
	defer watchdog.Stop()
	// Without a resource version, a watch begins with the present state.
	events, err := c.config.Client.Watch(ctx, &coordinationv1.LeaseList{},
		client.InNamespace(c.config.Namespace), client.MatchingFields{metav1.ObjectNameField: lease.LeaderLease})
	if err != nil {
		return fmt.Errorf("watch Lease %s: %w", lease.LeaderLease, err)
	}
	defer events.Stop()
	for {
		select {
		case event, open := <-events.ResultChan():
			if !open || event.Type == watch.Error {
				return nil
			}
			watchdog.Reset(watchLife)
			if election, ok := event.Object.(*coordinationv1.Lease); ok && election.Name == lease.LeaderLease {
				c.leader.observe(election)
			}
		case <-ctx.Done():
			return nil
		}
	}
}
