package podspec

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"

	corev1 "k8s.io/api/core/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/internal/model/membership"
)

// PoolDigest identifies what the tenant and its plan ask of the pods of [Config.Pool].
// It is the same in every release and every install.
func PoolDigest(env *fissionv1.Environment, plan membership.Plan) (string, error) {
	return digestOf(poolOutline(env, plan))
}

// DeploymentDigest is [PoolDigest] for the pods of [Config.Deployment].
func DeploymentDigest(fn *fissionv1.Function, env *fissionv1.Environment, plan membership.Plan) (string, error) {
	return digestOf(deploymentOutline(fn, env, plan))
}

func digestOf(outline *corev1.PodTemplateSpec, err error) (string, error) {
	if err != nil {
		return "", err
	}
	// The first release digested this default, and a closing newline.
	for _, container := range containers(&outline.Spec) {
		container.ImagePullPolicy = cmp.Or(container.ImagePullPolicy, corev1.PullIfNotPresent)
	}
	sum := sha256.Sum256(append(Frozen(outline), '\n'))
	return hex.EncodeToString(sum[:8]), nil
}
