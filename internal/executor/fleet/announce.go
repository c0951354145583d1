package fleet

import (
	"crypto/hmac"
	"encoding/json"
	"net"
	"net/http"
	"strconv"

	"lodge.dev/lodge/internal/protocol/fetcherapi"
)

const maxAnnouncementBytes = 4 << 10

// ServeHTTP takes a new fetcher's announcement, which saves waiting for the kubelet to report its address.
func (f *Fleet) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	var a fetcherapi.Announcement
	if err := json.NewDecoder(http.MaxBytesReader(w, req.Body, maxAnnouncementBytes)).Decode(&a); err != nil {
		http.Error(w, "not an announcement", http.StatusBadRequest)
		return
	}
	host, _, _ := net.SplitHostPort(req.RemoteAddr)
	if !net.ParseIP(host).IsLoopback() {
		// Only lodge-dev's node moves ports.
		a.RuntimePort, a.FetcherPort = fetcherapi.RuntimePort, fetcherapi.FetcherPort
	}

	f.mu.Lock()
	r := f.pods[a.Namespace][a.Name]
	known := r != nil && r.Target.Token != "" && hmac.Equal([]byte(a.Token), []byte(r.Target.Token))
	// A pod that no node has cannot be the one that speaks.
	if known && r.Phase == Starting && r.scheduled {
		if r.Target.Fetcher == "" {
			r.Target.Runtime = net.JoinHostPort(host, strconv.Itoa(a.RuntimePort))
			r.Target.Fetcher = net.JoinHostPort(host, strconv.Itoa(a.FetcherPort))
		}
		f.probe(r)
	}
	f.mu.Unlock()

	if !known {
		http.Error(w, "unknown pod or wrong token", http.StatusForbidden)
	}
}
