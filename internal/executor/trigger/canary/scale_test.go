package canary

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
)

func TestAliasHoldsTheWeights(t *testing.T) {
	spec := fissionv1.CanaryConfigSpec{OldFunction: "f-v1", NewFunction: "f-v2"}
	alias := &fissionv1.FunctionAlias{Spec: fissionv1.FunctionAliasSpec{Version: "f-v1"}}
	for _, step := range []struct {
		weights weights
		want    fissionv1.FunctionAliasSpec
	}{
		{weights{30, 70}, fissionv1.FunctionAliasSpec{Version: "f-v1", SecondaryVersion: "f-v2", Weight: new(70)}},
		{weights{0, 100}, fissionv1.FunctionAliasSpec{Version: "f-v1"}},
		{weights{100, 0}, fissionv1.FunctionAliasSpec{Version: "f-v2"}},
	} {
		held, why := aliasScale(alias, spec)
		if why != nil {
			t.Fatal(why)
		}
		alias = held.with(step.weights).(*fissionv1.FunctionAlias)
		if diff := cmp.Diff(step.want, alias.Spec); diff != "" {
			t.Error(diff)
		}
		if held, _ = aliasScale(alias, spec); held.weights != step.weights {
			t.Errorf("%v reads back as %v", step.weights, held.weights)
		}
	}

	for want, unfit := range map[string]fissionv1.FunctionAliasSpec{
		"packageDigest":   {PackageDigest: "sha256:ab"},
		"not oldfunction": {Version: "f-v3"},
		"already shares":  {Version: "f-v1", SecondaryVersion: "f-v3", Weight: new(50)},
	} {
		if _, why := aliasScale(&fissionv1.FunctionAlias{Spec: unfit}, spec); why == nil || !strings.Contains(why.Detail, want) {
			t.Errorf("%+v gives %v, want %q", unfit, why, want)
		}
	}
}
