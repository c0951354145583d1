package podspec

import (
	"crypto/sha256"
	"fmt"

	"lodge.dev/lodge/internal/model/membership"
)

// AnnotationTerms holds the [Terms] that a pod was made under.
const AnnotationTerms = "lodge.dev/terms"

// Terms identifies how a plan confines pods.
func Terms(plan membership.Plan) string {
	spec := plan.Spec
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %t", spec.AllowedImages, spec.RuntimeClassName, spec.NodeSelector, restricted(plan)))
	return fmt.Sprintf("%x", sum[:8])
}
