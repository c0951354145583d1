package revision_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/code"
	"lodge.dev/lodge/internal/base/kube"
	"lodge.dev/lodge/internal/executor/revision"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/model/podspec"
	"lodge.dev/lodge/internal/protocol/mesh"
)

const plainObjects = `
tenant:
  metadata: {namespace: acme, name: acme}
  status: {conditions: [{type: Ready, status: "True"}]}
environment:
  metadata: {namespace: acme, name: node, uid: env-uid}
  spec: {version: 3, runtime: {image: node-env}}
package:
  metadata: {namespace: acme, name: code, uid: pkg-uid}
  spec: {environment: {name: node}, deployment: {type: literal, literal: Y29kZQ==}}
function:
  metadata: {namespace: acme, name: hello, uid: fn-uid}
  spec:
    environment: {name: node}
    package: {packageref: {name: code}}
    podspec: {containers: [{name: hello, image: server, ports: [{containerPort: 8080}]}]}
`

type objects struct {
	Tenant      lodgev1.Tenant
	Plan        lodgev1.TenantPlanSpec
	Environment fissionv1.Environment
	Package     fissionv1.Package
	Function    fissionv1.Function
}

// TestIDsOfTheFirstRelease holds the promise that an upgrade replaces no warm pod. The golden
// file is what commit 602c537 computes, so a difference is mended in the code, never in the file.
func TestIDsOfTheFirstRelease(t *testing.T) {
	text, err := os.ReadFile("testdata/cases.yaml")
	must(t, err)
	var cases map[string]json.RawMessage
	must(t, yaml.Unmarshal(bytes.ReplaceAll(text, []byte("BIG"), bytes.Repeat([]byte("YWJj"), 4000)), &cases))

	var got strings.Builder
	for _, name := range slices.Sorted(maps.Keys(cases)) {
		var o objects
		must(t, yaml.UnmarshalStrict([]byte(plainObjects), &o))
		must(t, yaml.UnmarshalStrict(cases[name], &o))
		code.Trim(&o.Package)
		plan := membership.PlanOf(&lodgev1.TenantPlan{Spec: o.Plan})
		spares, p := new(revision.Resolver).PoolTemplate(&o.Environment, plan)
		if p != nil {
			t.Fatalf("%s: %v", name, p)
		}
		fmt.Fprintf(&got, "%s: spares %s terms %s\n", name, spares, podspec.Terms(plan))

		for _, executor := range []fissionv1.ExecutorType{fissionv1.ExecutorPool, fissionv1.ExecutorDeployment, fissionv1.ExecutorContainer} {
			o.Function.Spec.InvokeStrategy.ExecutionStrategy.ExecutorType = executor
			resolver := &revision.Resolver{
				Tenants: viewOf(t, &o.Tenant), Environments: viewOf(t, &o.Environment), Packages: viewOf(t, &o.Package),
				API: configs{}, Key: mesh.Key(bytes.Repeat([]byte("k"), 32)),
			}
			rev, err := resolver.Resolve(t.Context(), &o.Function, plan)
			if err != nil {
				t.Fatalf("%s, %s: %v", name, executor, err)
			}
			fmt.Fprintf(&got, "%s: %s id %s template %s\n", name, executor, rev.ID, rev.Template)
		}
	}
	want, err := os.ReadFile("testdata/602c537.golden")
	must(t, err)
	if diff := cmp.Diff(string(want), got.String()); diff != "" {
		t.Errorf("an upgrade would replace warm pods; Lodge's own part of a pod changes in podspec's equip (-released +now):\n%s", diff)
	}
}

// configs has a Secret and a ConfigMap of every name.
type configs struct{ client.Reader }

func (configs) Get(_ context.Context, key client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	if key.Name == "empty" {
		return nil
	}
	switch into := into.(type) {
	case *corev1.Secret:
		into.Data = map[string][]byte{"user": []byte("shop"), "key": {0, 255}}
	case *corev1.ConfigMap:
		into.Data, into.BinaryData = map[string]string{"page": "<é>"}, map[string][]byte{"logo": {1, 2}}
	}
	return nil
}

type oneInformer struct {
	cache.Informers
	informer cache.Informer
}

func (o oneInformer) GetInformer(context.Context, client.Object, ...cache.InformerGetOption) (cache.Informer, error) {
	return o.informer, nil
}

func viewOf[T client.Object](t *testing.T, obj T) kube.View[T] {
	informer := toolscache.NewSharedIndexInformer(&toolscache.ListWatch{}, obj, 0, toolscache.Indexers{})
	must(t, informer.GetIndexer().Add(obj))
	view, err := kube.NewView(t.Context(), oneInformer{informer: informer}, obj)
	must(t, err)
	return view
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
