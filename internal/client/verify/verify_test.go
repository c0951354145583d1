package verify

import (
	"fmt"
	"strings"
	"testing"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/cli/display"
)

func TestRuntime(t *testing.T) {
	both := map[string]lodgev1.RuntimeImages{"node": {Image: "n"}, "binary": {Image: "b"}}
	stock := map[string]lodgev1.RuntimeImages{"node": {Image: "n"}, "binary": {Image: "ghcr.io/fission/binary-env"}}
	tests := map[string]struct {
		opts      Options
		installed map[string]lodgev1.RuntimeImages
		want      string
	}{
		"binary first":     {Options{}, both, "b #!/bin/sh"},
		"restricted-stock": {Options{}, stock, "n module.exports"},
		"else any":         {Options{}, map[string]lodgev1.RuntimeImages{"python": {Image: "p"}}, "p def main"},
		"by language":      {Options{Language: "node"}, both, "n module.exports"},
		"a stock image":    {Options{Image: "ghcr.io/fission/node-env:1.35"}, both, "ghcr.io/fission/node-env:1.35 module.exports"},
		"a silent name":    {Options{Image: "node.example:5000/mine:node"}, both, "give --language"},
		"none installed":   {Options{}, nil, "give --image"},
		"one not offered":  {Options{Language: "python"}, both, "no image for python"},
	}
	for name, tt := range tests {
		image, handler, err := tt.opts.runtime(tt.installed)
		got := image + " " + handler
		if err != nil {
			got = display.Explain(err)
		}
		if !strings.Contains(got, tt.want) {
			t.Errorf("%s: got %q, want %q", name, got, tt.want)
		}
	}
}

func TestRestarts(t *testing.T) {
	before := map[string]life{"same": {"1", 2}, "crashed": {"2", 0}, "gone": {"3", 0}}
	after := map[string]life{"same": {"1", 2}, "crashed": {"2", 1}, "new": {"4", 0}}
	if got, want := fmt.Sprint(restarts(before, after)), "pod crashed restarted\npod gone was deleted"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
