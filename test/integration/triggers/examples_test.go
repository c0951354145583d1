package triggers_test

import (
	"net/http"
	"os"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/test/framework"
)

func TestExamples(t *testing.T) {
	t.Parallel()
	c := framework.Shared(t)
	for folder, check := range map[string]func(t *testing.T, tenant string){
		"timer": func(t *testing.T, tenant string) {
			framework.Await(t, c, timer(tenant, "tick", "", ""), func(got *fissionv1.TimeTrigger) error {
				return wantResult(got.Status.LastResult, lodgev1.ReasonSucceeded, http.StatusOK)
			})
		},
		"watch": func(t *testing.T, tenant string) {
			watch := watchOf(tenant, "services", "", "")
			c.AwaitReady(t, watch)
			c.Create(t, service(tenant, "demo", "demo"))
			framework.Await(t, c, watch, func(got *fissionv1.KubernetesWatchTrigger) error {
				return wantResult(got.Status.LastResult, lodgev1.ReasonSucceeded, http.StatusOK)
			})
		},
		"canary": func(t *testing.T, tenant string) {
			callUntil(t, c, canaryOf(tenant, "shop"), fissionv1.CanarySucceeded)
			c.AwaitBody(t, tenant, "/shop", "version 2")
		},
		"ingress": func(t *testing.T, tenant string) {
			awaitIngress(t, c, framework.HTTPTrigger(tenant, "welcome", ""), tenant+".localhost/welcome")
			c.AwaitBody(t, tenant, "/welcome", "welcome")
		},
	} {
		t.Run(folder, func(t *testing.T) {
			t.Parallel()
			tenant := c.Tenant(t)
			manifests, err := os.ReadFile("../../../examples/" + folder + "/manifests.yaml")
			framework.Must(t, err)
			for document := range strings.SplitSeq(string(manifests), "\n---\n") {
				var obj unstructured.Unstructured
				framework.Must(t, yaml.Unmarshal([]byte(document), &obj))
				obj.SetNamespace(tenant)
				c.Create(t, &obj)
			}
			check(t, tenant)
		})
	}
}
