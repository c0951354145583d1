package web

import (
	"context"
	"errors"
	"time"

	"lodge.dev/lodge/internal/protocol/manage"
)

// patience is how long a page waits for its panels. One that takes longer is drawn as
// loading, and the script asks for the page again with the parameter "wait".
const patience = 1500 * time.Millisecond

var errSlow = errors.New("the panel is still loading")

// panel is a part of a page that loads beside the others, and fails alone. Its methods wait for it.
type panel[T any] struct {
	done    chan struct{}
	value   T
	failure *failure
	slow    bool
}

func load[T any](v *visit, in manage.Request[T]) *panel[T] {
	return loadWith(v, func(ctx context.Context) (T, error) { return manage.Call(ctx, v.api, in) })
}

// loadAll loads every page of a list that is known to be short.
func loadAll[T any](v *visit, in interface {
	manage.Request[manage.Page[T]]
	Paged() *manage.Paging
}) *panel[[]T] {
	in.Paged().Limit = manage.MaxPageItems
	return loadWith(v, func(ctx context.Context) ([]T, error) { return manage.All(ctx, v.api, in) })
}

func loadWith[T any](v *visit, read func(context.Context) (T, error)) *panel[T] {
	p := &panel[T]{done: make(chan struct{})}
	go func() {
		defer close(p.done)
		value, err := read(v.reads)
		switch {
		case err == nil:
			p.value = value
		case v.reads.Err() != nil:
			p.slow = true
		default:
			p.failure = v.explain(err)
		}
	}()
	return p
}

// OK reports whether the panel has its value.
func (p *panel[T]) OK() bool { return p.Failure() == nil && !p.slow }

// Value is zero unless the panel is OK.
func (p *panel[T]) Value() T {
	<-p.done
	return p.value
}

// Failure is nil for a panel that is OK or still loading.
func (p *panel[T]) Failure() *failure {
	<-p.done
	return p.failure
}
