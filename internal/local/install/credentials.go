package install

import (
	"context"
	"fmt"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// The ServiceAccounts of Lodge's servers, in [Namespace].
const (
	ExecutorAccount = "fission-executor"
	RouterAccount   = "fission-router"
	StorageAccount  = "fission-storagesvc"
	ConsoleAccount  = "lodge-console"
)

// tokenLifetime outlasts any process that holds a token, since nothing renews it.
const tokenLifetime = 365 * 24 * time.Hour

// AccountConfig returns a configuration whose only credential is a ServiceAccount's token.
func AccountConfig(ctx context.Context, admin *rest.Config, namespace, name string) (*rest.Config, error) {
	token, err := AccountToken(ctx, admin, namespace, name)
	if err != nil {
		return nil, err
	}
	config := rest.AnonymousClientConfig(admin)
	config.BearerToken = token
	return config, nil
}

// AccountToken returns a ServiceAccount's token. Without audiences, it is for the API server.
func AccountToken(ctx context.Context, admin *rest.Config, namespace, name string, audiences ...string) (string, error) {
	clientset, err := kubernetes.NewForConfig(admin)
	if err != nil {
		return "", err
	}
	request := &authenticationv1.TokenRequest{}
	request.Spec.ExpirationSeconds, request.Spec.Audiences = new(int64(tokenLifetime.Seconds())), audiences
	request, err = clientset.CoreV1().ServiceAccounts(namespace).CreateToken(ctx, name, request, metav1.CreateOptions{})
	if err != nil {
		return "", fmt.Errorf("request a token for %s/%s: %w", namespace, name, err)
	}
	return request.Status.Token, nil
}

// Kubeconfig returns a kubeconfig file with config's server and credentials.
func Kubeconfig(config *rest.Config, namespace string) ([]byte, error) {
	const name = "lodge-dev"
	return clientcmd.Write(clientcmdapi.Config{
		Clusters: map[string]*clientcmdapi.Cluster{name: {
			Server: config.Host, CertificateAuthority: config.CAFile, CertificateAuthorityData: config.CAData,
			TLSServerName: config.ServerName, InsecureSkipTLSVerify: config.Insecure,
		}},
		AuthInfos: map[string]*clientcmdapi.AuthInfo{name: {
			Token: config.BearerToken, ClientCertificateData: config.CertData, ClientKeyData: config.KeyData,
		}},
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name, Namespace: namespace}},
		CurrentContext: name,
	})
}
