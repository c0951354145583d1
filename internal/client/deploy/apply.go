package deploy

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
)

// annotationPackage on a Function is the generation of the Package that a deploy last wrote.
// With it, each deploy of new code writes the Function, so that the late write of one that
// it has overtaken meets a conflict, and cannot pair the new code with another entry point.
const annotationPackage = "lodge.dev/deployed-package"

// contention spreads out the tries of deploys that get in each other's way, over 5 to 15 seconds.
func contention() wait.Backoff {
	return wait.Backoff{Steps: 24, Duration: 10 * time.Millisecond, Factor: 1.22, Jitter: 2}
}

// apply writes what runs, for as long as no other deploy has replaced the code.
func (d *deployment) apply(ctx context.Context) error {
	// The Environment is shared, and the same for every deploy.
	if d.images != nil {
		if err := d.store(ctx, d.environmentPart(), func(context.Context) error { return nil }); err != nil {
			return err
		}
	}

	var code Applied
	err := d.write(ctx, &d.pkg, func() error {
		if err := d.requireNoRival(&d.pkg); err != nil {
			return err
		}
		d.wroteCode = d.wroteCode || d.bringsCode()
		code = d.packagePart().change()
		return nil
	})
	if err != nil {
		return fmt.Errorf("write package %q: %w", d.Name, err)
	}
	d.proof = ""
	d.report(code)

	var function Applied
	err = d.writeFunction(ctx, func() error {
		if err := d.requireLead(ctx); err != nil {
			return err
		}
		if function = d.functionPart().change(); function.Outcome == Unchanged {
			function.Outcome = cmp.Or(d.heldOutcome, Unchanged)
		}
		d.mark(code.Outcome != Unchanged, function.Outcome != Unchanged)
		return nil
	})
	if err == nil {
		d.report(function)
	}
	return err
}

// mark adds to the Function what deploys tell each other. One that changes nothing adds nothing.
func (d *deployment) mark(newPackage, newFunction bool) {
	if newPackage {
		annotate(&d.fn, annotationPackage, strconv.FormatInt(d.pkg.Generation, 10))
	}
	if newPackage || newFunction {
		annotate(&d.fn, annotationOrigin, d.Origin.Path)
	}
	switch {
	case d.fn.UID != "":
	case d.SkipRoutes:
		annotate(&d.fn, annotationFirst, firstPrivate)
	default:
		annotate(&d.fn, annotationFirst, firstRouted)
	}
}

// applyTriggers plans afresh, since a key may have been made or revoked during a long build.
func (d *deployment) applyTriggers(ctx context.Context) error {
	if err := d.planTriggers(ctx); err != nil {
		return err
	}
	for _, p := range slices.Concat(d.routes, d.schedules) {
		if err := d.store(ctx, p, d.requireLead); err != nil {
			return err
		}
	}
	for _, p := range d.surplus {
		if err := d.requireLead(ctx); err != nil {
			return err
		}
		if err := client.IgnoreNotFound(d.Cluster.Delete(ctx, p.Object, client.Preconditions{UID: new(p.GetUID())})); err != nil {
			return fmt.Errorf("delete %s %q: %w", p.kind, p.GetName(), err)
		}
		d.undos = append(d.undos, undo{before: p.Object})
		d.report(Applied{Kind: p.kind, Name: p.GetName(), Outcome: Deleted})
	}
	return nil
}

// store writes a part if it is still allowed to once it has read it, and notes how to undo that.
func (d *deployment) store(ctx context.Context, p part, allowed func(context.Context) error) error {
	var (
		before  client.Object
		applied Applied
	)
	err := d.write(ctx, p.Object, func() error {
		before = p.DeepCopyObject().(client.Object)
		applied = p.change()
		return allowed(ctx)
	})
	if err != nil {
		return fmt.Errorf("write %s %q: %w", p.kind, p.GetName(), err)
	}
	// A new Environment changes nothing that serves, and other deploys may already rely on it.
	newEnvironment := p.Object == &d.env && applied.Outcome == Created
	if applied.Outcome != Unchanged && !newEnvironment {
		d.undos = append(d.undos, undo{before, p.DeepCopyObject().(client.Object)})
	}
	d.report(applied)
	return nil
}

// requireLead is asked after an object was read and before it is written.
func (d *deployment) requireLead(ctx context.Context) error {
	var pkg fissionv1.Package
	if err := d.read(ctx, d.Name, &pkg); err != nil {
		return err
	}
	return d.requireOwnCode(&pkg)
}

// requireNoRival holds until this deploy has written its code: no other code has arrived since it began.
func (d *deployment) requireNoRival(pkg *fissionv1.Package) error {
	putBack := d.oldCode != "" && pkg.Annotations[annotationWithdrawn] == d.oldCode
	if held := codeOf(pkg); held != "" && held != d.oldCode && held != d.digest && !putBack {
		return errCodeReplaced
	}
	return nil
}

// requireOwnCode holds from then on.
func (d *deployment) requireOwnCode(pkg *fissionv1.Package) error {
	switch {
	case pkg.UID == "":
		return changedMeanwhile("package", d.Name)
	case codeOf(pkg) != d.digest, d.build && pkg.Spec.Source.Type == "":
		return errCodeReplaced
	default:
		return nil
	}
}

// write reads obj, lets edit change it, and stores it, unless someone else has done so in between: then it starts again.
func (d *deployment) write(ctx context.Context, obj client.Object, edit func() error) error {
	name := obj.GetName()
	deleted := false
	contended := func(err error) bool { return deleted || apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) }
	return retry.OnError(contention(), contended, func() error {
		deleted = false
		if err := d.read(ctx, name, obj); err != nil {
			return err
		}
		before := obj.DeepCopyObject().(client.Object)
		if err := edit(); err != nil || equality.Semantic.DeepEqual(before, obj) {
			return err
		}
		// An interrupt must not cut off the answer, without which the write could not be undone.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), undoTimeout)
		defer cancel()
		if obj.GetUID() == "" {
			return d.Cluster.Create(ctx, obj)
		}
		err := d.Cluster.Patch(ctx, obj, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
		deleted = apierrors.IsNotFound(err)
		return err
	})
}

// read leaves an object that does not exist with a name and no UID.
func (d *deployment) read(ctx context.Context, name string, obj client.Object) error {
	reflect.ValueOf(obj).Elem().SetZero()
	obj.SetNamespace(d.Namespace)
	obj.SetName(name)
	return client.IgnoreNotFound(d.Cluster.Get(ctx, client.ObjectKeyFromObject(obj), obj))
}
