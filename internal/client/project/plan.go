package project

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"reflect"
	"slices"
	"strings"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/internal/client/bundle"
	"lodge.dev/lodge/internal/client/deploy"
	"lodge.dev/lodge/internal/model/routing"
)

// The labels on all that a project deploys. The stage's is empty where none was chosen.
const (
	LabelProject = "lodge.dev/project"
	LabelStage   = "lodge.dev/stage"
)

// Plan is what one stage of a project should be.
type Plan struct {
	Project, Stage string
	// Tenant is empty if the file leaves it open. It must be set before the plan is deployed.
	Tenant    string
	Functions []Function
	// Warnings are about the dotenv files.
	Warnings []deploy.Event
}

func (p *Plan) warn(warning deploy.Event) {
	if !slices.Contains(p.Warnings, warning) {
		p.Warnings = append(p.Warnings, warning)
	}
}

// Function is one function of a plan. Its request has no namespace.
type Function struct {
	deploy.Request
	// Line is where the file describes it, and SourceLine where it names its code.
	Line, SourceLine int
	// RouteLines has one for each of the request's routes.
	RouteLines []int
}

// Labels are those of each function's request.
func (p *Plan) Labels() map[string]string {
	return map[string]string{LabelProject: p.Project, LabelStage: p.Stage}
}

// Plan works out a stage, or for "" the project as it is written. It reads that stage's dotenv files alone.
func (p *Project) Plan(stageName string) (*Plan, error) {
	s, known := p.file.Stages[stageName]
	if stageName != "" && !known {
		return nil, fmt.Errorf("%s has no stage %q; %s", FileName, stageName, suggestion(stageName, p.Stages()))
	}
	plan := &Plan{Project: p.file.Name.is, Stage: stageName, Tenant: s.Tenant.or(p.file.Tenant.is)}
	suffix, prefix := s.affixes(stageName)
	var m mistakes
	for _, name := range inOrder(p.file.Functions) {
		layers := []function{p.file.Defaults, p.file.Functions[name], s.Defaults, s.Functions[name]}
		described := overlay(layers)
		if described.Skip.is {
			continue
		}
		fn := Function{Line: p.file.Functions[name].line}
		fn.Name, fn.Exact, fn.Labels = name+suffix, true, plan.Labels()
		m.note(cmp.Or(s.NameSuffix.line, fn.Line), checkName("function", fn.Name))
		fn.SourceLine = cmp.Or(described.Source.line, fn.Line)
		fn.Code = p.code(described)
		m.note(fn.SourceLine, p.exists(fn.Code.Path))
		fn.Settings = p.variables(layers, &m, plan.warn)
		described.OnSuccess.is, described.OnFailure.is = p.staged(described.OnSuccess.is, suffix), p.staged(described.OnFailure.is, suffix)
		described.fill(&fn, prefix)
		for _, r := range fn.Routes {
			m.note(cmp.Or(s.PathPrefix.line, fn.Line), r.Check())
		}
		plan.Functions = append(plan.Functions, fn)
	}
	plan.checkRoutes(&m)
	if err := m.err(); err != nil {
		return nil, err
	}
	return plan, nil
}

// staged keeps a destination that is one of the project's functions within the stage.
func (p *Project) staged(destination, suffix string) string {
	name, _, _ := strings.Cut(destination, ":")
	if _, own := p.file.Functions[name]; !own {
		return destination
	}
	return name + suffix + destination[len(name):]
}

// affixes keep a stage's functions and routes apart from the others in its tenant.
func (s stage) affixes(name string) (suffix, prefix string) {
	if name != "" && !s.Tenant.given() {
		suffix, prefix = "-"+name, "/"+name
	}
	return s.NameSuffix.or(suffix), strings.TrimRight(s.PathPrefix.or(prefix), "/")
}

// overlay gives each key the value of the last layer that has it.
func overlay(layers []function) (result function) {
	into := reflect.ValueOf(&result).Elem()
	for _, layer := range layers {
		for _, f := range fieldsOf(into.Type()) {
			if given := reflect.ValueOf(layer).FieldByIndex(f.Index); !given.IsZero() {
				into.FieldByIndex(f.Index).Set(given)
			}
		}
	}
	return result
}

func (p *Project) exists(name string) error {
	_, err := fs.Stat(p.tree, name)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("the project has no file or folder %q", name)
	}
	return err
}

func (p *Project) code(fn function) bundle.Input {
	// Also the dotenv files of other stages, so that no stage ships another's values.
	omit := []string{FileName}
	for _, layer := range p.file.layers() {
		for _, name := range layer.VariableFiles {
			omit = append(omit, local(name.is))
		}
	}
	return bundle.Input{FS: p.tree, Path: local(fn.Source.is), Omit: omit, Options: bundle.Options{
		Language: fn.Runtime.is, Entrypoint: fn.Entry.is, Command: fn.Command.is, Gitignore: fn.Gitignore.or(true),
	}}
}

func noVariables() deploy.Settings {
	return deploy.Settings{Variables: map[string]string{}, SecretVariables: map[string]deploy.SecretKey{}}
}

// variables add up over the layers. Within one, what is written out wins over files.
func (p *Project) variables(layers []function, m *mistakes, warn func(deploy.Event)) deploy.Settings {
	settings := noVariables()
	for _, layer := range layers {
		for _, name := range layer.VariableFiles {
			m.note(name.line, p.readVariables(local(name.is), settings, warn))
		}
		for name, v := range layer.Variables {
			v.set(name, &settings)
		}
	}
	return settings
}

func (p *Project) readVariables(name string, into deploy.Settings, warn func(deploy.Event)) error {
	if err := p.exists(name); err != nil {
		return err
	}
	in, err := p.tree.Open(name)
	if err != nil {
		return err
	}
	defer in.Close()
	err = deploy.ReadVariables(name, in, into.Variables, warn)
	for name := range into.Variables {
		delete(into.SecretVariables, name)
	}
	return err
}

func (v variable) set(name string, settings *deploy.Settings) {
	delete(settings.Variables, name)
	delete(settings.SecretVariables, name)
	if v.Secret.given() {
		settings.SecretVariables[name] = deploy.SecretKey{Secret: v.Secret.is, Key: v.Key.or(name)}
	} else {
		settings.Variables[name] = string(v.Value.is)
	}
}

// fill sets all of a request but its name, code and single variables.
func (fn function) fill(into *Function, pathPrefix string) {
	s := &into.Settings
	s.Environment, s.Command = fn.Environment.is, &fn.Command.is
	s.Secrets, s.ConfigMaps, s.WholeSecrets = texts(fn.Secrets), texts(fn.ConfigMaps), texts(fn.VariablesFromSecrets)
	s.Memory, s.CallTimeout, s.CallsPerPod, s.Streaming = &fn.Memory.is, &fn.CallTimeout.is, &fn.CallsPerPod.is, &fn.Streaming.is
	s.Invocation = deploy.Invocation{Attempts: fn.Attempts.ifGiven(), MaxAge: fn.MaxAge.ifGiven(), OnSuccess: fn.OnSuccess.ifGiven(), OnFailure: fn.OnFailure.ifGiven()}
	for _, r := range fn.Routes {
		path := pathPrefix + r.Path.is
		if r.Path.is == "/" {
			path = cmp.Or(pathPrefix, "/")
		}
		into.Routes = append(into.Routes, deploy.Route{
			Path: path, Methods: texts(r.Methods), Host: r.Host.is, CORS: cmp.Or(r.CORS.config(), fn.CORS.config()), Mode: r.Mode.ifGiven(),
		})
		into.RouteLines = append(into.RouteLines, r.line)
	}
	for _, s := range fn.Schedules {
		into.Schedules = append(into.Schedules, s.request())
	}
}

func (s schedule) request() deploy.Schedule {
	return deploy.Schedule{Cron: s.Cron.is, Method: s.Method.is, Path: s.Path.is, Mode: s.Mode.ifGiven()}
}

func (c cors) config() *fissionv1.CORS {
	if !c.given() {
		return nil
	}
	config := &fissionv1.CORS{
		AllowOrigins: texts(c.Origins), AllowMethods: texts(c.Methods), AllowHeaders: texts(c.Headers),
		ExposeHeaders: texts(c.ExposeHeaders), AllowCredentials: c.Credentials.is,
	}
	if c.MaxAge.given() {
		config.MaxAge = c.MaxAge.is.String()
	}
	return config
}

// checkRoutes finds two routes that take the same requests.
func (p *Plan) checkRoutes(m *mistakes) {
	var (
		triggers []*fissionv1.HTTPTrigger
		lines    []int
	)
	for _, fn := range p.Functions {
		for i, r := range fn.Routes {
			trigger := r.Trigger(fn.Name)
			contests := func(other *fissionv1.HTTPTrigger) bool { return len(routing.Contested(trigger, other)) > 0 }
			if at := slices.IndexFunc(triggers, contests); at >= 0 {
				m.notef(fn.RouteLines[i], "route %s of %s takes the same requests as that of %s on line %d",
					r.Path, fn.Name, triggers[at].Spec.FunctionReference.Name, lines[at])
			}
			triggers, lines = append(triggers, trigger), append(lines, fn.RouteLines[i])
		}
	}
}
