// Package secret keeps a tenant's Secrets. Nothing that it returns holds a value.
package secret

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
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
)

// Store is the Secrets of one namespace.
type Store struct {
	Client    client.Client
	Namespace string
}

// Summary describes a Secret.
type Summary struct {
	Name    string    `json:"name"`
	Keys    []string  `json:"keys"`
	UsedBy  []string  `json:"usedBy"`
	Created time.Time `json:"created"`
}

// InUseError refuses to delete what functions need.
type InUseError struct{ Functions []string }

func (e *InUseError) Error() string {
	return "these functions use it: " + strings.Join(e.Functions, ", ")
}

// Check refuses a name or keys that no function could refer to. It repeats neither, since one may be a value in the wrong place.
func Check(name string, keys ...string) error {
	if len(validation.IsDNS1123Subdomain(name)) > 0 || len(name) > validation.DNS1123LabelMaxLength {
		return fmt.Errorf("a Secret's name must be at most %d lower-case letters, digits, dots and hyphens, like stripe", validation.DNS1123LabelMaxLength)
	}
	if slices.ContainsFunc(keys, func(key string) bool { return len(validation.IsConfigMapKey(key)) > 0 }) {
		return errors.New("a key must be letters, digits, dots, hyphens and underscores, like API_KEY")
	}
	return nil
}

// Set stores values in a Secret, beside its other keys.
func (s Store) Set(ctx context.Context, name string, values map[string][]byte) (result controllerutil.OperationResult, err error) {
	if err := Check(name, slices.Collect(maps.Keys(values))...); err != nil {
		return "", err
	}
	contended := func(err error) bool { return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) }
	err = retry.OnError(retry.DefaultRetry, contended, func() (err error) {
		secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: s.Namespace, Name: name}}
		result, err = controllerutil.CreateOrUpdate(ctx, s.Client, secret, func() error {
			if secret.Data == nil {
				secret.Data = map[string][]byte{}
			}
			maps.Copy(secret.Data, values)
			return nil
		})
		return err
	})
	return result, err
}

// List describes each Secret.
func (s Store) List(ctx context.Context) ([]Summary, error) {
	var (
		secrets   corev1.SecretList
		functions fissionv1.FunctionList
	)
	if err := errors.Join(s.list(ctx, &secrets), s.list(ctx, &functions)); err != nil {
		return nil, err
	}
	summaries := []Summary{}
	for _, secret := range secrets.Items {
		summaries = append(summaries, Summary{
			Name: secret.Name, Keys: slices.Sorted(maps.Keys(secret.Data)),
			UsedBy: users(functions.Items, secret.Name, ""), Created: secret.CreationTimestamp.Time,
		})
	}
	return summaries, nil
}

// Delete removes a Secret, or one key of it, and returns the functions that used it. Unless forced, it refuses if there are any.
func (s Store) Delete(ctx context.Context, name, key string, force bool) (usedBy []string, err error) {
	var (
		secret    corev1.Secret
		functions fissionv1.FunctionList
	)
	err = s.Client.Get(ctx, client.ObjectKey{Namespace: s.Namespace, Name: name}, &secret)
	if apierrors.IsNotFound(err) {
		return nil, fmt.Errorf("%s: namespace %q has no Secret %q", lodgev1.ReasonSecretNotFound, s.Namespace, name)
	}
	if err := errors.Join(err, s.list(ctx, &functions)); err != nil {
		return nil, err
	}
	if _, has := secret.Data[key]; key != "" && !has {
		return nil, fmt.Errorf("the Secret %q has no key %q", name, key)
	}
	if usedBy = users(functions.Items, name, key); len(usedBy) > 0 && !force {
		return nil, &InUseError{usedBy}
	}
	if key == "" {
		return usedBy, s.Client.Delete(ctx, &secret)
	}
	patch := client.MergeFrom(secret.DeepCopy())
	delete(secret.Data, key)
	return usedBy, s.Client.Patch(ctx, &secret, patch)
}

func (s Store) list(ctx context.Context, list client.ObjectList) error {
	return s.Client.List(ctx, list, client.InNamespace(s.Namespace))
}

// users returns the functions that get a key of a Secret, or any key for "".
func users(functions []fissionv1.Function, name, key string) []string {
	asFiles := func(ref fissionv1.Reference) bool { return ref.Name == name }
	whole := func(from corev1.EnvFromSource) bool { return from.SecretRef != nil && from.SecretRef.Name == name }
	byKey := func(variable corev1.EnvVar) bool {
		if variable.ValueFrom == nil || variable.ValueFrom.SecretKeyRef == nil {
			return false
		}
		ref := variable.ValueFrom.SecretKeyRef
		return ref.Name == name && ref.Key == cmp.Or(key, ref.Key)
	}
	var names []string
	for _, fn := range functions {
		if slices.ContainsFunc(fn.Spec.Secrets, asFiles) || slices.ContainsFunc(fn.Spec.EnvFrom, whole) || slices.ContainsFunc(fn.Spec.Env, byKey) {
			names = append(names, fn.Name)
		}
	}
	return names
}
