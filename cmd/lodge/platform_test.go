package main

import (
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"lodge.dev/lodge/internal/model/podspec"
)

func TestPlatformFlags(t *testing.T) {
	for args, want := range map[string]string{
		"--openshift --tenant-pull-secrets=a,b --download-proxy=http://p.example:3128 --download-no-proxy=.svc": "",

		"--tenant-pull-secrets=A_B":                   "not the name of a Secret",
		"--download-proxy=p.example:3128":             "not a URL",
		"--download-proxy=http://me:secret@p.example": "every tenant could read",
		"--download-no-proxy=.svc":                    "needs --download-proxy",
	} {
		var platform podspec.Platform
		cmd := &cobra.Command{}
		bindPlatform(cmd, &platform)
		if err := cmd.ParseFlags(strings.Fields(args)); err != nil {
			t.Fatal(err)
		}
		got := ""
		if err := checkPlatform(platform); err != nil {
			got = err.Error()
		}
		if (got == "") != (want == "") || !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", args, got, want)
		}
	}
}
