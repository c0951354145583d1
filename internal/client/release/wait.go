package release

import (
	"context"
	"errors"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/client/cluster"
	"lodge.dev/lodge/internal/model/releases"
)

// settle is how long a fault must stand that may be older than the rollback. New code leaves a Function's generation alone.
const settle = 4 * time.Second

// notLive is a failure that the tenant's own objects explain.
type notLive struct{ error }

// awaitLive waits until the restored function has loaded and nothing older answers, and returns the version that it is.
func (r *rollback) awaitLive(ctx context.Context) (serving string, err error) {
	var faultySince time.Time
	err = cluster.Await(ctx, func(ctx context.Context) error {
		fn, err := reread(ctx, r.Cluster, r.now.fn)
		if err == nil && r.now.pkg != nil {
			_, err = reread(ctx, r.Cluster, r.now.pkg)
		}
		if err != nil {
			return err
		}
		ready, loaded := cluster.Current(fn, lodgev1.ConditionReady), cluster.Current(fn, lodgev1.ConditionLoaded)
		if ready == nil || loaded == nil {
			return cluster.Pending("%w", notLive{fmt.Errorf("the executor has not reported on %s", fn.Name)})
		}
		aboutOurCode := fn.Status.Code == r.code
		faulty := ready.Status == metav1.ConditionFalse && ready.Reason != lodgev1.ReasonUnschedulable
		if !faulty || faultySince.IsZero() {
			faultySince = time.Now()
		}
		refused := faulty && aboutOurCode && loaded.Status == metav1.ConditionFalse && fn.Status.Revision != r.was.fn.Status.Revision
		switch {
		case refused, time.Since(faultySince) > settle:
			return notLive{errors.New(cluster.Cause(ready))}
		case aboutOurCode && ready.Reason == lodgev1.ReasonLive:
			serving, err = r.versionOf(ctx, fn)
			return err
		default:
			return cluster.Pending("%w", notLive{fmt.Errorf("%s is not live: %s", fn.Name, cluster.Cause(ready))})
		}
	})
	return serving, err
}

// versionOf returns the version that a live Function is, once that is published. It returns none if none will be.
func (r *rollback) versionOf(ctx context.Context, fn *fissionv1.Function) (string, error) {
	if !releases.Automatic(fn) || cluster.Current(fn, lodgev1.ConditionVersioned) != nil {
		return "", nil
	}
	var v fissionv1.FunctionVersion
	err := r.Get(ctx, client.ObjectKey{Namespace: fn.Namespace, Name: fn.Status.Version}, &v)
	// A version that Fission's CLI has published has the digest of its source.
	if restored := v.Name == r.newest || releases.Matches(fn, r.code, &v); err != nil || !restored {
		return "", cluster.Pending("the executor has not published the new version of %s", fn.Name)
	}
	return v.Name, nil
}
