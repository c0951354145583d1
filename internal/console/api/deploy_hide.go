package api

import (
	"maps"
	"slices"

	"lodge.dev/lodge/internal/client/deploy"
	"lodge.dev/lodge/internal/client/project"
)

// hiddenValue stands in a manifest for a value that its reader has not sent.
const hiddenValue = "(hidden)"

// carried returns the variables that a request has for one of its objects.
func carried(plan *project.Plan, object deploy.Applied) map[string]string {
	for _, fn := range plan.Functions {
		if object.Kind == "function" && object.Name == fn.Name {
			return fn.Settings.Variables
		}
	}
	return nil
}

// hideValues takes the values of variables out of a manifest, but for those of a function that are known. It returns their names.
func hideValues(manifest map[string]any, known map[string]string) []string {
	spec, _ := manifest["spec"].(map[string]any)
	names := hideBelow(spec, known)
	slices.Sort(names)
	return slices.Compact(names)
}

// hideBelow also finds the variables of containers, of which a request carries none.
func hideBelow(value any, known map[string]string) (names []string) {
	children, _ := value.([]any)
	if fields, ok := value.(map[string]any); ok {
		children = slices.Collect(maps.Values(fields))
		variables, _ := fields["env"].([]any)
		for _, item := range variables {
			variable, _ := item.(map[string]any)
			name, _ := variable["name"].(string)
			if _, sent := known[name]; !sent && variable["value"] != nil {
				variable["value"], names = hiddenValue, append(names, name)
			}
		}
	}
	for _, child := range children {
		names = append(names, hideBelow(child, nil)...)
	}
	return names
}
