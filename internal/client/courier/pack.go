package courier

import (
	"cmp"
	"context"
	"fmt"

	"lodge.dev/lodge/internal/client/bundle"
	"lodge.dev/lodge/internal/client/deploy"
	"lodge.dev/lodge/internal/protocol/manage"
)

// pack gives each function its parcel, or a fault.
func (t *trip) pack(ctx context.Context) (faults []error, err error) {
	sources, faults := make([]*bundle.Source, len(t.functions)), make([]error, len(t.functions))
	t.intents = make([]manage.Intent, len(t.functions))
	shut := func(i int) {
		if sources[i] != nil {
			_ = sources[i].Close() // it was only read
		}
	}
	open := func(i int) {
		shut(i)
		if sources[i], faults[i] = bundle.Open(t.functions[i].Code); faults[i] == nil {
			t.intents[i].Code = manage.CodeFacts(sources[i].Facts())
		}
	}
	for i := range t.functions {
		fn := &t.functions[i]
		if fn.Settings.Command != nil {
			fn.Code.Command = *fn.Settings.Command
		}
		t.intents[i] = manage.Intent{Name: fn.Name, Runtime: fn.Code.Language, Environment: fn.Settings.Environment, Command: fn.Settings.Command}
		open(i)
		defer shut(i)
	}
	if t.standings, err = t.ask(ctx); err != nil {
		return nil, err
	}
	// A function that keeps its command makes something else of the same files.
	reopened := false
	for i, standing := range t.standings {
		if code := &t.functions[i].Code; code.Command != standing.Command {
			code.Command, reopened = standing.Command, true
			open(i)
		}
	}
	if reopened {
		if t.standings, err = t.ask(ctx); err != nil {
			return nil, err
		}
	}

	var cache bundle.Cache
	for i := range t.functions {
		if faults[i] = cmp.Or(faults[i], t.functions[i].Check()); faults[i] == nil {
			faults[i] = t.packOne(&cache, i, sources[i])
		}
	}
	return faults, ctx.Err()
}

func (t *trip) packOne(cache *bundle.Cache, i int, source *bundle.Source) error {
	fn, standing := &t.functions[i], t.standings[i]
	packed, again, err := cache.Pack(source, standing.ForBuild)
	if err != nil {
		return err
	}
	if !again {
		for _, warning := range packed.Warnings {
			t.report(fn.Name, deploy.Warning{Text: warning})
		}
		t.report(fn.Name, deploy.Packed{Files: packed.Files, Bytes: int64(len(packed.Data))})
	}
	fn.Parcel = deploy.ParcelOf(bundle.Facts(t.intents[i].Code), fn.Code.Command, standing.ForBuild, packed.Data)
	spec := specOf(*fn)
	if fn.Origin.Path != "" {
		spec.Origin = &manage.OriginSpec{Path: fn.Origin.Path}
		if standing.Origin != "" && fn.Origin.Beside != nil && fn.Origin.Beside(standing.Origin) {
			spec.Origin.Beside = standing.Origin
		}
	}
	t.spec.Functions = append(t.spec.Functions, spec)
	return nil
}

func (t *trip) ask(ctx context.Context) ([]manage.Standing, error) {
	answer, err := manage.Call(ctx, t.API, manage.PrepareDeploy{
		InTenant: manage.InTenant{Tenant: t.tenant}, Body: manage.Intents{Functions: t.intents, Project: t.spec.Project != nil},
	})
	if err == nil && len(answer.Functions) != len(t.intents) {
		err = fmt.Errorf("%s answered, but not as Lodge's API does", t.API.URL)
	}
	return answer.Functions, err
}
