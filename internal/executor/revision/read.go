package revision

import (
	"context"
	"encoding/json"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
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
func (r configReader) refresh(ctx context.Context, namespace string, ref configRef, last content) (content, error) {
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
func (r configReader) version(ctx context.Context, namespace string, ref configRef) (string, error) {
	body, err := r.core.Get().Namespace(namespace).Resource(strings.ToLower(ref.kind)+"s").Name(ref.name).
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

func (r configReader) read(ctx context.Context, namespace string, ref configRef) (content, error) {
	if !(references.Config{Kind: ref.kind, Name: ref.name}).CanExist() {
		return content{}, nil
	}
	var (
		secret    corev1.Secret
		configMap corev1.ConfigMap
		obj       client.Object = &configMap
	)
	if ref.kind == "Secret" {
		obj = &secret
	}
	switch err := r.api.Get(ctx, client.ObjectKey{Namespace: namespace, Name: ref.name}, obj); {
	case apierrors.IsNotFound(err):
		return content{}, nil
	case err != nil:
		return content{}, err
	case secret.Type == corev1.SecretTypeServiceAccountToken:
		return content{digest: accountToken, version: obj.GetResourceVersion()}, nil
	default:
		return content{digest: digest([]any{secret.Data, configMap.Data, configMap.BinaryData}), version: obj.GetResourceVersion()}, nil
	}
}
