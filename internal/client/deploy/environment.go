package deploy

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/client/advice"
	"lodge.dev/lodge/internal/client/bundle"
	"lodge.dev/lodge/internal/model/runtimes"
)

// annotationImages records what a deploy wrote, so that the next one leaves the user's own choice alone.
const annotationImages = "lodge.dev/deployed-images"

// chooseEnvironment takes the one that was asked for, else the user's own that
// the function already has, else the one named after the language.
func (d *deployment) chooseEnvironment(ctx context.Context, language string) error {
	name := d.Settings.Environment
	if !d.Exact {
		name = cmp.Or(name, d.fn.Spec.Environment.Name)
	}
	if name != "" {
		if err := d.read(ctx, name, &d.env); err != nil {
			return err
		}
		switch exists := d.env.UID != ""; {
		case d.Settings.Environment != "" && !exists:
			return refusef("%s: namespace %q has no Environment %q", lodgev1.ReasonEnvironmentNotFound, d.Namespace, name)
		case d.Settings.Environment != "", exists && !Made(&d.env) && d.Code.Language == "":
			return nil
		}
	}

	if language == "" {
		return &bundle.Error{Err: advice.GiveRuntime.Errorf("it has no .js, .ts, .py, .go or .sh file to tell its language by")}
	}
	if err := d.read(ctx, language, &d.env); err != nil {
		return err
	}
	images, offered := d.tenant.Status.Runtimes[language]
	exists := d.env.UID != ""
	usersOwn := !Made(&d.env) || d.env.Annotations[annotationImages] != imagesOf(&d.env)
	_, follows := d.env.Annotations[lodgev1.AnnotationRuntime]
	// Its other functions were written for Fission's runtime, so moving it is its owner's decision.
	staysOnFissions := images.Native && !runtimes.Native(&d.env, d.tenant.Status.Runtimes)
	switch {
	case exists && usersOwn, exists && staysOnFissions:
	case offered:
		d.images, d.newImage = &images, !follows && images.Image != d.env.Spec.Runtime.Image
	case !exists:
		return advice.CreateEnvironment.Errorf("this install offers no %s runtime (it has: %s)",
			language, cmp.Or(strings.Join(slices.Sorted(maps.Keys(d.tenant.Status.Runtimes)), ", "), "none"))
	}
	return nil
}

func (d *deployment) fillEnvironment(env *fissionv1.Environment) {
	spec := &env.Spec
	if claim(&env.ObjectMeta) {
		spec.Version, spec.Poolsize = 3, 1
		if d.images.Native {
			annotate(env, lodgev1.AnnotationRuntime, env.Name)
		}
	}
	spec.Runtime.Image, spec.Builder.Image = d.images.Image, d.images.Builder
	annotate(env, annotationImages, imagesOf(env))
}

func imagesOf(env *fissionv1.Environment) string {
	return strings.TrimSpace(env.Spec.Runtime.Image + " " + env.Spec.Builder.Image)
}

// effective returns the Environment as pods will get it.
func (d *deployment) effective() *fissionv1.Environment {
	env := d.env.DeepCopy()
	if d.images != nil {
		d.fillEnvironment(env)
	}
	env, _ = runtimes.Effective(env, d.tenant.Status.Runtimes)
	return env
}

// onFissionsImages is false also where that cannot be told, as of an image that the user has built.
func (d *deployment) onFissionsImages() bool {
	env, installed := d.effective(), d.tenant.Status.Runtimes
	if runtimes.Native(env, installed) {
		return false
	}
	return runtimes.Stock(env.Spec.Runtime.Image) || env.Annotations[annotationImages] == imagesOf(env)
}

func (d *deployment) checkShape(facts bundle.Facts) error {
	switch {
	case d.Code.Command != "":
		return d.requireNative("a command", facts.Language)
	case facts.App:
		return d.requireNative("a web app", facts.Language)
	default:
		return nil
	}
}

// requireNative refuses what only Lodge's own runtimes can run, on Fission's.
func (d *deployment) requireNative(what, language string) error {
	if !d.onFissionsImages() {
		return nil
	}
	remedy := "this install offers none of Lodge's, so ask its operator"
	if d.tenant.Status.Runtimes[language].Native {
		remedy = fmt.Sprintf("to move it and all its functions to Lodge's, run: kubectl annotate environment %s -n %s %s=%s",
			d.env.Name, d.Namespace, lodgev1.AnnotationRuntime, language)
	}
	return &RequestError{Remedy: remedy, Cause: fmt.Errorf("the Environment %q is on Fission's runtime %s, which runs handlers but not %s",
		d.env.Name, d.effective().Spec.Runtime.Image, what)}
}
