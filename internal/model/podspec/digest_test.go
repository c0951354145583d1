package podspec

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"strings"
	"testing"
)

// TestNoDigestReachesLodgesOwnPart follows every name that the digests mention through the
// package's functions. So whatever is added to equip or to Config stays outside of them.
func TestNoDigestReachesLodgesOwnPart(t *testing.T) {
	files, _ := filepath.Glob("*.go") // the pattern is valid
	mentions := map[string][]string{}
	for _, name := range files {
		if strings.HasSuffix(name, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		for _, declaration := range file.Decls {
			if function, ok := declaration.(*ast.FuncDecl); ok {
				for node := range ast.Preorder(function) {
					if ident, ok := node.(*ast.Ident); ok {
						mentions[function.Name.Name] = append(mentions[function.Name.Name], ident.Name)
					}
				}
			}
		}
	}
	var reaches func(from, target string, seen map[string]bool) bool
	reaches = func(from, target string, seen map[string]bool) bool {
		seen[from] = true
		for _, name := range mentions[from] {
			if !seen[name] {
				reaches(name, target, seen)
			}
		}
		return seen[target]
	}
	for from, want := range map[string]bool{"Pool": true, "Deployment": true, "Build": true, "PoolDigest": false, "DeploymentDigest": false} {
		if !reaches(from, "fetcherOutline", map[string]bool{}) {
			t.Errorf("%s does not start from an outline", from)
		}
		for _, target := range []string{"equip", "Config"} {
			if got := reaches(from, target, map[string]bool{}); got != want {
				t.Errorf("%s reaches %s: %t, want %t", from, target, got, want)
			}
		}
	}
}

func TestFrozenOutlastsALaterKubernetes(t *testing.T) {
	type Limits struct {
		Most int `json:"most"`
	}
	// Its fields have moved, one has been retagged, and three are new.
	type EnvVar struct {
		Limits Limits   `json:"limits"`
		Value  string   `json:"value"`
		Flags  []string `json:"flags"`
		Name   string   `json:"name,omitempty"`
		Secret bool     `json:"secret"`
	}
	for want, value := range map[string]EnvVar{
		`{"name":""}`:                      {},
		`{"name":"A","value":"b"}`:         {Name: "A", Value: "b"},
		`{"name":"A","limits":{"most":1}}`: {Name: "A", Limits: Limits{Most: 1}},
	} {
		if got := string(Frozen(value)); got != want {
			t.Errorf("Frozen() = %s, want %s", got, want)
		}
	}
}
