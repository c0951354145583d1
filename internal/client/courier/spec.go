package courier

import (
	"time"

	"lodge.dev/lodge/internal/client/bundle"
	"lodge.dev/lodge/internal/client/deploy"
	"lodge.dev/lodge/internal/client/project"
	"lodge.dev/lodge/internal/protocol/manage"
)

// each converts a list. One that is nil stays so, since that keeps what an empty one removes.
func each[From, To any](from []From, convert func(int, From) To) []To {
	if from == nil {
		return nil
	}
	to := make([]To, len(from))
	for i, item := range from {
		to[i] = convert(i, item)
	}
	return to
}

// specOf describes a function that has its parcel.
func specOf(fn project.Function) manage.FunctionSpec {
	s, parcel := fn.Settings, fn.Parcel
	spec := manage.FunctionSpec{
		Name: fn.Name, Runtime: fn.Code.Language, Environment: s.Environment, Command: s.Command,
		Code: manage.CodeSpec{CodeFacts: manage.CodeFacts(parcel.Facts), SHA256: parcel.Digest, Size: parcel.Size, Command: parcel.Command, ForBuild: parcel.ForBuild},
		Routes: each(fn.Routes, func(_ int, r deploy.Route) manage.DeployRoute {
			return manage.DeployRoute{Path: r.Path, Methods: r.Methods, Host: r.Host, CORS: r.CORS, Mode: r.Mode}
		}),
		SkipRoutes: fn.SkipRoutes,
		Schedules:  each(fn.Schedules, func(_ int, s deploy.Schedule) manage.DeploySchedule { return manage.DeploySchedule(s) }),

		Variables: s.Variables, SecretVariables: map[string]manage.SecretRef{}, WholeSecrets: s.WholeSecrets, Unset: s.Unset,
		Secrets: s.Secrets, ConfigMaps: s.ConfigMaps,

		Memory: s.Memory, CallTimeout: (*manage.Duration)(s.CallTimeout), CallsPerPod: s.CallsPerPod, Streaming: s.Streaming,
		Attempts: s.Invocation.Attempts, MaxAge: (*manage.Duration)(s.Invocation.MaxAge), OnSuccess: s.Invocation.OnSuccess, OnFailure: s.Invocation.OnFailure,
	}
	for name, from := range s.SecretVariables {
		spec.SecretVariables[name] = manage.SecretRef(from)
	}
	if fn.Line > 0 {
		spec.Place = &manage.PlaceSpec{Line: fn.Line, Source: fn.Code.Path, SourceLine: fn.SourceLine}
	}
	for i, line := range fn.RouteLines {
		spec.Routes[i].Line = line
	}
	return spec
}

// PlanOf returns what a spec describes. Its parcels have no content yet, and its Project is empty if it is one function.
func PlanOf(tenant string, spec manage.DeploySpec) *project.Plan {
	plan := &project.Plan{Tenant: tenant, Functions: each(spec.Functions, func(_ int, fn manage.FunctionSpec) project.Function { return functionOf(fn) })}
	if spec.Project != nil {
		plan.Project, plan.Stage = spec.Project.Name, spec.Project.Stage
	}
	for i := range plan.Functions {
		fn := &plan.Functions[i]
		if fn.Namespace, fn.Force = tenant, spec.Force; spec.Project != nil {
			fn.Exact, fn.Labels = true, plan.Labels()
		}
	}
	return plan
}

func functionOf(spec manage.FunctionSpec) project.Function {
	fn := project.Function{RouteLines: each(spec.Routes, func(_ int, r manage.DeployRoute) int { return r.Line })}
	fn.Request = deploy.Request{
		Name: spec.Name, Code: bundle.Input{Options: bundle.Options{Language: spec.Runtime}},
		Parcel: &deploy.Parcel{
			Facts: bundle.Facts(spec.Code.CodeFacts), Command: spec.Code.Command, ForBuild: spec.Code.ForBuild, Digest: spec.Code.SHA256, Size: spec.Code.Size,
		},
		Routes: each(spec.Routes, func(_ int, r manage.DeployRoute) deploy.Route {
			return deploy.Route{Path: r.Path, Methods: r.Methods, Host: r.Host, CORS: r.CORS, Mode: r.Mode}
		}),
		SkipRoutes: spec.SkipRoutes,
		Schedules:  each(spec.Schedules, func(_ int, s manage.DeploySchedule) deploy.Schedule { return deploy.Schedule(s) }),
		Settings: deploy.Settings{
			Environment: spec.Environment, Command: spec.Command, Secrets: spec.Secrets, ConfigMaps: spec.ConfigMaps,
			Variables: spec.Variables, SecretVariables: map[string]deploy.SecretKey{}, WholeSecrets: spec.WholeSecrets, Unset: spec.Unset,
			Memory: spec.Memory, CallTimeout: (*time.Duration)(spec.CallTimeout), CallsPerPod: spec.CallsPerPod, Streaming: spec.Streaming,
			Invocation: deploy.Invocation{Attempts: spec.Attempts, MaxAge: (*time.Duration)(spec.MaxAge), OnSuccess: spec.OnSuccess, OnFailure: spec.OnFailure},
		},
	}
	for name, from := range spec.SecretVariables {
		fn.Settings.SecretVariables[name] = deploy.SecretKey(from)
	}
	if origin := spec.Origin; origin != nil {
		fn.Origin = deploy.Origin{Path: origin.Path, Beside: func(earlier string) bool { return earlier == origin.Beside }}
	}
	if place := spec.Place; place != nil {
		fn.Line, fn.Code.Path, fn.SourceLine = place.Line, place.Source, place.SourceLine
	}
	return fn
}
