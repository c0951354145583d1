package release

import (
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/protocol/ticket"
)

// reconcileTenant prunes a tenant's versions. Quotas and storedBytes are the tenant's, so no one Function can decide.
func (c *controller) reconcileTenant(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	versions := c.versions.In(req.Namespace)
	plan, writable := c.writable(req.Namespace)
	if len(versions) == 0 || !writable {
		return reconcile.Result{}, nil
	}
	all := histories(c.functions.In(req.Namespace), versions)
	going, spare := triage(all, c.pinned(req.Namespace), plan.Versions)
	// Room is measured once the excess has gone, which brings another reconcile.
	forRoom := len(going) == 0 && len(spare) > 0
	var errs []error
	if forRoom {
		use, err := c.measure(ctx, req.Namespace, versions, plan)
		going, errs = use.givingWay(spare), append(errs, err)
	}
	for _, v := range going {
		err := c.prune(ctx, v)
		if errs = append(errs, err); err == nil && forRoom {
			c.Status.Events.Eventf(all[v.Spec.FunctionName].fn, corev1.EventTypeNormal, lodgev1.ReasonVersionPruned,
				"version %q has given way, since the tenant is close to its quota on objects or to storedBytes", v.Name)
		}
	}
	return reconcile.Result{}, errors.Join(errs...)
}

// measure returns what it could learn, also with an error.
func (c *controller) measure(ctx context.Context, namespace string, versions []*fissionv1.FunctionVersion, plan membership.Plan) (room, error) {
	use := room{versions: len(versions), packages: map[string][]string{}, storedBytes: plan.StoredBytes}
	stores := false
	for _, pkg := range c.packages.In(namespace) {
		if !c.abandoned(pkg) {
			use.packages[pkg.Name] = c.archivesOf(pkg)
			stores = stores || len(use.packages[pkg.Name]) > 0
		}
	}
	// The cache has only Lodge's own quota.
	var quotas corev1.ResourceQuotaList
	if err := c.API.List(ctx, &quotas, client.InNamespace(namespace)); err != nil {
		return use, fmt.Errorf("list quotas: %w", err)
	}
	use.quotas = quotas.Items
	var err error
	if stores {
		use.sizes, err = c.Stock.Sizes(ctx, namespace)
	}
	return use, err
}

// abandoned reports whether pkg is about to follow a version that has gone.
func (c *controller) abandoned(pkg *fissionv1.Package) bool {
	owner := metav1.GetControllerOfNoCopy(pkg)
	if owner == nil || owner.Kind != "FunctionVersion" {
		return false
	}
	_, exists := c.versions.Get(pkg.Namespace, owner.Name)
	return !exists
}

// archivesOf returns the ids of what a Package keeps in Lodge's storage.
func (c *controller) archivesOf(pkg *fissionv1.Package) (ids []string) {
	addresses := []string{pkg.Spec.Source.URL, pkg.Spec.Deployment.URL}
	if built := pkg.Status.Artifact; built != nil {
		addresses = append(addresses, built.URL)
	}
	for _, address := range addresses {
		if id, ok := ticket.ArchiveID(address, c.StorageURL); ok {
			ids = append(ids, id)
		}
	}
	return ids
}

// prune deletes a version, and then its copy, since a deploy may be waiting for the room and the garbage collector takes its time.
func (c *controller) prune(ctx context.Context, v *fissionv1.FunctionVersion) error {
	if err := c.remove(ctx, v); err != nil {
		return err
	}
	if pkg, ok := c.packages.Get(v.Namespace, packageOf(v)); ok && isCopy(pkg) && metav1.IsControlledBy(pkg, v) {
		return c.remove(ctx, pkg)
	}
	return nil
}
