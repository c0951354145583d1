package signin

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/utils/lru"

	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/protocol/account"
	"lodge.dev/lodge/internal/protocol/manage"
)

const (
	// keepIdentity is counted from the question, so it is how late a revocation can be.
	keepIdentity = 2 * time.Second
	// keepRefusal could be for ever, but for a database that is restored.
	keepRefusal = time.Minute
	// keepStamp is how often made-up secrets can cause a question, all of them together.
	keepStamp = time.Second

	rememberedSecrets = 20_000
	questionsAtOnce   = 16
)

// verifier asks storage who holds a secret, as seldom as it can. A secret without storage's stamp
// is refused here, so strangers take no turn and no room from those who have a real one.
type verifier struct {
	accounts account.Client
	now      func() time.Time
	turns    chan struct{}
	marks    atomic.Pointer[account.Marks]

	mu          sync.Mutex
	latestStamp *question[account.Marks]
	// questions has the latest *question[manage.Identity] for each secret's digest.
	questions *lru.Cache
}

// question is shared by all who need its answer, and none of them can cancel it.
type question[T any] struct {
	asked  time.Time
	done   chan struct{}
	answer T
	err    error
}

func ask[T any](now time.Time, find func(context.Context) (T, error)) *question[T] {
	q := &question[T]{asked: now, done: make(chan struct{})}
	go func() {
		defer close(q.done)
		ctx, cancel := context.WithTimeout(context.Background(), askTimeout)
		defer cancel()
		q.answer, q.err = find(ctx)
	}()
	return q
}

func (q *question[T]) await(ctx context.Context) (none T, _ error) {
	select {
	case <-q.done:
		return q.answer, q.err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}

// failure is nil until there is one.
func (q *question[T]) failure() error {
	select {
	case <-q.done:
		return q.err
	default:
		return nil
	}
}

func newVerifier(accounts account.Client) *verifier {
	return &verifier{accounts: accounts, now: time.Now, turns: make(chan struct{}, questionsAtOnce), questions: lru.New(rememberedSecrets)}
}

func isRefusal(err error) bool {
	p := problem.As(err)
	return p != nil && p.Status == http.StatusUnauthorized
}

func (v *verifier) verify(ctx context.Context, secret string) (manage.Identity, error) {
	if err := v.requireStamp(ctx, secret); err != nil {
		return manage.Identity{}, err
	}
	return v.questionOf(secret).await(ctx)
}

func (v *verifier) requireStamp(ctx context.Context, secret string) error {
	kind := account.KindOf(secret)
	if kind == "" {
		return kind.Refusal()
	}
	if known := v.marks.Load(); known != nil && known.Cover(secret) {
		return nil
	}
	// There is no stamp yet, the database is a new one, or the token has just been restored.
	v.mu.Lock()
	if now := v.now(); v.latestStamp == nil || now.Sub(v.latestStamp.asked) >= keepStamp {
		v.latestStamp = ask(now, v.accounts.Marks)
	}
	q := v.latestStamp
	v.mu.Unlock()
	marks, err := q.await(ctx)
	if err != nil {
		return err
	}
	if v.marks.Store(&marks); !marks.Cover(secret) {
		return kind.Refusal()
	}
	return nil
}

func (v *verifier) questionOf(secret string) *question[manage.Identity] {
	key, now := sha256.Sum256([]byte(secret)), v.now()
	v.mu.Lock()
	defer v.mu.Unlock()
	if known, ok := v.questions.Get(key); ok {
		q := known.(*question[manage.Identity])
		switch age, err := now.Sub(q.asked), q.failure(); {
		case err == nil && age < keepIdentity, isRefusal(err) && age < keepRefusal:
			return q
		}
	}
	q := ask(now, func(ctx context.Context) (manage.Identity, error) {
		select {
		case v.turns <- struct{}{}:
			defer func() { <-v.turns }()
			return v.accounts.Verify(ctx, secret)
		case <-ctx.Done():
			return manage.Identity{}, fmt.Errorf("wait to ask storage: %w", ctx.Err())
		}
	})
	v.questions.Add(key, q)
	return q
}

// refuse makes this replica refuse a secret at once.
func (v *verifier) refuse(secret string, refusal error) {
	q := &question[manage.Identity]{asked: v.now(), done: make(chan struct{}), err: refusal}
	close(q.done)
	v.mu.Lock()
	defer v.mu.Unlock()
	v.questions.Add(sha256.Sum256([]byte(secret)), q)
}
