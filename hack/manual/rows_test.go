package main

import (
	"regexp"
	"testing"
)

// A row without a description ends in an empty cell, or in one that starts with what rulesOf adds.
var bareRow = regexp.MustCompile("(?m)^\\| (\\S+) \\| [^|]* \\| (?: \\||At (?:least|most) \\d|One of `|Default `)")

func TestEveryRowIsDescribed(t *testing.T) {
	kinds, err := kindsPage("../../charts/lodge/crds")
	if err != nil {
		t.Fatal(err)
	}
	values, err := valuesPage("../../charts/lodge/values.yaml")
	if err != nil {
		t.Fatal(err)
	}
	for source, page := range map[string]string{"api/": kinds, "values.yaml": values} {
		for _, match := range bareRow.FindAllStringSubmatch(page, -1) {
			t.Errorf("%s has no description: give it a comment in %s, and run make generate", match[1], source)
		}
	}
}

func TestBareRowsAreFound(t *testing.T) {
	rules := rulesOf(schema{MaxLength: new(int64(63))})[1:]
	for meaning, want := range map[string]bool{"": true, rules: true, "Name is that of the object. " + rules: false} {
		if got := bareRow.MatchString(row("`spec.name`", "string", meaning)); got != want {
			t.Errorf("a row that says %q counts as bare: %t, want %t", meaning, got, want)
		}
	}
}
