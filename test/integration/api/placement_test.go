package api

import (
	"errors"
	"os"
	"os/exec"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/internal/local/install"
	"lodge.dev/lodge/test/framework"
)

// forbidPlacement installs what the chart adds for tenantPlacement=false.
func forbidPlacement(t *testing.T, c *framework.Cluster) {
	t.Helper()
	if _, err := exec.LookPath("helm"); err != nil && os.Getenv("CI") != "true" {
		t.Skip("needs helm")
	}
	helm := exec.CommandContext(t.Context(), "helm", "template", "lodge", "../../../charts/lodge", "--namespace", install.Namespace,
		"--kube-version", "1.34.0", "--set", "tenantPlacement=false", "--show-only", "templates/policy-placement.yaml")
	helm.Env, helm.Stderr = append(os.Environ(), "KUBECONFIG="+os.DevNull), os.Stderr
	manifests, err := helm.Output()
	framework.Must(t, err)
	objects, err := install.Decode(manifests)
	framework.Must(t, err)
	for _, obj := range objects {
		c.Create(t, obj)
	}
}

func TestTenantsCanBeKeptFromPinningNodes(t *testing.T) {
	t.Parallel()
	c := framework.Shared(t)
	namespace := c.Namespace(t)
	tenant := framework.NewClient(t, c.User(t, namespace, "lodge-developer"))
	oneNode := corev1.PodSpec{NodeSelector: map[string]string{corev1.LabelHostname: "node-1"}}
	function := func(name string, pod corev1.PodSpec) *fissionv1.Function {
		return framework.Function(namespace, name, "env", func(fn *fissionv1.Function) { fn.Spec.PodSpec = pod.DeepCopy() })
	}
	refusal := func(err error) error {
		if err == nil || !strings.Contains(err.Error(), "the operator chooses pods' nodes") {
			return errors.Join(errors.New("it was not refused for its placement"), err)
		}
		return nil
	}
	earlier := function("earlier", oneNode)
	framework.Must(t, tenant.Create(t.Context(), earlier))
	forbidPlacement(t, c)

	apart := &corev1.PodAntiAffinity{RequiredDuringSchedulingIgnoredDuringExecution: []corev1.PodAffinityTerm{{TopologyKey: corev1.LabelHostname}}}
	for _, pod := range []corev1.PodSpec{
		oneNode,
		{Affinity: &corev1.Affinity{PodAntiAffinity: apart}},
		{Tolerations: []corev1.Toleration{{Operator: corev1.TolerationOpExists}}},
		{TopologySpreadConstraints: []corev1.TopologySpreadConstraint{{MaxSkew: 1, TopologyKey: corev1.LabelHostname, WhenUnsatisfiable: corev1.DoNotSchedule}}},
	} {
		version := &fissionv1.FunctionVersion{ObjectMeta: framework.Meta(namespace, "pinned-v1"), Spec: fissionv1.FunctionVersionSpec{
			FunctionName: "pinned", FunctionUID: "uid", Sequence: 1, PublishedAt: metav1.Now(), Snapshot: function("pinned", pod).Spec,
		}}
		for _, obj := range []client.Object{
			function("pinned", pod), version,
			c.Environment(namespace, "runs", func(env *fissionv1.Environment) { env.Spec.Runtime.PodSpec = &pod }),
			c.Environment(namespace, "builds", func(env *fissionv1.Environment) { env.Spec.Builder.PodSpec = &pod }),
		} {
			framework.Eventually(t, func() error { return refusal(tenant.Create(t.Context(), obj, client.DryRunAll)) })
		}
	}

	framework.Must(t, tenant.Create(t.Context(), c.Environment(namespace, "plain")))
	framework.Must(t, tenant.Create(t.Context(), function("anywhere", corev1.PodSpec{Hostname: "a", Affinity: &corev1.Affinity{}})))
	c.Create(t, function("by-the-operator", oneNode))

	earlier.Spec.FunctionTimeout = 5
	framework.Must(t, tenant.Update(t.Context(), earlier))
	earlier.Spec.PodSpec.NodeSelector[corev1.LabelHostname] = "node-2"
	framework.Must(t, refusal(tenant.Update(t.Context(), earlier)))
	earlier.Spec.PodSpec = nil
	framework.Must(t, tenant.Update(t.Context(), earlier))
}
