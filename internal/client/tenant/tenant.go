// Package tenant changes what the operator decides about a tenant, all of which is on its
// Namespace, and tells how much of its plan a tenant uses.
//
// A fault of the caller's is a [*manage.Error] or a problem, worded for any front end.
package tenant

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"unicode/utf8"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/client/cluster"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/protocol/manage"
)

// maxReason is in characters, and is the same as [manage.Suspension]'s.
const maxReason = 500

// Client changes one tenant. No change waits for Lodge to act on it.
type Client struct {
	Cluster *cluster.Cluster
	// Rules are the install's, as far as the caller knows them. Home is needed.
	Rules membership.Rules
	Name  string
}

// SetPlan moves the tenant to a plan.
func (c Client) SetPlan(ctx context.Context, plan string) error {
	if err := c.CheckPlan(ctx, plan); err != nil {
		return err
	}
	return c.patch(ctx, nil, map[string]any{lodgev1.AnnotationPlan: plan})
}

// Suspend stops the tenant. The reason, which may be empty, replaces an earlier one.
func (c Client) Suspend(ctx context.Context, reason string) error {
	if why := c.Rules.Reserved(c.Name); why != nil {
		return why
	}
	if !utf8.ValidString(reason) || utf8.RuneCountInString(reason) > maxReason {
		return invalid("the reason must be text of at most %d characters", maxReason)
	}
	annotations := map[string]any{lodgev1.Suspended: "true", lodgev1.AnnotationSuspensionReason: nil}
	if strings.TrimSpace(reason) != "" {
		annotations[lodgev1.AnnotationSuspensionReason] = reason
	}
	return c.patch(ctx, nil, annotations)
}

// Resume lifts a suspension.
func (c Client) Resume(ctx context.Context) error {
	if why := c.Rules.Reserved(c.Name); why != nil {
		return why
	}
	return c.patch(ctx, map[string]any{lodgev1.Suspended: nil}, map[string]any{lodgev1.Suspended: nil, lodgev1.AnnotationSuspensionReason: nil})
}

// Remove takes the labels off, and deletes nothing.
func (c Client) Remove(ctx context.Context) error {
	return c.patch(ctx, map[string]any{fissionv1.LabelNamespaceManaged: nil, fissionv1.LabelNamespaceEnabled: nil}, nil)
}

// Namespace reads the Namespace, which may not be a tenant.
func (c Client) Namespace(ctx context.Context) (*corev1.Namespace, error) {
	var ns corev1.Namespace
	if err := c.Cluster.Get(ctx, client.ObjectKey{Name: c.Name}, &ns); err != nil {
		return nil, err
	}
	return &ns, nil
}

// patch changes the Namespace of a tenant. A nil value removes its key.
func (c Client) patch(ctx context.Context, labels, annotations map[string]any) error {
	ns, err := c.Namespace(ctx)
	if err != nil {
		return err
	}
	// Only its Tenant tells everyone that the install names a namespace.
	if !membership.Labelled(ns) {
		if _, err := c.Cluster.Tenant(ctx, c.Name); err != nil {
			return err
		}
	}
	var patch struct {
		Metadata struct {
			Labels      map[string]any `json:"labels,omitempty"`
			Annotations map[string]any `json:"annotations,omitempty"`
		} `json:"metadata"`
	}
	patch.Metadata.Labels, patch.Metadata.Annotations = labels, annotations
	body, err := json.Marshal(patch)
	if err != nil {
		return err
	}
	return c.Cluster.Patch(ctx, ns, client.RawPatch(types.MergePatchType, body))
}

func invalid(format string, args ...any) error {
	return manage.Errorf(http.StatusUnprocessableEntity, manage.ReasonInvalid, format, args...)
}

func conflict(format string, args ...any) error {
	return manage.Errorf(http.StatusConflict, manage.ReasonConflict, format, args...)
}
