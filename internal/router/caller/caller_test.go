package caller

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestOneQuestionServesMany(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := newAnswers[string](time.Minute)
		var asked atomic.Int32
		ask := func(context.Context) (string, error) {
			time.Sleep(time.Second)
			if asked.Add(1) == 1 {
				return "", errors.New("away")
			}
			return "acme", nil
		}
		if _, err := a.get(t.Context(), "key", ask); err == nil {
			t.Error("a failed question gave an answer")
		}
		for range 2 {
			var callers sync.WaitGroup
			for range 100 {
				callers.Go(func() {
					if got, err := a.get(t.Context(), "key", ask); got != "acme" {
						t.Errorf("answer = %q, %v", got, err)
					}
				})
			}
			callers.Wait()
		}
		time.Sleep(2 * time.Minute)
		if _, _ = a.get(t.Context(), "key", ask); asked.Load() != 3 {
			t.Errorf("%d questions, want the failed one, one for all, and one after expiry", asked.Load())
		}
	})
}

func TestQuestionsAreBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := newAnswers[string](time.Minute)
		var (
			asked   atomic.Int32
			callers sync.WaitGroup
		)
		for i := range 2000 {
			callers.Go(func() {
				_, _ = a.get(t.Context(), fmt.Sprint(i), func(context.Context) (string, error) { asked.Add(1); return "", nil })
			})
		}
		callers.Wait()
		if most := int32(questionBurst + questionRate*questionTimeout.Seconds()); asked.Load() > most || asked.Load() < questionBurst {
			t.Errorf("%d questions, want at most %d", asked.Load(), most)
		}
	})
}
