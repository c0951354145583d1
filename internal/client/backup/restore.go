package backup

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/internal/protocol/transfer"
	"lodge.dev/lodge/internal/protocol/usage"
)

// ErrNotReady is the one failure of [Restore.Run] after which nothing is left to write.
var ErrNotReady = errors.New("everything is restored, but not every tenant is ready")

// Run restores. Each tenant is held still until everything is in place, so that the executor builds and publishes
// nothing and no call is delivered. Every step adds only what is missing, so Run can be repeated after it has failed.
func (r *Restore) Run(ctx context.Context) error {
	r.Say("creating namespaces")
	if err := r.forTargets(ctx, r.hold); err != nil {
		return err
	}
	// Archives go before Packages, which would otherwise be found to have lost them. The
	// second pass looks for them again, since storage prunes those that stay unused for long.
	r.Say("restoring archives")
	if err := r.backup.each(ctx, func(e entry) error { return r.putArchive(ctx, e) }); err != nil {
		return err
	}
	r.Say("restoring objects, tokens, calls, events and usage")
	if err := r.backup.each(ctx, func(e entry) error { return r.put(ctx, e) }); err != nil {
		return err
	}
	moves := map[string]transfer.Move{}
	for _, t := range r.targets {
		moves[t.tenant] = t.move()
	}
	if err := r.Storage.Rekey(ctx, transfer.Rekeying{Since: r.backup.Created, Moves: moves}); err != nil {
		return fmt.Errorf("restore usage: %w", err)
	}
	r.Say("waiting for the executor")
	if err := r.forTargets(ctx, r.link); err != nil {
		return err
	}
	if err := r.forTargets(ctx, r.awaitSeen); err != nil {
		return err
	}
	// Whoever held a host has it again before a rival can take it.
	slices.SortStableFunc(r.targets, func(a, b *target) int { return a.hostsAwaited() - b.hostsAwaited() })
	if err := r.forTargets(ctx, r.release); err != nil {
		return err
	}
	return r.awaitOnboarded(ctx)
}

func (r *Restore) forTargets(ctx context.Context, step func(context.Context, *target) error) error {
	for _, t := range r.targets {
		if t.done {
			continue
		}
		if err := step(ctx, t); err != nil {
			return fmt.Errorf("restore tenant %q: %w", t.tenant, err)
		}
	}
	return nil
}

// Done counts the tenants that an earlier run has completed. They are left as they are now.
func (r *Restore) Done() (count int) {
	for _, t := range r.targets {
		if t.done {
			count++
		}
	}
	return count
}

func (t *target) move() transfer.Move { return transfer.Move{From: t.saved.Namespace.UID, To: t.uid} }

func (r *Restore) put(ctx context.Context, e entry) error {
	switch t := r.byName[e.tenant]; {
	case e.record != nil:
		return r.putRecord(ctx, *e.record)
	case t == nil && r.commonDone, t != nil && t.done:
		// That run came past this entry, and a token may have been revoked since.
		return nil
	case e.plan != nil:
		return r.putPlan(ctx, e.plan)
	case e.object != nil:
		return r.putObject(ctx, t, e.object)
	case e.rows != nil:
		return r.putRows(ctx, t, *e.rows)
	default:
		return r.putArchive(ctx, e)
	}
}

func (r *Restore) putArchive(ctx context.Context, e entry) error {
	t := r.byName[e.tenant]
	if e.archive == nil || t.done {
		return nil
	}
	id, owner := t.archiveID(e.archive.id), t.owner()
	if archiveOwner(id) == "" {
		owner = transfer.Owner{}
	}
	if err := r.Storage.PutArchive(ctx, owner, id, e.archive.size, e.archive.body); err != nil {
		return fmt.Errorf("restore archive %.200q of tenant %q: %w", id, t.tenant, err)
	}
	return nil
}

// putRows takes a nil target for the operator.
func (r *Restore) putRows(ctx context.Context, t *target, page transfer.Page) error {
	owner, whose := transfer.Owner{}, "the operator"
	if t != nil {
		owner, whose = t.owner(), fmt.Sprintf("tenant %q", t.tenant)
	}
	if t != nil && page.Table == transfer.TableSubscriptions {
		if err := errors.Join(r.awaitSeen(ctx, t), page.Retrigger(func(old types.UID) types.UID { return t.successors[old].UID })); err != nil {
			return fmt.Errorf("restore the subscriptions of %s: %w", whose, err)
		}
	}
	receipt, err := r.Storage.PutRows(ctx, owner, page)
	if err != nil {
		return fmt.Errorf("restore the %.50q of %s: %w", page.Table, whose, err)
	}
	for _, note := range receipt.Notes {
		r.Say("note: for %s, %s", whose, note)
	}
	return nil
}

func (r *Restore) putRecord(ctx context.Context, record usage.Record) error {
	var owner transfer.Owner
	if r.alone() {
		owner = r.targets[0].owner()
	}
	given := transfer.Usage{Record: record, Moves: map[string]transfer.Move{}}
	for _, row := range record.Rows {
		if t := r.byName[row.Tenant]; t != nil {
			given.Moves[t.tenant] = t.move()
		}
	}
	if err := r.Storage.PutRecord(ctx, owner, given); err != nil {
		return fmt.Errorf("restore the usage of %s: %w", record.Hour, err)
	}
	return nil
}

// putPlan leaves a plan that exists, as the chart's own do.
func (r *Restore) putPlan(ctx context.Context, saved *unstructured.Unstructured) error {
	plan := anew(saved.DeepCopy(), saved.GetLabels(), saved.GetAnnotations())
	if err := r.create(ctx, plan); err != nil {
		return err
	}
	if !equality.Semantic.DeepEqual(plan.Object["spec"], saved.Object["spec"]) {
		r.Say("note: %s exists and differs from the backup's; it is left as it is", describe(plan))
	}
	return nil
}

// create leaves obj as it is stored, also if it was there. A full quota refuses before the name is looked at.
func (r *Restore) create(ctx context.Context, obj *unstructured.Unstructured) error {
	// What this cluster's CRDs do not know would be dropped in silence.
	err := r.Cluster.Create(ctx, obj, client.FieldValidation(metav1.FieldValidationStrict))
	if err != nil && r.Cluster.Get(ctx, client.ObjectKeyFromObject(obj), obj) != nil {
		return fmt.Errorf("restore %s: %w", describe(obj), err)
	}
	return nil
}

func (r *Restore) putObject(ctx context.Context, t *target, saved *unstructured.Unstructured) error {
	obj, status := t.object(saved)
	if err := r.create(ctx, obj); err != nil {
		return err
	}
	differs := func(field string) bool { return !equality.Semantic.DeepEqual(obj.Object[field], saved.Object[field]) }
	if differs("data") || differs("binaryData") {
		r.Say("note: %s exists and differs from the backup's; it is left as it is", describe(obj))
	}
	t.successors[saved.GetUID()] = metav1.OwnerReference{APIVersion: obj.GetAPIVersion(), Kind: obj.GetKind(), Name: obj.GetName(), UID: obj.GetUID()}
	if owners := saved.GetOwnerReferences(); len(owners) > 0 {
		t.owned = append(t.owned, &metav1.PartialObjectMetadata{
			TypeMeta:   metav1.TypeMeta{APIVersion: obj.GetAPIVersion(), Kind: obj.GetKind()},
			ObjectMeta: metav1.ObjectMeta{Namespace: t.tenant, Name: obj.GetName(), OwnerReferences: owners},
		})
	}
	if len(status) == 0 {
		return nil
	}
	// The executor writes observedGeneration again once it has seen this status.
	switch name := (metav1.ObjectMeta{Namespace: t.tenant, Name: obj.GetName()}); obj.GetKind() {
	case "Package":
		status["observedGeneration"], t.unseen = nil, append(t.unseen, &fissionv1.Package{ObjectMeta: name})
	case "MessageQueueTrigger":
		status["observedGeneration"], t.unseen = nil, append(t.unseen, &fissionv1.MessageQueueTrigger{ObjectMeta: name})
	}
	if err := r.Cluster.Status().Patch(ctx, obj, mergePatch{"status": status}); err != nil {
		return fmt.Errorf("restore the status of %s: %w", describe(obj), err)
	}
	return nil
}

// link gives objects their owners, some of which come later in the stream than they do.
func (r *Restore) link(ctx context.Context, t *target) error {
	for _, obj := range t.owned {
		if owners := t.owners(obj.OwnerReferences); len(owners) > 0 {
			if err := r.Cluster.Patch(ctx, obj, mergePatch{"metadata": map[string]any{"ownerReferences": owners}}); err != nil {
				return fmt.Errorf("give %q its owner: %w", obj.Name, err)
			}
		}
	}
	return nil
}

// mergePatch is a JSON merge patch, in which nil removes a field.
type mergePatch map[string]any

func (mergePatch) Type() types.PatchType { return types.MergePatchType }

func (p mergePatch) Data(client.Object) ([]byte, error) { return json.Marshal(map[string]any(p)) }
