package rights

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/yaml"

	"lodge.dev/lodge/deploy"
)

var update = flag.Bool("update", false, "rewrite the tables in the manual") //nolint:gochecknoglobals // a test flag

// manifest has the fields of roles and bindings alike.
type manifest struct {
	Kind     string
	Metadata struct{ Name, Namespace string }
	Rules    []rbacv1.PolicyRule
	RoleRef  rbacv1.RoleRef
	Subjects []rbacv1.Subject
}

func TestChartGrantsExactlyTheTable(t *testing.T) {
	roles := map[string][]rbacv1.PolicyRule{}
	var bindings []manifest
	for document := range strings.SplitSeq(string(deploy.Install()), "\n---\n") {
		var m manifest
		if err := yaml.Unmarshal([]byte(document), &m); err != nil {
			t.Fatal(err)
		}
		roles[m.Kind+"/"+m.Metadata.Name] = m.Rules
		if m.Subjects != nil {
			bindings = append(bindings, m)
		}
	}

	var granted, listed []string
	describe := func(r Right) string { return fmt.Sprintf("%s, %s, by %s: %s", r.Component, r.Scope, r.Role, r) }
	grant := func(component Component, scope Scope, kind, name string) {
		role := Role{Component: component, Scope: scope, Name: name}
		for _, rule := range roles[kind+"/"+name] {
			for _, group := range rule.APIGroups {
				role.Rules = append(role.Rules, Rule{
					Verbs: strings.Join(rule.Verbs, " "), Group: group,
					Resources: strings.Join(rule.Resources, " "), Names: strings.Join(rule.ResourceNames, " "),
				})
			}
		}
		for _, right := range role.Rights() {
			granted = append(granted, describe(right))
		}
	}
	grant(Executor, Tenant, "ClusterRole", ExecutorRole)
	grant(Fetcher, Tenant, "ClusterRole", FetcherRole)
	grant(Console, Tenant, "ClusterRole", ConsoleRole)
	// Were it bound by default too, its rights would be there twice.
	grant(Console, Cluster, "ClusterRole", ConsoleCreatorRole)
	for _, binding := range bindings {
		scope := map[string]Scope{"ClusterRoleBinding": Cluster, "RoleBinding": Home}[binding.Kind]
		if binding.Metadata.Namespace == Shared.Namespace("fission") {
			scope = Shared
		}
		for _, subject := range binding.Subjects {
			if subject.Kind == rbacv1.ServiceAccountKind {
				grant(Component(subject.Name), scope, binding.RoleRef.Kind, binding.RoleRef.Name)
			}
		}
	}
	for _, right := range All() {
		listed = append(listed, describe(right))
		if right.Reason == "" {
			t.Errorf("%s has no reason", describe(right))
		}
	}
	slices.Sort(granted)
	slices.Sort(listed)
	if diff := cmp.Diff(listed, granted); diff != "" {
		t.Errorf("the table (-) and deploy/install.yaml (+) differ:\n%s", diff)
	}
}

func TestNoComponentReadsSecretsEverywhere(t *testing.T) {
	for _, right := range All() {
		broad := right.Scope == Cluster || right.Name == ""
		if right.Scope != Tenant && right.Resource == "secrets" && broad {
			t.Errorf("%s may %s %s", right.Component, right, right.Scope)
		}
	}
}

func TestManualListsTheTable(t *testing.T) {
	const path, begin, end = "../../../docs/reference/rights.md", "<!-- rights: begin -->\n", "<!-- rights: end -->\n"
	code := func(list string) string { return "`" + strings.Join(strings.Fields(list), "`, `") + "`" }
	var tables strings.Builder
	for _, role := range Roles() {
		kind := "ClusterRole"
		if role.Scope.Fixed() {
			kind = "Role"
		}
		fmt.Fprintf(&tables, "\n### %s, %s\n\nFrom %s `%s`.\n\n| Verbs | Resources | Reason |\n|---|---|---|\n", role.Component, role.Scope, kind, role.Name)
		for _, rule := range role.Rules {
			resources := code(rule.Resources)
			if rule.Group != "" {
				resources += " (" + rule.Group + ")"
			}
			if rule.Names != "" {
				resources += ", only " + code(rule.Names)
			}
			fmt.Fprintf(&tables, "| %s | %s | %s |\n", strings.ReplaceAll(rule.Verbs, " ", ", "), resources, rule.Reason)
		}
	}

	manual, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	before, rest, _ := strings.Cut(string(manual), begin)
	_, after, _ := strings.Cut(rest, end)
	want := before + begin + tables.String() + "\n" + end + after
	if *update {
		if err := os.WriteFile(path, []byte(want), 0o600); err != nil {
			t.Fatal(err)
		}
	} else if diff := cmp.Diff(want, string(manual)); diff != "" {
		t.Errorf("run `go test ./internal/model/rights -update`:\n%s", diff)
	}
}
