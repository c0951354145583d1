// Package deploy holds the manifests that are rendered from the chart's default values.
package deploy

import _ "embed" // for the manifests

var (
	//go:embed install.yaml
	install string
	//go:embed multitenant/rbac.yaml
	rbac string
)

// Install returns all of Lodge as YAML documents, in the order in which to
// apply them: the namespace fission, the CRDs, and everything in the chart.
func Install() []byte { return []byte(install) }

// RBAC returns the part of [Install] that grants and confines rights.
func RBAC() []byte { return []byte(rbac) }
