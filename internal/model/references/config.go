package references

import (
	"k8s.io/apimachinery/pkg/util/validation"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
)

// The kinds of [Config].
const (
	Secret    = "Secret"
	ConfigMap = "ConfigMap"
)

// Config is a Secret or a ConfigMap in a Function's namespace.
type Config struct{ Kind, Name string }

// Configs returns those that fn has as files, Secrets first. Revision ids depend on this order.
func Configs(fn *fissionv1.Function) []Config {
	var configs []Config
	for _, ref := range fn.Spec.Secrets {
		configs = append(configs, Config{Secret, ref.Name})
	}
	for _, ref := range fn.Spec.ConfigMaps {
		configs = append(configs, Config{ConfigMap, ref.Name})
	}
	return configs
}

// CanExist is false for a name that no object can have. client-go refuses some
// such names without asking, which would look like an outage.
func (c Config) CanExist() bool { return len(validation.IsDNS1123Subdomain(c.Name)) == 0 }

// Missing is the problem of a Function that names c while it does not exist.
func (c Config) Missing() *problem.Problem {
	reason := lodgev1.ReasonConfigMapNotFound
	if c.Kind == Secret {
		reason = lodgev1.ReasonSecretNotFound
	}
	return broken(reason, "%s %q does not exist", c.Kind, c.Name)
}
