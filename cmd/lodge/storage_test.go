package main

import "testing"

func TestChooseDatabase(t *testing.T) {
	for name, tt := range map[string]struct {
		flag, variable, want string
		set, refused         bool
	}{
		"neither":         {},
		"from a file":     {variable: "postgres://db/lodge\r\n", set: true, want: "postgres://db/lodge"},
		"the flag wins":   {flag: "off", variable: "postgres://db/lodge", set: true, want: "off"},
		"an empty Secret": {variable: "\n", set: true, refused: true},
	} {
		got, err := chooseDatabase(tt.flag, func(string) (string, bool) { return tt.variable, tt.set })
		if got != tt.want || (err != nil) != tt.refused {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}
