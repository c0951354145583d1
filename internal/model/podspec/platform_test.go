package podspec_test

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/model/podspec"
	"lodge.dev/lodge/internal/protocol/fetcherapi"
)

// podsOn makes every kind of pod that Lodge has. Functions get the Environment's annotations.
func podsOn(t *testing.T, platform podspec.Platform, env *fissionv1.Environment, plan membership.Plan) map[string]*corev1.PodTemplateSpec {
	t.Helper()
	c := config()
	c.Platform = platform
	made := func(template *corev1.PodTemplateSpec, err error) *corev1.PodTemplateSpec {
		if err != nil {
			t.Fatal(err)
		}
		return template
	}
	fn := func(executor fissionv1.ExecutorType) *fissionv1.Function {
		fn := function(executor)
		fn.Annotations = env.Annotations
		return fn
	}
	server := fn(fissionv1.ExecutorContainer)
	server.Spec.PodSpec = parse[corev1.PodSpec](t, "containers: [{name: hello, image: server, ports: [{containerPort: 8080}]}]")
	connector := podspec.Connector{Image: "lodge", Platform: platform}.Pod("acme", "connector", "token", plan)
	return map[string]*corev1.PodTemplateSpec{
		"pool":      made(c.Pool(env, plan)),
		"own":       made(c.OwnPod(fn(fissionv1.ExecutorPool), env, plan)),
		"shared":    made(c.Shared("node-env", plan)),
		"newdeploy": made(c.Deployment(fn(fissionv1.ExecutorDeployment), env, plan)),
		"container": made(c.Deployment(server, nil, plan)),
		"build":     made(c.Build(env, plan, job())),
		"connector": {ObjectMeta: connector.ObjectMeta, Spec: connector.Spec},
	}
}

func TestAutoscalersCanRemoveAnyPodsNode(t *testing.T) {
	const safeToEvict = "cluster-autoscaler.kubernetes.io/safe-to-evict"
	pins := []string{"karpenter.sh/do-not-disrupt", "karpenter.sh/do-not-evict", "autoscaling.cast.ai/removal-disabled", "spotinst.io/restrict-scale-down"}
	env := environment()
	env.Annotations, env.Labels = map[string]string{safeToEvict: "false"}, map[string]string{}
	for _, key := range pins {
		env.Annotations[key], env.Labels[key] = "true", "true"
	}
	for kind, pod := range podsOn(t, podspec.Platform{}, env, plan(t, "")) {
		if got := pod.Annotations[safeToEvict]; got != "true" {
			t.Errorf("%s: safe-to-evict is %q", kind, got)
		}
		for _, key := range pins {
			if pod.Annotations[key] != "" || pod.Labels[key] != "" {
				t.Errorf("%s has %s", kind, key)
			}
		}
	}
	if env.Annotations[pins[0]] == "" || env.Labels[pins[0]] == "" {
		t.Error("the Environment, which is a cache's, was changed")
	}
}

// beyondRestrictedV2 lists what OpenShift's restricted-v2 would refuse. It fills in the user, the groups and the
// dropped capabilities itself, and no namespace's range has an id that Lodge could know.
func beyondRestrictedV2(spec corev1.PodSpec) (refused []string) {
	refuse := func(broken bool, what string) {
		if broken {
			refused = append(refused, what)
		}
	}
	refuse(spec.HostNetwork || spec.HostPID || spec.HostIPC, "host namespaces")
	if pod := spec.SecurityContext; pod != nil {
		refuse(pod.RunAsUser != nil || pod.FSGroup != nil || pod.SELinuxOptions != nil, "the pod's identity")
	}
	for _, v := range spec.Volumes {
		refuse(v.EmptyDir == nil && v.Projected == nil && v.DownwardAPI == nil && v.Secret == nil && v.ConfigMap == nil, "volume "+v.Name)
	}
	for _, c := range slices.Concat(spec.InitContainers, spec.Containers) {
		security := c.SecurityContext
		refuse(security.RunAsUser != nil || security.SELinuxOptions != nil, "the user of "+c.Name)
		refuse(*security.AllowPrivilegeEscalation || len(security.Capabilities.Add) > 0, "the privileges of "+c.Name)
		refuse(security.SeccompProfile.Type != corev1.SeccompProfileTypeRuntimeDefault, "the seccomp profile of "+c.Name)
	}
	return refused
}

func TestOpenShiftAdmitsEveryPod(t *testing.T) {
	for _, spec := range []string{"", "podSecurity: restricted"} {
		elsewhere := podsOn(t, podspec.Platform{}, environment(), plan(t, spec))
		for kind, pod := range podsOn(t, podspec.Platform{OpenShift: true}, environment(), plan(t, spec)) {
			if refused := beyondRestrictedV2(pod.Spec); refused != nil {
				t.Errorf("plan %q, %s: refused for %q", spec, kind, refused)
			}
			if beyondRestrictedV2(elsewhere[kind].Spec) == nil {
				t.Errorf("plan %q, %s: has no fixed user on other clusters", spec, kind)
			}
			if kind == "build" && variable(pod, podspec.StepBuild, "HOME") == "" {
				t.Errorf("plan %q: the builder has no home", spec)
			}
		}
	}
}

func variable(pod *corev1.PodTemplateSpec, container, name string) string {
	for _, c := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		for _, v := range c.Env {
			if c.Name == container && v.Name == name {
				return v.Value
			}
		}
	}
	return ""
}

func TestProxyIsForDownloads(t *testing.T) {
	const proxy = "http://proxy.example:3128"
	platform := podspec.Platform{Proxy: proxy, NoProxy: []string{".svc", "git.example"}}
	env := environment()
	pods := podsOn(t, platform, env, plan(t, ""))
	env.Spec.Builder.Container = &corev1.Container{Env: []corev1.EnvVar{{Name: "https_proxy", Value: "own"}}}
	pods["build with its own"] = podsOn(t, platform, env, plan(t, ""))["build"]
	for _, tt := range []struct{ kind, container, name, want string }{
		{"pool", fetcherapi.ContainerName, "HTTPS_PROXY", proxy},
		{"pool", fetcherapi.ContainerName, "NO_PROXY", ".svc,git.example"},
		{"pool", "node", "HTTPS_PROXY", ""},
		{"shared", fetcherapi.ContainerName, "HTTP_PROXY", proxy},
		{"newdeploy", fetcherapi.ContainerName, "HTTPS_PROXY", proxy},
		{"build", podspec.StepFetch, "HTTPS_PROXY", proxy},
		{"build", podspec.StepBuild, "https_proxy", proxy},
		{"build with its own", podspec.StepBuild, "https_proxy", "own"},
		{"build with its own", podspec.StepBuild, "HTTPS_PROXY", ""},
	} {
		if got := variable(pods[tt.kind], tt.container, tt.name); got != tt.want {
			t.Errorf("%s, container %s: %s is %q, want %q", tt.kind, tt.container, tt.name, got, tt.want)
		}
	}
}

func TestPullSecretsJoinTheTenants(t *testing.T) {
	env := environment()
	env.Spec.ImagePullSecret = "own"
	for kind, pod := range podsOn(t, podspec.Platform{PullSecrets: []string{"own", "lodge"}}, env, plan(t, "")) {
		if diff := cmp.Diff([]corev1.LocalObjectReference{{Name: "own"}, {Name: "lodge"}}, pod.Spec.ImagePullSecrets); diff != "" {
			t.Errorf("%s: %s", kind, diff)
		}
	}
}
