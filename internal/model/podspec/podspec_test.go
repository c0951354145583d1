package podspec_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	psa "k8s.io/pod-security-admission/api"
	"k8s.io/pod-security-admission/policy"
	"sigs.k8s.io/yaml"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/model/podspec"
	"lodge.dev/lodge/internal/protocol/fetcherapi"
)

func parse[T any](t *testing.T, text string) *T {
	t.Helper()
	var value T
	if err := yaml.UnmarshalStrict([]byte(text), &value); err != nil {
		t.Fatal(err)
	}
	return &value
}

func plan(t *testing.T, spec string) membership.Plan {
	t.Helper()
	return membership.PlanOf(&lodgev1.TenantPlan{Spec: *parse[lodgev1.TenantPlanSpec](t, spec)})
}

func config() podspec.Config { return podspec.Config{FetcherImage: "lodge-fetcher"} }

func environment() *fissionv1.Environment {
	return &fissionv1.Environment{
		ObjectMeta: metav1.ObjectMeta{Name: "node", Namespace: "acme", UID: "env-uid"},
		Spec: fissionv1.EnvironmentSpec{
			Version: 3,
			Runtime: fissionv1.Runtime{Image: "node-env"},
			Builder: fissionv1.Builder{Image: "node-builder"},
		},
	}
}

func function(executor fissionv1.ExecutorType) *fissionv1.Function {
	fn := &fissionv1.Function{ObjectMeta: metav1.ObjectMeta{Name: "hello", Namespace: "acme", UID: "fn-uid"}}
	fn.Spec.InvokeStrategy.ExecutionStrategy.ExecutorType = executor
	return fn
}

func job() podspec.Job {
	return podspec.Job{Source: fetcherapi.Source{Package: "hello"}, Command: []string{"build"}, Deadline: time.Minute}
}

// eachKind makes every kind of pod with an overlay in which MAIN names the tenant's chief container.
func eachKind(t *testing.T, overlay string, plan membership.Plan, check func(*testing.T, *corev1.PodTemplateSpec, error)) {
	t.Helper()
	over := func(main string) *corev1.PodSpec {
		return parse[corev1.PodSpec](t, strings.ReplaceAll(overlay, "MAIN", main))
	}
	env := environment()
	env.Spec.Runtime.PodSpec, env.Spec.Builder.PodSpec = over("node"), over("builder")
	before := env.DeepCopy()
	kinds := map[string]func() (*corev1.PodTemplateSpec, error){
		"pool":  func() (*corev1.PodTemplateSpec, error) { return config().Pool(env, plan) },
		"build": func() (*corev1.PodTemplateSpec, error) { return config().Build(env, plan, job()) },
		"newdeploy": func() (*corev1.PodTemplateSpec, error) {
			return config().Deployment(function(fissionv1.ExecutorDeployment), env, plan)
		},
	}
	fn := function(fissionv1.ExecutorContainer)
	fn.Spec.PodSpec = over("hello")
	if fn.Spec.PodSpec.Containers == nil {
		fn.Spec.PodSpec.Containers = []corev1.Container{{Name: "hello"}}
	}
	if server := &fn.Spec.PodSpec.Containers[0]; len(fn.Spec.PodSpec.Containers) == 1 && server.Name == "hello" {
		server.Image = "node-server"
		if server.Ports == nil {
			server.Ports = []corev1.ContainerPort{{ContainerPort: 8080}}
		}
		kinds["container"] = func() (*corev1.PodTemplateSpec, error) { return config().Deployment(fn, nil, plan) }
	}
	for name, build := range kinds {
		t.Run(name, func(t *testing.T) {
			template, err := build()
			check(t, template, err)
			again, _ := build()
			if diff := cmp.Diff(template, again); diff != "" {
				t.Errorf("the same objects gave another template:\n%s", diff)
			}
		})
	}
	if diff := cmp.Diff(before, env); diff != "" {
		t.Errorf("the Environment, which is a cache's, was changed:\n%s", diff)
	}
}

func TestOverlaysCannotEscape(t *testing.T) {
	main := func(fields string) string { return "containers: [{name: MAIN, " + fields + "}]" }
	fetcher := func(fields string) string { return "containers: [{name: fetcher, " + fields + "}]" }
	for overlay, field := range map[string]string{
		"hostNetwork: true":                       "hostNetwork",
		"hostPID: true":                           "hostPID",
		"hostIPC: true":                           "hostIPC",
		"shareProcessNamespace: true":             "shareProcessNamespace",
		"nodeName: control":                       "nodeName",
		"priorityClassName: system-node-critical": "priorityClassName",
		"schedulerName: mine":                     "schedulerName",
		"os: {name: windows}":                     "os",
		"serviceAccountName: admin":               "serviceAccountName",
		"serviceAccount: admin":                   "serviceAccount",
		"automountServiceAccountToken: true":      "automountServiceAccountToken",
		"ephemeralContainers: [{name: x}]":        "ephemeralContainers",

		"securityContext: {sysctls: [{name: a, value: b}]}":                          "securityContext.sysctls",
		"securityContext: {seccompProfile: {type: Unconfined}}":                      "securityContext.seccompProfile",
		"securityContext: {seLinuxOptions: {type: spc_t}}":                           "securityContext.seLinuxOptions",
		"volumes: [{name: v, hostPath: {path: /data}}]":                              "volumes[v].hostPath",
		"volumes: [{name: v, csi: {driver: d}}]":                                     "volumes[v].csi",
		"volumes: [{name: v, image: {reference: r}}]":                                "volumes[v].image",
		"volumes: [{name: v, projected: {sources: [{serviceAccountToken: {}}]}}]":    "volumes[v].projected.sources[0].serviceAccountToken",
		"initContainers: [{name: i, image: i, securityContext: {privileged: true}}]": "initContainers[i].securityContext.privileged",
		"containers: [{name: s, image: s, securityContext: {privileged: true}}]":     "[s].securityContext.privileged",
		"initContainers: [{name: fetcher, image: i}]":                                "containers[fetcher] is given twice",
		"containers: [{name: typo}]":                                                 "[typo].image is required",

		"affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: k, namespaceSelector: {}}]}}": "podAntiAffinity.namespaceSelector",

		main("securityContext: {privileged: true}"):                                     "securityContext.privileged",
		main("securityContext: {allowPrivilegeEscalation: true}"):                       "securityContext.allowPrivilegeEscalation",
		main("securityContext: {capabilities: {add: [SYS_ADMIN]}}"):                     "capabilities.add[SYS_ADMIN]",
		main("securityContext: {procMount: Unmasked}"):                                  "procMount",
		main("securityContext: {appArmorProfile: {type: Unconfined}}"):                  "appArmorProfile",
		main("ports: [{containerPort: 80, hostPort: 80}]"):                              "ports[0].hostPort",
		main("volumeMounts: [{name: lodge-account, mountPath: /t}]"):                    "volumeMounts[lodge-account]",
		main("volumeMounts: [{name: v, mountPath: /v, mountPropagation: None}]"):        "mountPropagation",
		main("volumeDevices: [{name: v, devicePath: /dev/v}]"):                          "volumeDevices",
		main("env: [{name: A}, {name: A}]"):                                             "env[A] is given twice",
		"containers: [{name: s, image: s, livenessProbe: {httpGet: {host: h}}}]":        "livenessProbe.httpGet.host",
		"containers: [{name: s, image: s, lifecycle: {preStop: {httpGet: {host: h}}}}]": "preStop.httpGet.host",

		fetcher("image: mine"):                                     "containers[fetcher].image",
		fetcher("command: [sh]"):                                   "containers[fetcher].command",
		fetcher("args: [x]"):                                       "containers[fetcher].args",
		fetcher("env: [{name: LODGE_ROOT, value: /x}]"):            "containers[fetcher].env",
		fetcher("volumeMounts: [{name: userfunc, mountPath: /x}]"): "containers[fetcher].volumeMounts",
		fetcher("securityContext: {runAsUser: 0}"):                 "containers[fetcher].securityContext",
		fetcher("lifecycle: {postStart: {exec: {command: [x]}}}"):  "containers[fetcher].lifecycle",
	} {
		t.Run(field, func(t *testing.T) {
			eachKind(t, overlay, plan(t, ""), func(t *testing.T, _ *corev1.PodTemplateSpec, err error) {
				if p := problem.As(err); p == nil || p.Reason != lodgev1.ReasonInvalidPodSpec || !strings.Contains(p.Detail, field) {
					t.Errorf("%s: got %v, want InvalidPodSpec naming %s", overlay, err, field)
				}
			})
		})
	}
}

func violations(t *testing.T, level psa.Level, template *corev1.PodTemplateSpec) string {
	t.Helper()
	evaluator, err := policy.NewEvaluator(policy.DefaultChecks(), nil)
	if err != nil {
		t.Fatal(err)
	}
	results := evaluator.EvaluatePod(psa.LevelVersion{Level: level, Version: psa.LatestVersion()}, &template.ObjectMeta, &template.Spec)
	verdict := policy.AggregateCheckResults(results)
	return verdict.ForbiddenDetail()
}

func TestPodSecurity(t *testing.T) {
	for _, level := range []psa.Level{psa.LevelBaseline, psa.LevelRestricted} {
		for _, overlay := range []string{
			"",
			"securityContext: {runAsUser: 1000, fsGroup: 1000}",
			"{initContainers: [{name: i, image: i}], containers: [{name: s, image: s, securityContext: {capabilities: {add: [NET_BIND_SERVICE]}}}]}",
		} {
			eachKind(t, overlay, plan(t, "podSecurity: "+string(level)), func(t *testing.T, template *corev1.PodTemplateSpec, err error) {
				if err != nil {
					t.Fatal(err)
				}
				if got := violations(t, level, template); got != "" {
					t.Errorf("%q does not pass %s: %s", overlay, level, got)
				}
				own := slices.DeleteFunc(slices.Concat(template.Spec.InitContainers, template.Spec.Containers),
					func(c corev1.Container) bool { return c.Image != config().FetcherImage })
				if got := violations(t, psa.LevelRestricted, &corev1.PodTemplateSpec{Spec: corev1.PodSpec{Containers: own}}); got != "" || len(own) == 0 {
					t.Errorf("the %d fetchers do not pass restricted: %s", len(own), got)
				}
			})
		}
	}
	eachKind(t, "securityContext: {runAsUser: 0}", plan(t, "podSecurity: restricted"), func(t *testing.T, _ *corev1.PodTemplateSpec, err error) {
		if err == nil || !strings.Contains(err.Error(), "securityContext.runAsUser") {
			t.Errorf("root under restricted: got %v", err)
		}
	})
}

func TestPlanIsImposed(t *testing.T) {
	imposed := plan(t, `{runtimeClassName: gvisor, nodeSelector: {pool: tenants}, tolerations: [{key: tenants}], allowedImages: ["node-*"], resources: {max: {cpu: 100m}}}`)
	eachKind(t, "{runtimeClassName: runc, nodeSelector: {pool: system, disk: ssd}}", imposed, func(t *testing.T, template *corev1.PodTemplateSpec, err error) {
		if err != nil {
			t.Fatal(err)
		}
		spec := template.Spec
		fetcher := spec.Containers[len(spec.Containers)-1]
		got := []any{*spec.RuntimeClassName, spec.NodeSelector, spec.Tolerations, fetcher.Resources.Limits.Cpu().String()}
		want := []any{"gvisor", map[string]string{"pool": "tenants", "disk": "ssd"}, []corev1.Toleration{{Key: "tenants"}}, "100m"}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
	})
	eachKind(t, "initContainers: [{name: i, image: other/node-env}]", imposed, func(t *testing.T, _ *corev1.PodTemplateSpec, err error) {
		if p := problem.As(err); p == nil || p.Reason != lodgev1.ReasonImageNotAllowed || !strings.Contains(p.Detail, "other/node-env") {
			t.Errorf("got %v, want ImageNotAllowed", err)
		}
	})
}

func TestImagePatterns(t *testing.T) {
	for pattern, want := range map[string]bool{
		"*": true, "r.io/a/node:1": true, "r.io/*": true, "*/node:*": true, "r.io/*/*:1": true,
		"r.io/a/node": false, "r.io/b/*": false, "*/node": false, "r.io/a/node:1*1": false, "r?io/*": false,
	} {
		env := environment()
		env.Spec.Runtime.Image = "r.io/a/node:1"
		if _, err := config().Pool(env, plan(t, `allowedImages: ["`+pattern+`"]`)); (err == nil) != want {
			t.Errorf("pattern %q: got %v, want allowed=%v", pattern, err, want)
		}
	}
}

func TestOverlaysMergeByName(t *testing.T) {
	// An Environment may be named like Lodge's own container.
	for name, wantName := range map[string]string{"node": "node", "fetcher": "runtime"} {
		env := environment()
		env.Name = name
		env.Spec.Resources = *parse[corev1.ResourceRequirements](t, "limits: {cpu: 1, memory: 64Mi}")
		env.Spec.Runtime.Container = parse[corev1.Container](t, "{name: "+name+", args: [a], env: [{name: A}], resources: {limits: {memory: 1Gi}}}")
		env.Spec.Runtime.PodSpec = parse[corev1.PodSpec](t, "containers: [{name: "+name+", args: [b], env: [{name: B}]}, {name: proxy, image: proxy}]")
		fn := function(fissionv1.ExecutorDeployment)
		fn.Spec.Resources = *parse[corev1.ResourceRequirements](t, "limits: {cpu: 2, memory: 0}")
		template, err := config().Deployment(fn, env, plan(t, ""))
		if err != nil {
			t.Fatal(err)
		}
		all := template.Spec.Containers
		main := all[0]
		got := []any{len(all), main.Name, main.Image, main.Args, main.Env, main.Resources.Limits.Cpu().String(), main.Resources.Limits.Memory().String(), all[1].Image, all[2].Name}
		want := []any{3, wantName, "node-env", []string{"a", "b"}, []corev1.EnvVar{{Name: "A"}, {Name: "B"}}, "2", "1Gi", "lodge-fetcher", "proxy"}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
	}
}

func TestTenantMetadataCannotSetReservedKeys(t *testing.T) {
	env := environment()
	env.Labels = map[string]string{
		"team": "a", "app.kubernetes.io/name": "shop", "functionUid": "other", "managed": "false",
		"lodge.dev/role": "build", "application": "fission-router", "azure.workload.identity/use": "true",
	}
	env.Annotations = map[string]string{
		"prometheus.io/scrape": "true", "lodge.dev/ports": "8888=1", "lodge.dev/terms": "forged", "k8s.v1.cni.cncf.io/networks": "n", "iam.amazonaws.com/role": "r",
		"container.apparmor.security.beta.kubernetes.io/node": "unconfined", "io.katacontainers.config.hypervisor.path": "/x",
	}
	template, err := config().Pool(env, plan(t, ""))
	if err != nil {
		t.Fatal(err)
	}
	want := metav1.ObjectMeta{
		Labels: map[string]string{
			"team": "a", "app.kubernetes.io/name": "shop", "managed": "true", "lodge.dev/role": "pool", "executorType": "poolmgr",
			"environmentName": "node", "environmentNamespace": "acme", "environmentUid": "env-uid",
		},
		Annotations: map[string]string{"prometheus.io/scrape": "true", podspec.AnnotationSafeToEvict: "true", podspec.AnnotationTerms: podspec.Terms(plan(t, ""))},
	}
	if diff := cmp.Diff(want, template.ObjectMeta); diff != "" {
		t.Error(diff)
	}
}

func TestContainerFunction(t *testing.T) {
	fn := function(fissionv1.ExecutorContainer)
	fn.Spec.Secrets, fn.Spec.ConfigMaps = []fissionv1.Reference{{Name: "s"}}, []fissionv1.Reference{{Name: "c"}}
	fn.Spec.PodSpec = parse[corev1.PodSpec](t, `{containers: [{name: hello, image: web, ports: [{containerPort: 8000}]}], imagePullSecrets: [{name: ""}], terminationGracePeriodSeconds: 0}`)
	template, err := config().Deployment(fn, nil, plan(t, ""))
	if err != nil {
		t.Fatal(err)
	}
	spec := &template.Spec
	podspec.SetToken(spec, "secret")
	runtime, fetcher, _ := podspec.Address(&corev1.Pod{Spec: *spec, Status: corev1.PodStatus{PodIP: "fd00::1"}})
	server := spec.Containers[0]
	hook := server.Lifecycle.PreStop.HTTPGet
	got := []any{
		runtime, fetcher, server.EnvFrom[0].ConfigMapRef.Name, server.EnvFrom[1].SecretRef.Name, hook.Port.IntValue(), hook.HTTPHeaders[0].Value,
		podspec.Token(spec), len(spec.Volumes), len(spec.ImagePullSecrets), *spec.TerminationGracePeriodSeconds,
	}
	if diff := cmp.Diff([]any{"[fd00::1]:8000", "[fd00::1]:8001", "c", "s", 8001, "secret", "secret", 2, 0, int64(90)}, got); diff != "" {
		t.Error(diff)
	}
}

func TestAddressMapsPortsOnLoopbackOnly(t *testing.T) {
	template, err := config().Pool(environment(), plan(t, ""))
	if err != nil {
		t.Fatal(err)
	}
	for ip, want := range map[string]string{"127.0.0.1": "127.0.0.1:41231 127.0.0.1:41232", "10.0.0.7": "10.0.0.7:8888 10.0.0.7:8000", "": " "} {
		pod := &corev1.Pod{Spec: template.Spec, Status: corev1.PodStatus{PodIP: ip}}
		pod.Annotations = map[string]string{lodgev1.AnnotationPorts: "8888=41231,8000=41232"}
		if runtime, fetcher, ok := podspec.Address(pod); runtime+" "+fetcher != want || ok != (ip != "") {
			t.Errorf("IP %q: got %q %q %v, want %q", ip, runtime, fetcher, ok, want)
		}
	}
}

func TestBuildCodeHoldsNoCredential(t *testing.T) {
	work := job()
	work.Source.Code.Ticket, work.Destination.Ticket, work.Command = "TICKET", "TICKET", []string{"echo", "$(HOME)"}
	template, err := config().Build(environment(), plan(t, ""), work)
	if err != nil {
		t.Fatal(err)
	}
	builder := template.Spec.InitContainers[1]
	if text := builder.String(); builder.Name != podspec.StepBuild || strings.Contains(text, "TICKET") || strings.Contains(text, fetcherapi.DirAccount) {
		t.Errorf("builder: %s", text)
	}
	if diff := cmp.Diff([]string{"echo", "$$(HOME)"}, builder.Command); diff != "" {
		t.Error(diff)
	}
}
