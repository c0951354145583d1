package build

import (
	"context"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/code"
	"lodge.dev/lodge/internal/base/status"
	"lodge.dev/lodge/internal/protocol/stock"
	"lodge.dev/lodge/internal/protocol/ticket"
)

// census is storage's last answer: for each archive that it was asked about, whether it is missing.
type census map[stock.Archive]bool

// startSweeps has storage asked about the archives of the whole cluster, once in each interval.
func (r *reconciler) startSweeps(ctx context.Context, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
	go wait.UntilWithContext(ctx, func(ctx context.Context) {
		outdated, err := r.sweep(ctx)
		if err != nil && ctx.Err() == nil {
			r.Log.WarnContext(ctx, "the search for lost archives is put off", "error", err)
		}
		for _, pkg := range outdated {
			queue.Add(reconcile.Request{NamespacedName: client.ObjectKeyFromObject(pkg)})
		}
	}, r.SweepInterval)
	return nil
}

// sweep takes a census, and returns the Packages whose status disagrees with it. They are
// listed before storage looks, so an archive that is only just being stored is not missed.
func (r *reconciler) sweep(ctx context.Context) ([]*fissionv1.Package, error) {
	packages := slices.DeleteFunc(r.packages.All(), func(pkg *fissionv1.Package) bool {
		_, standing := r.Directory.Active(pkg.Namespace)
		return standing != nil
	})
	next := census{}
	for _, pkg := range packages {
		for _, archive := range r.storedArchives(pkg) {
			next[archive.place] = false
		}
	}
	missing, err := r.Stock.Missing(ctx, slices.Collect(maps.Keys(next)))
	if err != nil {
		return nil, err
	}
	for _, place := range missing {
		next[place] = true
	}
	r.census.Store(&next)
	return slices.DeleteFunc(packages, func(pkg *fissionv1.Package) bool {
		return !slices.ContainsFunc(r.storedArchives(pkg), func(a storedArchive) bool { return next[a.place] != code.Lost(pkg, a.Archive) })
	}), nil
}

type storedArchive struct {
	fissionv1.Archive

	place stock.Archive
}

// storedArchives returns what a Package needs of Lodge's storage: its source, and the code that runs.
func (r *reconciler) storedArchives(pkg *fissionv1.Package) []storedArchive {
	var stored []storedArchive
	runnable, _ := code.Runnable(pkg)
	for _, archive := range []fissionv1.Archive{pkg.Spec.Source, runnable} {
		if id, ok := ticket.ArchiveID(archive.URL, r.StorageURL); ok && len(archive.Literal) == 0 && len(id) <= stock.MaxIDBytes {
			stored = append(stored, storedArchive{archive, stock.Archive{Tenant: pkg.Namespace, ID: id}})
		}
	}
	return stored
}

// noteLosses keeps the Stored condition. Where this executor has no answer from storage yet, the status stands.
func (r *reconciler) noteLosses(pkg *fissionv1.Package) {
	var losses []string
	last := *r.census.Load()
	for _, archive := range r.storedArchives(pkg) {
		missing, known := last[archive.place]
		if !known {
			missing = code.Lost(pkg, archive.Archive)
		}
		if missing {
			losses = append(losses, code.Loss(archive.Archive))
		}
	}
	if len(losses) == 0 {
		meta.RemoveStatusCondition(&pkg.Status.Conditions, lodgev1.ConditionStored)
		return
	}
	status.Set(pkg, lodgev1.ConditionStored, metav1.ConditionFalse, lodgev1.ReasonArchiveNotFound, strings.Join(losses, "; "))
}
