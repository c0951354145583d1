package timer

import (
	"context"
	"crypto/rand"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// The ConfigMap that holds the mark, in Lodge's namespace, and its keys.
const (
	markName   = "lodge-timers"
	keyThrough = "firedThrough"
	keyBy      = "firedBy"
)

// mark is the time through which timers have fired. It moves by compare-and-swap,
// so it also holds between a leader and one that has yet to learn of its deposal.
type mark struct {
	api  client.Client
	key  client.ObjectKey
	self string

	// stored is nil when it must be read again.
	stored *corev1.ConfigMap
	// others is the latest mark that another process has set.
	others time.Time
}

func newMark(api client.Client, namespace string) *mark {
	return &mark{api: api, key: client.ObjectKey{Namespace: namespace, Name: markName}, self: rand.Text()}
}

// raise claims the occurrences up to through, but for those up to the time that it returns, which are others'.
func (m *mark) raise(ctx context.Context, through time.Time) (others time.Time, err error) {
	stored := m.stored
	m.stored = nil
	if stored == nil {
		stored = &corev1.ConfigMap{}
		if err := m.api.Get(ctx, m.key, stored); err != nil {
			return others, fmt.Errorf("read the timers' mark: %w", err)
		}
	}
	// An empty or damaged mark is the zero time. Stopping every timer over it would do more harm.
	present, _ := time.Parse(time.RFC3339, stored.Data[keyThrough])
	if stored.Data[keyBy] != m.self && present.After(m.others) {
		m.others = present
	}
	if !through.After(present) {
		return m.others, nil
	}
	stored.Data = map[string]string{keyThrough: through.UTC().Format(time.RFC3339), keyBy: m.self}
	if err := m.api.Update(ctx, stored); err != nil {
		return others, fmt.Errorf("raise the timers' mark: %w", err)
	}
	m.stored = stored
	return m.others, nil
}
