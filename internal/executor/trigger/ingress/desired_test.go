package ingress

import (
	"fmt"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/internal/model/membership"
)

func TestDesired(t *testing.T) {
	type spec = fissionv1.HTTPTriggerSpec
	type config = fissionv1.IngressConfig
	with := func(c config) spec { return spec{RelativeURL: "/a", IngressConfig: c} }
	const hostRefused, refused = "HostNotAllowed", "IngressNotAllowed"
	tests := map[string]struct {
		spec                spec
		installed, hostless bool
		want                string
	}{
		"no host is the tenant's own":        {spec: with(config{}), want: "acme.example.com /a ImplementationSpecific"},
		"so is any host":                     {spec: with(config{Host: "*", Path: "/b"}), want: "acme.example.com /b ImplementationSpecific"},
		"but for a namespace of the install": {spec: with(config{Host: "*", Path: "/b"}), installed: true, want: " /b ImplementationSpecific"},
		"the trigger's host narrows any":     {spec: spec{Host: "acme.org", RelativeURL: "/a", IngressConfig: config{Host: "*", Path: "/a"}}, installed: true, want: "acme.org /a ImplementationSpecific"},
		"custom host":                        {spec: with(config{Host: "ACME.org", Path: "/b"}), want: "acme.org /b ImplementationSpecific"},
		"a host without a path is unused":    {spec: with(config{Host: "zeta.org"}), want: "acme.example.com /a ImplementationSpecific"},
		"prefix":                             {spec: spec{Prefix: "/api"}, want: "acme.example.com /api Prefix"},
		"template":                           {spec: spec{RelativeURL: "/items/v{id:[0-9]+}/x"}, want: "acme.example.com /items/ Prefix"},
		"another's host":                     {spec: with(config{Host: "zeta.example.com", Path: "/"}), installed: true, want: hostRefused},
		"wildcard host":                      {spec: with(config{Host: "*.example.com", Path: "/"}), want: hostRefused},
		"no host of its own":                 {spec: with(config{}), hostless: true, want: hostRefused},
		"syntax in the path":                 {spec: with(config{Host: "*", Path: "/a; alias /"}), want: refused},
		"allowed annotation":                 {spec: with(config{Annotations: map[string]string{"size": "8m"}}), want: "acme.example.com /a ImplementationSpecific"},
		"other annotation":                   {spec: with(config{Annotations: map[string]string{"snippet": "x"}}), want: refused},
		"syntax in an annotation":            {spec: with(config{Annotations: map[string]string{"size": "8m;\nx"}}), want: refused},
		"own certificate":                    {spec: with(config{TLS: "acme.site"}), want: "acme.example.com /a ImplementationSpecific"},
		"another's certificate":              {spec: with(config{TLS: "acme-corp.site"}), want: refused},
		"Lodge's key":                        {spec: with(config{TLS: "lodge-mesh-key"}), installed: true, want: refused},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			hosts := []string{"acme.example.com", "acme.org"}
			if tt.hostless {
				hosts = nil
			}
			ingress, p := desired(
				&fissionv1.HTTPTrigger{ObjectMeta: metav1.ObjectMeta{Namespace: "acme", Name: "web"}, Spec: tt.spec},
				membership.Tenant{Member: membership.Member{Name: "acme", Installed: tt.installed}}, hosts,
				Options{SharedHost: true, Policy: Policy{Annotations: []string{"size"}}})
			var got string
			if p != nil {
				got = p.Reason
			} else {
				rule := ingress.Spec.Rules[0]
				if rule.Host != nil {
					got = *rule.Host
				}
				got += fmt.Sprintf(" %s %s", *rule.HTTP.Paths[0].Path, *rule.HTTP.Paths[0].PathType)
			}
			if got != tt.want {
				t.Errorf("got %q (%v), want %q", got, p, tt.want)
			}
		})
	}
}

func TestNamesCannotCollide(t *testing.T) {
	if nameOf("a-b", "c") == nameOf("a", "b-c") {
		t.Error("two tenants' triggers share a name")
	}
}
