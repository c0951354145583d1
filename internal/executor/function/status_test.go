package function

import (
	"testing"
	"time"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
)

func TestStatusWaitsForFissionsCLI(t *testing.T) {
	tests := map[string]struct {
		edit func(*pass)
		want bool
	}{
		"the Package has just changed":     {func(*pass) {}, true},
		"the CLI has written the Function": {func(p *pass) { p.fn.Generation++ }, false},
		"the CLI does not come":            {func(p *pass) { p.Now = p.Now.Add(clientGrace) }, false},
		"another client made the Function": {func(p *pass) { p.fn.Spec.Package.PackageRef.ResourceVersion = "" }, false},
		"the code is the same":             {func(p *pass) { p.fn.Status.Code = "new" }, false},
		"the code is the first":            {func(p *pass) { p.fn.Status.Code = "" }, false},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			p := &pass{state: newState(), fn: &fissionv1.Function{}}
			p.fn.Spec.Package.PackageRef.ResourceVersion, p.fn.Status.Code = "7", "old"
			p.Now = time.Now()
			p.progress = progressOf(p.fn, "revision", p.Now)
			tt.edit(p)
			if got := p.awaitsClient("new"); got != tt.want || (p.Delay > 0) != tt.want {
				t.Errorf("awaitsClient() = %v with another look in %s, want %v", got, p.Delay, tt.want)
			}
		})
	}
}
