package podspec

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/validation/field"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/model/membership"
)

// check refuses a merged pod that has anything which is not known to be harmless.
func (d *draft) check(plan membership.Plan) error {
	var found findings
	found.pod(&d.spec)
	found.podSecurity(d.spec.SecurityContext, restricted(plan))
	found.volumes(d.spec.Volumes)
	for i, container := range containers(&d.spec) {
		isInit := i < len(d.spec.InitContainers)
		path := field.NewPath("containers").Key(container.Name)
		if isInit {
			path = field.NewPath("initContainers").Key(container.Name)
		}
		if original := d.own[container.Name]; original != nil {
			found.same(path, container, original, "resources")
			found.only(path.Child("resources"), container.Resources, "requests", "limits")
			continue
		}
		found.container(path, container)
		// A runtime that restarts on its own has lost its function.
		found.refuseIf(!isInit && container.RestartPolicy != nil, path.Child("restartPolicy"))
		found.containerSecurity(path.Child("securityContext"), container.SecurityContext, restricted(plan))
	}
	if len(found) > 0 {
		return invalid("%s: %s", d.field, strings.Join(found, "; "))
	}
	for _, container := range containers(&d.spec) {
		if d.own[container.Name] == nil && !imageAllowed(plan.Spec.AllowedImages, container.Image) {
			return problem.New(http.StatusInternalServerError, lodgev1.ReasonImageNotAllowed,
				"%s: the tenant's plan does not allow image %q of container %q; it allows %s",
				d.field, container.Image, container.Name, strings.Join(plan.Spec.AllowedImages, ", "))
		}
	}
	return nil
}

func (f *findings) pod(spec *corev1.PodSpec) {
	f.only(nil, spec,
		"containers", "initContainers", "volumes", "securityContext", "imagePullSecrets",
		"restartPolicy", "terminationGracePeriodSeconds", "enableServiceLinks", "os",
		"dnsPolicy", "dnsConfig", "hostAliases", "hostname", "subdomain",
		"nodeSelector", "affinity", "tolerations", "topologySpreadConstraints", "runtimeClassName", "hostUsers",
		// These are allowed only with the values below.
		"serviceAccountName", "serviceAccount", "automountServiceAccountToken", "shareProcessNamespace", "schedulerName")
	if spec.ServiceAccountName != ServiceAccount {
		f.add(field.NewPath("serviceAccountName"), "must be "+ServiceAccount)
	}
	if cmp.Or(spec.DeprecatedServiceAccount, ServiceAccount) != ServiceAccount {
		f.add(field.NewPath("serviceAccount"), "must be "+ServiceAccount)
	}
	f.refuseIf(isTrue(spec.AutomountServiceAccountToken), field.NewPath("automountServiceAccountToken"))
	f.refuseIf(isTrue(spec.ShareProcessNamespace), field.NewPath("shareProcessNamespace"))
	f.refuseIf(cmp.Or(spec.SchedulerName, corev1.DefaultSchedulerName) != corev1.DefaultSchedulerName, field.NewPath("schedulerName"))
	// Pod Security exempts a pod from some of its rules when it claims to be for Windows.
	f.refuseIf(spec.OS != nil && spec.OS.Name != corev1.Linux, field.NewPath("os"))
	f.affinity(spec.Affinity)

	unique(f, field.NewPath("containers"), containers(spec), func(c *corev1.Container) string { return c.Name })
	var ports []corev1.ContainerPort
	for _, container := range containers(spec) {
		ports = append(ports, container.Ports...)
	}
	unique(f, field.NewPath("ports"), ports, func(p corev1.ContainerPort) string {
		return fmt.Sprintf("%d/%s", p.ContainerPort, cmp.Or(p.Protocol, corev1.ProtocolTCP))
	})
}

// affinity refuses terms about other namespaces: anti-affinity binds the pods that it names, too.
func (f *findings) affinity(affinity *corev1.Affinity) {
	check := func(name string, required []corev1.PodAffinityTerm, preferred []corev1.WeightedPodAffinityTerm) {
		terms := slices.Clone(required)
		for _, weighted := range preferred {
			terms = append(terms, weighted.PodAffinityTerm)
		}
		for _, term := range terms {
			f.only(field.NewPath("affinity", name), term, "labelSelector", "topologyKey", "matchLabelKeys", "mismatchLabelKeys")
		}
	}
	if affinity == nil {
		return
	}
	if a := affinity.PodAffinity; a != nil {
		check("podAffinity", a.RequiredDuringSchedulingIgnoredDuringExecution, a.PreferredDuringSchedulingIgnoredDuringExecution)
	}
	if a := affinity.PodAntiAffinity; a != nil {
		check("podAntiAffinity", a.RequiredDuringSchedulingIgnoredDuringExecution, a.PreferredDuringSchedulingIgnoredDuringExecution)
	}
}

func (f *findings) volumes(volumes []corev1.Volume) {
	unique(f, field.NewPath("volumes"), volumes, func(v corev1.Volume) string { return v.Name })
	for _, volume := range volumes {
		if equality.Semantic.DeepEqual(volume, accountVolume()) {
			continue // harmless, since no container of the tenant's may mount it
		}
		path := field.NewPath("volumes").Key(volume.Name)
		f.only(path, volume.VolumeSource, "emptyDir", "configMap", "secret", "downwardAPI", "projected", "persistentVolumeClaim")
		if volume.Projected != nil {
			for i, source := range volume.Projected.Sources {
				f.only(path.Child("projected", "sources").Index(i), source, "configMap", "secret", "downwardAPI", "clusterTrustBundle")
			}
		}
	}
}

func (f *findings) container(path *field.Path, c *corev1.Container) {
	f.only(path, c,
		"name", "image", "imagePullPolicy", "command", "args", "workingDir", "ports", "env", "envFrom",
		"resources", "resizePolicy", "restartPolicy", "volumeMounts", "securityContext",
		"livenessProbe", "readinessProbe", "startupProbe", "lifecycle",
		"terminationMessagePath", "terminationMessagePolicy", "stdin", "stdinOnce", "tty")
	if c.Image == "" {
		f.add(path.Child("image"), "is required, unless the container has the name of the one that it is to be merged into")
	}
	f.only(path.Child("resources"), c.Resources, "requests", "limits")
	unique(f, path.Child("env"), c.Env, func(v corev1.EnvVar) string { return v.Name })
	for _, variable := range c.Env {
		if variable.ValueFrom != nil {
			f.only(path.Child("env").Key(variable.Name).Child("valueFrom"), variable.ValueFrom, "fieldRef", "resourceFieldRef", "configMapKeyRef", "secretKeyRef")
		}
	}
	for i, port := range c.Ports {
		f.only(path.Child("ports").Index(i), port, "name", "containerPort", "protocol")
	}
	unique(f, path.Child("volumeMounts"), c.VolumeMounts, func(m corev1.VolumeMount) string { return m.MountPath })
	for _, mount := range c.VolumeMounts {
		at := path.Child("volumeMounts").Key(mount.Name)
		f.only(at, mount, "name", "mountPath", "readOnly", "recursiveReadOnly", "subPath", "subPathExpr")
		if mount.Name == volumeAccount {
			f.add(at, "is not allowed: the volume holds the fetcher's token")
		}
	}
	f.probe(path.Child("livenessProbe"), c.LivenessProbe)
	f.probe(path.Child("readinessProbe"), c.ReadinessProbe)
	f.probe(path.Child("startupProbe"), c.StartupProbe)
	if c.Lifecycle != nil {
		f.hook(path.Child("lifecycle", "postStart"), c.Lifecycle.PostStart)
		f.hook(path.Child("lifecycle", "preStop"), c.Lifecycle.PreStop)
	}
}

func (f *findings) probe(path *field.Path, probe *corev1.Probe) {
	if probe != nil {
		f.hook(path, &corev1.LifecycleHandler{HTTPGet: probe.HTTPGet, TCPSocket: probe.TCPSocket})
	}
}

// hook refuses a host, which the kubelet would call from the node's network.
func (f *findings) hook(path *field.Path, hook *corev1.LifecycleHandler) {
	if hook != nil {
		f.refuseIf(hook.HTTPGet != nil && hook.HTTPGet.Host != "", path.Child("httpGet", "host"))
		f.refuseIf(hook.TCPSocket != nil && hook.TCPSocket.Host != "", path.Child("tcpSocket", "host"))
	}
}

// imageAllowed matches an image, as it is written, against patterns in which * stands for any text.
func imageAllowed(patterns []string, image string) bool {
	return len(patterns) == 0 || slices.ContainsFunc(patterns, func(pattern string) bool {
		parts := strings.Split(pattern, "*")
		if len(parts) == 1 {
			return pattern == image
		}
		rest, ok := strings.CutPrefix(image, parts[0])
		for _, part := range parts[1 : len(parts)-1] {
			if ok {
				_, rest, ok = strings.Cut(rest, part)
			}
		}
		return ok && strings.HasSuffix(rest, parts[len(parts)-1])
	})
}
