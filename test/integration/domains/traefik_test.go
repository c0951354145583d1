package domains_test

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"net"
	"net/http"
	"os/exec"
	"strconv"
	"testing"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/client-go/util/cert"

	"lodge.dev/lodge/internal/local/port"
	"lodge.dev/lodge/internal/local/stack"
	"lodge.dev/lodge/test/framework"
)

const traefikClass = "traefik"

// traefik has the addresses of an ingress controller.
type traefik struct{ plain, secure string }

func startTraefik(t *testing.T, c *framework.Cluster) traefik {
	t.Helper()
	// The routers are no pods here, so their Service names the first one's address.
	_, text, _ := net.SplitHostPort(c.Lodge.Routers[0].Address(stack.Public))
	number, err := strconv.ParseInt(text, 10, 32)
	framework.Must(t, err)
	framework.Update(t, c, &corev1.Service{ObjectMeta: framework.Meta(framework.LodgeNamespace, "router")}, func(service *corev1.Service) {
		ports := service.Spec.Ports
		ports[0].Port = int32(number)
		service.Spec = corev1.ServiceSpec{Type: corev1.ServiceTypeExternalName, ExternalName: port.Host, Ports: ports}
	})
	class := &networkingv1.IngressClass{ObjectMeta: framework.Meta("", traefikClass), Spec: networkingv1.IngressClassSpec{Controller: "traefik.io/ingress-controller"}}
	c.Create(t, class)

	ports, err := port.ReserveRun(2)
	framework.Must(t, err)
	edge := traefik{plain: port.Address(ports.Number), secure: port.Address(ports.Number + 1)}
	cmd := exec.CommandContext(t.Context(), "traefik",
		"--global.checknewversion=false", "--global.sendanonymoususage=false", "--log.level=INFO",
		"--entrypoints.web.address="+edge.plain, "--entrypoints.websecure.address="+edge.secure, "--entrypoints.websecure.http.tls=true",
		"--providers.providersthrottleduration=100ms",
		"--providers.kubernetesingress.namespaces="+framework.LodgeNamespace,
		"--providers.kubernetesingress.allowexternalnameservices=true",
		"--providers.kubernetesingress.ingressendpoint.ip="+port.Host)
	var log bytes.Buffer
	cmd.Dir, cmd.Stdout, cmd.Stderr = t.TempDir(), &log, &log
	cmd.Env = []string{"KUBECONFIG=" + c.Kubeconfig, "HOME=" + cmd.Dir}
	framework.Must(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Wait() // the test's context has killed it
		if ports.Release(); t.Failed() {
			t.Logf("Traefik's log:\n%s", &log)
		}
	})
	return edge
}

// issue writes a host's TLS Secret, as cert-manager would. It returns the cluster with a client that trusts nothing else.
func issue(t *testing.T, c *framework.Cluster, secret, host string) *framework.Cluster {
	t.Helper()
	chain, key, err := cert.GenerateSelfSignedCertKey(host, nil, nil)
	framework.Must(t, err)
	c.Create(t, &corev1.Secret{
		ObjectMeta: framework.Meta(framework.LodgeNamespace, secret), Type: corev1.SecretTypeTLS,
		Data: map[string][]byte{corev1.TLSCertKey: chain, corev1.TLSPrivateKeyKey: key},
	})
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(chain)
	trusting := *c
	trusting.HTTP = &http.Client{
		Timeout: framework.Timeout, Transport: &http.Transport{DisableKeepAlives: true, TLSClientConfig: &tls.Config{RootCAs: roots, ServerName: host}},
	}
	return &trusting
}
