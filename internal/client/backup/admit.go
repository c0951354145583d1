package backup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/kube"
	"lodge.dev/lodge/internal/base/status"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/protocol/transfer"
)

// maxObstacles is how many are told at once.
const maxObstacles = 20

// target is a tenant that is being restored.
type target struct {
	rewriter
	saved *savedTenant
	// labels and annotations are those of its Namespace in the end.
	labels, annotations map[string]string
	// uid is empty until the namespace exists.
	uid types.UID
	// installed is true if the chart names it. Done is true if an earlier run has completed it.
	installed, done bool

	// owned are the objects that wait for their owners, and unseen those that the executor has yet to see.
	owned  []*metav1.PartialObjectMetadata
	unseen []status.Object
}

// aloneSuffix follows the backup's id in [lodgev1.AnnotationRestored] after the restore of one tenant.
const aloneSuffix = "/alone"

func (t *target) owner() transfer.Owner { return transfer.Owner{Tenant: t.tenant, UID: t.uid} }

// Restore is one that nothing is known to stand in the way of.
type Restore struct {
	Installation
	// Patience bounds each wait for the executor.
	Patience time.Duration

	backup *Verified
	// targets are in the stream's order.
	targets []*target
	byName  map[string]*target
	// commonDone is true if an earlier run has restored what is no tenant's.
	commonDone bool
}

// Prepare finds what would keep a backup from being restored. It writes nothing.
func (i Installation) Prepare(ctx context.Context, backup *Verified) (*Restore, error) {
	info, err := i.storageInfo(ctx)
	switch {
	case err != nil:
		return nil, err
	case len(backup.Rows) > 0 && !info.Database:
		return nil, errors.New("the backup has tokens, audit logs, calls or events, but storage has no database; give it a volume or PostgreSQL")
	case backup.largest > info.MaxArchiveBytes:
		return nil, fmt.Errorf("the backup has an archive of %d bytes, but storage's --max-archive-bytes is %d", backup.largest, info.MaxArchiveBytes)
	}
	for table := range backup.Rows {
		if !slices.Contains(info.Tables, table) {
			return nil, fmt.Errorf("the backup has rows of %.50q, which this storage is too old to take; upgrade Lodge first", table)
		}
	}
	r := &Restore{Installation: i, backup: backup, byName: map[string]*target{}}
	var obstacles []error
	for _, saved := range backup.tenants {
		t := r.newTarget(saved, info)
		r.targets, r.byName[t.tenant] = append(r.targets, t), t
		if err := r.admit(ctx, t); err != nil {
			obstacles = append(obstacles, err)
		}
		if len(obstacles) == maxObstacles {
			break
		}
	}
	if len(obstacles) > 0 {
		return nil, fmt.Errorf("nothing has been written: %w", errors.Join(obstacles...))
	}
	return r, nil
}

func (r *Restore) alone() bool { return r.backup.source.Tenant != "" }

func (r *Restore) newTarget(saved *savedTenant, info transfer.Info) *target {
	name := saved.Namespace.Name
	t := &target{saved: saved, rewriter: rewriter{
		manifest: r.backup.Manifest, tenant: name, alone: r.alone(), archives: r.backup.archives[name], storageURL: info.URL,
		successors: map[types.UID]metav1.OwnerReference{}, generations: map[string]int64{},
	}}
	var labels, annotations []string
	t.labels, labels = namespaceKeys(saved.Namespace.Labels, t.alone)
	t.annotations, annotations = namespaceKeys(saved.Namespace.Annotations, t.alone)
	if dropped := slices.Concat(labels, annotations); len(dropped) > 0 {
		r.Say("note: the restore of one tenant sets only Lodge's own labels and annotations on its Namespace, and leaves out %.1000q", strings.Join(dropped, ", "))
	}
	if t.alone {
		r.Say("tenant %q gets the plan %.253q and the hosts %.1000q", name, cmp.Or(t.annotations[lodgev1.AnnotationPlan], "(default)"),
			strings.Join(membership.HostsOf(&saved.Namespace).Named(), ","))
	}
	return t
}

// admit lets a restore have a namespace that does not exist, one that it has begun, or an empty one that the chart names.
func (r *Restore) admit(ctx context.Context, t *target) error {
	if why := (membership.Rules{Home: r.Namespace}).Reserved(t.tenant); why != nil {
		return errors.New(why.Detail)
	}
	if err := t.checkArchives(); err != nil {
		return err
	}
	if plan := strings.TrimSpace(t.annotations[lodgev1.AnnotationPlan]); t.alone && plan != "" {
		if err := r.Cluster.Get(ctx, client.ObjectKey{Name: plan}, &lodgev1.TenantPlan{}); err != nil {
			return fmt.Errorf("tenant %q needs its TenantPlan, which the restore of one tenant does not write: %w", t.tenant, err)
		}
	}
	var ns corev1.Namespace
	if err := r.Cluster.Get(ctx, client.ObjectKey{Name: t.tenant}, &ns); err != nil {
		return client.IgnoreNotFound(err)
	}
	var report lodgev1.Tenant
	if err := r.Cluster.Get(ctx, client.ObjectKey{Namespace: t.tenant, Name: t.tenant}, &report); err != nil && !apierrors.IsNotFound(err) {
		return err
	}
	restored, alone := strings.CutSuffix(ns.Annotations[lodgev1.AnnotationRestored], aloneSuffix)
	t.uid, t.installed, t.done = ns.UID, report.Status.Source == lodgev1.SourceInstall, restored == t.manifest.ID
	if t.done && !alone {
		r.commonDone = true
	}
	switch restoring := ns.Annotations[lodgev1.AnnotationRestoring]; {
	case ns.DeletionTimestamp != nil:
		return fmt.Errorf("namespace %q is being deleted; try again when it has gone", t.tenant)
	case t.done, restoring == t.manifest.ID:
		return nil
	case restoring != "":
		return fmt.Errorf("namespace %q is being restored from another backup, %.50q; finish that, or delete the namespace", t.tenant, restoring)
	case !t.installed:
		return fmt.Errorf("namespace %q exists, and was not restored from this backup; a restore overwrites nothing, so delete it first", t.tenant)
	}
	for _, kind := range kube.TenantKinds() {
		if err := r.Cluster.List(ctx, kind.List, client.InNamespace(t.tenant), client.Limit(1)); err != nil {
			return err
		}
		if meta.LenList(kind.List) > 0 {
			return fmt.Errorf("tenant %q has %s, and was not restored from this backup; a restore overwrites nothing, so delete them first", t.tenant, kind.Resource)
		}
	}
	return nil
}

func (t *target) checkArchives() error {
	for _, id := range slices.Sorted(maps.Keys(t.archives)) {
		if owner := archiveOwner(id); owner != "" && owner != t.tenant {
			return fmt.Errorf("the backup gives tenant %q the archive %q, which is another tenant's", t.tenant, id)
		}
	}
	return nil
}
