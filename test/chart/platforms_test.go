package chart_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	flowcontrolv1 "k8s.io/api/flowcontrol/v1"

	"lodge.dev/lodge/deploy"
)

const everyOption = `
openshift: true
image: {tenantPullSecrets: [a, b]}
downloadProxy: {url: "http://proxy.example:3128", noProxy: [.svc, 10.0.0.0/8]}
executor: {serviceAccount: {annotations: {role: fission-executor}}}
storage: {serviceAccount: {annotations: {role: fission-storagesvc}}}
console: {serviceAccount: {annotations: {role: lodge-console}}}
router:
  serviceAccount: {annotations: {role: fission-router}}
  autoscaling: {enabled: true, minReplicas: 3, behavior: {scaleDown: {stabilizationWindowSeconds: 600}}}
  zoneSpread: DoNotSchedule
  idleTimeout: 11m
  service:
    type: LoadBalancer
    labels: {team: "1"}
    nodePort: 30080
    ipFamilyPolicy: PreferDualStack
    externalTrafficPolicy: Local
    loadBalancerClass: service.k8s.aws/nlb
    loadBalancerIP: 192.0.2.1
    loadBalancerSourceRanges: [192.0.2.0/24]
`

func mustRender(t *testing.T, folder, values string) string {
	t.Helper()
	out, err := renderFrom(t, folder, values)
	if err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return out
}

// withReleasedValues returns the chart as "helm upgrade --reuse-values" sees it.
func withReleasedValues(t *testing.T) string {
	folder := t.TempDir()
	values, err := os.ReadFile("testdata/released-values.yaml")
	if err == nil {
		err = os.CopyFS(folder, os.DirFS(chart))
	}
	if err == nil {
		err = os.WriteFile(filepath.Join(folder, "values.yaml"), values, 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	return folder
}

func deployments(t *testing.T, manifests string) map[string]appsv1.DeploymentSpec {
	specs := map[string]appsv1.DeploymentSpec{}
	for _, d := range objects[appsv1.Deployment](t, manifests, "Deployment") {
		specs[d.Name] = d.Spec
	}
	return specs
}

func TestReleasedValuesStillRender(t *testing.T) {
	t.Parallel()
	out := mustRender(t, withReleasedValues(t), "monitoring: {alerts: true}")
	specs := deployments(t, out)
	if got := *specs["router"].Replicas; got != 2 {
		t.Errorf("there are %d routers, want 2", got)
	}
	if got := *specs["executor"].Template.Spec.SecurityContext.RunAsUser; got != 65532 {
		t.Errorf("the executor's user is %d", got)
	}
	if got := objects[flowcontrolv1.FlowSchema](t, out, "FlowSchema")[0].Spec.Rules[0].Subjects[0].ServiceAccount.Namespace; got != "elsewhere" {
		t.Errorf("the FlowSchema is for namespace %q", got)
	}
	for _, text := range []string{"--openshift", "--idle-timeout", "--download-proxy", "kind: HorizontalPodAutoscaler", "lodge-placement", "<nil>", "<no value>"} {
		if strings.Contains(out, text) {
			t.Errorf("the manifests have %q", text)
		}
	}
}

func TestPlatformOptions(t *testing.T) {
	for name, folder := range map[string]string{"install": chart, "upgrade": withReleasedValues(t)} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			out := mustRender(t, folder, everyOption)
			checkWorkloads(t, out)
			checkRouterService(t, out)
			for _, account := range objects[corev1.ServiceAccount](t, out, "ServiceAccount") {
				// The fetcher's runs beside tenants' code, and must get no cloud identity.
				if annotated := account.Annotations["role"] == account.Name; annotated != (account.Name != "fission-fetcher") {
					t.Errorf("the account %s has %v", account.Name, account.Annotations)
				}
			}
			hpa := objects[autoscalingv2.HorizontalPodAutoscaler](t, out, "HorizontalPodAutoscaler")[0].Spec
			if *hpa.MinReplicas != 3 || hpa.MaxReplicas != 10 || hpa.Metrics[0].Resource.Target.AverageValue.MilliValue() != 500 || hpa.Behavior == nil {
				t.Errorf("the autoscaler is %+v", hpa)
			}
		})
	}
}

func checkWorkloads(t *testing.T, manifests string) {
	specs := deployments(t, manifests)
	for name, args := range map[string][]string{
		"executor": {"--openshift", "--tenant-pull-secrets=a,b", "--download-proxy=http://proxy.example:3128", "--download-no-proxy=.svc,10.0.0.0/8"},
		"router":   {"--idle-timeout=11m"},
		"console":  {"--routers=3"},
	} {
		for _, arg := range args {
			if !slices.Contains(specs[name].Template.Spec.Containers[0].Args, arg) {
				t.Errorf("the %s lacks %s", name, arg)
			}
		}
	}
	for name, spec := range specs {
		pod := spec.Template.Spec
		// OpenShift's restricted-v2 refuses ids outside the namespace's range.
		if s := pod.SecurityContext; s.RunAsUser != nil || s.RunAsGroup != nil || s.FSGroup != nil || !*s.RunAsNonRoot {
			t.Errorf("the %s has %+v", name, s)
		}
		zones := slices.ContainsFunc(pod.TopologySpreadConstraints, func(c corev1.TopologySpreadConstraint) bool {
			return c.TopologyKey == corev1.LabelTopologyZone && c.WhenUnsatisfiable == corev1.DoNotSchedule
		})
		if isRouter := name == "router"; zones != isRouter || (spec.Replicas == nil) != isRouter {
			t.Errorf("the %s is spread over zones: %t, and has fixed replicas: %t", name, zones, spec.Replicas != nil)
		}
	}
}

func checkRouterService(t *testing.T, manifests string) {
	for _, service := range objects[corev1.Service](t, manifests, "Service") {
		got := service.Spec
		if service.Name != "router" {
			if got.Type != "" {
				t.Errorf("the Service %s is of type %s", service.Name, got.Type)
			}
			continue
		}
		want := corev1.ServiceSpec{
			Selector: got.Selector, Ports: got.Ports, Type: corev1.ServiceTypeLoadBalancer, IPFamilyPolicy: new(corev1.IPFamilyPolicyPreferDualStack),
			ExternalTrafficPolicy: corev1.ServiceExternalTrafficPolicyLocal, LoadBalancerClass: new("service.k8s.aws/nlb"),
			LoadBalancerIP: "192.0.2.1", LoadBalancerSourceRanges: []string{"192.0.2.0/24"},
		}
		if diff := cmp.Diff(want, got); diff != "" || got.Ports[0].NodePort != 30080 || service.Labels["team"] != "1" {
			t.Errorf("the Service has the ports %v and the labels %v %s", got.Ports, service.Labels, diff)
		}
	}
}

func TestWrongPlatformValuesAreNamed(t *testing.T) {
	for values, want := range map[string]string{
		"downloadProxy: {url: 'http://me:secret@p.example'}":                            "every tenant could read",
		"downloadProxy: {url: 'p.example:3128'}":                                        "url",
		"downloadProxy: {noProxy: [.svc]}":                                              "needs downloadProxy.url",
		"image: {tenantPullSecrets: [a/b]}":                                             "tenantPullSecrets",
		"router: {autoscaling: {enabled: true, minReplicas: 11}}":                       "above maxReplicas",
		"router: {autoscaling: {targetCPU: 70%}}":                                       "targetCPU",
		"router: {zoneSpread: true}":                                                    "zoneSpread",
		"router: {idleTimeout: 0s}":                                                     "idleTimeout",
		"router: {service: {nodePort: 30080}}":                                          "needs router.service.type NodePort or LoadBalancer",
		"router: {service: {type: NodePort, loadBalancerSourceRanges: [192.0.2.0/24]}}": "needs router.service.type LoadBalancer",
		"router: {service: {labels: {application: a}}}":                                 "Lodge's own",
	} {
		if out, err := render(t, values); err == nil || !strings.Contains(out, want) {
			t.Errorf("%s: got %v, %.200q; want an error with %q", values, err, out, want)
		}
	}
}

// The cluster autoscaler keeps the node of a pod with an emptyDir that the pod does not list.
func TestOwnPodsLetNodesGo(t *testing.T) {
	for name, spec := range deployments(t, string(deploy.Install())) {
		listed := strings.Split(spec.Template.Annotations["cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes"], ",")
		for _, volume := range spec.Template.Spec.Volumes {
			if volume.EmptyDir != nil && !slices.Contains(listed, volume.Name) {
				t.Errorf("the volume %s of the %s holds its node", volume.Name, name)
			}
		}
	}
}
