package tenant

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/base/sleep"
	"lodge.dev/lodge/internal/client/cluster"
	"lodge.dev/lodge/internal/client/token"
	"lodge.dev/lodge/internal/model/rights"
)

const (
	// accountRemembered is how long a token outlives its ServiceAccount: the API server
	// keeps a verdict for 10 s, and a router keeps the API server's for 10 s more.
	accountRemembered = 21 * time.Second
	// tokenRemembered is above the 2 s for which a console keeps a verdict on one of Lodge's tokens.
	tokenRemembered = 3 * time.Second
	revokeRounds    = 3
)

// Revoke ends every token of the tenant's ServiceAccount, and all of Lodge's tokens and sessions that keeper has.
// Unlike other changes it waits, until no cache can still accept one. It can be repeated.
func (c Client) Revoke(ctx context.Context, keeper token.Keeper) error {
	if err := c.replaceAccount(ctx); err != nil {
		return fmt.Errorf("replace ServiceAccount %q: %w", rights.Fetcher, err)
	}
	forgotten := time.Now().Add(accountRemembered)
	if err := c.replaceTokenHolders(ctx); err != nil {
		return fmt.Errorf("replace the pods that need the account's token: %w", err)
	}
	if err := revokeTokens(ctx, keeper, forgotten); err != nil {
		return fmt.Errorf("the ServiceAccount is replaced, but Lodge's own tokens may still work: %w", err)
	}
	return nil
}

// replaceAccount gives the account a new UID, which is the only way to end the tokens that Kubernetes has signed for it.
func (c Client) replaceAccount(ctx context.Context) error {
	var old corev1.ServiceAccount
	if err := c.Cluster.Get(ctx, client.ObjectKey{Namespace: c.Name, Name: string(rights.Fetcher)}, &old); err != nil {
		return err
	}
	// What an operator has added, such as pull secrets or a cloud identity, stays.
	heir := &corev1.ServiceAccount{
		ObjectMeta:       metav1.ObjectMeta{Namespace: old.Namespace, Name: old.Name, Labels: old.Labels, Annotations: old.Annotations},
		ImagePullSecrets: old.ImagePullSecrets, AutomountServiceAccountToken: old.AutomountServiceAccountToken,
	}
	patch, err := json.Marshal(heir)
	if err != nil {
		return err
	}
	if err := c.Cluster.Delete(ctx, &old, client.Preconditions{UID: &old.UID}); client.IgnoreNotFound(err) != nil && !apierrors.IsConflict(err) {
		return err
	}
	return cluster.Await(ctx, func(ctx context.Context) error {
		now := heir.DeepCopy()
		err := c.Cluster.Create(ctx, now)
		if apierrors.IsAlreadyExists(err) { // the executor was quicker
			err = c.Cluster.Patch(ctx, now, client.RawPatch(types.MergePatchType, patch))
		}
		switch {
		case apierrors.IsForbidden(err):
			return err
		case err != nil:
			return cluster.Pending("%w", err)
		case now.UID == old.UID:
			return cluster.Pending("its finalizers %q keep it from going", now.Finalizers)
		}
		return nil
	})
}

// replaceTokenHolders deletes the pods that have yet to read a Secret, since the kubelet renews their token only
// when it is old. A pod that has loaded its function needs none.
func (c Client) replaceTokenHolders(ctx context.Context) error {
	for _, labels := range []client.MatchingLabels{
		{lodgev1.LabelRole: lodgev1.RolePool, fissionv1.LabelManaged: "true"},
		{lodgev1.LabelRole: lodgev1.RoleConnector},
	} {
		if err := c.Cluster.DeleteAllOf(ctx, &corev1.Pod{}, client.InNamespace(c.Name), labels); err != nil {
			return err
		}
	}
	return nil
}

// revokeTokens revokes until no token is left, since a credential that a cache still accepts can make another.
func revokeTokens(ctx context.Context, keeper token.Keeper, accountForgotten time.Time) error {
	err := keeper.RevokeAll(ctx)
	refusal := problem.As(err)
	hasNone := refusal != nil && refusal.Reason == lodgev1.ReasonDatabaseOff
	if err != nil && !hasNone {
		return err
	}
	if !sleep.For(ctx, time.Until(accountForgotten)) {
		return ctx.Err()
	}
	if hasNone {
		return nil
	}
	for range revokeRounds {
		if err := keeper.RevokeAll(ctx); err != nil {
			return err
		}
		if !sleep.For(ctx, tokenRemembered) {
			return ctx.Err()
		}
		if left, err := keeper.List(ctx); err != nil || len(left) == 0 {
			return err
		}
	}
	return conflict("somebody keeps making new ones; suspend the tenant, which then cannot, and revoke again")
}

// Grants returns the names of the namespace's RoleBindings that are not Lodge's. Their subjects may be able to get new credentials.
func (c Client) Grants(ctx context.Context) (names []string, err error) {
	var bindings rbacv1.RoleBindingList
	if err := c.Cluster.List(ctx, &bindings, client.InNamespace(c.Name)); err != nil {
		return nil, fmt.Errorf("list RoleBindings: %w", err)
	}
	for _, binding := range bindings.Items {
		if binding.Labels[lodgev1.LabelRole] == "" {
			names = append(names, binding.Name)
		}
	}
	return names, nil
}
