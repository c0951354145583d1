package releases

import (
	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/internal/base/kube"
)

// Finder returns the versions of a Function and of its deleted namesakes, in no order.
type Finder func(fn *fissionv1.Function) []*fissionv1.FunctionVersion

// NewFinder indexes versions by their Function's name, since a tenant can have fifty for each of a thousand Functions.
func NewFinder(versions kube.View[*fissionv1.FunctionVersion]) (Finder, error) {
	find, err := versions.Index("function", func(v *fissionv1.FunctionVersion) []string {
		return []string{v.Namespace + "/" + v.Spec.FunctionName}
	})
	if err != nil {
		return nil, err
	}
	return func(fn *fissionv1.Function) []*fissionv1.FunctionVersion { return find(fn.Namespace + "/" + fn.Name) }, nil
}
