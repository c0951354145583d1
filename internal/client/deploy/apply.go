package deploy

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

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

// validate has the API server judge the triggers first, so that a mistyped one leaves nothing half done.
func (d *deployment) validate(ctx context.Context) error {
	for _, p := range slices.Concat(d.routes, d.schedules) {
		obj := p.DeepCopyObject().(client.Object)
		_, err := controllerutil.CreateOrPatch(ctx, client.NewDryRunClient(d.Cluster), obj, func() error { p.fill(obj); return nil })
		// Only a valid one gets as far as finding that another deploy has just made it.
		if err := client.IgnoreAlreadyExists(err); err != nil {
			return err
		}
	}
	return nil
}

// apply writes each part, for as long as no other deploy has replaced the code.
func (d *deployment) apply(ctx context.Context) error {
	var newPackage bool
	for _, p := range slices.Concat(d.parts(), d.routes, d.schedules) {
		var applied Applied
		err := d.write(ctx, p.Object, func() error {
			if err := d.requireLead(ctx, p.Object); err != nil {
				return err
			}
			applied = p.change()
			if p.Object == &d.fn && newPackage {
				metav1.SetMetaDataAnnotation(&d.fn.ObjectMeta, annotationPackage, strconv.FormatInt(d.pkg.Generation, 10))
			}
			return nil
		})
		if err != nil {
			return fmt.Errorf("write %s %q: %w", p.kind, p.GetName(), err)
		}
		if p.Object == &d.pkg {
			newPackage, d.proof = applied.Outcome != Unchanged, ""
		}
		d.report(applied)
	}
	for _, p := range d.surplus {
		if err := client.IgnoreNotFound(d.Cluster.Delete(ctx, p.Object)); err != nil {
			return fmt.Errorf("delete %s %q: %w", p.kind, p.GetName(), err)
		}
		d.report(Applied{Kind: p.kind, Name: p.GetName(), Outcome: Deleted})
	}
	return nil
}

// requireLead is asked after obj was read and before it is written.
func (d *deployment) requireLead(ctx context.Context, obj client.Object) error {
	switch obj {
	case &d.env:
		return nil // it is shared, and the same for every deploy
	case &d.pkg:
		return d.requireNoRival(&d.pkg)
	default:
		var pkg fissionv1.Package
		if err := d.read(ctx, d.Name, &pkg); err != nil {
			return err
		}
		return d.requireOwnCode(&pkg)
	}
}

// requireNoRival holds until this deploy has written its code: no other code has arrived since it began.
func (d *deployment) requireNoRival(pkg *fissionv1.Package) error {
	if held := codeOf(pkg); held != "" && held != d.oldCode && held != d.digest {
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
		switch err := edit(); {
		case err != nil, equality.Semantic.DeepEqual(before, obj):
			return err
		case obj.GetUID() == "":
			return d.Cluster.Create(ctx, obj)
		default:
			err := d.Cluster.Patch(ctx, obj, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
			deleted = apierrors.IsNotFound(err)
			return err
		}
	})
}

// read leaves an object that does not exist with a name and no UID.
func (d *deployment) read(ctx context.Context, name string, obj client.Object) error {
	reflect.ValueOf(obj).Elem().SetZero()
	obj.SetNamespace(d.Namespace)
	obj.SetName(name)
	return client.IgnoreNotFound(d.Cluster.Get(ctx, client.ObjectKeyFromObject(obj), obj))
}
