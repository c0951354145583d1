package revision

import (
	"context"
	"encoding/json"
	"maps"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"lodge.dev/lodge/internal/model/references"
)

// configReader reads Secrets and ConfigMaps from the API server.
type configReader struct {
	api  client.Reader
	core rest.Interface
}

// refresh returns last if the object is still of that version, and otherwise reads its data.
func (r configReader) refresh(ctx context.Context, namespace string, ref references.Config, last content) (content, error) {
	if last.version != "" {
		version, err := r.version(ctx, namespace, ref)
		if version == last.version || client.IgnoreNotFound(err) != nil {
			return last, err
		}
	}
	return r.read(ctx, namespace, ref)
}

// version asks for a table without the object, since even an object's metadata holds all
// of its data once kubectl has applied it. A table has no UID and needs none: an object
// that is made again never has its predecessor's version.
func (r configReader) version(ctx context.Context, namespace string, ref references.Config) (string, error) {
	body, err := r.core.Get().Namespace(namespace).Resource(strings.ToLower(ref.Kind)+"s").Name(ref.Name).
		SetHeader("Accept", "application/json;as=Table;g=meta.k8s.io;v=v1").
		Param("includeObject", string(metav1.IncludeNone)).
		Param("resourceVersion", "0"). // from the API server's cache, so that etcd does not send the data either
		DoRaw(ctx)
	if err != nil {
		return "", err
	}
	var table metav1.Table
	err = json.Unmarshal(body, &table)
	return table.ResourceVersion, err
}

func (r configReader) read(ctx context.Context, namespace string, ref references.Config) (content, error) {
	switch found, err := r.fetch(ctx, namespace, ref); {
	case err != nil, !found.exists:
		return content{}, err
	case found.token:
		return content{digest: accountToken, version: found.version}, nil
	default:
		return content{digest: digest([]any{found.secret, found.text, found.binary}), version: found.version, bytes: found.size()}, nil
	}
}

// object is a Secret or a ConfigMap.
type object struct {
	exists, token  bool
	version        string
	secret, binary map[string][]byte
	text           map[string]string
}

// keys returns those that can be variables. As in Kubernetes, a ConfigMap's binaryData cannot.
func (o object) keys() map[string][]byte {
	keys := map[string][]byte{}
	maps.Copy(keys, o.secret)
	for key, value := range o.text {
		keys[key] = []byte(value)
	}
	return keys
}

// size counts keys and values.
func (o object) size() (bytes int) {
	for _, data := range []map[string][]byte{o.secret, o.binary} {
		for key, value := range data {
			bytes += len(key) + len(value)
		}
	}
	for key, value := range o.text {
		bytes += len(key) + len(value)
	}
	return bytes
}

func (r configReader) fetch(ctx context.Context, namespace string, ref references.Config) (object, error) {
	if !ref.CanExist() {
		return object{}, nil
	}
	var (
		secret    corev1.Secret
		configMap corev1.ConfigMap
		obj       client.Object = &configMap
	)
	if ref.Kind == references.Secret {
		obj = &secret
	}
	if err := r.api.Get(ctx, client.ObjectKey{Namespace: namespace, Name: ref.Name}, obj); err != nil {
		return object{}, client.IgnoreNotFound(err)
	}
	return object{
		exists: true, token: secret.Type == corev1.SecretTypeServiceAccountToken, version: obj.GetResourceVersion(),
		secret: secret.Data, text: configMap.Data, binary: configMap.BinaryData,
	}, nil
}
