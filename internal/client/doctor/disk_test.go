package doctor

import (
	"strings"
	"testing"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
)

func TestFullDisk(t *testing.T) {
	for message, full := range map[string]bool{
		"write /userfunc/a.js: no space left on device": true,
		"OSError: [Errno 28] No space left on device":   true,
		"npm error code ENOSPC":                         true,
		"SyntaxError: Unexpected token":                 false,
	} {
		for _, reason := range []string{lodgev1.ReasonLoadFailed, lodgev1.ReasonBuildFailed, lodgev1.ReasonCrashed} {
			check := new(exam).check(subject{"Function", "acme", "hello"}, Fault, reason, "%s", message)
			for _, remedy := range []string{check.Remedy, AdviseOn(reason, message)} {
				if strings.Contains(remedy, "disk is full") != full {
					t.Errorf("%s with %q has the remedy %q", reason, message, remedy)
				}
			}
		}
	}
}
