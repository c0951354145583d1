package build

import (
	"testing"

	"sigs.k8s.io/yaml"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
)

// TestInputsOfTheFirstRelease has the digests that commit 602c537 computes. With
// others, an upgrade would build every Package again and replace its warm pods.
func TestInputsOfTheFirstRelease(t *testing.T) {
	for builder, want := range map[string]string{
		`{image: b}`: "f9ec45704ed95315",
		`{image: b, command: make all, container: {name: "", env: [{name: A, value: "<b>"}], resources: {limits: {cpu: "0.5"}}}}`: "b5143db997fd9dda",
		`{image: b, podspec: {containers: [{name: builder}], volumes: [{name: v, emptyDir: {}}]}}`:                                "a3671863e5a8ee44",
	} {
		var env fissionv1.Environment
		if err := yaml.UnmarshalStrict([]byte(builder), &env.Spec.Builder); err != nil {
			t.Fatal(err)
		}
		pkg := &fissionv1.Package{Spec: fissionv1.PackageSpec{Source: fissionv1.Archive{Literal: []byte("source")}}}
		if got := newRecipe(pkg, &env).inputs[:16]; got != want {
			t.Errorf("%s has inputs %s, want %s", builder, got, want)
		}
	}
}
