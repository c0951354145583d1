package stack

import (
	"context"
	"encoding/json"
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
	err := wait.PollUntilContextCancel(ctx, 50*time.Millisecond, true, func(ctx context.Context) (bool, error) {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.Storage.URL(Archives)+stock.PathDatabase, nil)
		if err != nil {
			return false, err
		}
		response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
		if err != nil {
			return false, err
		}
		defer response.Body.Close()
		var state stock.Database
		err = json.NewDecoder(response.Body).Decode(&state)
		return state.Problem == nil || state.Problem.Reason != lodgev1.ReasonDatabaseAway, err
	})
	if err != nil {
		return fmt.Errorf("wait for storage's database: %w", err)
	}
	return nil
}
