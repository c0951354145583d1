package queue

import (
	"context"
	"testing"
	"testing/synctest"
)

func TestPumpIsBounded(t *testing.T) {
	tests := map[string]struct{ bytes, want int }{
		"by its limit": {1, 10},
		"by bytes":     {maxHeldBytes / 4, 4},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				ctx, cancel := context.WithCancel(t.Context())
				taken, finish := make(chan struct{}, 100), make(chan struct{})
				go Pump(ctx, Subscription{}, 10, func() (*Job, error) {
					taken <- struct{}{}
					return &Job{Bytes: tt.bytes, Run: func() error { <-finish; return nil }}, nil
				})
				if synctest.Wait(); len(taken) != tt.want {
					t.Errorf("took %d, want %d", len(taken), tt.want)
				}
				finish <- struct{}{}
				if synctest.Wait(); len(taken) != tt.want+1 {
					t.Errorf("took %d after one had finished, want %d", len(taken), tt.want+1)
				}
				cancel()
				close(finish)
			})
		})
	}
}
