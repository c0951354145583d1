package runtimes

import (
	"cmp"
	"maps"
	"net/http"
	"path"
	"slices"
	"strings"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
)

// Effective returns the Environment that pods are made of: env itself, or a copy with
// the install's images if env follows a runtime. With a problem it is env, as it is for nil.
func Effective(env *fissionv1.Environment, installed map[string]lodgev1.RuntimeImages) (*fissionv1.Environment, *problem.Problem) {
	if env == nil {
		return nil, nil
	}
	name, follows := env.Annotations[lodgev1.AnnotationRuntime]
	if !follows {
		return env, nil
	}
	images, offered := installed[name]
	if !offered {
		return env, problem.New(http.StatusInternalServerError, lodgev1.ReasonRuntimeNotFound,
			"Environment %q follows the runtime %.64q, which this install does not offer (it has: %s)",
			env.Name, name, cmp.Or(strings.Join(slices.Sorted(maps.Keys(installed)), ", "), "none"))
	}
	// The copy is shallow: like the cache's object, it is only to be read.
	effective := *env
	effective.Spec.Runtime.Image, effective.Spec.Builder.Image = images.Image, images.Builder
	return &effective, nil
}

// Native reports whether an Environment's pods run one of Lodge's own runtimes.
func Native(env *fissionv1.Environment, installed map[string]lodgev1.RuntimeImages) bool {
	env, p := Effective(env, installed)
	if env == nil || p != nil {
		return false
	}
	image := env.Spec.Runtime.Image
	if overlay := env.Spec.Runtime.Container; overlay != nil {
		image = cmp.Or(overlay.Image, image)
	}
	for _, images := range installed {
		if images.Native && sameRuntime(images.Image, image) {
			return true
		}
	}
	return false
}

// sameRuntime takes any tag of one of Lodge's repositories, so that an Environment that names one stays native when the catalogue moves on.
func sameRuntime(offered, image string) bool {
	name := ImageName(offered)
	sameRepository := path.Dir(image) == path.Dir(offered) && ImageName(image) == name
	ofLodge := sameRepository && strings.HasPrefix(name, "lodge-")
	return ofLodge || image == offered
}

// Offered reports whether an image is that of one of the install's runtimes.
func Offered(image string, installed map[string]lodgev1.RuntimeImages) bool {
	for _, images := range installed {
		if images.Image == image {
			return true
		}
	}
	return false
}

// Stock reports whether an image is one that Fission publishes, and so never native.
func Stock(image string) bool {
	for _, prefix := range []string{"ghcr.io/fission/", "docker.io/fission/", "fission/"} {
		if strings.HasPrefix(image, prefix) {
			return true
		}
	}
	return false
}

// Followed returns the catalogue's image that an Environment's pods run, or nil if it names its own.
func Followed(env *fissionv1.Environment, installed map[string]lodgev1.RuntimeImages) *fissionv1.RuntimeImage {
	if env == nil {
		return nil
	}
	name := env.Annotations[lodgev1.AnnotationRuntime]
	images, offered := installed[name]
	overlay := env.Spec.Runtime.Container
	if overridden := overlay != nil && overlay.Image != ""; overridden || !offered {
		return nil
	}
	return &fissionv1.RuntimeImage{Name: name, Image: images.Image, Native: images.Native}
}

// Behind reports whether image is another of the same runtime as current. Either may be nil.
func Behind(image, current *fissionv1.RuntimeImage) bool {
	return image != nil && current != nil && image.Name == current.Name && image.Image != current.Image
}

// UnpacksItself reports whether an image loads only a zip, and not the folder that is made of it.
func UnpacksItself(image string) bool { return ImageName(image) == "dotnet8-env" }
