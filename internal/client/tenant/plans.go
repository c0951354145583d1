package tenant

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"golang.org/x/sync/errgroup"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/client/cluster"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/protocol/manage"
)

const (
	// maxPlanFile has room for a whole rendered chart.
	maxPlanFile = 16 << 20
	triedAtOnce = 8

	executorName    = "executor"
	flagDefaultPlan = "--default-plan"
)

// Trial is what a changed plan would do to each of its tenants.
type Trial struct {
	Plan    string    `json:"plan"`
	Tenants []Outcome `json:"tenants"`
}

// Outcome is one tenant's part of a [Trial].
type Outcome struct {
	Tenant  string          `json:"tenant"`
	Effects []manage.Effect `json:"effects,omitempty"`
}

// Proposal is what a file would change of the install's plans.
type Proposal struct {
	Plans []*lodgev1.TenantPlan
	// DefaultPlan is set if the file has the executor's Deployment, as a rendered chart does.
	DefaultPlan string
}

// ReadPlans returns the TenantPlans among a file's documents. A field that a plan does not have is an error.
func ReadPlans(file io.Reader) (*Proposal, error) {
	text, err := io.ReadAll(io.LimitReader(file, maxPlanFile+1))
	if err != nil {
		return nil, err
	}
	if len(text) > maxPlanFile {
		return nil, fmt.Errorf("it is larger than %d MiB", maxPlanFile>>20)
	}
	if bytes.ContainsRune(text, 0) {
		return nil, errors.New("it is not UTF-8 text; save it as that")
	}
	proposal := &Proposal{}
	documents := utilyaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(bytes.TrimPrefix(text, []byte("\ufeff")))))
	for n := 1; ; n++ {
		document, err := documents.Read()
		if errors.Is(err, io.EOF) {
			break
		}
		var kind metav1.TypeMeta
		if err == nil {
			err = yaml.Unmarshal(document, &kind)
		}
		plan := &lodgev1.TenantPlan{}
		switch {
		case err != nil:
		case kind.Kind == "List":
			err = errors.New("it is a List; give each TenantPlan as a document of its own")
		case kind.Kind == "TenantPlan":
			proposal.Plans, err = append(proposal.Plans, plan), yaml.UnmarshalStrict(document, plan)
		case kind.Kind == "Deployment":
			var server appsv1.Deployment
			if err = yaml.Unmarshal(document, &server); server.Name == executorName {
				proposal.DefaultPlan = cluster.Argument(&server, flagDefaultPlan)
			}
		}
		if err != nil {
			return nil, fmt.Errorf("document %d: %w", n, err)
		}
	}
	if len(proposal.Plans) == 0 {
		return nil, errors.New("it has no object of the kind TenantPlan; for a chart's values, give the output of helm template")
	}
	return proposal, nil
}

// TryPlans says what storing the plans would do to their tenants, and changes nothing. Home is Lodge's namespace.
func TryPlans(ctx context.Context, c *cluster.Cluster, home string, proposal *Proposal) ([]Trial, error) {
	plans := proposal.Plans
	for _, plan := range plans {
		// The API server validates a plan before it finds that the name is taken.
		candidate := &lodgev1.TenantPlan{ObjectMeta: metav1.ObjectMeta{Name: plan.Name}, Spec: plan.Spec}
		if err := c.Create(ctx, candidate, client.DryRunAll); client.IgnoreAlreadyExists(err) != nil {
			return nil, err
		}
	}
	members, err := tenantsByPlan(ctx, c, home, proposal)
	if err != nil {
		return nil, err
	}
	trials := make([]Trial, len(plans))
	trying, ctx := errgroup.WithContext(ctx)
	trying.SetLimit(triedAtOnce)
	for i, plan := range plans {
		trials[i] = Trial{Plan: plan.Name, Tenants: make([]Outcome, len(members[plan.Name]))}
		for j, name := range members[plan.Name] {
			trying.Go(func() error {
				effects, err := Client{Cluster: c, Name: name}.Try(ctx, membership.PlanOf(plan))
				trials[i].Tenants[j] = Outcome{name, effects}
				return err
			})
		}
	}
	return trials, trying.Wait()
}

// tenantsByPlan returns whom each plan would apply to, once the proposal is in effect.
func tenantsByPlan(ctx context.Context, c *cluster.Cluster, home string, proposal *Proposal) (map[string][]string, error) {
	var (
		namespaces corev1.NamespaceList
		reports    lodgev1.TenantList
		executor   appsv1.Deployment
	)
	// Where the servers run outside the cluster there is no Deployment, and the default plan has its usual name.
	err := client.IgnoreNotFound(c.Get(ctx, client.ObjectKey{Namespace: home, Name: executorName}, &executor))
	if err := errors.Join(err, c.List(ctx, &namespaces), c.List(ctx, &reports)); err != nil {
		return nil, err
	}
	rules := membership.Rules{Home: home, DefaultPlan: cmp.Or(cluster.Argument(&executor, flagDefaultPlan), "default")}
	return proposal.members(rules, namespaces.Items, reports.Items), nil
}

// members sorts tenants by the plan that they would be on. The rules are today's.
func (p *Proposal) members(rules membership.Rules, namespaces []corev1.Namespace, reports []lodgev1.Tenant) map[string][]string {
	rules.DefaultPlan = cmp.Or(p.DefaultPlan, rules.DefaultPlan)
	inEffect := map[string]string{}
	for _, report := range reports {
		inEffect[report.Namespace] = report.Status.Plan
		if report.Status.Source == lodgev1.SourceInstall {
			rules.Installed = append(rules.Installed, report.Namespace)
		}
	}
	members := map[string][]string{}
	for i := range namespaces {
		member, isTenant := rules.Of(&namespaces[i])
		current, reported := inEffect[member.Name]
		if !isTenant || !reported {
			continue
		}
		plan := member.PlanName
		exists := current == plan || slices.ContainsFunc(p.Plans, func(added *lodgev1.TenantPlan) bool { return added.Name == plan })
		if !exists {
			plan = rules.DefaultPlan
		}
		members[plan] = append(members[plan], member.Name)
	}
	return members
}
