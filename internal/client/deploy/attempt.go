package deploy

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/code"
	"lodge.dev/lodge/internal/client/cluster"
	"lodge.dev/lodge/internal/model/releases"
)

// What a Function bears while a deploy of it is under way.
const (
	// annotationAttempt tells which deploy wrote last. Only that one may put things back.
	annotationAttempt = "lodge.dev/deploy-attempt"
	// annotationFirst stays until a deploy has succeeded, and says whether the function is owed its default route.
	annotationFirst = "lodge.dev/first-deploy"
	firstRouted     = "routed"
	firstPrivate    = "private"
)

// holdTimeout bounds the wait for the executor to see a hold.
const holdTimeout = 5 * time.Second

// attempt is a try at changing a function that serves.
type attempt struct {
	id string
	// fn and pkg are what a failure puts back. They ran the archive runnable.
	fn       *fissionv1.Function
	pkg      *fissionv1.Package
	runnable fissionv1.Archive
	// generation is the Function's, as this deploy last left it.
	generation int64
}

// changes reports whether the deploy would write anything that runs.
func (d *deployment) changes() bool {
	pkg, fn := d.pkg.DeepCopy(), d.fn.DeepCopy()
	d.fillPackage(pkg)
	d.fillFunction(fn)
	return d.newImage || !equality.Semantic.DeepEqual(pkg, &d.pkg) || !equality.Semantic.DeepEqual(fn, &d.fn)
}

// bringsCode reports whether the Package may come to run other code than it does.
func (d *deployment) bringsCode() bool {
	pkg := d.pkg.DeepCopy()
	d.fillPackage(pkg)
	unbuilt := d.build && d.pkg.Status.BuildStatus != fissionv1.BuildSucceeded
	return unbuilt || d.rebuild != "" || !equality.Semantic.DeepEqual(pkg.Spec, d.pkg.Spec)
}

// begin notes what serves, and has that go on serving while the Function and its Package change.
func (d *deployment) begin(ctx context.Context) error {
	if err := errors.Join(d.read(ctx, d.Name, &d.fn), d.read(ctx, d.Name, &d.pkg)); err != nil {
		return err
	}
	// A command is an annotation, and leaves the generation alone.
	if d.newCommand = d.Code.Command != d.fn.Annotations[lodgev1.AnnotationCommand]; d.newCommand {
		d.oldFunction = *d.fn.Status.DeepCopy()
	}
	neverLoaded := d.fn.Annotations[annotationFirst] != "" && d.fn.Status.Version == ""
	unfinished := d.fn.Annotations[annotationAttempt] != ""
	idle := !d.changes() && !unfinished
	if d.fn.UID == "" || neverLoaded || idle {
		return nil
	}
	standIn, err := d.secureVersion(ctx)
	if err != nil {
		return err
	}
	if d.attempt, err = d.recall(ctx, standIn); err != nil {
		return err
	}

	running, runs := code.Runnable(&d.pkg)
	ownPackage := d.fn.Spec.Package.PackageRef.Name == d.Name
	hold := standIn != nil && runs && ownPackage && d.bringsCode()
	err = d.writeFunction(ctx, func() error {
		if err := d.read(ctx, d.Name, &d.pkg); err != nil {
			return err
		}
		if hold {
			d.heldOutcome = d.functionPart().change().Outcome
			annotate(&d.fn, lodgev1.AnnotationAwaitsCode, code.Digest(running))
		}
		return d.requireNoRival(&d.pkg)
	})
	if err != nil || !hold {
		return err
	}
	// The executor watches the two kinds apart, and must not see the new code before the new settings.
	return d.glance(ctx, holdTimeout, func(fn *fissionv1.Function) bool { return fn.Status.ObservedGeneration >= d.fn.Generation })
}

// recall returns an attempt that knows what serves. Amid another deploy, that is not what the objects say.
func (d *deployment) recall(ctx context.Context, standIn *fissionv1.FunctionVersion) (*attempt, error) {
	a := &attempt{id: rand.Text(), fn: d.fn.DeepCopy(), pkg: d.pkg.DeepCopy()}
	if standIn != nil && d.fn.Annotations[annotationAttempt] != "" {
		var stored fissionv1.Package
		if err := d.read(ctx, standIn.Spec.Snapshot.Package.PackageRef.Name, &stored); err != nil {
			return nil, err
		}
		if stored.UID != "" {
			a.fn = releases.Restored(&d.fn, standIn)
			a.fn.Spec.Package.PackageRef = d.fn.Spec.Package.PackageRef
			a.pkg.Spec, a.pkg.Status = stored.Spec, fissionv1.PackageStatus{}
		}
	}
	a.runnable, _ = code.Runnable(a.pkg)
	return a, nil
}

// writeFunction stores an edit of the Function as part of the attempt, if there is one.
func (d *deployment) writeFunction(ctx context.Context, edit func() error) error {
	err := d.write(ctx, &d.fn, func() error {
		if d.attempt != nil && d.fn.UID != d.attempt.fn.UID {
			return changedMeanwhile("function", d.Name)
		}
		if err := edit(); err != nil || d.attempt == nil {
			return err
		}
		annotate(&d.fn, annotationAttempt, d.attempt.id)
		return nil
	})
	if err != nil {
		return fmt.Errorf("write function %q: %w", d.Name, err)
	}
	if d.attempt != nil {
		d.attempt.generation = d.fn.Generation
	}
	return nil
}

// release ends the hold where new code has not: a build may give the same bytes again.
func (d *deployment) release(ctx context.Context) error {
	pkg, err := d.ownPackage(ctx)
	if err != nil {
		return err
	}
	if running, _ := code.Runnable(pkg); code.Digest(running) != d.fn.Annotations[lodgev1.AnnotationAwaitsCode] {
		return nil
	}
	return d.unmark(ctx, lodgev1.AnnotationAwaitsCode)
}

// finish takes the marks of a deploy off the Function.
func (d *deployment) finish(ctx context.Context) error {
	return d.unmark(ctx, lodgev1.AnnotationAwaitsCode, annotationAttempt, annotationFirst)
}

// unmark removes annotations, but not while they are another deploy's that has begun since.
func (d *deployment) unmark(ctx context.Context, keys ...string) error {
	fn := d.fn.DeepCopy()
	return d.write(ctx, fn, func() error {
		theirs := fn.Annotations[annotationAttempt] != "" && !d.leads(fn)
		for _, key := range keys {
			if !theirs || key == annotationFirst {
				delete(fn.Annotations, key)
			}
		}
		return nil
	})
}

func (d *deployment) leads(fn *fissionv1.Function) bool {
	return d.attempt != nil && fn.Annotations[annotationAttempt] == d.attempt.id
}

// glance waits a while for the Function to satisfy done. It is no error if it does not.
func (d *deployment) glance(ctx context.Context, limit time.Duration, done func(*fissionv1.Function) bool) error {
	brief, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	err := cluster.Await(brief, func(ctx context.Context) error {
		var fn fissionv1.Function
		if err := d.refresh(ctx, "function", d.Name, &fn); err != nil || done(&fn) {
			return err
		}
		return d.unseen("function")
	})
	if brief.Err() != nil && ctx.Err() == nil {
		return nil
	}
	return err
}
