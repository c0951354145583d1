package intake

import (
	"context"
	"net/http"
	"os"
	"testing"
	"testing/synctest"

	"github.com/google/go-cmp/cmp"

	"lodge.dev/lodge/internal/base/problem"
)

func TestBudgetKeepsRoomForSmallDeploys(t *testing.T) {
	b := newBudget("disk", "deploy", 320, 800)
	for i, step := range []struct {
		tenant string
		bytes  int64
		want   int
	}{
		{"a", 321, http.StatusRequestEntityTooLarge},
		{"a", 320, 0},
		{"a", 1, http.StatusTooManyRequests},
		{"b", 280, 0},
		{"c", 11, http.StatusTooManyRequests},
		{"c", 10, 0},
		{"c", 1, http.StatusTooManyRequests},
	} {
		got := 0
		if refusal := problem.As(b.take(step.tenant, step.bytes)); refusal != nil {
			got = refusal.Status
		}
		if got != step.want {
			t.Errorf("step %d: got %d, want %d", i, got, step.want)
		}
	}
}

func TestHoldLeavesNothing(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	in := New()
	hold := in.Hold("a")
	upload(t, hold, []byte("code"))
	if err := hold.Memory(5); err != nil {
		t.Fatal(err)
	}
	if names, err := os.ReadDir(dir); err != nil || len(names) > 0 || in.disk.sum != 4 {
		t.Errorf("while it is held: the files %v, %d bytes, %v", names, in.disk.sum, err)
	}
	hold.Close()
	if in.disk.sum+in.memory.sum != 0 || len(in.disk.held)+len(in.memory.held) != 0 {
		t.Errorf("afterwards: %v on disk and %v in memory", in.disk.held, in.memory.held)
	}
}

func TestTurnsGoRoundTheTenants(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		line, finish, started := newTurns(1), make(chan struct{}), make(chan string, 9)
		impatient, giveUp := context.WithCancel(t.Context())
		for _, tenant := range []string{"a", "a", "a", "gone", "b", "c"} {
			ctx := t.Context()
			if tenant == "gone" {
				ctx = impatient
			}
			go func() {
				if done, err := line.await(ctx, tenant); err == nil {
					started <- tenant
					<-finish
					done()
				}
			}()
			synctest.Wait()
		}
		giveUp()
		synctest.Wait()
		var got []string
		for range 5 {
			got = append(got, <-started)
			finish <- struct{}{}
		}
		if want := []string{"a", "b", "c", "a", "a"}; !cmp.Equal(got, want) {
			t.Errorf("the turns were %v, want %v", got, want)
		}
	})
}
