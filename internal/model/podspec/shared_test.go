package podspec_test

import (
	"testing"

	"sigs.k8s.io/yaml"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/model/podspec"
)

func TestUnshareable(t *testing.T) {
	for spec, want := range map[string]string{
		`{poolsize: 3, terminationGracePeriod: 360, keeparchive: true, builder: {container: {workingDir: /x}}}`:                 "",
		`{resources: {limits: {cpu: "0"}}, runtime: {container: {name: node, env: []}, podspec: {containers: [{name: node}]}}}`: "",
		`{runtime: {image: a, container: {image: a}, podspec: {terminationGracePeriodSeconds: 5, containers: []}}}`:             "",
		`{resources: {limits: {memory: 1Gi}}}`:                          "spec.resources",
		`{imagepullsecret: key}`:                                        "spec.imagepullsecret",
		`{runtime: {image: a, container: {image: b}}}`:                  "spec.runtime.container",
		`{runtime: {container: {env: [{name: A}]}}}`:                    "spec.runtime.container",
		`{runtime: {podspec: {containers: [{name: sidecar}]}}}`:         "spec.runtime.podspec",
		`{runtime: {podspec: {containers: [], nodeSelector: {a: b}}}}`:  "spec.runtime.podspec",
		`{runtime: {podspec: {containers: [{name: node, args: [x]}]}}}`: "spec.runtime.podspec",
	} {
		env := &fissionv1.Environment{}
		env.Name = "node"
		if err := yaml.UnmarshalStrict([]byte(spec), &env.Spec); err != nil {
			t.Fatal(err)
		}
		if got := podspec.Unshareable(env); got != want {
			t.Errorf("Unshareable(%s) = %q, want %q", spec, got, want)
		}
	}
}

func TestSharedTermsFollowAllThatShapesAPod(t *testing.T) {
	termsOf := func(spec string) string {
		var plan lodgev1.TenantPlan
		if err := yaml.UnmarshalStrict([]byte(spec), &plan.Spec); err != nil {
			t.Fatal(err)
		}
		return podspec.SharedTerms(membership.PlanOf(&plan))
	}
	seen := map[string]string{}
	for _, spec := range []string{
		`{}`, `{sharedSpares: true}`, `{egress: Closed}`, `{runtimeClassName: gvisor}`, `{nodeSelector: {a: b}}`, `{podSecurity: restricted}`,
		`{tolerations: [{key: a}]}`, `{resources: {max: {cpu: "1"}}}`, `{resources: {defaultRequests: {cpu: "1"}}}`,
	} {
		if other, same := seen[termsOf(spec)]; same {
			t.Errorf("%s and %s have the same terms", spec, other)
		}
		seen[termsOf(spec)] = spec
	}
	if termsOf(`{egress: Open, limits: {pods: 3}}`) != termsOf(`{}`) {
		t.Error("a change that shapes no pod has changed the terms")
	}
}
