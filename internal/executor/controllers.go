package executor

import (
	"context"
)

// addControllers registers all that the leader does.
func (e *executor) addControllers(ctx context.Context) error {
	for _, add := range []func(context.Context) error{
		e.openMeter,
		e.addTenants,
		e.addDomains,
		e.addFunctions,
		e.addUnserved,
		e.addHTTPTriggers,
		e.addTriggers,
		e.addSummaries,
		e.addMetrics,
		e.addFaultMetrics,
	} {
		if err := add(ctx); err != nil {
			return err
		}
	}
	return nil
}
