package storage

import (
	"context"
	"fmt"
	"net/url"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/internal/base/problem"
)

const (
	// packagesPerPage bounds memory, since a Package can carry 700 KB of literals.
	packagesPerPage = 50
	// passTimeout bounds how old the list is on which an archive is deleted.
	passTimeout = 5 * time.Minute

	shortestInterval = 100 * time.Millisecond
	longestInterval  = 15 * time.Minute
)

// maintain takes stock and prunes a few times in each grace period, until ctx ends.
func (s *server) maintain(ctx context.Context) {
	interval := longestInterval
	if s.PruneGrace > 0 {
		interval = min(max(s.PruneGrace/4, shortestInterval), longestInterval)
	}
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(interval):
		}
		_, err := s.takeStock(ctx, "")
		if err == nil && s.PruneGrace > 0 {
			err = s.prune(ctx, s.usedArchives)
		}
		if err != nil && ctx.Err() == nil {
			s.Log.WarnContext(ctx, "pruning is put off", "error", err)
		}
	}
}

// prune deletes the archives that were unused in every pass of the last grace period.
func (s *server) prune(ctx context.Context, usedArchives func(context.Context) (sets.Set[string], error)) error {
	if s.inventory.empty() {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, passTimeout)
	defer cancel()
	asOf := time.Now()
	used, err := usedArchives(ctx)
	if err != nil {
		return err
	}
	for _, id := range s.inventory.mark(used, asOf) {
		if err := ctx.Err(); err != nil {
			return err
		}
		due := func() bool { return s.inventory.orphanedBefore(id, asOf.Add(-s.PruneGrace)) }
		if s.shared && due() {
			// Another replica may have served or pruned it since stock was taken.
			if _, err := s.takeStock(ctx, id); err != nil {
				return err
			}
		}
		if !due() {
			continue
		}
		// The one problem is that it has gone already.
		if err := s.remove(ctx, id); err != nil && problem.As(err) == nil {
			return err
		}
		s.metrics.pruned.Inc()
		s.Log.InfoContext(ctx, "pruned an unused archive", "id", id)
	}
	return nil
}

// usedArchives reads every Package, in tenants or not. It asks the API server for
// one consistent and current list, since a cache cannot tell how stale it is.
func (s *server) usedArchives(ctx context.Context) (sets.Set[string], error) {
	return s.archivesUsedIn(ctx, "")
}

func (s *server) archivesUsedIn(ctx context.Context, namespace string) (sets.Set[string], error) {
	used := sets.New[string]()
	for next := ""; ; {
		var page fissionv1.PackageList
		if err := s.api.List(ctx, &page, client.InNamespace(namespace), client.Limit(packagesPerPage), client.Continue(next)); err != nil {
			return nil, fmt.Errorf("list Packages: %w", err)
		}
		for i := range page.Items {
			used.Insert(idsIn(&page.Items[i])...)
		}
		if next = page.Continue; next == "" {
			return used, nil
		}
	}
}

// idsIn errs on the side of use: an id counts anywhere in a URL, whatever the host.
func idsIn(pkg *fissionv1.Package) []string {
	addresses := []string{pkg.Spec.Source.URL, pkg.Spec.Deployment.URL}
	if built := pkg.Status.Artifact; built != nil {
		addresses = append(addresses, built.URL)
	}
	var ids []string
	for _, address := range addresses {
		ids = append(ids, anyOwnID.FindAllString(address, -1)...)
		if u, err := url.Parse(address); err == nil && u.Query().Has("id") {
			ids = append(ids, u.Query().Get("id"))
		}
	}
	return ids
}

func (inv *inventory) empty() bool {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	return len(inv.archives) == 0
}

// mark notes which archives were in use at asOf, and returns the others.
func (inv *inventory) mark(used sets.Set[string], asOf time.Time) (unused []string) {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	for id, e := range inv.archives {
		switch {
		case used.Has(id):
			e.orphaned = time.Time{}
		case e.touched.After(asOf):
			// The list is too old to speak of it.
		case e.orphaned.IsZero():
			e.orphaned = time.Now()
		default:
			unused = append(unused, id)
		}
		inv.archives[id] = e
	}
	return unused
}

func (inv *inventory) orphanedBefore(id string, deadline time.Time) bool {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	orphaned := inv.archives[id].orphaned
	return !orphaned.IsZero() && !orphaned.After(deadline)
}
