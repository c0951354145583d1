// Package logs reads a function's logs: the history that storage keeps, and the output of the pods that it has now.
//
// The pods are read too so that no line is late, and so that there is something to read without storage or the executor.
// A line that both have is reported once.
package logs

import (
	"context"
	"errors"
	"slices"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/internal/client/cluster"
	"lodge.dev/lodge/internal/client/gateway"
	"lodge.dev/lodge/internal/protocol/journal"
	"lodge.dev/lodge/internal/protocol/manage"
)

// Options select the output.
type Options struct {
	// Function without a name selects the history of all of the namespace's functions.
	Function client.ObjectKey
	// Tail is how many of the last lines to show, of the history and of each running container, or all if negative.
	Tail int64
	// Query has the filters. Its function, package and paging are not for the caller to set.
	Query   journal.Query
	Gateway gateway.Location
	// Frugal is for a server, where a follower costs others: it looks for pods less often, and reads fewer at once.
	Frugal bool
	// Report gets the events, one at a time.
	Report func(Event)
}

type reader struct {
	Options
	cluster *cluster.Cluster
	matches func(*journal.Line) bool
	// history is nil if it cannot be read.
	history *history
	// following is set by [Follow], and awaited if the history was away then and may come back.
	following, awaited bool
	// failures are those last reported.
	failures []Event

	mu     sync.Mutex
	merger *merger
}

// begin finds the function and its pods. The function is nil for all of a namespace's,
// and for one that is not found, which may still have a history.
func begin(ctx context.Context, c *cluster.Cluster, opts Options) (r *reader, fn *fissionv1.Function, streams []stream, err error) {
	r = &reader{Options: opts, cluster: c, merger: newMerger()}
	// A deploy names the package after its function.
	r.Query.Function, r.Query.Package = opts.Function.Name, opts.Function.Name
	if _, err := journal.ParseQuery(r.Query.Values()); err != nil {
		return nil, nil, nil, manage.Invalidf("%v", err)
	}
	if r.matches, err = r.Query.Filter(); err != nil || r.Function.Name == "" {
		return r, nil, nil, err
	}
	fn, err = r.function(ctx)
	if _, gone := errors.AsType[notFound](err); gone {
		return r, nil, nil, nil
	}
	if err != nil {
		return nil, nil, nil, err
	}
	r.Query.Package = fn.Spec.Package.PackageRef.Name
	streams, err = r.streams(ctx, fn)
	r.merger.know(streams)
	return r, fn, streams, err
}

// Read reports what has been logged, oldest first, and then what has gone wrong.
// A function that has been deleted has its history reported, and is then an error.
func Read(ctx context.Context, c *cluster.Cluster, opts Options) error {
	r, fn, streams, err := begin(ctx, c, opts)
	if err != nil {
		return err
	}
	// A tail is known only when both sources have been read.
	var stored, live []Line
	fromHistory, fromPods := r.reportStored, r.reportLive
	if r.Tail >= 0 {
		fromHistory = func(line Line) { stored = append(stored, line) }
		fromPods = func(line Line) { live = append(live, line) }
	}
	if err := r.readHistory(ctx, fn, fromHistory); err != nil {
		return err
	}
	var faults []error
	for _, s := range streams {
		faults = append(faults, r.copy(ctx, s, r.past(s), fromPods))
	}
	for _, line := range r.merger.tail(stored, live, r.Tail) {
		r.reportLine(line)
	}
	if fn == nil {
		return r.absence()
	}
	if failed := r.reportFailures(ctx, fn); len(streams) == 0 && !failed && !r.merger.shown && fn.Status.SharedPods == 0 {
		r.report(NoPod{fn.Name})
	}
	return errors.Join(faults...)
}

// notFound is the error of a function that does not exist.
type notFound struct {
	client.ObjectKey
	hasHistory bool
}

func (e notFound) Error() string { return e.Unwrap().Error() }

func (e notFound) Unwrap() error {
	p := cluster.NoFunction(e.ObjectKey)
	if e.hasHistory {
		p.Detail += "; the lines above are from before it was deleted"
	}
	return p
}

// absence is the error for having found no function, unless none was asked for.
func (r *reader) absence() error {
	if r.Function.Name == "" {
		return nil
	}
	return notFound{r.Function, r.merger.shown}
}

func (r *reader) function(ctx context.Context) (*fissionv1.Function, error) {
	var fn fissionv1.Function
	err := r.cluster.Get(ctx, r.Function, &fn)
	if apierrors.IsNotFound(err) {
		err = notFound{ObjectKey: r.Function}
	}
	return &fn, err
}

// wants reports whether lines of a kind were asked for.
func (r *reader) wants(kind journal.Kind) bool {
	return len(r.Query.Kinds) == 0 || slices.Contains(r.Query.Kinds, kind)
}

func (r *reader) reportStored(line Line) { r.reportFrom(fromStorage, line) }
func (r *reader) reportLive(line Line)   { r.reportFrom(fromPod, line) }

func (r *reader) reportFrom(from source, line Line) {
	r.mu.Lock()
	isNew := r.merger.isNew(from, &line)
	r.mu.Unlock()
	if isNew {
		r.reportLine(line)
	}
}

func (r *reader) reportLine(line Line) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.Report(r.merger.show(line))
}

func (r *reader) report(event Event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.Report(event)
}
