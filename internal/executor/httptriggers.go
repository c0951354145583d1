package executor

import (
	"context"

	"lodge.dev/lodge/internal/executor/trigger/httptrigger"
)

func (e *executor) addHTTPTriggers(ctx context.Context) error {
	return httptrigger.Setup(ctx, e.manager, httptrigger.Options{Directory: e.directory, Status: e.status, SharedHost: e.SharedHost})
}
