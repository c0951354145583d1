package doctor

import (
	"cmp"
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
)

var update = flag.Bool("update", false, "rewrite the tables of docs/operate/troubleshooting.md") //nolint:gochecknoglobals // a flag

// declaredReasons returns the value of each constant Reason... in some packages.
func declaredReasons(t *testing.T, folders ...string) []string {
	t.Helper()
	var reasons []string
	for _, folder := range folders {
		files, _ := filepath.Glob(filepath.Join(folder, "*.go"))
		for _, name := range files {
			file, err := parser.ParseFile(token.NewFileSet(), name, nil, 0)
			if err != nil {
				t.Fatal(err)
			}
			for node := range ast.Preorder(file) {
				spec, ok := node.(*ast.ValueSpec)
				if !ok || !strings.HasPrefix(spec.Names[0].Name, "Reason") {
					continue
				}
				reason, err := strconv.Unquote(spec.Values[0].(*ast.BasicLit).Value)
				if err != nil {
					t.Fatal(err)
				}
				reasons = append(reasons, reason)
			}
		}
	}
	slices.Sort(reasons)
	return reasons
}

func TestEveryReasonHasOneRemedy(t *testing.T) {
	var listed []string
	for _, topic := range Remedies() {
		for _, remedy := range topic.Remedies {
			listed = append(listed, remedy.Reason)
			lacksAction := remedy.Action == "" && !remedy.Well
			if remedy.Cause == "" || lacksAction {
				t.Errorf("%s needs a cause and an action", remedy.Reason)
			}
		}
	}
	slices.Sort(listed)
	if diff := gocmp.Diff(declaredReasons(t, "../../../api/lodge/v1", "."), listed); diff != "" {
		t.Errorf("remedies.go must list each reason once (-declared +listed):\n%s", diff)
	}
}

func TestManualHasTheRemedies(t *testing.T) {
	const path, marker = "../../../docs/operate/troubleshooting.md", "<!-- The rest of this page is written by `go test ./internal/client/doctor -update`. -->\n"
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	intro, _, _ := strings.Cut(string(page), marker)
	want := intro + marker
	for _, topic := range Remedies() {
		want += "\n## " + topic.Title + "\n\n| Reason | Cause | Remedy |\n|---|---|---|\n"
		for _, remedy := range topic.Remedies {
			action := strings.ReplaceAll(cmp.Or(remedy.Action, "None needed."), "LODGE", "fission")
			want += fmt.Sprintf("| `%s` | %s | %s |\n", remedy.Reason, remedy.Cause, action)
		}
	}
	if *update {
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if diff := gocmp.Diff(want, string(page)); diff != "" {
		t.Errorf("run `go test ./internal/client/doctor -update` (-want +got):\n%s", diff)
	}
}

func TestRemedyNamesTheObject(t *testing.T) {
	e := &exam{Options: Options{LodgeNamespace: "faas"}}
	for reason, want := range map[string]string{
		"InvalidPodSpec":  "`kubectl edit environment node -n acme`",
		"ComponentDown":   "`kubectl logs -n faas ",
		"FromANewerLodge": "`kubectl describe environment node -n acme`",
	} {
		if got := e.remedy(reason, subject{"Environment", "acme", "node"}); !strings.Contains(got, want) {
			t.Errorf("remedy(%s) = %q, want it to have %q", reason, got, want)
		}
	}
}
