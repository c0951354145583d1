package tenancy

import (
	"bytes"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"k8s.io/client-go/rest"
)

// Objects that Lodge should and should not be sent have these in their names.
const related, unrelated = "related-marker", "foreign-marker"

// wiretap records what the executor and the routers ask of the API server.
type wiretap struct {
	watches                  atomic.Int64
	sawRelated, sawUnrelated atomic.Bool

	mu       sync.Mutex
	requests []request
}

type request struct {
	method, path string
	status       int
}

func (w *wiretap) tap(config *rest.Config) *rest.Config {
	config = rest.CopyConfig(config)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return tapped{w, next} })
	return config
}

// in returns the requests so far that were about one namespace.
func (w *wiretap) in(namespace string) []request {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(w.requests), func(r request) bool { return !strings.Contains(r.path, "/namespaces/"+namespace+"/") })
}

type tapped struct {
	*wiretap
	next http.RoundTripper
}

func (t tapped) RoundTrip(r *http.Request) (*http.Response, error) {
	response, err := t.next.RoundTrip(r)
	if err != nil {
		return nil, err
	}
	t.mu.Lock()
	t.requests = append(t.requests, request{r.Method, r.URL.Path, response.StatusCode})
	t.mu.Unlock()
	body := &tappedBody{ReadCloser: response.Body, wiretap: t.wiretap, closed: func() {}}
	if r.URL.Query().Get("watch") == "true" {
		t.watches.Add(1)
		body.closed = sync.OnceFunc(func() { t.watches.Add(-1) })
	}
	response.Body = body
	return response, nil
}

type tappedBody struct {
	io.ReadCloser
	*wiretap
	closed func()
	// tail is the end of the last read, where a marker may have begun.
	tail []byte
}

func (b *tappedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	text := slices.Concat(b.tail, p[:n])
	b.sawRelated.CompareAndSwap(false, bytes.Contains(text, []byte(related)))
	b.sawUnrelated.CompareAndSwap(false, bytes.Contains(text, []byte(unrelated)))
	b.tail = text[max(0, len(text)-len(related)):]
	return n, err
}

func (b *tappedBody) Close() error {
	b.closed()
	return b.ReadCloser.Close()
}
