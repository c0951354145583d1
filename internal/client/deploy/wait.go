package deploy

import (
	"context"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/code"
	"lodge.dev/lodge/internal/base/status"
	"lodge.dev/lodge/internal/client/advice"
	"lodge.dev/lodge/internal/client/cluster"
)

// settle is how long a fault must stand that is not plainly about the new code. The
// user may just have mended it, and the executor looks at Secrets only every 2 seconds.
const settle = 4 * time.Second

func (d *deployment) requireReadyTenant(context.Context) error {
	if ready := status.Ready(d.tenant); ready.Status == metav1.ConditionFalse {
		return refusef("tenant %q is not ready: %s", d.Namespace, cluster.Cause(&ready))
	}
	return nil
}

// tell reports what the deploy is waiting for, unless that has not changed.
func (d *deployment) tell(news Event) {
	if news != d.lastNews {
		d.lastNews = news
		d.report(news)
	}
}

func (d *deployment) unseen(kind string) error {
	return cluster.Pending("%w", advice.AskDoctor.In(d.Namespace, fmt.Errorf("the executor has not reported on %s %q", kind, d.Name)))
}

// refresh reads an object that the deploy has written, so that its absence is final.
func (d *deployment) refresh(ctx context.Context, kind, name string, obj client.Object) error {
	obj.SetNamespace(d.Namespace)
	obj.SetName(name)
	err := d.Cluster.Refresh(ctx, obj)
	if apierrors.IsNotFound(err) {
		return changedMeanwhile(kind, name)
	}
	return err
}

// ownPackage returns the Package, as long as it holds this deploy's code.
func (d *deployment) ownPackage(ctx context.Context) (*fissionv1.Package, error) {
	var pkg fissionv1.Package
	if err := d.refresh(ctx, "package", d.Name, &pkg); err != nil {
		return nil, err
	}
	return &pkg, d.requireOwnCode(&pkg)
}

// undone reports whether someone has changed what the deploy had set in an object that it wrote.
func undone[T client.Object](written, now T, fill func(T)) bool {
	filled := now.DeepCopyObject().(T)
	fill(filled)
	return now.GetGeneration() != written.GetGeneration() && !equality.Semantic.DeepEqual(now, filled)
}

func (d *deployment) awaitBuild(ctx context.Context) error {
	if !d.build {
		return nil
	}
	return cluster.Await(ctx, func(ctx context.Context) error {
		pkg, err := d.ownPackage(ctx)
		if err != nil {
			return err
		}
		ready := cluster.Current(pkg, lodgev1.ConditionReady)
		aboutLastBuild := d.rebuild != "" && equality.Semantic.DeepEqual(pkg.Status, d.oldPackage)
		if ready == nil || aboutLastBuild {
			return d.unseen("package")
		}
		switch _, runnable := code.Runnable(pkg); {
		case pkg.Status.BuildStatus == fissionv1.BuildSucceeded && runnable:
			return nil
		case pkg.Status.BuildStatus == fissionv1.BuildFailed && !cluster.Transient(ready.Reason):
			return &BuildError{Function: d.Name, Condition: *ready, Log: pkg.Status.BuildLog}
		default:
			d.tell(Building{gist(ready)})
			return cluster.Pending("the build has not finished: %s", cluster.Cause(ready))
		}
	})
}

// awaitLive waits until a runtime has loaded the code, and no older code answers.
func (d *deployment) awaitLive(ctx context.Context) error {
	var doubted time.Time
	return cluster.Await(ctx, func(ctx context.Context) error {
		var fn fissionv1.Function
		if err := d.refresh(ctx, "function", d.Name, &fn); err != nil {
			return err
		}
		pkg, err := d.ownPackage(ctx)
		if err != nil {
			return err
		}
		if undone(&d.fn, &fn, d.fillFunctionSpec) {
			return changedMeanwhile("function", d.Name)
		}

		runnable, _ := code.Runnable(pkg)
		want := expectation{code: code.Digest(runnable), oldRevision: d.oldFunction.Revision, restart: d.newImage || d.newCommand || d.reload != ""}
		stage, ready := want.judge(&fn), status.Ready(&fn)
		if stage != doubtful {
			doubted = time.Time{}
		} else if doubted.IsZero() {
			doubted = time.Now()
		}
		switch {
		case stage == live:
			return nil
		case stage == failed, stage == doubtful && time.Since(doubted) > settle:
			if d.attempt != nil {
				return &RunError{d.Name, ready} // once it is put back, logs and doctor tell of the old code
			}
			return &advice.Error{Cause: &RunError{d.Name, ready}, Action: advice.ReadLogs, Namespace: d.Namespace, Function: d.Name}
		case stage == unreported:
			return d.unseen("function")
		case stage == outdated:
			return d.unseen("this code of function")
		case ready.Reason == lodgev1.ReasonUnschedulable:
			d.tell(Waiting{gist(&ready)})
		case ready.Status != metav1.ConditionFalse:
			d.tell(Loading{})
		}
		return cluster.Pending("%s is not live: %s", d.Name, cluster.Cause(&ready))
	})
}

func (d *deployment) awaitRoutes(ctx context.Context) error {
	for _, p := range d.routes {
		if err := d.awaitRoute(ctx, p); err != nil {
			return err
		}
	}
	return nil
}

func (d *deployment) awaitRoute(ctx context.Context, p part) error {
	return cluster.Await(ctx, func(ctx context.Context) error {
		var route fissionv1.HTTPTrigger
		if err := d.refresh(ctx, "route", p.GetName(), &route); err != nil {
			return err
		}
		if undone[client.Object](p.Object, &route, p.fill) {
			return changedMeanwhile("route", route.Name)
		}
		switch ready := cluster.Current(&route, lodgev1.ConditionReady); {
		case ready == nil:
			return d.unseen("route")
		case ready.Status == metav1.ConditionTrue:
			if shared := cluster.Current(&route, lodgev1.ConditionSharedHost); shared != nil && shared.Reason == lodgev1.ReasonRouteConflict {
				d.report(PathTaken{shared.Message})
			}
			return nil
		case cluster.Transient(ready.Reason):
			return cluster.Pending("route %s is not served: %s", Path(&route), cluster.Cause(ready))
		default:
			return &RouteError{Function: d.Name, Path: Path(&route), Condition: *ready}
		}
	})
}

// gist leaves out what changes in a condition without being news.
func gist(c *metav1.Condition) metav1.Condition {
	return metav1.Condition{Reason: c.Reason, Message: c.Message}
}
