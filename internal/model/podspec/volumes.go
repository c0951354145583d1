package podspec

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"lodge.dev/lodge/internal/protocol/fetcherapi"
)

// The shared volumes have Fission's names, so that an overlay's containers can mount them.
const (
	volumeCode    = "userfunc"
	volumeSecrets = "secrets"
	volumeConfigs = "configmaps"
	volumePodInfo = "podinfo"
	volumeBuild   = "packages"
	volumeAccount = "lodge-account"
)

const (
	// codeSize holds the largest archive beside its unpacked files.
	codeSize = "4Gi"
	// buildSize holds the source, its dependencies, a copy of both, and the zip of that.
	buildSize = "8Gi"
	// objectsSize holds 64 objects of 1 MiB.
	objectsSize = "80Mi"
	// scratchSize is that of an overlay's emptyDir that names none.
	scratchSize = "1Gi"

	tokenSeconds = 3600
)

func functionVolumes() []corev1.Volume {
	return []corev1.Volume{
		emptyDir(volumeCode, codeSize, corev1.StorageMediumDefault),
		emptyDir(volumeSecrets, objectsSize, corev1.StorageMediumMemory),
		emptyDir(volumeConfigs, objectsSize, corev1.StorageMediumDefault),
		podInfoVolume(),
		accountVolume(),
	}
}

func emptyDir(name, size string, medium corev1.StorageMedium) corev1.Volume {
	return corev1.Volume{Name: name, VolumeSource: corev1.VolumeSource{
		EmptyDir: &corev1.EmptyDirVolumeSource{Medium: medium, SizeLimit: new(resource.MustParse(size))},
	}}
}

func boundEmptyDirs(volumes []corev1.Volume) {
	for _, volume := range volumes {
		dir := volume.EmptyDir
		if dir == nil {
			continue
		}
		if dir.SizeLimit == nil || dir.SizeLimit.Sign() <= 0 {
			dir.SizeLimit = new(resource.MustParse(scratchSize))
		}
	}
}

func podInfoVolume() corev1.Volume {
	return corev1.Volume{Name: volumePodInfo, VolumeSource: corev1.VolumeSource{
		DownwardAPI: &corev1.DownwardAPIVolumeSource{Items: []corev1.DownwardAPIVolumeFile{
			{Path: "name", FieldRef: &corev1.ObjectFieldSelector{APIVersion: "v1", FieldPath: "metadata.name"}},
			{Path: "namespace", FieldRef: &corev1.ObjectFieldSelector{APIVersion: "v1", FieldPath: "metadata.namespace"}},
		}},
	}}
}

func podInfoMount() corev1.VolumeMount {
	return corev1.VolumeMount{Name: volumePodInfo, MountPath: fetcherapi.DirPodInfo, ReadOnly: true}
}

// accountVolume is what Kubernetes would mount in every container, for the fetcher alone.
func accountVolume() corev1.Volume {
	return corev1.Volume{Name: volumeAccount, VolumeSource: corev1.VolumeSource{
		Projected: &corev1.ProjectedVolumeSource{Sources: []corev1.VolumeProjection{
			{ServiceAccountToken: &corev1.ServiceAccountTokenProjection{Path: "token", ExpirationSeconds: new(int64(tokenSeconds))}},
			{ConfigMap: &corev1.ConfigMapProjection{
				LocalObjectReference: corev1.LocalObjectReference{Name: "kube-root-ca.crt"},
				Items:                []corev1.KeyToPath{{Key: "ca.crt", Path: "ca.crt"}},
			}},
		}},
	}}
}

func accountMount() corev1.VolumeMount {
	return corev1.VolumeMount{Name: volumeAccount, MountPath: fetcherapi.DirAccount, ReadOnly: true}
}
