package references

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
)

// MaxVariableBytes bounds the names and values of one Function's variables together.
const MaxVariableBytes = 64 << 10

// Variables are what a Function's env and envFrom come to.
type Variables struct {
	// Values may be secret.
	Values map[string]string
	// InPod has a kubelet give a container the same values. It holds none of a Secret's.
	InPod []corev1.EnvVar
	// Skipped names each key of envFrom that is no variable, and says why.
	Skipped []string
}

// Data returns an object's keys, or false if it does not exist.
type Data func(Config) (map[string][]byte, bool)

// Evaluate works out the variables of a Function that [Follow] has accepted.
func Evaluate(fn *fissionv1.Function, data Data) (Variables, *problem.Problem) {
	e := &evaluation{Variables: Variables{Values: map[string]string{}}, fn: fn, data: data, quoted: map[string]bool{}}
	for _, source := range fn.Spec.EnvFrom {
		if p := e.addAll(source); p != nil {
			return Variables{}, p
		}
	}
	for _, variable := range fn.Spec.Env {
		if p := e.add(variable); p != nil {
			return Variables{}, p
		}
	}
	return e.Variables, nil
}

// Refused returns why fn cannot have a variable of that name, or "" if it can.
func Refused(fn *fissionv1.Function, name string) string {
	reserved := slices.Contains([]string{
		"RESOURCE_VERSION_COUNT", "LD_PRELOAD", "NODE_OPTIONS", "PYTHONPATH",
		"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy",
	}, name)
	switch {
	case len(validation.IsEnvVarName(name)) > 0:
		return "is not a variable's name"
	case reserved, strings.HasPrefix(name, "FISSION_"), strings.HasPrefix(name, "LODGE_"):
		return "is reserved"
	case name == "PORT" && fn.Spec.Executor() != fissionv1.ExecutorContainer:
		return "is set by the runtime"
	default:
		return ""
	}
}

// checkVariables finds what is wrong whatever the Secrets hold. The CRD refuses most of it, but not in objects that were stored before.
func checkVariables(fn *fissionv1.Function) *problem.Problem {
	for _, variable := range fn.Spec.Env {
		if why := Refused(fn, variable.Name); why != "" {
			return misconfigured("spec.env: %q %s", variable.Name, why)
		}
		if _, _, ok := sourceOfKey(variable); variable.ValueFrom != nil && !ok {
			return misconfigured("spec.env: valueFrom of %q needs one of secretKeyRef and configMapKeyRef", variable.Name)
		}
	}
	for i, source := range fn.Spec.EnvFrom {
		if (source.SecretRef == nil) == (source.ConfigMapRef == nil) {
			return misconfigured("spec.envFrom[%d] needs one of secretRef and configMapRef", i)
		}
	}
	return nil
}

type evaluation struct {
	Variables

	fn   *fissionv1.Function
	data Data
	size int
	// quoted has the names that a $(NAME) has used so far.
	quoted map[string]bool
}

func (e *evaluation) addAll(from corev1.EnvFromSource) *problem.Problem {
	source := sourceOfAll(from)
	keys, exists := e.data(source.Config)
	if !exists && !source.optional {
		return source.Missing()
	}
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		name := from.Prefix + key
		if why := cmp.Or(Refused(e.fn, name), unfit(keys[key])); why != "" {
			e.Skipped = append(e.Skipped, fmt.Sprintf("%s of %s %q %s", name, source.Kind, source.Name, why))
			continue
		}
		if p := e.set(corev1.EnvVar{Name: name, ValueFrom: source.selector(key)}, string(keys[key])); p != nil {
			return p
		}
	}
	return nil
}

func (e *evaluation) add(variable corev1.EnvVar) *problem.Problem {
	source, key, referred := sourceOfKey(variable)
	if !referred {
		if why := unfit([]byte(variable.Value)); why != "" {
			return misconfigured("spec.env: %q %s", variable.Name, why)
		}
		return e.set(variable, e.expand(variable.Value))
	}
	keys, exists := e.data(source.Config)
	value, found := keys[key]
	switch {
	case !found && source.optional:
		return nil
	case !exists:
		return source.Missing()
	case !found:
		return broken(source.Missing().Reason, "%s %q has no key %q, which variable %s needs", source.Kind, source.Name, key, variable.Name)
	case unfit(value) != "":
		return misconfigured("key %q of %s %q %s, so variable %s cannot hold it; use it as a file", key, source.Kind, source.Name, unfit(value), variable.Name)
	}
	return e.set(variable, string(value))
}

func (e *evaluation) set(variable corev1.EnvVar, value string) *problem.Problem {
	name := variable.Name
	if earlier, ok := e.Values[name]; ok {
		e.size -= len(name) + len(earlier)
		// The kubelet needs the earlier one only to expand a $(NAME).
		e.InPod = slices.DeleteFunc(e.InPod, func(v corev1.EnvVar) bool { return v.Name == name && !e.quoted[name] })
	}
	if e.size += len(name) + len(value); e.size > MaxVariableBytes {
		return misconfigured("with %s, the variables have more than %d KiB; use a large value as a file", name, MaxVariableBytes>>10)
	}
	e.Values[name], e.InPod = value, append(e.InPod, variable)
	return nil
}

var quotation = regexp.MustCompile(`\$\$|\$\([^)]*\)`)

// expand follows Kubernetes: $(NAME) is an earlier variable or stays as it is, and $$ is $.
// It stops growing the text once that is too large anyway.
func (e *evaluation) expand(text string) string {
	added := 0
	return quotation.ReplaceAllStringFunc(text, func(match string) string {
		if match == "$$" {
			return "$"
		}
		name := match[len("$(") : len(match)-len(")")]
		value, known := e.Values[name]
		if !known || added > MaxVariableBytes {
			return match
		}
		e.quoted[name], added = true, added+len(value)
		return value
	})
}

// unfit returns why no variable can hold a value, or "" if one can.
func unfit(value []byte) string {
	if !utf8.Valid(value) || bytes.IndexByte(value, 0) >= 0 {
		return "is not text"
	}
	return ""
}

func misconfigured(format string, args ...any) *problem.Problem {
	return broken(lodgev1.ReasonInvalidConfiguration, format, args...)
}
