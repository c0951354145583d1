package project

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"lodge.dev/lodge/internal/client/bundle"
	"lodge.dev/lodge/internal/client/deploy"
	"lodge.dev/lodge/internal/model/runtimes"
)

// check finds what is wrong in any stage, as far as that shows without other files.
func (f *file) check() (m mistakes) {
	m.note(f.Name.line, checkName("project", f.Name.is))
	m.checkTenant(f.Tenant)
	if len(f.Functions) == 0 {
		m.notef(f.line, "the project has no function")
	}
	for name, fn := range f.Functions {
		m.note(fn.line, checkName("function", name))
	}
	for _, layer := range f.layers() {
		m.checkFunction(layer)
	}
	// What is deployed without a stage has no such place: a stage may well be there to stand in for it.
	places := map[[2]string]string{}
	for _, name := range inOrder(f.Stages) {
		s := f.Stages[name]
		m.note(s.line, checkName("stage", name))
		m.checkTenant(s.Tenant)
		if prefix := s.PathPrefix.is; prefix != "" && !strings.HasPrefix(prefix, "/") {
			m.notef(s.PathPrefix.line, "pathPrefix must start with /")
		}
		for function, override := range s.Functions {
			if _, known := f.Functions[function]; !known {
				m.notef(override.line, "the project has no function %q; %s", function, suggestion(function, inOrder(f.Functions)))
			}
		}
		suffix, _ := s.affixes(name)
		place := [2]string{s.Tenant.or(f.Tenant.is), suffix}
		if other, taken := places[place]; taken {
			m.notef(s.line, "stages %s and %s would have the same functions in one tenant; give one a nameSuffix and a pathPrefix", other, name)
		}
		places[place] = name
	}
	return m
}

// layers returns each part of the file that describes a function.
func (f *file) layers() []function {
	layers := []function{f.Defaults}
	for _, name := range inOrder(f.Functions) {
		layers = append(layers, f.Functions[name])
	}
	for _, name := range inOrder(f.Stages) {
		s := f.Stages[name]
		layers = append(layers, s.Defaults)
		for _, name := range inOrder(s.Functions) {
			layers = append(layers, s.Functions[name])
		}
	}
	return layers
}

func checkName(kind, name string) error {
	if len(validation.IsDNS1123Label(name)) > 0 {
		return fmt.Errorf("the %s's name %.80q must be at most 63 lower-case letters, digits and hyphens, like %q", kind, name, cmp.Or(bundle.Label(name), "shop"))
	}
	return nil
}

func (m *mistakes) checkTenant(tenant value[string]) {
	if tenant.given() {
		m.note(tenant.line, checkName("tenant", tenant.is))
	}
}

// checkFunction has a deploy's own checks judge one value at a time, so that each fault has its line.
func (m *mistakes) checkFunction(fn function) {
	if _, known := runtimes.Named(fn.Runtime.is); fn.Runtime.given() && !known {
		m.notef(fn.Runtime.line, "there is no runtime %q; %s", fn.Runtime.is, suggestion(fn.Runtime.is, runtimes.Names()))
	}
	for _, name := range append([]value[string]{fn.Source}, fn.VariableFiles...) {
		if !fs.ValidPath(local(name.is)) {
			m.notef(name.line, "%q leaves the project; a path must lead from the folder of %s to something inside it", name.is, FileName)
		}
	}
	m.note(fn.Memory.line, deploy.Settings{Memory: &fn.Memory.is}.Check())
	m.note(fn.CallTimeout.line, deploy.Settings{CallTimeout: &fn.CallTimeout.is}.Check())
	m.note(fn.CallsPerPod.line, deploy.Settings{CallsPerPod: &fn.CallsPerPod.is}.Check())
	m.note(fn.Attempts.line, deploy.Invocation{Attempts: &fn.Attempts.is}.Check())
	m.note(fn.MaxAge.line, deploy.Invocation{MaxAge: &fn.MaxAge.is}.Check())
	m.note(fn.OnSuccess.line, deploy.Invocation{OnSuccess: &fn.OnSuccess.is}.Check())
	m.note(fn.OnFailure.line, deploy.Invocation{OnFailure: &fn.OnFailure.is}.Check())
	for _, names := range [][]value[string]{fn.Secrets, fn.ConfigMaps, fn.VariablesFromSecrets} {
		for _, name := range names {
			m.note(name.line, deploy.Settings{Secrets: []string{name.is}}.Check())
		}
	}
	for name, v := range fn.Variables {
		keyAlone := v.Key.given() && !v.Secret.given()
		if v.Value.given() == v.Secret.given() || keyAlone {
			m.notef(v.line, `variable %s must be text, or have "secret" and perhaps "key"`, name)
			continue
		}
		settings := noVariables()
		v.set(name, &settings)
		m.note(v.line, settings.Check())
	}
	m.note(fn.CORS.line, deploy.Route{CORS: fn.CORS.config()}.Check())
	for _, r := range fn.Routes {
		if !strings.HasPrefix(r.Path.is, "/") {
			m.notef(r.Path.line, "the route %q must be a path that starts with /", r.Path.is)
			continue
		}
		m.note(r.Path.line, deploy.Route{Path: r.Path.is}.Check())
		m.note(r.Host.line, deploy.Route{Host: r.Host.is}.Check())
		m.note(r.Mode.line, deploy.Route{Mode: &r.Mode.is}.Check())
		m.note(r.CORS.line, deploy.Route{CORS: r.CORS.config()}.Check())
		for _, method := range r.Methods {
			m.note(method.line, deploy.Route{Methods: []string{method.is}}.Check())
		}
	}
	for _, s := range fn.Schedules {
		m.note(s.line, s.request().Check())
	}
}

// local spells a path as an [fs.FS] takes it, also if it was typed on Windows.
func local(name string) string { return path.Clean(strings.ReplaceAll(name, `\`, "/")) }
