// Package api tests the CRDs and the roles for people on a real API server, without Lodge's servers.
package api

import (
	"encoding/json"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"sigs.k8s.io/yaml"

	"lodge.dev/lodge/internal/base/kube"
	"lodge.dev/lodge/test/framework"
)

func TestMain(m *testing.M) { framework.Main(m) }

func parse(t *testing.T, manifest string) *unstructured.Unstructured {
	t.Helper()
	data, err := yaml.YAMLToJSON([]byte(manifest))
	framework.Must(t, err)
	obj := &unstructured.Unstructured{}
	framework.Must(t, obj.UnmarshalJSON(data))
	return obj
}

// newDecoder returns what reads an object as an informer does.
func newDecoder() func(*unstructured.Unstructured) (runtime.Object, error) {
	decoder := serializer.NewCodecFactory(kube.Scheme()).UniversalDeserializer()
	return func(obj *unstructured.Unstructured) (runtime.Object, error) {
		data, err := json.Marshal(obj.Object)
		if err != nil {
			return nil, err
		}
		return runtime.Decode(decoder, data)
	}
}
