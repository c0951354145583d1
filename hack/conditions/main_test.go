package main

import (
	"testing"
	"testing/fstest"
)

func TestSearch(t *testing.T) {
	for statement, want := range map[string]int{
		"if a && b || c {}":                    1,
		"if a && !(b || c) {}":                 1,
		"if a {} else if a ||\n(b && c) {}":    1,
		"for a && (b || c) {}":                 1,
		"switch { case a, a || b && c: }":      1,
		"return nil, a || b && c":              1,
		"f(func() bool { return a||b && c })":  1,
		"for {}":                               0,
		"if a && b && !c {}":                   0,
		"if either := a || b; either && c {}":  0,
		"if a && f(b || c) {}":                 0,
		`if a && b == "||" { return a || b; }`: 0,
	} {
		file := &fstest.MapFile{Data: []byte("package p\nfunc _() {\n" + statement + "\n}")}
		found, err := search(fstest.MapFS{"p/p.go": file, "p/testdata/p.go": file, ".lodge/p.go": file})
		if err != nil || len(found) != want {
			t.Errorf("%q: found %v, %v; want %d", statement, found, err, want)
		}
	}
}
