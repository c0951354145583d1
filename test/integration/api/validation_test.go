package api

import (
	"fmt"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"lodge.dev/lodge/test/framework"
)

func TestRefusalsNameTheField(t *testing.T) {
	t.Parallel()
	const (
		code = "environment: {name: e}, package: {packageref: {name: p}}"
		ref  = "functionref: {type: name, name: f}"
	)
	tests := map[string]struct{ kind, spec, field string }{
		"no image":                  {"Environment", `version: 3, runtime: {image: ""}`, "spec.runtime.image"},
		"unknown version":           {"Environment", "version: 4, runtime: {image: i}", "spec.version"},
		"negative pool":             {"Environment", "version: 3, poolsize: -1, runtime: {image: i}", "spec.poolsize"},
		"no environment":            {"Function", "package: {packageref: {name: p}}", "spec.environment"},
		"no package":                {"Function", "environment: {name: e}", "spec.package"},
		"container without podspec": {"Function", "InvokeStrategy: {ExecutionStrategy: {ExecutorType: container, MaxScale: 1}}", "spec.podspec"},
		"unknown executor":          {"Function", code + ", InvokeStrategy: {ExecutionStrategy: {ExecutorType: vm}}", "ExecutionStrategy.ExecutorType"},
		"scale upside down":         {"Function", code + ", InvokeStrategy: {ExecutionStrategy: {ExecutorType: newdeploy, MinScale: 2, MaxScale: 1}}", "ExecutionStrategy.MaxScale"},
		"negative concurrency":      {"Function", code + ", concurrency: -1", "spec.concurrency"},
		"file URL":                  {"Package", `environment: {name: e}, deployment: {url: "file:///code.zip"}`, "spec.deployment.url"},
		"short checksum":            {"Package", `environment: {name: e}, source: {checksum: {sum: abc}}`, "spec.source.checksum.sum"},
		"literal too large":         {"Package", "environment: {name: e}, deployment: {literal: " + strings.Repeat("A", 349532) + "}", "spec.deployment.literal"},
		"no path":                   {"HTTPTrigger", ref, "spec.relativeurl"},
		"unknown method":            {"HTTPTrigger", ref + ", relativeurl: /, methods: [get]", "spec.methods[0]"},
		"host with a port":          {"HTTPTrigger", ref + `, relativeurl: /, host: "a.example:80"`, "spec.host"},
		"no function":               {"HTTPTrigger", "relativeurl: /, functionref: {type: name}", "spec.functionref.name"},
		"all weights zero":          {"HTTPTrigger", "relativeurl: /, functionref: {type: function-weights, functionweights: {f: 0}}", "spec.functionref.functionweights"},
		"negative weight":           {"HTTPTrigger", "relativeurl: /, functionref: {type: function-weights, functionweights: {f: 1, g: -1}}", "spec.functionref.functionweights"},
		"no schedule":               {"TimeTrigger", ref + `, cron: ""`, "spec.cron"},
		"timer with weights":        {"TimeTrigger", `cron: "@daily", functionref: {type: function-weights, functionweights: {f: 1}}`, "spec.functionref"},
		"watch on Secrets":          {"KubernetesWatchTrigger", ref + `, namespace: "", type: secret`, "spec.type"},
		"canary to itself":          {"CanaryConfig", "trigger: t, newfunction: f, oldfunction: f", "spec.newfunction"},
		"negative limit":            {"TenantPlan", "limits: {pods: -1}", "spec.limits.pods"},
		"unknown egress":            {"TenantPlan", "egress: none", "spec.egress"},
	}
	c := framework.Shared(t)
	refused := func(t *testing.T, kind, name, spec, field string) {
		t.Helper()
		group := "fission.io"
		if kind == "TenantPlan" {
			group = "lodge.dev"
		}
		obj := parse(t, fmt.Sprintf("{apiVersion: %s/v1, kind: %s, metadata: {namespace: default, name: %s}, spec: {%s}}", group, kind, name, spec))
		err := c.Client.Create(t.Context(), obj, client.DryRunAll)
		if !apierrors.IsInvalid(err) || !strings.Contains(err.Error(), field) {
			t.Errorf("got %.500v, want a refusal that names %s", err, field)
		}
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) { refused(t, tt.kind, "sample", tt.spec, tt.field) })
	}
	t.Run("name that is no label", func(t *testing.T) { refused(t, "Function", "a.b", code, "metadata.name") })
}
