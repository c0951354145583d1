package doctor

import (
	"fmt"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/internal/base/status"
	"lodge.dev/lodge/internal/model/releases"
)

func TestVersionsAreNoNoise(t *testing.T) {
	fails := func(obj status.Object, message string) {
		status.Set(obj, "Ready", metav1.ConditionFalse, "LoadFailed", message)
	}
	tests := map[string]struct {
		plant func(c *chain, third *fissionv1.FunctionVersion, alias *fissionv1.FunctionAlias)
		// want has each line that is not ok, and says is in one of them.
		want, says string
	}{
		"well": {func(*chain, *fissionv1.FunctionVersion, *fissionv1.FunctionAlias) {}, "", "10 kept; the newest is fn-v10"},
		"the last version stands in, from cold": {func(c *chain, _ *fissionv1.FunctionVersion, _ *fissionv1.FunctionAlias) {
			c.fn.Status.Pods, c.fn.Status.Version = 0, "fn-v10"
			fails(c.fn, "SyntaxError ("+releases.StillServes("fn-v10")+")")
		}, "fault fn", "version fn-v10 still serves"},
		"a route to an alias outlives the function's fault": {func(c *chain, _ *fissionv1.FunctionVersion, _ *fissionv1.FunctionAlias) {
			c.fails("Crashed")
			c.route.Spec.FunctionReference.Alias = "live"
		}, "fault fn, fault timer", ""},
		"an unused version is broken": {func(_ *chain, v *fissionv1.FunctionVersion, _ *fissionv1.FunctionAlias) {
			fails(v, "")
		}, "warning fn", "a rollback to fn-v3 would fail"},
		"an alias's version is broken": {func(c *chain, v *fissionv1.FunctionVersion, alias *fissionv1.FunctionAlias) {
			fails(v, "")
			alias.Status.ResolvedVersion, c.route.Spec.FunctionReference.Alias = v.Name, "live"
		}, "fault fn-v3, fault live, fault route", "its version fn-v3 does not answer"},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			c := newChain()
			var versions, copies []status.Object
			for i := range int64(10) {
				v := &fissionv1.FunctionVersion{ObjectMeta: metav1.ObjectMeta{Namespace: "acme", Name: releases.Name("fn", i+1)}}
				v.Spec.FunctionName, v.Spec.Sequence, v.Spec.Snapshot.Package.PackageRef.Name = "fn", i+1, releases.PackageName(v.Name)
				versions = append(versions, v)
				copies = append(copies, &fissionv1.Package{ObjectMeta: metav1.ObjectMeta{Namespace: "acme", Name: releases.PackageName(v.Name)}})
			}
			alias := &fissionv1.FunctionAlias{ObjectMeta: metav1.ObjectMeta{Namespace: "acme", Name: "live"}}
			alias.Spec.FunctionName, alias.Spec.Version, alias.Status.ResolvedVersion = "fn", "fn-v9", "fn-v9"
			status.SetReady(alias, "Resolved", "")
			c.inventory = newInventory(append([]kindShelf{
				{"Package", copies[0], shelf[status.Object]{"acme": copies}},
				c.kinds[0],
				{"FunctionVersion", versions[0], shelf[status.Object]{"acme": versions}},
				{"FunctionAlias", alias, shelf[status.Object]{"acme": {alias}}},
			}, c.kinds[1:]...))
			c.packages = nil // the chain has no code to follow
			tt.plant(c, c.versions["acme"][2], alias)
			c.objects(t.Context())

			var amiss []string
			for _, check := range c.checks {
				if check.Verdict != OK {
					amiss = append(amiss, fmt.Sprint(check.Verdict, " ", check.Name))
				}
			}
			if got := strings.Join(amiss, ", "); got != tt.want || len(c.checks) > 7 || !strings.Contains(fmt.Sprint(c.checks), tt.says) {
				t.Errorf("got %q, want %q and %q: %+v", got, tt.want, tt.says, c.checks)
			}
		})
	}
}
