package canary

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"golang.org/x/sync/errgroup"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/internal/protocol/tally"
)

const countTimeout = 5 * time.Second

// counts asks every router how the new function's calls through the trigger have gone.
func (r *reconciler) counts(ctx context.Context, routers []string, canary *fissionv1.CanaryConfig) ([]fissionv1.RouterCount, error) {
	ctx, cancel := context.WithTimeout(ctx, countTimeout)
	defer cancel()
	counts := make([]fissionv1.RouterCount, len(routers))
	var asking errgroup.Group
	for i, router := range routers {
		asking.Go(func() error {
			answer, err := r.ask(ctx, "https://"+router+tally.Path(canary.Namespace, canary.Spec.Trigger))
			if err != nil {
				return fmt.Errorf("read counts of router %s: %w", router, err)
			}
			count := answer.Functions[canary.Spec.NewFunction]
			counts[i] = fissionv1.RouterCount{Router: answer.Epoch, Calls: count.Calls, Errors: count.Errors}
			return nil
		})
	}
	return counts, asking.Wait()
}

func (r *reconciler) ask(ctx context.Context, address string) (answer tally.Tally, err error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return answer, err
	}
	resp, err := r.mesh.Do(req)
	if err != nil {
		return answer, err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return answer, fmt.Errorf("it answered %s", resp.Status)
	}
	err = json.NewDecoder(resp.Body).Decode(&answer)
	return answer, err
}
