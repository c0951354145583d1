package podspec

import (
	"cmp"
	"encoding/base64"
	"slices"

	corev1 "k8s.io/api/core/v1"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/protocol/fetcherapi"
)

// equip turns an outline into the pod that runs. It is the one place for Lodge's own
// part: no digest can see what it adds, changes or removes, be it an argument, a
// variable, a volume, a mount, a probe, a security setting or an annotation.
//
// Warm pods of earlier releases live on without such a change. The tenant's overlays have
// been merged and checked by now, so a name that is added here may already be taken.
func (c Config) equip(template *corev1.PodTemplateSpec) {
	for _, container := range containers(&template.Spec) {
		container.ImagePullPolicy = cmp.Or(container.ImagePullPolicy, c.PullPolicy, corev1.PullIfNotPresent)
	}
	for _, fetcher := range ownContainers(template) {
		fetcher.Image = c.FetcherImage
		c.Platform.setProxy(fetcher)
		takesOrders := slices.ContainsFunc(fetcher.Env, func(v corev1.EnvVar) bool { return v.Name == fetcherapi.EnvPublicKey })
		if takesOrders {
			setEnv(fetcher, fetcherapi.EnvPublicKey, base64.StdEncoding.EncodeToString(c.PublicKey))
		}
	}
	c.Platform.adapt(&template.ObjectMeta, &template.Spec)
}

func (c Config) equipped(outline *corev1.PodTemplateSpec, err error) (*corev1.PodTemplateSpec, error) {
	if err != nil {
		return nil, err
	}
	c.equip(outline)
	return outline, nil
}

// ownContainers returns those that run the fetcher. Only in a build is there a second.
func ownContainers(template *corev1.PodTemplateSpec) []*corev1.Container {
	own := []*corev1.Container{fetcherOf(&template.Spec)}
	if template.Labels[lodgev1.LabelRole] == lodgev1.RoleBuild {
		own = append(own, &template.Spec.InitContainers[0])
	}
	return own
}
