package stack

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/protocol/stock"
)

// AwaitDatabase waits until storage has migrated its database, or has found that it cannot.
// Storage is ready before that, since archives need no database, but tokens do.
func (s *Stack) AwaitDatabase(ctx context.Context) error {
	via := &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
	err := wait.PollUntilContextCancel(ctx, 50*time.Millisecond, true, func(ctx context.Context) (bool, error) {
		state, err := stock.AskDatabase(ctx, via, s.Storage.URL(Archives))
		return state.Problem == nil || state.Problem.Reason != lodgev1.ReasonDatabaseAway, err
	})
	if err != nil {
		return fmt.Errorf("wait for storage's database: %w", err)
	}
	return nil
}
