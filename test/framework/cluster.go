package framework

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/kube"
	"lodge.dev/lodge/internal/local/install"
	"lodge.dev/lodge/internal/local/stack"
)

// Lodge's own namespace, and the ServiceAccounts of its servers there.
const (
	LodgeNamespace  = install.Namespace
	ExecutorAccount = install.ExecutorAccount
	RouterAccount   = install.RouterAccount
	StorageAccount  = install.StorageAccount
	ConsoleAccount  = install.ConsoleAccount
)

// Cluster is a Kubernetes cluster with Lodge's manifests on it.
type Cluster struct {
	// Kubeconfig (a file), REST, Client and Clientset are an administrator's. Nothing is cached.
	Kubeconfig string
	REST       *rest.Config
	Client     client.WithWatch
	Clientset  kubernetes.Interface

	// Images are the runtimes by language: binary, node and python.
	Images map[string]lodgev1.RuntimeImages
	Endpoints
	// HTTP makes the calls. It follows no redirect.
	HTTP *http.Client

	// Lodge is nil unless the servers run in this process.
	Lodge *Lodge

	// child is nil on a cluster from Connect.
	child *Child
}

// Endpoints says where Lodge is reached.
type Endpoints struct {
	// RouterURLs and InternalURLs have an entry for each router, or one for all.
	RouterURLs, InternalURLs []string
	GatewayURL, StorageURL   string
	// Domain is what tenants' hosts end in. Without one, calls go to the shared host.
	Domain string
}

// Connect returns the cluster that a kubeconfig file names, on which Lodge is installed already.
func Connect(kubeconfig string, endpoints Endpoints) (*Cluster, error) {
	if kubeconfig == "" {
		return nil, errors.New("name the cluster's kubeconfig file")
	}
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	if err != nil {
		return nil, fmt.Errorf("load %s: %w", kubeconfig, err)
	}
	c := &Cluster{Kubeconfig: kubeconfig, REST: kube.Unthrottled(config), Images: stack.Runtimes(), Endpoints: endpoints, HTTP: newHTTPClient()}
	if c.Client, err = newClient(c.REST); err != nil {
		return nil, err
	}
	if c.Clientset, err = kubernetes.NewForConfig(c.REST); err != nil {
		return nil, err
	}
	return c, nil
}

func startLocal() (*Cluster, error) {
	child, err := startBare()
	if err != nil {
		return nil, err
	}
	c, err := Connect(filepath.Join(child.Dir, "kubeconfig"), Endpoints{})
	if err == nil {
		c.child = child
		err = install.Apply(context.Background(), c.REST)
	}
	if err != nil {
		child.discard()
		return nil, err
	}
	return c, nil
}

// Close ends what the framework started for this cluster.
func (c *Cluster) Close() {
	c.stopLodge()
	if c.child != nil {
		c.child.discard()
	}
}

// Local tells whether pods are processes of lodge-dev's node.
func (c *Cluster) Local() bool { return c.child != nil }

// Account returns the credentials of one of Lodge's servers, such as [RouterAccount].
func (c *Cluster) Account(t testing.TB, name string) *rest.Config {
	t.Helper()
	return c.AccountIn(t, LodgeNamespace, name)
}

// AccountIn returns the credentials of any ServiceAccount.
func (c *Cluster) AccountIn(t testing.TB, namespace, name string) *rest.Config {
	t.Helper()
	config, err := install.AccountConfig(t.Context(), c.REST, namespace, name)
	Must(t, err)
	return config
}

// Editor returns the credentials of a new user whose only right is "edit" in one namespace.
func (c *Cluster) Editor(t testing.TB, namespace string) *rest.Config {
	t.Helper()
	return c.User(t, namespace, "edit")
}

// User returns the credentials of a new user who has a ClusterRole in one
// namespace, once that has taken effect. The role must let it list Functions.
func (c *Cluster) User(t testing.TB, namespace, clusterRole string) *rest.Config {
	t.Helper()
	name := Unique("user")
	c.Create(t, &corev1.ServiceAccount{ObjectMeta: Meta(namespace, name)}, &rbacv1.RoleBinding{
		ObjectMeta: Meta(namespace, name),
		RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: clusterRole},
		Subjects:   []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: namespace, Name: name}},
	})
	config := c.AccountIn(t, namespace, name)
	user := NewClient(t, config)
	Eventually(t, func() error { return kube.CanWatch(t.Context(), user, namespace, Function(namespace, "", "")) })
	return config
}

// NewClient returns an uncached client with someone's credentials.
func NewClient(t testing.TB, config *rest.Config) client.WithWatch {
	t.Helper()
	c, err := newClient(config)
	Must(t, err)
	return c
}

// newClient has a field owner other than Lodge's, as any real user does.
func newClient(config *rest.Config) (client.WithWatch, error) {
	return client.NewWithWatch(kube.Unthrottled(config), client.Options{Scheme: kube.Scheme(), FieldOwner: "test"})
}

// WriteKubeconfig returns a kubeconfig file with someone's credentials and default namespace.
func WriteKubeconfig(t testing.TB, config *rest.Config, namespace string) string {
	t.Helper()
	content, err := install.Kubeconfig(config, namespace)
	Must(t, err)
	file := filepath.Join(t.TempDir(), "kubeconfig")
	Must(t, os.WriteFile(file, content, 0o600))
	return file
}
