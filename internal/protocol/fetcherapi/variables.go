package fetcherapi

import (
	"crypto/ecdh"
	"crypto/hpke"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
)

// HeaderShape is how a native runtime answers a load: with [ShapeApp] or "handler".
// One that leaves it out has ignored the variables and the command.
const HeaderShape = "X-Lodge-Shape"

// ShapeApp is code that is a web server, and so takes many calls at once.
const ShapeApp = "app"

// Variables are a function's own, by name. Some may be secret.
type Variables map[string]string

// Key opens the variables of one pod's orders. It never leaves the fetcher's memory,
// since all that is in a pod's spec, such as its token, can be read by routers.
type Key struct{ private hpke.PrivateKey }

func kem() hpke.KEM { return hpke.DHKEM(ecdh.X25519()) }

// NewKey makes a key.
func NewKey() (Key, error) {
	private, err := kem().GenerateKey()
	return Key{private}, err
}

// Public returns the value of [Status.Key].
func (k Key) Public() string {
	return base64.StdEncoding.EncodeToString(k.private.PublicKey().Bytes())
}

// Open fills in an order's Variables and Objects.
func (k Key) Open(order *Order) error {
	return errors.Join(k.open(order.PodUID, order.Encrypted, &order.Variables), k.open(order.PodUID, order.EncryptedObjects, &order.Objects))
}

func (k Key) open(podUID string, encrypted []byte, value any) error {
	if len(encrypted) == 0 {
		return nil
	}
	plain, err := hpke.Open(k.private, hpke.HKDFSHA256(), hpke.AES256GCM(), []byte(podUID), encrypted)
	if err != nil {
		return fmt.Errorf("decrypt the order: %w", err)
	}
	return json.Unmarshal(plain, value)
}

// encrypt fills in Encrypted and EncryptedObjects for the fetcher with that public key.
func (o *Order) encrypt(public string) (err error) {
	if len(o.Variables) > 0 {
		o.Encrypted, err = seal(public, o.PodUID, o.Variables)
	}
	if err == nil && o.Objects != nil && len(o.Secrets)+len(o.ConfigMaps) > 0 {
		o.EncryptedObjects, err = seal(public, o.PodUID, o.Objects)
	}
	return err
}

func seal(public, podUID string, value any) ([]byte, error) {
	raw, err := base64.StdEncoding.DecodeString(public)
	if err != nil {
		return nil, err
	}
	recipient, err := kem().NewPublicKey(raw)
	if err != nil {
		return nil, err
	}
	plain, _ := json.Marshal(value) // strings and bytes only
	return hpke.Seal(recipient, hpke.HKDFSHA256(), hpke.AES256GCM(), []byte(podUID), plain)
}
