package revision

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/problem"
)

const (
	// ConfigInterval is how old a reading of Secrets and ConfigMaps may be. They
	// are polled because a watch would need a cluster-wide right, or one for each tenant.
	ConfigInterval = 2 * time.Second
	readTimeout    = 3 * time.Second
)

// Config remembers the last reading of one Function's Secrets and ConfigMaps,
// as a digest only. The zero value has read nothing.
type Config struct {
	generation int64
	read       time.Time
	digest     string
}

// HasConfig reports whether fn names a Secret or a ConfigMap.
func HasConfig(fn *fissionv1.Function) bool {
	return len(fn.Spec.Secrets)+len(fn.Spec.ConfigMaps) > 0
}

func (c *Config) refresh(ctx context.Context, api client.Reader, fn *fissionv1.Function) error {
	known := c.generation == fn.Generation
	if known && time.Since(c.read) < ConfigInterval {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	began := time.Now()
	digest, err := readConfig(ctx, api, fn)
	switch {
	case err == nil:
		*c = Config{generation: fn.Generation, read: began, digest: digest}
	case problem.As(err) != nil:
		*c = Config{}
	case known:
		// While the API server is away, the last reading stands.
		c.read = time.Now()
		return nil
	}
	return err
}

func readConfig(ctx context.Context, api client.Reader, fn *fissionv1.Function) (string, error) {
	read := func(kind, reason, name string, obj client.Object) error {
		// client-go refuses some names without asking, which would look like a passing fault.
		if len(validation.IsDNS1123Subdomain(name)) > 0 {
			return broken(reason, "%q is not a valid name for a %s", name, kind)
		}
		err := api.Get(ctx, client.ObjectKey{Namespace: fn.Namespace, Name: name}, obj)
		if apierrors.IsNotFound(err) {
			return broken(reason, "%s %q does not exist", kind, name)
		} else if err != nil {
			return fmt.Errorf("read %s %q: %w", kind, name, err)
		}
		return nil
	}
	var parts []string
	for _, ref := range fn.Spec.Secrets {
		var secret corev1.Secret
		if err := read("Secret", lodgev1.ReasonSecretNotFound, ref.Name, &secret); err != nil {
			return "", err
		}
		parts = append(parts, "Secret", ref.Name, digest(secret.Data))
	}
	for _, ref := range fn.Spec.ConfigMaps {
		var configMap corev1.ConfigMap
		if err := read("ConfigMap", lodgev1.ReasonConfigMapNotFound, ref.Name, &configMap); err != nil {
			return "", err
		}
		parts = append(parts, "ConfigMap", ref.Name, digest(configMap.Data), digest(configMap.BinaryData))
	}
	return digest(parts), nil
}
