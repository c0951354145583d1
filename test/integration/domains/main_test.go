// Package domains_test follows a custom domain from its claim to a call through an ingress controller.
package domains_test

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/cli"
	"lodge.dev/lodge/internal/executor"
	"lodge.dev/lodge/internal/executor/domain"
	"lodge.dev/lodge/internal/local/install"
	"lodge.dev/lodge/internal/local/stack"
	"lodge.dev/lodge/test/framework"
	"lodge.dev/lodge/test/framework/nameserver"
)

func TestMain(m *testing.M) { framework.Main(m) }

// platform is Lodge with a DNS server. A change of its policy takes effect when the executor next starts.
type platform struct {
	*framework.Cluster
	dns    *nameserver.Server
	policy domain.Policy
}

func start(t *testing.T, c *framework.Cluster, policy domain.Policy) *platform {
	t.Helper()
	dns, err := nameserver.Start()
	framework.Must(t, err)
	t.Cleanup(dns.Close)
	p := &platform{Cluster: c, dns: dns, policy: policy}
	c.StartLodge(t, framework.Options{Tuning: stack.Tuning{Executor: func(config *executor.Config) {
		config.Domains = p.policy
		config.Domains.Resolver = dns.Address
	}}})
	return p
}

// withKinds returns the shared cluster once it serves Certificates and HTTPRoutes.
func withKinds(t *testing.T) *framework.Cluster {
	t.Helper()
	c := framework.Shared(t)
	text, err := os.ReadFile("testdata/crds.yaml")
	framework.Must(t, err)
	crds, err := install.Decode(text)
	framework.Must(t, err)
	for _, crd := range crds {
		framework.Must(t, client.IgnoreAlreadyExists(c.Client.Create(t.Context(), crd)))
	}
	for _, obj := range []*unstructured.Unstructured{certificate("none"), httpRoute("none")} {
		c.AwaitGone(t, obj)
	}
	return c
}

func foreign(apiVersion, kind, name string) *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": apiVersion, "kind": kind, "metadata": map[string]any{"namespace": framework.LodgeNamespace, "name": name},
	}}
}

func certificate(name string) *unstructured.Unstructured {
	return foreign("cert-manager.io/v1", "Certificate", name)
}

func httpRoute(name string) *unstructured.Unstructured {
	return foreign("gateway.networking.k8s.io/v1", "HTTPRoute", name)
}

// request makes the Certificate that cert-manager would.
func (p *platform) request(t *testing.T, name, host string) *unstructured.Unstructured {
	t.Helper()
	obj := certificate(name)
	obj.Object["spec"] = map[string]any{"secretName": name, "dnsNames": []any{host}}
	p.Create(t, obj)
	return obj
}

func (p *platform) setStatus(t *testing.T, obj client.Object, status string) {
	t.Helper()
	framework.Must(t, p.Client.Status().Patch(t.Context(), obj, client.RawPatch(types.MergePatchType, []byte(`{"status":`+status+`}`))))
}

// lodge runs the command line with the operator's kubeconfig, and returns all that it prints.
func (p *platform) lodge(t *testing.T, wantExit int, args ...string) string {
	t.Helper()
	var out bytes.Buffer
	root := cli.New(func(name string) string { return map[string]string{"KUBECONFIG": p.Kubeconfig}[name] })
	root.SetArgs(args)
	root.SetOut(&out)
	root.SetErr(&out)
	if exit := cli.Execute(t.Context(), root); exit != wantExit {
		t.Fatalf("lodge %s exits with %d, want %d:\n%s", strings.Join(args, " "), exit, wantExit, &out)
	}
	return out.String()
}

// serving returns a tenant that answers with its name on /fn. Names settle a tie in age.
func (p *platform) serving(t *testing.T, prefix string) string {
	t.Helper()
	tenant := p.Tenant(t, func(ns *corev1.Namespace) { ns.Name = prefix + ns.Name })
	p.Deploy(t, tenant, "fn", "echo "+tenant)
	return tenant
}

func (p *platform) grant(t *testing.T, tenant, hosts string) {
	t.Helper()
	framework.Update(t, p.Cluster, &corev1.Namespace{ObjectMeta: framework.Meta("", tenant)}, func(ns *corev1.Namespace) {
		metav1.SetMetaDataAnnotation(&ns.ObjectMeta, lodgev1.AnnotationHosts, hosts)
	})
}

// claim adds a domain, and returns the record that proves it.
func (p *platform) claim(t *testing.T, tenant, host string) lodgev1.DNSRecord {
	t.Helper()
	p.lodge(t, 0, "domain", "add", host, "-n", tenant)
	return p.await(t, tenant, host, lodgev1.ReasonAwaitingProof, "").Records[0]
}

func (p *platform) publish(t *testing.T, record lodgev1.DNSRecord) {
	t.Helper()
	p.dns.Set(t, record.Type, record.Name, record.Value)
}

func (p *platform) await(t *testing.T, tenant, host, reason, says string) (state lodgev1.Domain) {
	t.Helper()
	framework.Await(t, p.Cluster, framework.TenantOf(tenant), func(report *lodgev1.Tenant) error {
		if state = report.Status.Domain(host); state.Reason != reason || !strings.Contains(state.Message, says) {
			return fmt.Errorf("%s is %+v, want %s with %q", host, state, reason, says)
		}
		return nil
	})
	return state
}

// awaitServed waits until every router gives a host's calls to a tenant.
func (p *platform) awaitServed(t *testing.T, host, tenant string) {
	t.Helper()
	for router := range p.RouterURLs {
		p.AwaitResponse(t, framework.Request{Host: host, Path: "/fn", Router: router}, answers(tenant))
	}
}

// expectServed is awaitServed without the wait.
func (p *platform) expectServed(t *testing.T, host, tenant string) {
	t.Helper()
	for router := range p.RouterURLs {
		framework.Must(t, answers(tenant)(p.Call(t, framework.Request{Host: host, Path: "/fn", Router: router})))
	}
}

func answers(want string) func(framework.Response) error {
	return func(r framework.Response) error {
		if r.Text() != want {
			return fmt.Errorf("the answer is %s, want %q", r, want)
		}
		return nil
	}
}

func wantText(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("%q is missing from:\n%s", part, got)
		}
	}
}
