// Command probe is a runtime that does nearly nothing, for the chaos tests and the benchmark.
//
// Its "code" is one word. Code that starts with "broken" does not load, and code
// that starts with "slow" takes three seconds to. Each answer is the line
// "CODE POD PEAK", where PEAK is the most calls that the pod has had at once.
// The query sleep=DURATION delays the answer, and exit=1 ends the process.
// With note=KEY it counts the call under that key, and the query "notes" returns each key's count and first time.
// After block=1 it accepts connections and does nothing else, like a blocked event loop.
package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"log"
	"net/http"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"time"
)

type probe struct {
	pod string
	// prefix is the answer up to the peak, once code has been loaded.
	prefix        atomic.Pointer[string]
	running, peak atomic.Int64
	blocked       atomic.Bool
	notes         notes
}

func main() {
	p := &probe{notes: notes{keys: map[string]note{}}}
	// As a container's first process it gets no default handler.
	stop := make(chan os.Signal, 1)
	signal.Notify(stop, syscall.SIGTERM)
	go func() {
		<-stop
		p.stayIfBlocked()
		os.Exit(0)
	}()

	p.pod, _ = os.Hostname()
	if code := os.Getenv("PROBE_CODE"); code != "" {
		p.prefix.Store(new(code + " " + p.pod + " "))
	}
	server := &http.Server{Addr: cmp.Or(os.Getenv("PROBE_ADDRESS"), ":8888"), Handler: p}
	log.Fatal(server.ListenAndServe())
}

func (p *probe) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.URL.RawQuery == "block=1" {
		p.blocked.Store(true)
	}
	p.stayIfBlocked()
	if r.URL.Path == "/v2/specialize" {
		if err := p.load(r.Body); err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
		}
		return
	}
	prefix := p.prefix.Load()
	if prefix == nil {
		http.Error(w, "no code has been loaded", http.StatusInternalServerError)
		return
	}
	if r.URL.RawQuery == "notes" {
		p.notes.write(w)
		return
	}
	running := p.running.Add(1)
	for peak := p.peak.Load(); running > peak && !p.peak.CompareAndSwap(peak, running); {
		peak = p.peak.Load()
	}
	p.work(r)
	p.running.Add(-1)
	_, _ = io.WriteString(w, *prefix+strconv.FormatInt(p.peak.Load(), 10))
}

func (p *probe) stayIfBlocked() {
	if p.blocked.Load() {
		select {}
	}
}

func (p *probe) load(body io.Reader) error {
	var request struct{ Filepath string }
	if err := json.NewDecoder(body).Decode(&request); err != nil {
		return err
	}
	content, err := os.ReadFile(request.Filepath)
	if err != nil {
		return err
	}
	code := strings.TrimSpace(string(content))
	if strings.HasPrefix(code, "broken") {
		return errors.New("this code is broken")
	}
	if strings.HasPrefix(code, "slow") {
		time.Sleep(3 * time.Second)
	}
	if !p.prefix.CompareAndSwap(nil, new(code+" "+p.pod+" ")) {
		return errors.New("code has been loaded already")
	}
	return nil
}

func (p *probe) work(r *http.Request) {
	_, _ = io.Copy(io.Discard, r.Body)
	if r.URL.RawQuery == "" {
		return
	}
	query := r.URL.Query()
	if query.Has("note") {
		p.notes.add(query.Get("note"))
	}
	if query.Has("exit") {
		os.Exit(1)
	}
	if delay, err := time.ParseDuration(query.Get("sleep")); err == nil {
		select {
		case <-time.After(delay):
		case <-r.Context().Done():
		}
	}
}
