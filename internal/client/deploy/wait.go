package deploy

import (
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/code"
	"lodge.dev/lodge/internal/base/status"
	"lodge.dev/lodge/internal/cli/display"
	"lodge.dev/lodge/internal/client/cluster"
)

// settle is how long a fault must stand that is not plainly about the new code. The
// user may just have mended it, and the executor looks at Secrets only every 2 seconds.
const settle = 4 * time.Second

var errOvertaken = errors.New("another deploy has replaced this code")

func (d *deployment) requireReadyTenant() error {
	if ready := status.Ready(d.tenant); ready.Status == metav1.ConditionFalse {
		return fmt.Errorf("tenant %q is not ready: %s", d.Namespace, cluster.Cause(&ready))
	}
	return nil
}

// await is [cluster.Await], and says what it is waiting for whenever that changes.
func (d *deployment) await(ctx context.Context, check func(ctx context.Context, news func(string)) error) error {
	var last string
	return cluster.Await(ctx, func(ctx context.Context) error {
		return check(ctx, func(news string) {
			if news != last {
				last = news
				d.say("%s", news)
			}
		})
	})
}

func (d *deployment) unseen(kind string) error {
	return cluster.Pending("the executor has not reported on %s %q; see: lodge doctor %s", kind, d.Name, d.Namespace)
}

// awaitCode waits for the build, if there is one, and returns the digest of what will run.
func (d *deployment) awaitCode(ctx context.Context) (string, error) {
	if !d.build {
		return d.digest, nil
	}
	var digest string
	err := d.await(ctx, func(ctx context.Context, news func(string)) error {
		pkg := &fissionv1.Package{ObjectMeta: metav1.ObjectMeta{Namespace: d.Namespace, Name: d.Name}}
		if err := d.cluster.Refresh(ctx, pkg); err != nil {
			return err
		}
		if code.Digest(pkg.Spec.Source) != d.digest {
			return errOvertaken
		}
		ready := cluster.Current(pkg, lodgev1.ConditionReady)
		if ready == nil || (d.rebuild != "" && equality.Semantic.DeepEqual(pkg.Status, d.oldPackage)) {
			return d.unseen("package")
		}
		switch runnable, ok := code.Runnable(pkg); {
		case pkg.Status.BuildStatus == fissionv1.BuildSucceeded && ok:
			digest = code.Digest(runnable)
			return nil
		case pkg.Status.BuildStatus == fissionv1.BuildFailed && !cluster.Transient(ready.Reason):
			if log := pkg.Status.BuildLog; log != "" {
				d.say("%s", display.Indent("  | ", log))
			}
			return fmt.Errorf("the build of %s failed: %s", d.Name, cluster.Cause(ready))
		default:
			news("building: " + cluster.Cause(ready))
			return cluster.Pending("the build has not finished: %s", cluster.Cause(ready))
		}
	})
	return digest, err
}

// awaitLive waits until a runtime has loaded the code, and no older code answers.
func (d *deployment) awaitLive(ctx context.Context, digest string) error {
	var doubted time.Time
	return d.await(ctx, func(ctx context.Context, news func(string)) error {
		fn := &fissionv1.Function{ObjectMeta: metav1.ObjectMeta{Namespace: d.Namespace, Name: d.Name}}
		if err := d.cluster.Refresh(ctx, fn); err != nil {
			return err
		}
		ready, loaded := cluster.Current(fn, lodgev1.ConditionReady), cluster.Current(fn, lodgev1.ConditionLoaded)
		if ready == nil || loaded == nil {
			return d.unseen("function")
		}
		// New code, a new image and a reload leave the Function's generation alone.
		newRevision := fn.Status.Revision != d.oldFunction.Revision
		current := fn.Status.Code == digest && (newRevision || !d.newImage && d.reload == "")
		// A reference that cannot be followed leaves no revision, and both conditions give its reason.
		unresolved := loaded.Status == metav1.ConditionUnknown && loaded.Reason == ready.Reason
		faulty := ready.Status == metav1.ConditionFalse && !cluster.Transient(ready.Reason) && (current || unresolved)

		if !faulty {
			doubted = time.Time{}
		} else if doubted.IsZero() {
			doubted = time.Now()
		}
		switch {
		case current && loaded.Status == metav1.ConditionTrue && loaded.Reason == lodgev1.ReasonLive:
			return nil
		case faulty && (time.Since(doubted) > settle || (newRevision && loaded.Status == metav1.ConditionFalse)):
			return fmt.Errorf("%s cannot run: %s\nFor its output, run: lodge logs %[1]s -n %[3]s; for a remedy: lodge doctor %[3]s",
				d.Name, cluster.Cause(ready), d.Namespace)
		case !current && !unresolved:
			return d.unseen("this code of function")
		case ready.Reason == lodgev1.ReasonUnschedulable:
			news("waiting: " + cluster.Cause(ready))
		case ready.Status != metav1.ConditionFalse:
			news("loading")
		}
		return cluster.Pending("%s is not live: %s", d.Name, cluster.Cause(ready))
	})
}

func (d *deployment) awaitRoute(ctx context.Context) error {
	if !d.routed {
		return nil
	}
	return cluster.Await(ctx, func(ctx context.Context) error {
		route := &fissionv1.HTTPTrigger{ObjectMeta: metav1.ObjectMeta{Namespace: d.Namespace, Name: d.Name}}
		if err := d.cluster.Refresh(ctx, route); err != nil {
			return err
		}
		switch ready := cluster.Current(route, lodgev1.ConditionReady); {
		case ready == nil:
			return d.unseen("route")
		case ready.Status == metav1.ConditionTrue:
			if shared := cluster.Current(route, lodgev1.ConditionSharedHost); shared != nil && shared.Reason == lodgev1.ReasonRouteConflict {
				d.say("note: %s", shared.Message)
			}
			return nil
		case cluster.Transient(ready.Reason):
			return cluster.Pending("route %s is not served: %s", Path(route), cluster.Cause(ready))
		default:
			return fmt.Errorf("%s is live, but route %s is not served: %s", d.Name, Path(route), cluster.Cause(ready))
		}
	})
}
