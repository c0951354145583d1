package tenant

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/model/membership"
)

func decode[T any](t *testing.T, text string) (value T) {
	t.Helper()
	if err := yaml.UnmarshalStrict([]byte(text), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

func fill[T any](t *testing.T, into *T, text string) { *into = decode[T](t, text) }

func TestEffects(t *testing.T) {
	has := holdings{runtimes: map[string]lodgev1.RuntimeImages{"node": {Image: "ours/node:2"}}}
	fill(t, &has.environments, `[
  {metadata: {name: node, annotations: {lodge.dev/runtime: node}}, spec: {version: 3, runtime: {image: "stale/node:1"}}},
  {metadata: {name: root}, spec: {version: 3, runtime: {image: "theirs/sh:1", container: {name: "", securityContext: {runAsUser: 0}}}}}]`)
	fill(t, &has.functions, `[
  {metadata: {name: young, creationTimestamp: "2026-03-01T00:00:00Z"}, spec: {environment: {name: root}}},
  {metadata: {name: old, creationTimestamp: "2026-01-01T00:00:00Z"}, spec: {environment: {name: node}, functionTimeout: 600}},
  {metadata: {name: big, creationTimestamp: "2026-02-01T00:00:00Z"}, spec: {environment: {name: node}, resources: {limits: {memory: 1Gi}},
    InvokeStrategy: {ExecutionStrategy: {ExecutorType: newdeploy, MinScale: 3, MaxScale: 3}}}}]`)
	fill(t, &has.timers, `[{metadata: {name: nightly}}]`)
	fill(t, &has.queues, `[{metadata: {name: orders}, spec: {messageQueueType: nats-jetstream}}]`)

	for name, tt := range map[string]struct {
		from, to string
		stops    []string
		note     string
	}{
		"the same terms":      {"{}", "{}", nil, ""},
		"larger terms":        {"{limits: {functions: 1}, egress: Closed}", "{}", nil, ""},
		"the youngest goes":   {"{}", "limits: {functions: 2}", []string{"Function young LimitExceeded"}, "functions falls from 1000 to 2"},
		"refused already":     {"limits: {functions: 2}", "limits: {functions: 1}", []string{"Function big LimitExceeded"}, "falls from 2 to 1"},
		"no timers":           {"{}", "limits: {timers: 0}", []string{"TimeTrigger nightly LimitExceeded"}, "timers"},
		"no calls":            {"{}", "limits: {callsInFlight: 0}", []string{"  LimitExceeded"}, "callsInFlight"},
		"one pod":             {"{}", "limits: {pods: 1}", []string{"MessageQueueTrigger orders LimitExceeded"}, "MinScale adds up to 3"},
		"the catalogue's too": {"{}", "allowedImages: [ours/*]", []string{"Environment root ImageNotAllowed", "Function young ImageNotAllowed"}, "replaced"},
		"restricted":          {"{}", "podSecurity: restricted", []string{"Environment root InvalidPodSpec", "Function young InvalidPodSpec"}, "needs root"},
		"smaller containers":  {"{}", "resources: {max: {memory: 512Mi}}", []string{"Function big PodRefused"}, "no limit on memory gets 512Mi"},
		"a smaller total":     {"{}", "resources: {total: {limits.memory: 900Mi}}", []string{"Function big QuotaExceeded"}, "becomes 900Mi"},
		"egress":              {"egress: External", "egress: Closed", nil, "orders: it stops if its broker is on the internet"},
		"shorter calls":       {"{}", "limits: {timeoutSeconds: 120}", nil, "old: its calls are ended after 2m0s"},
	} {
		t.Run(name, func(t *testing.T) {
			plan := func(spec string) membership.Plan {
				return membership.PlanOf(&lodgev1.TenantPlan{Spec: decode[lodgev1.TenantPlanSpec](t, spec)})
			}
			var stops []string
			var notes string
			for _, effect := range effects(has, plan(tt.from), plan(tt.to)) {
				if effect.Stops {
					stops = append(stops, effect.Kind+" "+effect.Name+" "+effect.Reason)
				} else {
					notes += fmt.Sprintf("%s: %s\n", effect.Name, effect.Message)
				}
			}
			if diff := cmp.Diff(tt.stops, stops); diff != "" {
				t.Errorf("what stops (-want +got):\n%s", diff)
			}
			if !strings.Contains(notes, tt.note) || (tt.note == "") != (notes == "") {
				t.Errorf("want %q among the notes:\n%s", tt.note, notes)
			}
		})
	}
}

func TestEffectsOnFunctionsOnAnEarlierImage(t *testing.T) {
	has := holdings{runtimes: map[string]lodgev1.RuntimeImages{"node": {Image: "node:2"}}}
	fill(t, &has.environments, `[{metadata: {name: node, annotations: {lodge.dev/runtime: node}}, spec: {version: 3}}]`)
	fill(t, &has.functions, `[
  {metadata: {name: moved}, spec: {environment: {name: node}}, status: {runtime: {name: node, image: "node:2"}}},
  {metadata: {name: idle}, spec: {environment: {name: node}}, status: {runtime: {name: node, image: "node:1"}}},
  {metadata: {name: held}, spec: {environment: {name: node}}, status: {runtime: {name: node, image: "node:1"}, conditions: [{type: RuntimeCurrent}]}}]`)
	for allowed, want := range map[string]string{"node:*": "", "node:2": "held", "node:1": "node moved"} {
		var stops []string
		to := membership.PlanOf(&lodgev1.TenantPlan{Spec: lodgev1.TenantPlanSpec{AllowedImages: []string{allowed}}})
		for _, effect := range effects(has, membership.PlanOf(nil), to) {
			if effect.Stops {
				stops = append(stops, effect.Name)
			}
		}
		if got := strings.Join(stops, " "); got != want {
			t.Errorf("allowing only %s stops %q, want %q", allowed, got, want)
		}
	}
}

func TestReadPlans(t *testing.T) {
	const plan = "apiVersion: lodge.dev/v1\nkind: TenantPlan\nmetadata: {name: free}\nspec: {limits: {pods: 3}}\n"
	for name, tt := range map[string]struct{ text, fault string }{
		"plain":          {plan, ""},
		"from Windows":   {"\ufeff" + strings.ReplaceAll("---\n"+plan+"---\nkind: Secret\n", "\n", "\r\n"), ""},
		"among others":   {"# a comment\n---\nkind: Service\n---\n" + plan, ""},
		"a mistyped key": {strings.Replace(plan, "pods", "pod", 1), `unknown field "pod"`},
		"chart values":   {"plans: {free: {}}", "helm template"},
		"UTF-16":         {"\xff\xfek\x00", "UTF-8"},
		"not YAML":       {plan + "---\n{", "document 2"},
	} {
		t.Run(name, func(t *testing.T) {
			proposal, err := ReadPlans(strings.NewReader(tt.text))
			if tt.fault != "" {
				if err == nil || !strings.Contains(err.Error(), tt.fault) {
					t.Errorf("got %v, want an error with %q", err, tt.fault)
				}
			} else if err != nil || len(proposal.Plans) != 1 || *proposal.Plans[0].Spec.Limits.Pods != 3 {
				t.Errorf("got %v, %v", proposal, err)
			}
		})
	}
}

func TestAChartsNewDefaultPlanIsTriedOnThoseWhoNameNone(t *testing.T) {
	const plan = "{kind: TenantPlan, metadata: {name: free}}\n---\n"
	const executor = "{kind: Deployment, metadata: {name: executor}, spec: {template: {spec: {containers: [{args: [--default-plan=free]}]}}}}"
	namespaces := decode[[]corev1.Namespace](t, `[
  {metadata: {name: plain, labels: {fission.io/managed: "true"}}},
  {metadata: {name: paying, labels: {fission.io/managed: "true"}, annotations: {lodge.dev/plan: paid}}}]`)
	reports := decode[[]lodgev1.Tenant](t, `[{metadata: {namespace: plain}}, {metadata: {namespace: paying}, status: {plan: paid}}]`)
	for file, want := range map[string]string{plan: "", plan + executor: "plain"} {
		proposal, err := ReadPlans(strings.NewReader(file))
		if err != nil {
			t.Fatal(err)
		}
		if got := proposal.members(membership.Rules{DefaultPlan: "default"}, namespaces, reports)["free"]; strings.Join(got, " ") != want {
			t.Errorf("with %q, the plan is tried on %q, want %q", file, got, want)
		}
	}
}
