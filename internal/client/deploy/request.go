package deploy

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation"

	"lodge.dev/lodge/internal/client/advice"
	"lodge.dev/lodge/internal/client/bundle"
)

// Request says what one function should be. A field that is left out keeps what the cluster has, or takes its default.
type Request struct {
	Namespace string
	// Name is made of the code's, unless it is given.
	Name     string
	Code     bundle.Input
	Settings Settings
	Route    Route
	// Force uploads, builds and loads code that has not changed.
	Force bool
}

// Settings say how the function runs.
type Settings struct {
	// Environment names one that exists, in place of the install's for the language.
	Environment         string
	Secrets, ConfigMaps []string
}

// Route says how the function is reached.
type Route struct {
	// Skip creates and changes no route.
	Skip bool
	// Path is a path or a template; ending in "/*", it takes every path below.
	Path    string
	Methods []string
}

func (r Route) asked() bool { return r.Path != "" || len(r.Methods) > 0 }

// check refuses what no cluster could take.
func (r *Request) check() error {
	if r.Name == "" {
		return advice.GiveName.Errorf("no function name can be made of %q", cmp.Or(r.Code.Name, r.Code.Path))
	}
	if len(validation.IsDNS1123Label(r.Name)) > 0 {
		return fmt.Errorf("the name %q must be at most 63 lower-case letters, digits and hyphens, like %q", r.Name, cmp.Or(bundle.Label(r.Name), "hello"))
	}
	for _, name := range slices.Concat(r.Settings.Secrets, r.Settings.ConfigMaps) {
		if len(validation.IsDNS1123Subdomain(name)) > 0 || len(name) > validation.DNS1123LabelMaxLength {
			return fmt.Errorf("%q cannot be the name of a function's Secret or ConfigMap", name)
		}
	}
	return nil
}
