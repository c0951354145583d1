// Package chart_test checks what the chart renders from values other than its defaults.
package chart_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/pod-security-admission/api"
	"k8s.io/pod-security-admission/policy"
	"sigs.k8s.io/yaml"

	"lodge.dev/lodge/deploy"
)

const chart = "../../charts/lodge"

func render(t *testing.T, values string) (string, error) { return renderFrom(t, chart, values) }

func renderFrom(t *testing.T, folder, values string) (string, error) {
	if _, err := exec.LookPath("helm"); err != nil && os.Getenv("CI") != "true" {
		t.Skip("needs helm")
	}
	cmd := exec.CommandContext(t.Context(), "helm", "template", "lodge", folder,
		"--namespace", "elsewhere", "--kube-version", "1.34.0", "--values", "-")
	cmd.Env = append(os.Environ(), "KUBECONFIG="+os.DevNull)
	cmd.Stdin = strings.NewReader(values)
	out, err := cmd.CombinedOutput()
	return string(out), err
}

// objects decodes the documents of one kind, and fails on a field that the kind lacks.
func objects[T any](t *testing.T, manifests, kind string) []T {
	var all []T
	for document := range strings.SplitSeq(manifests, "\n---\n") {
		if !strings.Contains(document, "\nkind: "+kind+"\n") {
			continue
		}
		var object T
		if err := yaml.UnmarshalStrict([]byte(document), &object); err != nil {
			t.Fatalf("%v in\n%s", err, document)
		}
		all = append(all, object)
	}
	if len(all) == 0 {
		t.Fatalf("no %s is rendered", kind)
	}
	return all
}

func TestValues(t *testing.T) {
	tests := map[string]struct {
		values     string
		has, lacks []string
	}{
		"another namespace":  {"{}", []string{"http://storagesvc.elsewhere"}, []string{"namespace: fission", "storagesvc.fission", "kind: TenantPlan"}},
		"Fission's runtimes": {"{}", []string{"--runtime=node=ghcr.io/fission/node-env,ghcr.io/fission/node-builder"}, []string{"--native-runtime"}},
		"own runtimes": {
			"runtimes: {go: {image: 'a:1', builder: 'b:1', native: true}}", []string{"--runtime=go=a:1,b:1", "--native-runtime=go"}, []string{"--native-runtime=node"},
		},
		"custom domains by Ingress": {
			"{ingress: {className: edge}, customDomains: {expose: Ingress, annotations: {a.example/b: 'c=d, e: f'}, resolver: '192.0.2.53:53'}}",
			[]string{"--domain-expose=Ingress", "--domain-ingress-class=edge", `"--domain-annotation=a.example/b=c=d, e: f"`, "--domain-resolver=192.0.2.53:53"},
			[]string{"--domain-tls", "--domain-target"},
		},
		"custom domains by HTTPRoute": {
			"{domain: fn.example, customDomains: {expose: HTTPRoute, tls: false, parentRefs: [{name: edge}]}}",
			[]string{`--domain-parent-refs=[{\"name\":\"edge\"}]`, "--domain-target=fn.example", "--domain-tls=false"}, nil,
		},
		"values from before custom domains": {"customDomains: null", []string{"--domain-expose=\n"}, []string{"--domain-tls"}},
		"no namespaces":                     {"namespaces: []", []string{"FISSION_RESOURCE_NAMESPACES\n              value: \"\""}, nil},
		"large numbers":                     {"{executor: {spareBudget: 2000000}}", []string{"--spare-budget=2000000", "--max-archive-bytes=1073741824"}, nil},
		"sizes with units":                  {"storage: {maxArchiveBytes: 2Gi, pruneGrace: 0}", []string{"--max-archive-bytes=2Gi", "--prune-grace=0\n"}, nil},
		"plan":                              {"defaultPlan: {name: free, spec: {limits: {pods: 3}}}", []string{"kind: TenantPlan", "pods: 3", "--default-plan=free"}, nil},
		"long drain":                        {"router: {drainTimeoutSeconds: 600}", []string{"--drain-timeout=600s", "terminationGracePeriodSeconds: 630"}, nil},
		"emptyDir":                          {"storage: {type: emptyDir}", []string{"sizeLimit: 10Gi", "--database=off"}, []string{"PersistentVolumeClaim"}},
		"own claim":                         {"storage: {volume: {existingClaim: old}}", []string{"claimName: old"}, []string{"kind: PersistentVolumeClaim"}},
		"S3": {
			`storage: {type: s3, s3: {url: "s3://b?region=r&x=y", credentialsSecret: keys}}`,
			[]string{"--bucket=s3://b?region=r&x=y", "name: keys", "--database=off"}, []string{"PersistentVolumeClaim", "/archives", "Recreate"},
		},
		"SQLite": {"{}", []string{"--router-mesh=router-mesh.elsewhere:8891", "name: router-mesh"}, []string{"--database", "LODGE_DATABASE_URL"}},
		"PostgreSQL": {
			"storage: {type: emptyDir, database: {secret: db, key: uri}}", []string{`secretKeyRef: {name: "db", key: "uri"}`}, []string{"--database"},
		},
		"replicas": {
			"storage: {type: s3, s3: {url: 's3://b'}, database: {secret: db}, replicas: 3}",
			[]string{"replicas: 3", "kind: PodDisruptionBudget\nmetadata:\n  name: storagesvc"}, nil,
		},
		"values of an earlier release": {
			"storage: {type: emptyDir, database: null, replicas: null}", []string{"replicas: 1", "--database=off"}, []string{"LODGE_DATABASE_URL"},
		},
		"ingress":   {"{domain: fn.test, ingress: {enabled: true, tlsSecret: cert}}", []string{`host: "*.fn.test"`, `secretName: "cert"`, "--domain=fn.test"}, nil},
		"HTTPRoute": {"{domain: fn.test, httpRoute: {enabled: true, parentRefs: [{name: g}]}}", []string{`hostnames: ["fn.test","*.fn.test"]`}, nil},
		"console": {
			"{}", []string{"--url=http://console.lodge.localhost:8892", "--console-host=console.lodge.localhost", "- --console\n", "serviceAccountName: lodge-console"},
			[]string{"--create-tenants", "kind: ClusterRoleBinding\nmetadata:\n  name: lodge-console-create-tenants", "kind: Ingress"},
		},
		"no console": {
			"console: {enabled: false, createTenants: true, ingress: {enabled: true}}", []string{"name: lodge-console-namespaces"},
			[]string{"--console", "component: console", "name: lodge-console\n", "lodge-console-create-tenants"},
		},
		"no values for the console": {
			"console: null", []string{"--url=http://console.lodge.localhost:8892", "sizeLimit: 4Gi", "port: 6443"}, []string{"--create-tenants"},
		},
		"console that creates tenants": {
			"console: {createTenants: true, replicas: 2}",
			[]string{"--create-tenants", "kind: ClusterRoleBinding\nmetadata:\n  name: lodge-console-create-tenants", "kind: PodDisruptionBudget\nmetadata:\n  name: console"}, nil,
		},
		"console's ingress": {
			"{domain: fn.test, ingress: {className: c}, console: {url: 'https://My.myfn.test:8443/', ingress: {enabled: true, tlsSecret: cert}}}",
			[]string{"--url=https://My.myfn.test:8443\n", "--console-host=my.myfn.test\n", `host: "my.myfn.test"`, `secretName: "cert"`, `ingressClassName: "c"`}, nil,
		},
		"console's HTTPRoute": {
			"console: {url: 'https://my.test', httpRoute: {enabled: true, parentRefs: [{name: g}]}}", []string{`hostnames: ["my.test"]`}, nil,
		},
		"single sign-on": {
			`console: {oidc: {issuer: "https://id.test:5556/dex", clientID: c, existingSecret: s, groupPattern: "l:{tenant}:{role}", groups: ["cn=a, b=acme:view"], operatorGroups: [x, z]}}`,
			[]string{
				`"--oidc-issuer=https://id.test:5556/dex"`, `"--oidc-client-id=c"`, `"--oidc-group-pattern=l:{tenant}:{role}"`, `"--oidc-group=cn=a, b=acme:view"`,
				`"--oidc-operator-group=z"`, `secretKeyRef: {name: "s", key: clientSecret}`, "port: 5556",
			},
			[]string{"--oidc-scope", "--oidc-groups-claim"},
		},
		"console beside localhost": {"domain: localhost", []string{"--console-host=console.lodge.localhost"}, nil},
		"console's egress":         {"console: {egressPorts: [16443]}", []string{"port: 16443"}, []string{"port: 6443"}},
		"console's egress open":    {"console: {egressPorts: []}", nil, []string{"policyTypes: [Egress]"}},
		"monitoring":               {"monitoring: {serviceMonitor: true, labels: {release: p}}", []string{"kind: ServiceMonitor", "release: p"}, nil},
		"alerts":                   {"monitoring: {alerts: true, labels: {release: p}}", []string{"kind: PrometheusRule", "release: p", "\n  groups:", "{{ $labels.reason }}"}, nil},
		"dashboard":                {"monitoring: {dashboard: true}", []string{`grafana_dashboard: "1"`, `"uid": "lodge"`}, []string{"monitoring.coreos.com"}},
		"placement": {
			"{image: {pullSecrets: [pull]}, router: {env: [{name: A, value: b}], extraArgs: [--x]}, " +
				"pod: {labels: {team: a}, annotations: {a: b}, priorityClassName: high, nodeSelector: {pool: system}, tolerations: [{operator: Exists}]}}",
			[]string{"team: a", "priorityClassName: high", "pool: system", "operator: Exists", `name: "pull"`, `- "--x"`}, nil,
		},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			out, err := render(t, tt.values)
			if err != nil {
				t.Fatalf("%v: %s", err, out)
			}
			objects[appsv1.Deployment](t, out, "Deployment")
			for _, text := range tt.has {
				if !strings.Contains(out, text) {
					t.Errorf("the manifests lack %q", text)
				}
			}
			for _, text := range tt.lacks {
				if strings.Contains(out, text) {
					t.Errorf("the manifests have %q", text)
				}
			}
		})
	}
}

func TestBadValuesAreNamed(t *testing.T) {
	for values, want := range map[string]string{
		"router: {replica: 3}":                                  "replica",
		"namespaces: [Not_A_Name]":                              "namespaces",
		"storage: {type: s3}":                                   "storage.s3.url",
		"storage: {replicas: 2, database: {secret: db}}":        "needs storage.type=s3 and PostgreSQL",
		"storage: {replicas: 2, type: s3, s3: {url: 's3://b'}}": "needs storage.type=s3 and PostgreSQL",
		"ingress: {enabled: true}":                              "needs a domain",
		"{domain: fn.test, httpRoute: {enabled: true}}":         "parentRefs",

		"console: {url: 'https://my.test/lodge'}":                            "url",
		"console: {oidc: {operatorGroups: [a]}}":                             "needs both issuer and clientID",
		"console: {ingress: {enabled: true}}":                                "needs console.url",
		"console: {url: 'https://my.test', httpRoute: {enabled: true}}":      "parentRefs",
		"{domain: fn.test, console: {url: 'https://FN.test.'}}":              "every name below it",
		"{domain: fn.test, console: {url: 'https://a.b.fn.test'}}":           "every name below it",
		"{domain: localhost, console: {url: 'http://console.localhost'}}":    "every name below it",
		"{publicURL: 'http://a.test/x', console: {url: 'https://a.test:1'}}": "the same host",
	} {
		if out, err := render(t, values); err == nil || !strings.Contains(out, want) {
			t.Errorf("%s: got %v, %.200q; want an error with %q", values, err, out, want)
		}
	}
}

func TestPodsAreRestricted(t *testing.T) {
	evaluator, err := policy.NewEvaluator(policy.DefaultChecks(), nil)
	if err != nil {
		t.Fatal(err)
	}
	restricted := api.LevelVersion{Level: api.LevelRestricted, Version: api.LatestVersion()}
	for _, deployment := range objects[appsv1.Deployment](t, string(deploy.Install()), "Deployment") {
		pod := deployment.Spec.Template
		if result := policy.AggregateCheckResults(evaluator.EvaluatePod(restricted, &pod.ObjectMeta, &pod.Spec)); !result.Allowed {
			t.Errorf("%s: %s", deployment.Name, result.ForbiddenDetail())
		}
	}
}

// Fission's CLI forwards to the last port of the one Service with an application label.
func TestFissionCLIFindsItsPorts(t *testing.T) {
	ports := map[string][]int32{}
	for _, service := range objects[corev1.Service](t, string(deploy.Install()), "Service") {
		application, last := service.Labels["application"], service.Spec.Ports[len(service.Spec.Ports)-1]
		ports[application] = append(ports[application], last.TargetPort.IntVal)
	}
	for application, want := range map[string]int32{"fission-router": 8889, "fission-storage": 8000} {
		if got := ports[application]; len(got) != 1 || got[0] != want {
			t.Errorf("application=%s leads to ports %v, want only %d", application, got, want)
		}
	}
}
