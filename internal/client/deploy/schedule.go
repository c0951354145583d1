package deploy

import (
	"cmp"
	"net/http"
	"strings"
	"time"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/internal/model/timetable"
)

// Schedule says when the function is called.
type Schedule struct {
	// Cron has five fields, or is a descriptor such as @hourly.
	Cron string
	// Method defaults to POST, and Path to /.
	Method, Path string
	// Mode is async or sync, which is the default.
	Mode *string
}

// Check refuses a schedule that would never call.
func (s Schedule) Check() error {
	var spec fissionv1.TimeTriggerSpec
	s.fill(&spec, true)
	now := time.Now()
	if _, fault := timetable.ParseSchedule(spec.Cron, now, now); fault != nil {
		return fault
	}
	if _, fault := timetable.ParseSubpath(spec.Subpath); fault != nil {
		return fault
	}
	return cmp.Or(checkMethod(spec.Method), checkMode(s.Mode))
}

func (s Schedule) fill(spec *fissionv1.TimeTriggerSpec, exact bool) {
	if exact {
		spec.Method, spec.Subpath = "", ""
	}
	spec.Cron = s.Cron
	fillMode(&spec.InvocationMode, s.Mode, exact)
	spec.Method = cmp.Or(normalMethod(s.Method), spec.Method, http.MethodPost)
	spec.Subpath = cmp.Or(strings.TrimSpace(s.Path), spec.Subpath, "/")
}
