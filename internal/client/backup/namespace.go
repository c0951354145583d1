package backup

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/status"
	"lodge.dev/lodge/internal/client/cluster"
	"lodge.dev/lodge/internal/model/membership"
)

func (t *target) namespace() *corev1.Namespace {
	return &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: t.tenant}}
}

// hold makes a namespace that is no tenant yet, so that no quota applies. It is suspended too, since the chart may name it.
func (r *Restore) hold(ctx context.Context, t *target) error {
	ns, held := t.namespace(), map[string]string{
		lodgev1.AnnotationRestoring: t.manifest.ID, lodgev1.Suspended: "true", lodgev1.AnnotationSuspensionReason: "it is being restored from a backup",
	}
	if t.uid == "" {
		ns.Annotations = held
		err := r.Cluster.Create(ctx, ns)
		t.uid = ns.UID
		return err
	}
	if err := r.Cluster.Patch(ctx, ns, mergePatch{"metadata": map[string]any{"uid": t.uid, "annotations": held}}); err != nil || !t.installed {
		return err
	}
	return r.awaitTenant(ctx, t, isSuspended)
}

func isSuspended(report *lodgev1.Tenant) bool {
	return status.Ready(report).Reason == lodgev1.ReasonSuspended
}

func (r *Restore) awaitTenant(ctx context.Context, t *target, done func(*lodgev1.Tenant) bool) error {
	ctx, cancel := context.WithTimeout(ctx, r.Patience)
	defer cancel()
	_, err := r.Cluster.AwaitTenantThat(ctx, t.tenant, done)
	return err
}

// awaitSeen waits until the executor's cache has each Package's result, without which it
// would build, and each queue trigger, without which it would end that one's subscription.
func (r *Restore) awaitSeen(ctx context.Context, t *target) error {
	ctx, cancel := context.WithTimeout(ctx, r.Patience)
	defer cancel()
	return cluster.Await(ctx, func(ctx context.Context) error {
		for ; len(t.unseen) > 0; t.unseen = t.unseen[1:] {
			obj, _ := t.unseen[0].DeepCopyObject().(status.Object)
			if err := r.Cluster.Refresh(ctx, obj); err != nil {
				return err
			}
			if obj.Observation().ObservedGeneration != obj.GetGeneration() {
				return cluster.Pending("the executor has not seen %q yet; see: lodge doctor", obj.GetName())
			}
		}
		return nil
	})
}

// heldDomains returns the custom domains that the tenant held.
func (t *target) heldDomains() (hosts []string, domains []lodgev1.Domain) {
	for _, domain := range t.saved.Domains {
		if slices.Contains(t.saved.Hosts, domain.Host) {
			hosts, domains = append(hosts, domain.Host), append(domains, domain)
		}
	}
	return hosts, domains
}

// hostsAwaited counts the domains that the tenant named and did not hold.
func (t *target) hostsAwaited() int {
	held, _ := t.heldDomains()
	return len(t.saved.Domains) - len(held)
}

// release makes the namespace what it was. The last write is the one that marks it as done.
func (r *Restore) release(ctx context.Context, t *target) error {
	labels, annotations := maps.Clone(t.labels), map[string]any{}
	if !t.installed && !membership.Labelled(&t.saved.Namespace) {
		labels[fissionv1.LabelNamespaceManaged] = "true"
	}
	for key, value := range t.annotations {
		annotations[key] = value
	}
	patch := mergePatch{"metadata": map[string]any{"uid": t.uid, "labels": labels, "annotations": annotations}}

	// A proof is a TXT record with the old UID in it, and stays valid only for a host that the Tenant holds.
	if hosts, domains := t.heldDomains(); len(hosts) > 0 {
		annotations[lodgev1.Suspended] = "true"
		if err := r.Cluster.Patch(ctx, t.namespace(), patch); err != nil {
			return err
		}
		if err := r.awaitTenant(ctx, t, isSuspended); err != nil {
			return err
		}
		report := &lodgev1.Tenant{ObjectMeta: metav1.ObjectMeta{Namespace: t.tenant, Name: t.tenant}}
		if err := r.Cluster.Status().Patch(ctx, report, mergePatch{"status": map[string]any{"hosts": hosts, "domains": domains}}); err != nil {
			return err
		}
	}
	for _, key := range []string{lodgev1.Suspended, lodgev1.AnnotationSuspensionReason, lodgev1.AnnotationRestoring} {
		annotations[key] = nil
		if value, had := t.annotations[key]; had {
			annotations[key] = value
		}
	}
	annotations[lodgev1.AnnotationRestored] = t.manifest.ID
	if t.alone {
		annotations[lodgev1.AnnotationRestored] = t.manifest.ID + aloneSuffix
	}
	return r.Cluster.Patch(ctx, t.namespace(), patch)
}

// awaitOnboarded includes the tenants of an earlier run, which may have failed in this very wait.
func (r *Restore) awaitOnboarded(ctx context.Context) error {
	// All are onboarded at once, so after one has used up the patience, each other gets only a look.
	const look = 2 * time.Second
	var unready []error
	for wait, i := r.Patience, 0; i < len(r.targets) && len(unready) < maxObstacles; i++ {
		t := r.targets[i]
		waiting, cancel := context.WithTimeout(ctx, wait)
		err := r.awaitTenant(waiting, t, t.isOnboarded)
		if cancel(); ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			wait, unready = look, append(unready, err)
		}
	}
	if len(unready) > 0 {
		return fmt.Errorf("%w: %w", ErrNotReady, errors.Join(unready...))
	}
	return nil
}

func (t *target) isOnboarded(report *lodgev1.Tenant) bool {
	ready := status.Ready(report).Status == metav1.ConditionTrue
	switch {
	case t.done: // it may have been suspended or resumed since
		return ready || isSuspended(report)
	case t.labels[lodgev1.Suspended] == "true", t.annotations[lodgev1.Suspended] == "true":
		return isSuspended(report)
	default:
		return ready
	}
}
