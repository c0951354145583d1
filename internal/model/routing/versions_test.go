package routing

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
)

// versioned has the function fn with two versions, one of a deleted namesake, and one of the function other.
func versioned(t *testing.T) *world {
	w := newWorld(t, "a")
	for name, owner := range map[string]string{"fn-v1": "", "fn-v2": "", "fn-v3": "deleted", "other-v1": ""} {
		v := &fissionv1.FunctionVersion{ObjectMeta: metav1.ObjectMeta{Namespace: "a", Name: name, UID: types.UID(name)}}
		v.Spec.FunctionName, _, _ = strings.Cut(name, "-")
		v.Spec.FunctionUID, v.Spec.Snapshot.FunctionTimeout = owner, 7
		w.SetVersion(v)
	}
	return w
}

func TestAliasesAndVersions(t *testing.T) {
	type spec = fissionv1.FunctionAliasSpec
	tests := map[string]struct {
		alias    spec
		resolved string
		owner    types.UID
		version  string
		want     map[string]int
	}{
		"a version":                  {version: "fn-v2", want: map[string]int{"fn-v2": 100}},
		"a missing version":          {version: "fn-v9", want: map[string]int{"VersionNotFound": 100}},
		"a namesake's version":       {version: "fn-v3", want: map[string]int{"VersionNotFound": 100}},
		"another's version":          {version: "other-v1", want: map[string]int{"VersionNotFound": 100}},
		"spec before status":         {alias: spec{FunctionName: "fn", Version: "fn-v2"}, resolved: "fn-v1", want: map[string]int{"fn-v2": 100}},
		"a digest":                   {alias: spec{FunctionName: "fn", PackageDigest: "d"}, resolved: "fn-v1", want: map[string]int{"fn-v1": 100}},
		"an unresolved digest":       {alias: spec{FunctionName: "fn", PackageDigest: "d"}, want: map[string]int{"VersionNotFound": 100}},
		"a split":                    {alias: spec{FunctionName: "fn", Version: "fn-v1", SecondaryVersion: "fn-v2", Weight: new(70)}, want: map[string]int{"fn-v1": 70, "fn-v2": 30}},
		"weight 0":                   {alias: spec{FunctionName: "fn", Version: "fn-v9", SecondaryVersion: "fn-v2", Weight: new(0)}, want: map[string]int{"fn-v2": 100}},
		"a split with another's":     {alias: spec{FunctionName: "fn", Version: "fn-v1", SecondaryVersion: "other-v1", Weight: new(70)}, want: map[string]int{"VersionNotFound": 100}},
		"another's alias":            {alias: spec{FunctionName: "other", Version: "fn-v1"}, want: map[string]int{"AliasNotFound": 100}},
		"a deleted namesake's alias": {alias: spec{FunctionName: "fn", Version: "fn-v1"}, owner: "deleted", want: map[string]int{"AliasNotFound": 100}},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			w := versioned(t)
			w.SetAlias(&fissionv1.FunctionAlias{
				ObjectMeta: metav1.ObjectMeta{Namespace: "a", Name: "prod", OwnerReferences: []metav1.OwnerReference{{Kind: "Function", Name: "fn", UID: tt.owner}}},
				Spec:       tt.alias, Status: fissionv1.FunctionAliasStatus{ResolvedVersion: tt.resolved},
			})
			w.apply("a/route", "/x", func(trigger *fissionv1.HTTPTrigger) {
				if trigger.Spec.FunctionReference.Version = tt.version; tt.version == "" {
					trigger.Spec.FunctionReference.Alias = "prod"
				}
			})
			got := map[string]int{}
			for random := range uint64(FullWeight) {
				if target, p := w.Match(Request{Method: "GET", Path: pathOf(t, "/x"), Random: random}); p == nil {
					got[string(target.Function.UID)]++
				} else if p.Status == 404 && reasonOf(w.verdict("a/route").Problem) == p.Reason {
					got[p.Reason]++
				}
			}
			if diff := cmp.Diff(tt.want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestVersionByName(t *testing.T) {
	w := versioned(t)
	w.SetAlias(&fissionv1.FunctionAlias{ObjectMeta: metav1.ObjectMeta{Namespace: "a", Name: "v2"}, Spec: fissionv1.FunctionAliasSpec{FunctionName: "fn", Version: "fn-v1"}})
	for name, want := range map[string]string{
		"fn:fn-v2": "fn-v2", "fn:v2": "fn-v1", "fn:fn-v3": "VersionNotFound", "fn:other-v1": "AliasNotFound",
		"fn:": "AliasNotFound", "fn:v2:v2": "AliasNotFound", "other:other-v1": "FunctionNotFound",
	} {
		target, p := w.Resolve("a", name, Path{})
		got := reasonOf(p)
		if p == nil && target.Function.Name == "fn" && target.Settings.FunctionTimeout == 7 {
			got = string(target.Function.UID)
		}
		if got != want {
			t.Errorf("%s gives %q, want %s", name, got, want)
		}
	}
}

func TestFailedDeployKeepsTheSettings(t *testing.T) {
	const ofSpec, ofVersion = time.Minute, 7 * time.Second
	for name, tt := range map[string]struct {
		version, ready, loaded, why string
		behind                      int64
		want                        time.Duration
	}{
		"live":         {"fn-v1", "Live", "True", "Live", 0, ofSpec},
		"not tried":    {"fn-v1", "NotLoadedYet", "Unknown", "NotLoadedYet", 0, ofSpec},
		"not yet seen": {"fn-v1", "Live", "True", "Live", 1, ofVersion},
		"updating":     {"fn-v1", "Updating", "True", "Live", 0, ofVersion},
		"failed":       {"fn-v1", "LoadFailed", "False", "LoadFailed", 0, ofVersion},
		"cannot run":   {"fn-v1", "PackageNotReady", "Unknown", "PackageNotReady", 0, ofVersion},
		"no version":   {"", "LoadFailed", "False", "LoadFailed", 0, ofSpec},
		"a namesake's": {"fn-v3", "LoadFailed", "False", "LoadFailed", 0, ofSpec},
	} {
		w, fn := versioned(t), function("a", "fn")
		fn.Generation, fn.Status.ObservedGeneration, fn.Status.Version = 2, 2-tt.behind, tt.version
		fn.Status.Conditions = []metav1.Condition{{Type: "Ready", Reason: tt.ready}, {Type: "Loaded", Status: metav1.ConditionStatus(tt.loaded), Reason: tt.why}}
		w.SetFunction(fn)
		if target, _ := w.Resolve("a", "fn", Path{}); target.Function != fn || target.Settings.Timeout() != tt.want {
			t.Errorf("%s: the timeout is %v, want %v", name, target.Settings.Timeout(), tt.want)
		}
	}
}
