// Package podspec makes the pods that run and build functions, and reads their state.
//
// It is pure: the same objects give the same template. A tenant's overlays are
// merged in first and the result is checked against allowlists afterwards, so no
// combination of overlays, and no field that Kubernetes gains later, gets past.
// Errors are of type *problem.Problem.
//
// A pod is made in two steps. Its outline (outline.go) is frozen, and is all that a
// digest sees. Then equip (equip.go) adds Lodge's own part, which a release is free
// to change, since no warm pod is replaced for it.
package podspec

import (
	"crypto/ed25519"
	"net/http"

	corev1 "k8s.io/api/core/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/model/membership"
)

// ServiceAccount is the account of every function and build pod.
const ServiceAccount = "fission-fetcher"

const defaultGraceSeconds, maxGraceSeconds = 90, 3600

// Config is what the install contributes to a pod.
type Config struct {
	FetcherImage string
	// PullPolicy defaults to IfNotPresent. An overlay may choose another for its own container.
	PullPolicy corev1.PullPolicy
	// PublicKey verifies load orders.
	PublicKey ed25519.PublicKey
	Platform  Platform
}

// Pool returns the template of an Environment's spare pods.
func (c Config) Pool(env *fissionv1.Environment, plan membership.Plan) (*corev1.PodTemplateSpec, error) {
	return c.equipped(poolOutline(env, plan))
}

// Deployment returns the template of a newdeploy or container Function's pods.
// A container Function has no Environment.
func (c Config) Deployment(fn *fissionv1.Function, env *fissionv1.Environment, plan membership.Plan) (*corev1.PodTemplateSpec, error) {
	template, err := c.equipped(deploymentOutline(fn, env, plan))
	if err == nil && fn.Spec.Executor() == fissionv1.ExecutorContainer {
		err = mountConfigs(fn, &template.Spec) // like all of Lodge's own part, outside the digest
	}
	return template, err
}

// overrideResources sets each amount that over gives as more than zero.
func overrideResources(resources *corev1.ResourceRequirements, over corev1.ResourceRequirements) {
	over = *over.DeepCopy()
	dropZeros(&over)
	merge(resources, &over)
}

// dropZeros removes the amounts by which Fission's CLI means "not set".
func dropZeros(resources *corev1.ResourceRequirements) {
	for _, list := range []corev1.ResourceList{resources.Requests, resources.Limits} {
		for name, amount := range list {
			if amount.IsZero() {
				delete(list, name)
			}
		}
	}
}

func invalid(format string, args ...any) error {
	return problem.New(http.StatusInternalServerError, lodgev1.ReasonInvalidPodSpec, format, args...)
}
