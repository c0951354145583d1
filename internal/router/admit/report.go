package admit

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
)

const (
	// Path is where a router's mesh port takes reports.
	Path = "/lodge/v1/admitted"

	// A report that is not delivered within sendTimeout is dropped: it would be of no more use.
	sendTimeout    = time.Second
	maxReportBytes = 8 << 20
)

type report struct {
	Router   string         `json:"router"`
	Sequence uint64         `json:"sequence"`
	Tenants  []tenantReport `json:"tenants"`
}

type tenantReport struct {
	Name string    `json:"name"`
	UID  types.UID `json:"uid"`
	// Admitted counts since the last report.
	Admitted int `json:"admitted"`
	InFlight int `json:"inFlight"`
}

// Run reports to the mesh addresses that peers returns, until ctx ends.
func (l *Limiter) Run(ctx context.Context, transport http.RoundTripper, peers func() []string) {
	var sending sync.WaitGroup
	defer sending.Wait()
	for {
		select {
		case <-ctx.Done():
			return
		case <-l.woken:
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(Interval):
		}
		next := l.report()
		if len(next.Tenants) == 0 {
			continue
		}
		body, _ := json.Marshal(next) // strings and integers always encode
		for _, peer := range peers() {
			sending.Go(func() { send(ctx, transport, peer, body) })
		}
	}
}

func send(ctx context.Context, transport http.RoundTripper, peer string, body []byte) {
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, "https://"+peer+Path, bytes.NewReader(body))
	if err != nil {
		return
	}
	if resp, err := transport.RoundTrip(req); err == nil {
		resp.Body.Close()
	}
}

// report returns what peers have not been told. An account stays listed until they know that it is idle.
func (l *Limiter) report() report {
	l.busyMu.Lock()
	busy := l.busy
	l.busy = nil
	l.sequence++
	next := report{Router: l.id, Sequence: l.sequence}
	l.busyMu.Unlock()

	now := l.now()
	for _, a := range busy {
		a.mu.Lock()
		if a.admitted > 0 || a.inFlight != a.reportedInFlight || now.Sub(a.reported) >= refresh {
			next.Tenants = append(next.Tenants, tenantReport{Name: a.name, UID: a.uid, Admitted: a.admitted, InFlight: a.inFlight})
			a.admitted, a.reportedInFlight, a.reported = 0, a.inFlight, now
		}
		if a.listed = a.inFlight > 0; a.listed {
			l.enlist(a)
		}
		a.mu.Unlock()
	}
	return next
}

// ServeHTTP takes a peer's report.
func (l *Limiter) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var got report
	if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxReportBytes)).Decode(&got); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	l.hear(got)
	w.WriteHeader(http.StatusNoContent)
}

func (l *Limiter) hear(got report) {
	if got.Router == l.id {
		return // the address of a router that died is now ours
	}
	for _, item := range got.Tenants {
		tenant, ok := l.lookup(item.Name)
		if !ok || tenant.UID != item.UID {
			continue
		}
		a, now := l.lock(tenant), l.now()
		a.bucket.fill(now, tenant.Plan.CallsPerSecond, tenant.Plan.Burst)
		a.bucket.charge(item.Admitted)
		if a.peers == nil {
			a.peers = map[string]peerLoad{}
		}
		if got.Sequence > a.peers[got.Router].sequence {
			a.peers[got.Router] = peerLoad{inFlight: item.InFlight, sequence: got.Sequence, heard: now}
		}
		a.mu.Unlock()
	}
}
