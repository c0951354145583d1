package release

import (
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
)

// published returns hello's first versions. Each has its number as its code.
func published(count int64) (versions []*fissionv1.FunctionVersion) {
	for n := int64(1); n <= count; n++ {
		versions = append(versions, newDraft(hello(), built(fmt.Sprint(n)), n, time.Unix(n, 0)).version)
	}
	return versions
}

func numbers(versions []*fissionv1.FunctionVersion) string {
	var all []string
	for _, v := range versions {
		all = append(all, fmt.Sprint(v.Spec.Sequence))
	}
	return strings.Join(all, " ")
}

func TestTriage(t *testing.T) {
	for name, tt := range map[string]struct {
		retain, limit         int
		serving, trigger, run string
		alias                 fissionv1.FunctionAliasSpec
		excess, spare         string
	}{
		"within both":              {retain: 5, limit: 5, spare: "1 2 3 4"},
		"beyond retain":            {retain: 2, limit: 5, excess: "1 2 3", spare: "4"},
		"beyond the plan":          {retain: 5, limit: 3, excess: "1 2", spare: "3 4"},
		"a plan without versions":  {retain: 5, serving: "hello-v2", excess: "1 3 4 5"},
		"what stands in":           {retain: 1, limit: 5, serving: "hello-v2", excess: "1 3 4"},
		"a trigger's":              {retain: 1, limit: 5, trigger: "hello-v3", excess: "1 2 4"},
		"a Package that is run":    {retain: 1, limit: 5, run: "hello-v3-pkg", excess: "1 2 4"},
		"both of an alias":         {retain: 1, limit: 5, alias: fissionv1.FunctionAliasSpec{Version: "hello-v1", SecondaryVersion: "hello-v2"}, excess: "3 4"},
		"an alias by digest":       {retain: 1, limit: 5, alias: fissionv1.FunctionAliasSpec{PackageDigest: "sha256:2"}, excess: "1 3 4"},
		"pins count for the plan":  {retain: 5, limit: 3, trigger: "hello-v1", excess: "2 3", spare: "4"},
		"pins do not count retain": {retain: 3, limit: 5, trigger: "hello-v1", excess: "2", spare: "3 4"},
	} {
		fn := hello()
		fn.Spec.Versioning.Retain, fn.Status.Version, fn.Spec.Package.PackageRef.Name, tt.alias.FunctionName = &tt.retain, tt.serving, tt.run, fn.Name
		all := histories([]*fissionv1.Function{fn}, published(5))
		excess, spare := triage(all, pinsOf(all, []*fissionv1.FunctionAlias{{Spec: tt.alias}}, []fissionv1.FunctionReference{{Version: tt.trigger}}), tt.limit)
		if numbers(excess) != tt.excess || numbers(spare) != tt.spare {
			t.Errorf("%s: excess %q and spare %q, want %q and %q", name, numbers(excess), numbers(spare), tt.excess, tt.spare)
		}
	}
}

func TestGivingWay(t *testing.T) {
	for name, tt := range map[string]struct {
		quota corev1.ResourceName
		hard  int64
		// archives has a letter for each version. Each archive has 10 bytes, and the Function runs the last.
		archives    string
		storedBytes int64
		want        string
	}{
		"room enough":                      {countPackages, 8, "abcde", 70, ""},
		"a quota on something else":        {corev1.ResourcePods, 1, "abcde", 70, ""},
		"Packages":                         {countPackages, 6, "abcde", 70, "1 2"},
		"versions":                         {countVersions, 5, "abcde", 70, "1"},
		"more than all could mend":         {countVersions, 1, "abcde", 70, "1 2 3 4"},
		"bytes":                            {countPackages, 8, "abcde", 50, "1 2"},
		"an archive goes with its last":    {countPackages, 8, "aabcd", 50, "1 2"},
		"the running code frees no bytes":  {countPackages, 8, "dabcd", 50, "2"},
		"one version frees both shortages": {countPackages, 7, "abcde", 60, "1"},
	} {
		versions := published(5)
		use := room{
			quotas:   []corev1.ResourceQuota{{Spec: corev1.ResourceQuotaSpec{Hard: corev1.ResourceList{tt.quota: *resource.NewQuantity(tt.hard, resource.DecimalSI)}}}},
			versions: len(versions), packages: map[string][]string{"code": {tt.archives[4:]}}, sizes: map[string]int64{}, storedBytes: tt.storedBytes,
		}
		for i, id := range strings.Split(tt.archives, "") {
			use.packages[packageOf(versions[i])], use.sizes[id] = []string{id}, 10
		}
		if got := numbers(use.givingWay(versions[:4])); got != tt.want {
			t.Errorf("%s: %q give way, want %q", name, got, tt.want)
		}
	}
}
