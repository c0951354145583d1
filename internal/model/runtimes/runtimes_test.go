package runtimes

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
)

func TestEnvironments(t *testing.T) {
	installed := Own("own/", "2")
	installed[Python] = lodgev1.RuntimeImages{Image: "ghcr.io/fission/python-env"}
	tests := map[string]struct {
		follows, image, overlay string
		want, fault             string
		native                  bool
	}{
		"its own image":        {image: "mine", want: "mine b"},
		"names a native image": {image: "own/node-env:2", want: "own/node-env:2 b", native: true},
		"names a stock image":  {image: "ghcr.io/fission/python-env", want: "ghcr.io/fission/python-env b"},
		"follows":              {follows: Go, image: "old", want: "own/binary-env:2 own/go-builder:2", native: true},
		"follows a stock one":  {follows: Python, image: "own/node-env:2", want: "ghcr.io/fission/python-env "},
		"overlay replaces it":  {follows: Node, overlay: "mine", want: "own/node-env:2 own/node-builder:2"},
		"follows nothing":      {follows: "cobol", image: "own/node-env:2", want: "own/node-env:2 b", fault: "it has: binary, go, node, python"},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			env := &fissionv1.Environment{}
			env.Spec.Runtime.Image, env.Spec.Builder.Image = tt.image, "b"
			env.Spec.Runtime.Container = &corev1.Container{Image: tt.overlay}
			if tt.follows != "" {
				env.Annotations = map[string]string{lodgev1.AnnotationRuntime: tt.follows}
			}
			effective, p := Effective(env, installed)
			if got := effective.Spec.Runtime.Image + " " + effective.Spec.Builder.Image; got != tt.want {
				t.Errorf("images = %q, want %q", got, tt.want)
			}
			if (p != nil) != (tt.fault != "") {
				t.Errorf("problem = %v, want %q", p, tt.fault)
			} else if p != nil && !strings.Contains(p.Detail, tt.fault) {
				t.Errorf("problem = %v, want %q", p, tt.fault)
			}
			if got := Native(env, installed); got != tt.native {
				t.Errorf("Native() = %t", got)
			}
			if env.Spec.Runtime.Image != tt.image {
				t.Error("the cache's object was changed")
			}
		})
	}
}

func TestOfImage(t *testing.T) {
	for reference, want := range map[string]string{
		"node-env": "node-env", "ghcr.io/fission/node-env-22:1.35": "node-env", "localhost:5000/python-env-3.9": "python-env",
		"a/lodge-node-env:1@sha256:00": "node-env", "node-env-debian": "node-env", "go-builder-1.23": "go-builder",
		"go-env": "", "ruby-env": "", "python-fastapi-env": "", "nginx": "",
	} {
		got := ""
		if r, builder, ok := OfImage(reference); ok && builder {
			got = r.Builder()
		} else if ok {
			got = r.Image()
		}
		if got != want {
			t.Errorf("OfImage(%q) = %q, want %q", reference, got, want)
		}
	}
}

func TestANamedImageStaysNativeAfterAPatch(t *testing.T) {
	installed := map[string]lodgev1.RuntimeImages{"node": {Image: "r:5000/lodge-node-env:2", Native: true}, "go": {Image: "r:5000/go-env:2", Native: true}}
	for image, want := range map[string]bool{
		"r:5000/lodge-node-env:1": true, "r:5000/lodge-node-env@sha256:1": true, "elsewhere/lodge-node-env:1": false, "r:5000/go-env:1": false,
	} {
		env := &fissionv1.Environment{}
		if env.Spec.Runtime.Image = image; Native(env, installed) != want {
			t.Errorf("Native(%s) is not %t", image, want)
		}
	}
}
