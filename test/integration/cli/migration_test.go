package cli_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/test/framework"
)

// deployment has no replicas and so runs nothing.
func deployment(namespace, name string, labels map[string]string, env ...corev1.EnvVar) *appsv1.Deployment {
	d := &appsv1.Deployment{ObjectMeta: framework.Meta(namespace, name)}
	d.Labels, d.Spec.Template.Labels = labels, labels
	d.Spec.Replicas, d.Spec.Selector = new(int32(0)), &metav1.LabelSelector{MatchLabels: labels}
	d.Spec.Template.Spec.Containers = []corev1.Container{{Name: name, Image: "local/missing:1", Env: env}}
	return d
}

// beforeLodgesCRDs shows the cluster as Fission 1.22 has it: without Lodge's group, and without the newer kinds of its own.
func beforeLodgesCRDs(t *testing.T, c *framework.Cluster) *rest.Config {
	api, err := url.Parse(c.REST.Host)
	framework.Must(t, err)
	proxy := httputil.NewSingleHostReverseProxy(api)
	proxy.Transport, err = rest.TransportFor(c.REST)
	framework.Must(t, err)
	kinds, err := c.Clientset.Discovery().ServerResourcesForGroupVersion(fissionv1.GroupVersion().String())
	framework.Must(t, err)
	kinds.APIResources = slices.DeleteFunc(kinds.APIResources, func(resource metav1.APIResource) bool {
		return slices.Contains([]string{"FunctionVersion", "FunctionAlias", "Workflow"}, resource.Kind)
	})

	mux := http.NewServeMux()
	mux.Handle("/", proxy)
	mux.Handle("/apis/lodge.dev/", http.NotFoundHandler())
	mux.HandleFunc("/apis", func(w http.ResponseWriter, r *http.Request) {
		r.Header.Set("Accept", "application/json") // or the answer would list every kind
		proxy.ServeHTTP(w, r)
	})
	mux.HandleFunc("/apis/fission.io/v1", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(kinds)
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return &rest.Config{Host: server.URL}
}

func TestDoctorBeforeAMigration(t *testing.T) {
	t.Parallel()
	c := framework.Shared(t)
	home, shop := c.Namespace(t), c.Namespace(t)
	c.Create(t, deployment(home, "executor", map[string]string{"svc": "executor"},
		corev1.EnvVar{Name: "FISSION_RESOURCE_NAMESPACES", Value: shop + ",other"}, corev1.EnvVar{Name: "FISSION_FUNCTION_NAMESPACE", Value: "fission-function"}))
	c.Deploy(t, shop, "fine", "echo")
	c.Deploy(t, shop, "borrower", "echo", func(fn *fissionv1.Function) { fn.Spec.Environment.Namespace = "other" })
	queue := &fissionv1.MessageQueueTrigger{ObjectMeta: framework.Meta(shop, "orders")}
	queue.Spec.Topic, queue.Spec.FunctionReference = "orders", fissionv1.FunctionReference{Type: fissionv1.FunctionReferenceName, Name: "fine"}
	c.Create(t, queue, c.Environment(shop, "unsafe", func(env *fissionv1.Environment) {
		env.Spec.Runtime.PodSpec = &corev1.PodSpec{HostNetwork: true, Containers: []corev1.Container{{Name: "unsafe"}}}
	}))

	operator(t, c).fails("doctor", shop, "--kubeconfig", framework.WriteKubeconfig(t, beforeLodgesCRDs(t, c), "")).
		says("has no Deployment executor", "FAULTS=3")

	operator(t, c).fails("doctor", shop, "--lodge-namespace", home).says(
		"--set 'namespaces={", "FAULT migration FISSION_FUNCTION_NAMESPACE: NotServed",
		"FAULT Environment "+shop+"/unsafe: InvalidPodSpec", "hostNetwork",
		"FAULT Function "+shop+"/borrower: ForeignReference",
		"FAULT MessageQueueTrigger "+shop+"/orders: BadQueueSettings",
		"6 objects have nothing that Lodge refuses", "FAULTS=4 WARNINGS=0",
	).omits("/fine")
}

func TestDoctorFindsComponentsThatAreDown(t *testing.T) {
	t.Parallel()
	c := framework.Shared(t)
	home, labels := c.Namespace(t), map[string]string{"app.kubernetes.io/part-of": "lodge", "svc": "router"}
	router := deployment(home, "router", labels)
	router.Spec.Replicas = new(int32(1))
	c.Create(t, router, deployment(home, "executor", map[string]string{"app.kubernetes.io/part-of": "lodge", "svc": "executor"}))
	framework.Eventually(t, func() error {
		return operator(t, c).fails("doctor", "default", "--lodge-namespace", home).has(
			"it is scaled to 0", `none of 1 pods is ready: cannot pull image "local/missing:1"`, "has no Deployment storagesvc")
	})
}

func TestClusterWithoutLodge(t *testing.T) {
	t.Parallel()
	empty := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/api" && r.URL.Path != "/apis" {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write([]byte("{}"))
	}))
	defer empty.Close()
	me := user{t, map[string]string{"KUBECONFIG": framework.WriteKubeconfig(t, &rest.Config{Host: empty.URL}, "default")}}
	me.fails("doctor").says("FAULT CRDs: NotInstalled", "helm upgrade --install")
	me.fails("list").says("does not have Lodge's CRDs")

	empty.Close()
	me.fails("doctor").says("FAULT API server: Unreachable")
}
