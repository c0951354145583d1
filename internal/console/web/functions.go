package web

import (
	"cmp"
	"fmt"
	"slices"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/client/doctor"
	"lodge.dev/lodge/internal/protocol/manage"
)

// Window is the span of the page's charts.
func (v *visit) Window() string { return cmp.Or(v.Query("window"), "24h") }

func showOverview(v *visit) page {
	return page{"overview", "Overview", fields{
		"Functions": load(v, manage.ListFunctions{InTenant: v.tenant(), Paging: v.paging()}),
		"Traffic":   load(v, manage.GetTraffic{InTenant: v.tenant(), Window: v.Window(), Each: true}),
		"Diagnosis": load(v, manage.Diagnose{InTenant: v.tenant()}),
	}}
}

// findings are the checks that call for attention, with faults first. A suspension has its own banner.
func findings(diagnosis manage.Diagnosis) []manage.Check {
	only := func(verdict doctor.Verdict) []manage.Check {
		return slices.DeleteFunc(slices.Clone(diagnosis.Checks), func(c manage.Check) bool {
			return c.Verdict != verdict || c.Reason == lodgev1.ReasonSuspended
		})
	}
	return append(only(doctor.Fault), only(doctor.Warning)...)
}

func showFunction(v *visit) page {
	return page{"function", "Overview", fields{
		"Traffic": load(v, manage.GetTraffic{InTenant: v.tenant(), Function: v.Function.Name, Window: v.Window()}),
	}}
}

func showReleases(v *visit) page {
	return page{"releases", "Releases", fields{
		"Releases":   load(v, manage.ListReleases{InFunction: v.function(), Paging: v.paging()}),
		"Versioning": load(v, manage.GetVersioning{InFunction: v.function()}),
	}}
}

func rollBack(v *visit) (outcome, error) {
	back, err := call(v, manage.Rollback{InFunction: v.function(), Body: manage.RollbackSpec{Version: v.field("name")}})
	return done(fmt.Sprintf("Rolled back to %s, which now serves as %s.", back.To, back.Serving)).then(v.Path()), err
}

func showSettings(*visit) page { return page{"settings", "Settings", nil} }

func deleteFunction(v *visit) (outcome, error) {
	if err := v.confirmed(v.Function.Name); err != nil {
		return outcome{}, err
	}
	removal, err := call(v, manage.DeleteFunction{InFunction: v.function()})
	out := done("Deleted " + v.Function.Name + ".").then(v.Home())
	for _, part := range removal.Parts {
		if part.Kept != "" {
			out.Warnings = append(out.Warnings, fmt.Sprintf("%s %s was kept: %s", part.Kind, part.Name, part.Kept))
		}
	}
	return out, err
}
