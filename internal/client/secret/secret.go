// Package secret keeps a tenant's Secrets. Nothing that it returns holds a value.
package secret

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/protocol/manage"
)

// What a customer may keep, since no plan bounds Secrets.
const (
	maxSecrets    = 100
	maxTotalBytes = 4 << 20
)

// Store is the Secrets of one namespace.
type Store struct {
	Client    client.Client
	Namespace string
	// Customer bounds the store, and hides from it every Secret that is not [Ordinary].
	Customer bool
}

// Ordinary reports whether a Secret is the tenant's own, and not a certificate, a credential of the cluster's or something that a program keeps.
func Ordinary(secret *corev1.Secret) bool {
	managed := len(secret.OwnerReferences) > 0 || secret.Labels[lodgev1.LabelRole] != "" || secret.Labels["app.kubernetes.io/managed-by"] != ""
	return secret.Type == corev1.SecretTypeOpaque && !managed
}

func (s Store) hides(secret *corev1.Secret) bool { return s.Customer && !Ordinary(secret) }

// Check refuses a name or keys that no function could refer to. It repeats neither, since one may be a value in the wrong place.
func Check(name string, keys ...string) error {
	if len(validation.IsDNS1123Subdomain(name)) > 0 || len(name) > validation.DNS1123LabelMaxLength {
		return manage.Invalidf("a Secret's name must be at most %d lower-case letters, digits, dots and hyphens, like stripe", validation.DNS1123LabelMaxLength)
	}
	if slices.ContainsFunc(keys, func(key string) bool { return len(validation.IsConfigMapKey(key)) > 0 }) {
		return manage.Invalidf("a key must be letters, digits, dots, hyphens and underscores, like API_KEY")
	}
	return nil
}

// Set stores values in a Secret, beside its other keys.
func (s Store) Set(ctx context.Context, name string, values map[string][]byte) (manage.Written, error) {
	if err := Check(name, slices.Collect(maps.Keys(values))...); err != nil {
		return manage.Written{}, err
	}
	var result controllerutil.OperationResult
	contended := func(err error) bool { return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) }
	err := retry.OnError(retry.DefaultRetry, contended, func() (err error) {
		secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: s.Namespace, Name: name}}
		result, err = controllerutil.CreateOrUpdate(ctx, s.Client, secret, func() error {
			if secret.UID != "" && s.hides(secret) {
				return manage.Conflictf("the name %q is reserved; choose another", name)
			}
			if secret.Data == nil {
				secret.Data = map[string][]byte{}
			}
			maps.Copy(secret.Data, values)
			return s.requireRoom(ctx, secret)
		})
		return err
	})
	return manage.Written{Outcome: string(result)}, err
}

// requireRoom refuses a Secret with which a customer would keep too much.
func (s Store) requireRoom(ctx context.Context, secret *corev1.Secret) error {
	if !s.Customer {
		return nil
	}
	var all corev1.SecretList
	if err := s.list(ctx, &all); err != nil {
		return err
	}
	others := slices.DeleteFunc(all.Items, func(other corev1.Secret) bool { return other.Name == secret.Name || s.hides(&other) })
	size := 0
	for _, each := range append(others, *secret) {
		for key, value := range each.Data {
			size += len(key) + len(value)
		}
	}
	oneTooMany := secret.UID == "" && len(others) >= maxSecrets
	if oneTooMany || size > maxTotalBytes {
		return manage.Errorf(http.StatusUnprocessableEntity, lodgev1.ReasonLimitExceeded,
			"a tenant may keep %d secrets, with %d MiB in all; delete some first", maxSecrets, maxTotalBytes>>20)
	}
	return nil
}

// List describes each Secret.
func (s Store) List(ctx context.Context) ([]manage.Secret, error) {
	var (
		secrets   corev1.SecretList
		functions fissionv1.FunctionList
	)
	if err := errors.Join(s.list(ctx, &secrets), s.list(ctx, &functions)); err != nil {
		return nil, err
	}
	summaries := []manage.Secret{}
	for _, secret := range secrets.Items {
		if !s.hides(&secret) {
			summaries = append(summaries, manage.Secret{
				Name: secret.Name, Keys: slices.Sorted(maps.Keys(secret.Data)),
				UsedBy: users(functions.Items, secret.Name, ""), Created: secret.CreationTimestamp.Time,
			})
		}
	}
	return summaries, nil
}

// Require refuses a name under which the store has no Secret.
func (s Store) Require(ctx context.Context, name string) error {
	_, err := s.get(ctx, name)
	return err
}

func (s Store) get(ctx context.Context, name string) (*corev1.Secret, error) {
	var secret corev1.Secret
	if s.Customer {
		if err := Check(name); err != nil {
			return nil, err
		}
	}
	err := s.Client.Get(ctx, client.ObjectKey{Namespace: s.Namespace, Name: name}, &secret)
	if hidden := err == nil && s.hides(&secret); hidden || apierrors.IsNotFound(err) {
		return nil, problem.New(http.StatusNotFound, lodgev1.ReasonSecretNotFound, "namespace %q has no Secret %q", s.Namespace, name)
	}
	return &secret, err
}

// Delete removes a Secret, or one key of it, and returns the functions that used it. Unless forced, it refuses if there are any.
func (s Store) Delete(ctx context.Context, name, key string, force bool) (usedBy []string, err error) {
	secret, err := s.get(ctx, name)
	if err != nil {
		return nil, err
	}
	var functions fissionv1.FunctionList
	if err := s.list(ctx, &functions); err != nil {
		return nil, err
	}
	if _, has := secret.Data[key]; key != "" && !has {
		return nil, manage.NotFoundf("the Secret %q has no key %q", name, key)
	}
	if usedBy = users(functions.Items, name, key); len(usedBy) > 0 && !force {
		return nil, manage.Errorf(http.StatusConflict, manage.ReasonInUse, "these functions use it: %s", strings.Join(usedBy, ", "))
	}
	if key == "" {
		return usedBy, s.Client.Delete(ctx, secret, client.Preconditions{UID: &secret.UID})
	}
	patch := client.MergeFrom(secret.DeepCopy())
	delete(secret.Data, key)
	return usedBy, s.Client.Patch(ctx, secret, patch)
}

func (s Store) list(ctx context.Context, list client.ObjectList) error {
	return s.Client.List(ctx, list, client.InNamespace(s.Namespace))
}

// Gives reports whether a function gets a key of a Secret, or all of them for "".
func Gives(fn *fissionv1.Function, name, key string) bool {
	asFiles := func(ref fissionv1.Reference) bool { return ref.Name == name }
	whole := func(from corev1.EnvFromSource) bool { return from.SecretRef != nil && from.SecretRef.Name == name }
	return slices.ContainsFunc(fn.Spec.Secrets, asFiles) || slices.ContainsFunc(fn.Spec.EnvFrom, whole) || slices.Contains(keysInVariables(fn, name), key)
}

func keysInVariables(fn *fissionv1.Function, name string) (keys []string) {
	for _, variable := range fn.Spec.Env {
		if from := variable.ValueFrom; from != nil && from.SecretKeyRef != nil && from.SecretKeyRef.Name == name {
			keys = append(keys, from.SecretKeyRef.Key)
		}
	}
	return keys
}

// users returns the functions that get a key of a Secret, or any key for "".
func users(functions []fissionv1.Function, name, key string) []string {
	var names []string
	for _, fn := range functions {
		usesAnyKey := key == "" && len(keysInVariables(&fn, name)) > 0
		if Gives(&fn, name, key) || usesAnyKey {
			names = append(names, fn.Name)
		}
	}
	return names
}
