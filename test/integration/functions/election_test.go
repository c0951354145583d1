package functions

import (
	"net/http"
	"testing"

	flowcontrolv1 "k8s.io/api/flowcontrol/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"lodge.dev/lodge/internal/protocol/lease"
	"lodge.dev/lodge/test/framework"
)

func TestLeaderElectionHasItsOwnQueue(t *testing.T) {
	t.Parallel()
	c := framework.Shared(t)
	var schema unstructured.Unstructured
	schema.SetGroupVersionKind(flowcontrolv1.SchemeGroupVersion.WithKind("FlowSchema"))
	framework.Must(t, c.Client.Get(t.Context(), client.ObjectKey{Name: "lodge-leader-election"}, &schema))
	executor := c.Account(t, framework.ExecutorAccount)
	api, err := rest.HTTPClientFor(executor)
	framework.Must(t, err)

	for path, want := range map[string]bool{
		"/apis/coordination.k8s.io/v1/namespaces/" + framework.LodgeNamespace + "/leases/" + lease.LeaderLease: true,
		"/api/v1/namespaces/default": false,
	} {
		req, err := http.NewRequestWithContext(t.Context(), http.MethodGet, executor.Host+path, nil)
		framework.Must(t, err)
		resp, err := api.Do(req)
		framework.Must(t, err)
		resp.Body.Close()
		matched := resp.Header.Get(flowcontrolv1.ResponseHeaderMatchedFlowSchemaUID)
		if resp.StatusCode != http.StatusOK || (matched == string(schema.GetUID())) != want {
			t.Errorf("%s: %s under the FlowSchema %q, and Lodge's is %s", path, resp.Status, matched, schema.GetUID())
		}
	}
}
