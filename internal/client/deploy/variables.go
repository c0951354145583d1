package deploy

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/internal/model/references"
)

// SecretKey is one value of a Secret.
type SecretKey struct{ Secret, Key string }

// CheckVariable refuses a variable that no process could be given. Its error never shows the value.
func CheckVariable(name, value string) error {
	switch why := references.Refused(&fissionv1.Function{}, name); {
	case len(validation.IsEnvVarName(name)) > 0:
		return fmt.Errorf("%.64q cannot be the name of a variable: use letters, digits and underscores, and no digit first", name)
	case why != "":
		return fmt.Errorf("the variable %s %s", name, why)
	case strings.ContainsRune(value, 0), !utf8.ValidString(value):
		return fmt.Errorf("the value of %s must be UTF-8 text without NUL bytes", name)
	}
	return nil
}

func (s Settings) checkVariables() error {
	var faults []error
	size := 0
	for _, name := range slices.Sorted(maps.Keys(s.Variables)) {
		faults = append(faults, CheckVariable(name, s.Variables[name]))
		size += len(name) + len(s.Variables[name])
	}
	if size > references.MaxVariableBytes {
		faults = append(faults, fmt.Errorf("the variables have more than %d KiB; use a large value as a file", references.MaxVariableBytes>>10))
	}
	for _, name := range slices.Sorted(maps.Keys(s.SecretVariables)) {
		from := s.SecretVariables[name]
		faults = append(faults, CheckVariable(name, ""), checkReference(from.Secret))
		if len(validation.IsConfigMapKey(from.Key)) > 0 {
			faults = append(faults, fmt.Errorf("%q cannot be a key of Secret %q", from.Key, from.Secret))
		}
		if _, twice := s.Variables[name]; twice {
			faults = append(faults, fmt.Errorf("variable %s is given both a value and a Secret", name))
		}
	}
	for _, name := range s.WholeSecrets {
		faults = append(faults, checkReference(name))
	}
	for _, name := range s.Unset {
		_, plain := s.Variables[name]
		_, secret := s.SecretVariables[name]
		if plain || secret || slices.Contains(s.WholeSecrets, name) {
			faults = append(faults, fmt.Errorf("%s is both set and unset", name))
		}
	}
	return errors.Join(faults...)
}

// fillVariables leaves a variable in its place, so that the same values in another order change nothing.
func (s Settings) fillVariables(spec *fissionv1.FunctionSpec, exact bool) {
	wanted := map[string]corev1.EnvVar{}
	for name, value := range s.Variables {
		wanted[name] = corev1.EnvVar{Name: name, Value: literal(value)}
	}
	for name, from := range s.SecretVariables {
		wanted[name] = corev1.EnvVar{Name: name, ValueFrom: &corev1.EnvVarSource{SecretKeyRef: &corev1.SecretKeySelector{
			LocalObjectReference: corev1.LocalObjectReference{Name: from.Secret}, Key: from.Key,
		}}}
	}
	var env []corev1.EnvVar
	placed := map[string]bool{}
	for _, old := range spec.Env {
		if variable, ok := wanted[old.Name]; ok {
			env, placed[old.Name] = append(env, variable), true
		} else if !exact && !slices.Contains(s.Unset, old.Name) {
			env = append(env, old)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		if !placed[name] {
			env = append(env, wanted[name])
		}
	}
	spec.Env = env

	spec.EnvFrom = slices.DeleteFunc(spec.EnvFrom, func(source corev1.EnvFromSource) bool {
		return exact || slices.Contains(s.Unset, secretOf(source))
	})
	for _, name := range s.WholeSecrets {
		if !slices.ContainsFunc(spec.EnvFrom, func(source corev1.EnvFromSource) bool { return secretOf(source) == name }) {
			spec.EnvFrom = append(spec.EnvFrom, corev1.EnvFromSource{
				SecretRef: &corev1.SecretEnvSource{LocalObjectReference: corev1.LocalObjectReference{Name: name}},
			})
		}
	}
}

// literal keeps Kubernetes from reading $(NAME) as another variable, and $$ as $.
func literal(value string) string {
	if !strings.Contains(value, "$(") && !strings.Contains(value, "$$") {
		return value
	}
	return strings.ReplaceAll(value, "$", "$$")
}

func secretOf(source corev1.EnvFromSource) string {
	if source.SecretRef == nil {
		return ""
	}
	return source.SecretRef.Name
}

// noteUnsetStrangers warns, and does not refuse, so that the same deploy can be run twice.
func (d *deployment) noteUnsetStrangers() {
	for _, name := range d.Settings.Unset {
		variable := slices.ContainsFunc(d.fn.Spec.Env, func(v corev1.EnvVar) bool { return v.Name == name })
		secret := slices.ContainsFunc(d.fn.Spec.EnvFrom, func(source corev1.EnvFromSource) bool { return secretOf(source) == name })
		if !variable && !secret {
			d.report(Warning{fmt.Sprintf("%s has no variable or Secret %q to unset", d.Name, name)})
		}
	}
}
