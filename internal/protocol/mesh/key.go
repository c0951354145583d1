// Package mesh lets Lodge's own processes recognise each other.
//
// They share one random key, which the executor puts into a Secret that the
// chart creates empty. All else is derived from it, so there is no certificate
// to issue or renew, and no key in any manifest.
package mesh

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// The Secrets that hold keys, in Lodge's namespace.
const (
	// SharedSecret is read by the executor, the routers and storage.
	SharedSecret = "lodge-mesh-key"
	// SigningSecret is read by the executor alone. It signs load orders.
	SigningSecret = "lodge-signing-key"

	secretField = "key"
)

// Key is a root secret. It is never used directly, only through [Key.Derive].
type Key [32]byte

// NewKey returns a random key.
func NewKey() Key {
	var key Key
	rand.Read(key[:])
	return key
}

// Derive returns 32 bytes that only holders of the key can compute. The first
// part names the purpose, so that no value is valid for two.
func (k Key) Derive(parts ...string) []byte {
	mac := hmac.New(sha256.New, k[:])
	for _, part := range parts {
		mac.Write([]byte(strconv.Itoa(len(part)) + ":" + part))
	}
	return mac.Sum(nil)
}

// Token is [Key.Derive] as 32 hexadecimal digits, which fit in a label.
func (k Key) Token(parts ...string) string {
	return hex.EncodeToString(k.Derive(parts...)[:16])
}

// ReadKey returns the key in a Secret.
func ReadKey(ctx context.Context, api client.Reader, name client.ObjectKey) (Key, error) {
	var secret corev1.Secret
	if err := api.Get(ctx, name, &secret); err != nil {
		return Key{}, fmt.Errorf("read key: %w", err)
	}
	return keyOf(&secret)
}

// EnsureKey returns the key in a Secret, making one if the Secret is empty. Of
// two callers at once, one gets a conflict and should call again.
func EnsureKey(ctx context.Context, api client.Client, name client.ObjectKey) (Key, error) {
	var secret corev1.Secret
	if err := api.Get(ctx, name, &secret); err != nil {
		return Key{}, fmt.Errorf("read key: %w", err)
	}
	if len(secret.Data[secretField]) == 0 {
		key := NewKey()
		secret.Data = map[string][]byte{secretField: key[:]}
		if err := api.Update(ctx, &secret); err != nil {
			return Key{}, fmt.Errorf("store key: %w", err)
		}
	}
	return keyOf(&secret)
}

func keyOf(secret *corev1.Secret) (Key, error) {
	data := secret.Data[secretField]
	if len(data) != len(Key{}) {
		return Key{}, fmt.Errorf("read key: Secret %q holds no key of %d bytes; the executor fills an empty one", secret.Name, len(Key{}))
	}
	return Key(data), nil
}
