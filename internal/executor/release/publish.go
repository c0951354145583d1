package release

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/code"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/base/status"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/model/references"
	"lodge.dev/lodge/internal/model/releases"
)

// A refused version is tried again after as long as it has been refused, within these
// bounds. No watch tells when a quota or a policy that is not Lodge's changes.
const (
	shortestPause = time.Second
	longestPause  = 10 * time.Minute
)

// reconcileFunction publishes a Function's version if one is due, and says why if it cannot.
func (c *controller) reconcileFunction(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	fn, exists := c.functions.Get(req.Namespace, req.Name)
	plan, writable := c.writable(req.Namespace)
	if !exists || !writable || fn.DeletionTimestamp != nil {
		return reconcile.Result{}, nil
	}
	all, building := releases.AsBuilt(fn, c.versionsOf(fn), c.packages.Get)
	own := releases.Of(fn, all)
	var next *draft
	found, broken := references.Follow(fn, references.Objects{Environment: c.environments.Get, Package: c.packages.Get})
	if broken == nil && !building {
		next = due(fn, found, all, time.Now())
	}
	var fault *problem.Problem
	switch {
	case fn.Spec.Versioning != nil && plan.Versions == 0:
		fault, next = membership.OverLimit("versions", 0), nil
	case next != nil && len(own) >= plan.Versions && c.pinned(fn.Namespace).among(own) >= plan.Versions:
		fault, next = membership.OverLimit("versions", int64(plan.Versions)), nil
		fault.Detail += ", and aliases or triggers name as many"
	}
	if err := c.tidy(ctx, fn, next); err != nil {
		return reconcile.Result{}, err
	}
	if next == nil {
		return reconcile.Result{}, c.report(ctx, fn, fault)
	}
	if proved, err := c.proved(ctx, fn, next.version.Name, plan); !proved {
		return reconcile.Result{}, err
	}
	err := c.publish(ctx, next, found.Package)
	if fault = refusal(next.version.Name, err); fault != nil {
		return reconcile.Result{RequeueAfter: pause(fn)}, c.report(ctx, fn, fault)
	}
	return reconcile.Result{}, err
}

// proved reports whether the load that status tells of was that of this very version. Some
// settings are annotations, so status can be of the current generation and yet predate them.
func (c *controller) proved(ctx context.Context, fn *fissionv1.Function, version string, plan membership.Plan) (bool, error) {
	if !preloads(fn) {
		return true, nil
	}
	rev, err := c.Resolver.ResolveOn(ctx, fn, plan, fn.Status.Runtime)
	if problem.As(err) != nil {
		return false, nil
	}
	return err == nil && rev.As(version).ID == fn.Status.Revision, err
}

// publish writes the copy first, so that a version never lacks its code.
func (c *controller) publish(ctx context.Context, next *draft, original *fissionv1.Package) error {
	// The cache may not show the last version yet. Its arrival brings another reconcile.
	if exists, err := c.versionExists(ctx, client.ObjectKeyFromObject(next.version)); exists || err != nil {
		return err
	}
	if next.pkg != nil {
		if ready, err := c.createCopy(ctx, next.pkg, original); !ready {
			return err
		}
	}
	if err := c.API.Create(ctx, next.version); err != nil {
		return client.IgnoreAlreadyExists(err)
	}
	c.Log.InfoContext(ctx, "published a version", "tenant", next.version.Namespace, "version", next.version.Name)
	return nil
}

// createCopy reports whether the copy exists as it should. If not, and without an error, a watch will tell of the cause.
func (c *controller) createCopy(ctx context.Context, pkg, original *fissionv1.Package) (ready bool, err error) {
	var there fissionv1.Package
	switch err := c.API.Get(ctx, client.ObjectKeyFromObject(pkg), &there); {
	case err == nil && !isCopy(&there):
		return false, problem.New(http.StatusConflict, lodgev1.ReasonPublishRefused, "another Package has the name %q", pkg.Name)
	case err == nil:
		// It may be a deleted namesake's, or a deleted version's, which the garbage collector is about to take.
		sameOwner := equality.Semantic.DeepEqual(there.OwnerReferences, pkg.OwnerReferences)
		return sameOwner && sameCode(&there, pkg) && there.DeletionTimestamp == nil, nil
	case !apierrors.IsNotFound(err):
		return false, fmt.Errorf("read Package %q: %w", pkg.Name, err)
	}
	pkg.Spec.Deployment, err = code.Whole(ctx, c.API, client.ObjectKeyFromObject(original), pkg.Spec.Deployment)
	if errors.Is(err, code.ErrChanged) {
		return false, nil
	}
	if err == nil {
		err = c.API.Create(ctx, pkg)
	}
	return err == nil, err
}

func (c *controller) versionExists(ctx context.Context, key client.ObjectKey) (bool, error) {
	err := c.API.Get(ctx, key, &fissionv1.FunctionVersion{})
	return err == nil, client.IgnoreNotFound(err)
}

// tidy settles the copies that fn still owns: each goes to its version, waits for next, or is deleted.
func (c *controller) tidy(ctx context.Context, fn *fissionv1.Function, next *draft) error {
	var errs []error
	for _, pkg := range c.packages.In(fn.Namespace) {
		if !isCopy(pkg) || !metav1.IsControlledBy(pkg, fn) {
			continue
		}
		key := client.ObjectKey{Namespace: fn.Namespace, Name: pkg.Annotations[lodgev1.AnnotationVersion]}
		awaited := next != nil && next.pkg != nil && next.pkg.Name == pkg.Name && sameCode(next.pkg, pkg)
		if v, ok := c.versions.Get(key.Namespace, key.Name); ok {
			adopted := pkg.DeepCopy()
			adopted.OwnerReferences = ownedBy("FunctionVersion", v)
			errs = append(errs, client.IgnoreNotFound(c.API.Patch(ctx, adopted, client.MergeFrom(pkg))))
		} else if !awaited {
			exists, err := c.versionExists(ctx, key)
			if !exists && err == nil {
				err = c.remove(ctx, pkg)
			}
			errs = append(errs, err)
		}
	}
	return errors.Join(errs...)
}

// refusal returns the problem that err is for the tenant, or nil if it is an outage.
func refusal(version string, err error) *problem.Problem {
	reason, cause := lodgev1.ReasonPublishRefused, ""
	switch p := problem.As(err); {
	case p != nil:
		cause = p.Detail
	case apierrors.IsForbidden(err), apierrors.IsInvalid(err), apierrors.IsBadRequest(err), apierrors.IsRequestEntityTooLargeError(err):
		cause = err.Error()
	default:
		return nil
	}
	if strings.Contains(cause, "exceeded quota") {
		reason = lodgev1.ReasonQuotaExceeded
	}
	return problem.New(http.StatusInternalServerError, reason, "version %q cannot be published: %.2000s", version, cause)
}

func pause(fn *fissionv1.Function) time.Duration {
	if since := meta.FindStatusCondition(fn.Status.Conditions, lodgev1.ConditionVersioned); since != nil {
		return min(max(time.Since(since.LastTransitionTime.Time), shortestPause), longestPause)
	}
	return shortestPause
}

// report keeps the Versioned condition. The rest of the status is the function reconcile's,
// which is waited for, since a write says that the whole status is of the current generation.
func (c *controller) report(ctx context.Context, fn *fissionv1.Function, fault *problem.Problem) error {
	wellAsBefore := fault == nil && !hindered(fn)
	if wellAsBefore || fn.Status.ObservedGeneration != fn.Generation {
		return nil
	}
	return status.Update(ctx, c.Status, fn, func(fn *fissionv1.Function) {
		if fault == nil {
			meta.RemoveStatusCondition(&fn.Status.Conditions, lodgev1.ConditionVersioned)
		} else {
			status.Set(fn, lodgev1.ConditionVersioned, metav1.ConditionFalse, fault.Reason, fault.Detail)
		}
	})
}
