package executor

import (
	"context"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/internal/base/kube"
	"lodge.dev/lodge/internal/protocol/usage"
)

// openMeter prepares the meter of cold starts and pod time.
func (e *executor) openMeter(ctx context.Context) error {
	functions, err := kube.NewView(ctx, e.manager.GetCache(), &fissionv1.Function{})
	if err != nil {
		return err
	}
	e.meter = usage.NewMeter(usage.Config{
		Component: "executor",
		Sink:      usage.StorageSink(e.StorageMesh, e.tls),
		Log:       e.Log,
		Exists: func(fn usage.Function) bool {
			tenant, _ := e.directory.Lookup(fn.Tenant)
			_, exists := functions.Get(fn.Tenant, fn.Name)
			known := exists || fn.Name == ""
			return tenant.UID == fn.TenantUID && known
		},
		Plan: func(fn usage.Function) string {
			if tenant, _ := e.directory.Lookup(fn.Tenant); tenant.UID == fn.TenantUID {
				return tenant.Plan.Name
			}
			return ""
		},
	})
	e.metrics.MustRegister(e.meter)
	return nil
}

// runManager runs the controllers. The meter outlasts them, so that it stores
// their last counts without holding up the next leader.
func (e *executor) runManager(ctx context.Context) error {
	metering, stop := context.WithCancel(context.WithoutCancel(ctx))
	stored := make(chan struct{})
	go func() {
		defer close(stored)
		e.meter.Run(metering)
	}()
	defer func() {
		stop()
		<-stored
	}()
	return e.manager.Start(ctx)
}
