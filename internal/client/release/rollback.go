package release

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/code"
	"lodge.dev/lodge/internal/base/status"
	"lodge.dev/lodge/internal/client/cluster"
	"lodge.dev/lodge/internal/model/releases"
)

// tidyTimeout bounds what a rollback does after it has failed or been interrupted.
const tidyTimeout = 30 * time.Second

// ErrOvertaken means that a deploy, an edit or another rollback came in between, and stands.
var ErrOvertaken = errors.New("someone else has changed or deleted the function meanwhile")

// state is a Function with its Package, which is nil for a container function.
type state struct {
	fn  *fissionv1.Function
	pkg *fissionv1.Package
}

// rollback moves a function from one state to another, and back if that does not load.
type rollback struct {
	*cluster.Cluster

	was, want state
	// now is what has last been read or written. Its Package is nil until it exists.
	now state
	// code is the digest of what is to run.
	code string
	// newest names the version if it is the Function's newest, so that none is published.
	newest string
}

// Rollback restores v into the Function and its Package, and returns once it is live. It returns the
// name of the version that then serves, which is a new one unless the Function's versioning is manual.
// If v does not load, or ctx ends first, both are put back.
func (h History) Rollback(ctx context.Context, c *cluster.Cluster, v *fissionv1.FunctionVersion) (serving string, err error) {
	r := &rollback{Cluster: c, was: state{fn: h.Function}, want: state{fn: releases.Restored(h.Function, v)}}
	if err := r.plan(ctx, v); err != nil {
		return "", err
	}
	if v == h.Versions[len(h.Versions)-1] {
		r.newest = v.Name
	}
	r.now = r.was
	if err = r.move(ctx, r.want); err == nil {
		serving, err = r.awaitLive(ctx)
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), tidyTimeout)
	defer cancel()
	switch {
	case err == nil:
	case errors.Is(err, ErrOvertaken):
		// Code that came between the two writes must not get the version's settings.
		if r.was.pkg != nil && r.now.pkg == r.was.pkg {
			_ = r.writeFunction(ctx, r.was) // it is refused if the Function has been changed too
		}
	default:
		if failure := r.putBack(ctx); failure != nil {
			return "", fmt.Errorf("%w\nand %s could not be put back as it was: %w", err, h.Function.Name, failure)
		}
		err = fmt.Errorf("nothing was changed, since the rollback to %s failed: %w", v.Name, err)
	}
	return serving, errors.Join(err, r.release(ctx))
}

// plan finds the version's code, and the Package that is to hold it.
func (r *rollback) plan(ctx context.Context, v *fissionv1.FunctionVersion) error {
	fn := r.want.fn
	metav1.SetMetaDataAnnotation(&fn.ObjectMeta, lodgev1.AnnotationPreload, "true")
	if fn.Spec.Executor() == fissionv1.ExecutorContainer {
		return nil
	}
	var copied fissionv1.Package
	if err := r.Get(ctx, client.ObjectKey{Namespace: v.Namespace, Name: fn.Spec.Package.PackageRef.Name}, &copied); err != nil {
		return fmt.Errorf("read the code of %s: %w", v.Name, err)
	}
	archive, runnable := code.Runnable(&copied)
	if !runnable || code.Lost(&copied, archive) {
		return notLive{fmt.Errorf("%s has no code that can run: Package %q says %s", v.Name, copied.Name, cluster.Cause(new(status.Ready(&copied))))}
	}
	r.code = code.Digest(archive)
	var err error
	if r.was.pkg, r.want.pkg, err = r.home(ctx); err != nil {
		return err
	}
	pkg := r.want.pkg
	settled := pkg.Status.BuildStatus == fissionv1.BuildSucceeded && pkg.Status.ObservedGeneration == pkg.Generation
	if !settled || runs(pkg) != r.code {
		pkg.Spec = fissionv1.PackageSpec{Environment: fn.Spec.Environment, Deployment: archive}
	}
	fn.Spec.Package.PackageRef.Name = pkg.Name
	return nil
}

// home returns the Function's Package and a copy to write. Where that Package is
// missing, or others run it too, it returns only a new one, so that they do not change.
func (r *rollback) home(ctx context.Context) (was, want *fissionv1.Package, err error) {
	fn := r.was.fn
	var functions fissionv1.FunctionList
	if err := r.List(ctx, &functions, client.InNamespace(fn.Namespace)); err != nil {
		return nil, nil, fmt.Errorf("list functions: %w", err)
	}
	name := cmp.Or(fn.Spec.Package.PackageRef.Name, fn.Name)
	shared := slices.ContainsFunc(functions.Items, func(other fissionv1.Function) bool {
		return other.UID != fn.UID && other.Spec.Package.PackageRef.Name == name
	})
	was = &fissionv1.Package{}
	switch err := r.Get(ctx, client.ObjectKey{Namespace: fn.Namespace, Name: name}, was); {
	case client.IgnoreNotFound(err) != nil:
		return nil, nil, fmt.Errorf("read Package %q: %w", name, err)
	case shared, ofAVersion(was):
		name = fmt.Sprintf("%.57s-%s", fn.Name, rand.String(5))
	case err == nil:
		return was, was.DeepCopy(), nil
	}
	return nil, &fissionv1.Package{ObjectMeta: metav1.ObjectMeta{
		Namespace: fn.Namespace, Name: name,
		OwnerReferences: []metav1.OwnerReference{{APIVersion: fissionv1.GroupVersion().String(), Kind: "Function", Name: fn.Name, UID: fn.UID}},
	}}, nil
}

func ofAVersion(pkg *fissionv1.Package) bool {
	return slices.ContainsFunc(pkg.OwnerReferences, func(owner metav1.OwnerReference) bool { return owner.Kind == "FunctionVersion" })
}

// runs returns the digest of a Package's runnable code.
func runs(pkg *fissionv1.Package) string {
	archive, _ := code.Runnable(pkg)
	return code.Digest(archive)
}

// move changes the Function and its Package as one: the spec is held back until the code has followed.
func (r *rollback) move(ctx context.Context, to state) error {
	if to.pkg != nil && r.now.pkg == nil {
		created := to.pkg.DeepCopy()
		if err := r.Create(ctx, created); err != nil {
			return fmt.Errorf("create Package %q: %w", created.Name, err)
		}
		r.now.pkg = created
	}
	if err := r.writeFunction(ctx, to); err != nil || to.pkg == nil {
		return err
	}
	return rewrite(ctx, r.Cluster, &r.now.pkg, func(pkg *fissionv1.Package) { pkg.Spec = to.pkg.Spec })
}

func (r *rollback) writeFunction(ctx context.Context, to state) error {
	if r.now.fn == to.fn {
		return nil // there is no write to undo
	}
	return rewrite(ctx, r.Cluster, &r.now.fn, func(fn *fissionv1.Function) {
		fn.Spec = to.fn.Spec
		for _, key := range append(releases.SettingKeys(), lodgev1.AnnotationPreload) {
			annotate(fn, key, to.fn.Annotations[key])
		}
		annotate(fn, lodgev1.AnnotationAwaitsCode, r.leaving(to))
	})
}

// leaving returns the digest of the code that a move takes out of the Package, if it does.
func (r *rollback) leaving(to state) string {
	switch {
	case r.was.pkg == nil, runs(r.was.pkg) == r.code:
		return ""
	case to == r.want:
		return runs(r.was.pkg)
	default:
		return r.code
	}
}

// putBack returns to what was. The executor finds what had been built from the source in the version that serves.
func (r *rollback) putBack(ctx context.Context) error {
	// Either no Package was written, or one that was made for the rollback.
	if r.was.pkg == nil || r.now.pkg == r.was.pkg {
		err := r.writeFunction(ctx, r.was)
		if err == nil && r.now.pkg != r.was.pkg {
			err = client.IgnoreNotFound(r.Delete(ctx, r.now.pkg))
		}
		return err
	}
	back := state{r.was.fn, r.was.pkg.DeepCopy()}
	if spec := &back.pkg.Spec; runs(back.pkg) != code.Digest(spec.Deployment) {
		// A build has superseded it, and it would run again if it came back.
		spec.Deployment = fissionv1.Archive{}
	}
	if err := r.move(ctx, back); err != nil {
		return err
	}
	return cluster.Await(ctx, func(ctx context.Context) error {
		pkg, err := reread(ctx, r.Cluster, r.now.pkg)
		if err == nil && pkg.Status.ObservedGeneration != pkg.Generation {
			return cluster.Pending("the executor has not reported on Package %q", pkg.Name)
		}
		return err
	})
}

// release takes off the annotations that were for the rollback alone. Left on, the hold would catch a later deploy of that code.
func (r *rollback) release(ctx context.Context) error {
	err := retry.RetryOnConflict(contention(), func() error {
		var fn fissionv1.Function
		if err := r.Get(ctx, client.ObjectKeyFromObject(r.now.fn), &fn); err != nil || r.now.fn == r.was.fn {
			return err
		}
		released := fn.DeepCopy()
		if fn.Annotations[lodgev1.AnnotationAwaitsCode] == r.now.fn.Annotations[lodgev1.AnnotationAwaitsCode] {
			annotate(released, lodgev1.AnnotationAwaitsCode, "")
		}
		if fn.Generation == r.now.fn.Generation {
			annotate(released, lodgev1.AnnotationPreload, r.was.fn.Annotations[lodgev1.AnnotationPreload])
		}
		return r.Patch(ctx, released, client.MergeFromWithOptions(&fn, client.MergeFromWithOptimisticLock{}))
	})
	if err != nil && !apierrors.IsNotFound(err) {
		return fmt.Errorf("remove annotation %s: %w", lodgev1.AnnotationAwaitsCode, err)
	}
	return nil
}

// annotate sets an annotation, or removes it if value is empty.
func annotate(fn *fissionv1.Function, key, value string) {
	if value == "" {
		delete(fn.Annotations, key)
	} else {
		metav1.SetMetaDataAnnotation(&fn.ObjectMeta, key, value)
	}
}
