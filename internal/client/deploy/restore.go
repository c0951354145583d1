package deploy

import (
	"context"
	"errors"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/code"
	"lodge.dev/lodge/internal/base/status"
	"lodge.dev/lodge/internal/client/cluster"
	"lodge.dev/lodge/internal/model/releases"
)

// annotationWithdrawn on a Package is the code that a failed deploy has taken
// back. By it, a deploy that began meanwhile can tell that it has no rival.
const annotationWithdrawn = "lodge.dev/withdrawn-code"

const (
	restoreTimeout = 30 * time.Second
	// settleTimeout bounds each wait for the executor to see what has been put back.
	settleTimeout = 5 * time.Second
)

// undo is a write of a trigger or an Environment. Before has no UID for a creation, and after is nil for a deletion.
type undo struct{ before, after client.Object }

// restore puts back what a failed deploy has written, also after an interrupt, but nothing that others have written since.
func (d *deployment) restore(ctx context.Context, failure error) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), restoreTimeout)
	defer cancel()
	var faults []error
	if !errors.Is(failure, ErrOvertaken) {
		for _, u := range slices.Backward(d.undos) {
			faults = append(faults, d.revert(ctx, u))
		}
	}
	if d.attempt != nil {
		faults = append(faults, d.restoreFunction(ctx, failure))
	}
	if err := errors.Join(faults...); err != nil {
		return &RestoreError{Function: d.Name, Cause: err.Error()}
	}
	return nil
}

func (d *deployment) revert(ctx context.Context, u undo) error {
	if u.after == nil {
		u.before.SetUID("")
		u.before.SetResourceVersion("")
		return client.IgnoreAlreadyExists(d.Cluster.Create(ctx, u.before))
	}
	now := u.after.DeepCopyObject().(client.Object)
	untouched := func() bool { return now.GetUID() == u.after.GetUID() && now.GetGeneration() == u.after.GetGeneration() }
	if u.before.GetUID() == "" {
		if err := d.read(ctx, u.after.GetName(), now); err != nil || !untouched() {
			return err
		}
		return client.IgnoreNotFound(d.Cluster.Delete(ctx, now, client.Preconditions{UID: new(now.GetUID())}))
	}
	return d.write(ctx, now, func() error {
		if !untouched() {
			return nil
		}
		now.SetLabels(u.before.GetLabels())
		now.SetAnnotations(u.before.GetAnnotations())
		switch before := u.before.(type) {
		case *fissionv1.HTTPTrigger:
			now.(*fissionv1.HTTPTrigger).Spec = before.Spec
		case *fissionv1.TimeTrigger:
			now.(*fissionv1.TimeTrigger).Spec = before.Spec
		case *fissionv1.Environment:
			now.(*fissionv1.Environment).Spec = before.Spec
		}
		return nil
	})
}

// restoreFunction goes the deploy's way backwards, so that old code never meets new settings, nor new code old ones.
func (d *deployment) restoreFunction(ctx context.Context, failure error) error {
	a := d.attempt
	fn, pkg := a.fn.DeepCopy(), a.pkg.DeepCopy()
	if err := errors.Join(d.read(ctx, d.Name, fn), d.read(ctx, d.Name, pkg)); err != nil || !d.leads(fn) {
		return err
	}
	if fn.Generation > a.generation {
		return d.unmark(ctx, lodgev1.AnnotationAwaitsCode, annotationAttempt) // it has been edited, or rolled back
	}
	old := code.Digest(a.runnable)
	putBack := func(hold string) error {
		return d.write(ctx, fn, func() error {
			if d.leads(fn) {
				a.fillFunction(fn)
				annotate(fn, lodgev1.AnnotationAwaitsCode, hold)
			}
			return nil
		})
	}

	if d.wroteCode && old != "" && codeOf(pkg) == d.digest {
		if running, _ := code.Runnable(pkg); code.Digest(running) != old {
			if err := putBack(code.Digest(running)); err != nil {
				return err
			}
		} else if err := d.holdOn(ctx, fn, old); err != nil {
			return err
		}
		if err := d.restorePackage(ctx, failure); err != nil {
			return err
		}
	}
	if err := putBack(""); err != nil || !d.leads(fn) {
		return err
	}
	if err := d.unmark(ctx, annotationAttempt); err != nil {
		return err
	}
	d.report(Restored{d.Name})
	return d.glance(ctx, settleTimeout, func(now *fissionv1.Function) bool {
		ready := cluster.Current(now, lodgev1.ConditionReady)
		asBefore := ready != nil && ready.Status == metav1.ConditionTrue
		return asBefore || errors.Is(failure, ErrOvertaken) || status.Ready(a.fn).Status == metav1.ConditionFalse
	})
}

// holdOn renews the hold on a Function whose Package still runs the old code.
func (d *deployment) holdOn(ctx context.Context, fn *fissionv1.Function, old string) error {
	return d.write(ctx, fn, func() error {
		if d.leads(fn) {
			annotate(fn, lodgev1.AnnotationAwaitsCode, old)
		}
		return nil
	})
}

func (a *attempt) fillFunction(fn *fissionv1.Function) {
	fn.Spec = *a.fn.Spec.DeepCopy()
	fn.Labels = a.fn.Labels
	for _, key := range append(releases.SettingKeys(), lodgev1.AnnotationReload, annotationOrigin) {
		annotate(fn, key, a.fn.Annotations[key])
	}
}

// restorePackage returns once the Package runs the old code again, or has had its time to.
func (d *deployment) restorePackage(ctx context.Context, failure error) error {
	pkg := d.attempt.pkg.DeepCopy()
	err := d.write(ctx, pkg, func() error {
		var fn fissionv1.Function
		if err := d.read(ctx, d.Name, &fn); err != nil || !d.leads(&fn) || codeOf(pkg) != d.digest {
			return err
		}
		d.attempt.fillPackage(pkg)
		annotate(pkg, annotationWithdrawn, d.digest)
		if build := new(BuildError); errors.As(failure, &build) {
			annotate(pkg, lodgev1.AnnotationFailedBuild, build.Log)
		}
		return nil
	})
	if err != nil {
		return err
	}
	// Until its status has caught up, the failed deploy's artifact may still count.
	return d.glance(ctx, settleTimeout, func(*fissionv1.Function) bool {
		return d.read(ctx, d.Name, pkg) == nil && cluster.Current(pkg, lodgev1.ConditionReady) != nil
	})
}

// fillPackage makes pkg run what it did, with no build.
func (a *attempt) fillPackage(pkg *fissionv1.Package) {
	known := code.Digest(pkg.Spec.Deployment)
	pkg.Spec = *a.pkg.Spec.DeepCopy()
	pkg.Labels = a.pkg.Labels
	annotate(pkg, lodgev1.AnnotationRebuild, a.pkg.Annotations[lodgev1.AnnotationRebuild])
	pkg.Spec.Deployment = a.runnable
	// Only a deployment that is new to the Package counts as the result of the source beside it.
	if known == code.Digest(a.runnable) {
		pkg.Spec.Source = fissionv1.Archive{}
	}
}
