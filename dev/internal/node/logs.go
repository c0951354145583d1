package node

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"k8s.io/client-go/util/cert"

	"lodge.dev/lodge/dev/internal/podlog"
	"lodge.dev/lodge/internal/base/ops"
	"lodge.dev/lodge/internal/local/port"
)

// serveLogs serves the part of the kubelet's API behind kubectl logs, to holders of the cluster's client certificate.
func (n *Node) serveLogs(ctx context.Context) (*net.TCPAddr, error) {
	certificate, err := tls.LoadX509KeyPair(n.PKI.Server.Cert, n.PKI.Server.Key)
	if err != nil {
		return nil, err
	}
	clients, err := cert.NewPool(n.PKI.CA)
	if err != nil {
		return nil, err
	}
	listener, err := tls.Listen("tcp4", port.Address(0), &tls.Config{
		Certificates: []tls.Certificate{certificate}, ClientCAs: clients, ClientAuth: tls.RequireAndVerifyClientCert,
	})
	if err != nil {
		return nil, err
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /containerLogs/{namespace}/{pod}/{container}", n.containerLogs)
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "lodge-dev's node serves logs only: its pods are processes of this host, and their ports are in the annotation lodge.dev/ports", http.StatusNotImplemented)
	})
	n.running.Go(func() {
		if err := ops.Serve(ctx, ops.NewServer(mux), listener, 0); err != nil && ctx.Err() == nil {
			n.Log.Error("logs are no longer served", "error", err)
		}
	})
	return listener.Addr().(*net.TCPAddr), nil
}

func (n *Node) containerLogs(w http.ResponseWriter, r *http.Request) {
	p := n.find(r.PathValue("namespace"), r.PathValue("pod"))
	if p == nil {
		http.Error(w, fmt.Sprintf("pod %q does not exist", r.PathValue("pod")), http.StatusNotFound)
		return
	}
	log, err := p.log(r.PathValue("container"), r.FormValue("previous") == "true")
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	w.Header().Set("Content-Type", "text/plain")
	_ = log.Copy(r.Context(), flusher{w}, logOptions(r.URL.Query())) // fails only when the reader has left
}

// logOptions reads a query that the API server has validated.
func logOptions(query url.Values) podlog.Options {
	number := func(name string) *int64 {
		if n, err := strconv.ParseInt(query.Get(name), 10, 64); err == nil {
			return &n
		}
		return nil
	}
	options := podlog.Options{
		Follow: query.Get("follow") == "true", Timestamps: query.Get("timestamps") == "true",
		TailLines: number("tailLines"), LimitBytes: number("limitBytes"),
	}
	options.Since, _ = time.Parse(time.RFC3339, query.Get("sinceTime"))
	if ago := number("sinceSeconds"); ago != nil {
		options.Since = time.Now().Add(-seconds(ago))
	}
	return options
}

func (p *pod) log(name string, previous bool) (*podlog.Log, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, c := range slices.Concat(p.inits, p.apps) {
		switch {
		case c.spec.Name != name:
		case previous && c.previousLog == nil:
			return nil, fmt.Errorf("previous terminated container %q in pod %q not found", name, p.obj.Name)
		case previous:
			return c.previousLog, nil
		case c.log != nil:
			return c.log, nil
		case terminal(p.obj):
			return nil, fmt.Errorf("the log of container %q in pod %q ended with the lodge-dev that ran it", name, p.obj.Name)
		default:
			return nil, fmt.Errorf("container %q in pod %q is waiting to start: %s", name, p.obj.Name, c.status.State.Waiting.Reason)
		}
	}
	return nil, fmt.Errorf("container %q is not valid for pod %q", name, p.obj.Name)
}

// flusher sends each write at once.
type flusher struct{ w http.ResponseWriter }

func (f flusher) Write(p []byte) (int, error) {
	n, err := f.w.Write(p)
	if err != nil {
		return n, err
	}
	return n, http.NewResponseController(f.w).Flush()
}
