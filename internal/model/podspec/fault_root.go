package podspec

import (
	"strings"

	"lodge.dev/lodge/internal/model/membership"
)

// RootHint returns what to add to the message of a load or a build that may have failed
// because its image expects to be root. It is empty if that cannot be the cause.
func RootHint(plan membership.Plan, message string) string {
	// The words of Go and the shell, Node, .NET and Maven.
	denied := containsAny(strings.ToLower(message), "permission denied", "eacces", "access to the path", "could not create local repository")
	if !denied || plan.Spec == nil || !restricted(plan) {
		return ""
	}
	return " (the plan has podSecurity: restricted, so the image does not run as root. Fission's binary and dotnet8 runtimes" +
		" and its go, rust and jvm builders need root; Lodge's own do not)"
}
