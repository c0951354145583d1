package function

import (
	"context"
	"sync"
	"time"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/internal/base/kube"
	"lodge.dev/lodge/internal/base/status"
	"lodge.dev/lodge/internal/protocol/lease"
)

const reporters = 8

// reportDelay keeps the API server from competing with a first call, and folds quick changes into one write.
const reportDelay = 25 * time.Millisecond

// reporter writes status apart from the reconcile, so that a slow API server delays no call.
type reporter struct {
	writer status.Writer
	loop   *kube.Loop[lease.Function]

	mu      sync.Mutex
	pending map[lease.Function]*report
}

// report is a status, and the state of the object that it was worked out from: fn, or the version for which fn stands.
type report struct {
	fn      *fissionv1.Function
	version *fissionv1.FunctionVersion
	status  fissionv1.FunctionStatus
}

func (r *report) store(ctx context.Context, writer status.Writer) error {
	if r.version != nil {
		return status.Update(ctx, writer, r.version, func(v *fissionv1.FunctionVersion) { v.Status = *r.status.DeepCopy() })
	}
	return status.Update(ctx, writer, r.fn, func(fn *fissionv1.Function) { fn.Status = *r.status.DeepCopy() })
}

func newReporter(writer status.Writer) *reporter {
	return &reporter{writer: writer, loop: kube.NewLoop("function-status", reporters, tenantOf), pending: map[lease.Function]*report{}}
}

// set replaces the function's unwritten report; nil withdraws it.
func (r *reporter) set(key lease.Function, next *report) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if next == nil {
		delete(r.pending, key)
		return
	}
	r.pending[key] = next
	r.loop.AddAfter(key, reportDelay)
}

func (r *reporter) write(ctx context.Context, key lease.Function) (time.Duration, error) {
	r.mu.Lock()
	next := r.pending[key]
	r.mu.Unlock()
	if next == nil {
		return 0, nil
	}
	if err := next.store(ctx, r.writer); err != nil {
		return 0, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.pending[key] == next {
		delete(r.pending, key)
	}
	return 0, nil
}
