package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/base/status"
	"lodge.dev/lodge/internal/cli/display"
	"lodge.dev/lodge/internal/client/cluster"
	"lodge.dev/lodge/internal/model/membership"
)

func tenantCommand(k *kubeFlags) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "tenant",
		Aliases: []string{"tenants"},
		Short:   "Add, list, suspend and remove tenants",
		Long:    "A tenant is a namespace with the label fission.io/managed=true. These commands change the Namespace, and nothing else.",
		Example: `  lodge tenant add acme --plan free
  lodge tenant list`,
		// Without a body, cobra answers an unknown subcommand with help and success.
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(
		tenantAddCommand(k), tenantListCommand(k), tenantDescribeCommand(k),
		changeCommand(k, "suspend", "Stop a tenant's calls, triggers and pods, and keep its objects", (*tenantChange).suspend),
		changeCommand(k, "resume", "Serve a suspended tenant again", (*tenantChange).resume),
		changeCommand(k, "remove", "Remove a tenant's label, and keep its namespace and objects", (*tenantChange).remove),
	)
	return cmd
}

// tenantChange is a change to one Namespace, and the wait for Lodge to follow it.
type tenantChange struct {
	*cluster.Cluster
	name string
	wait bool
	// reserved is why the namespace can never be a tenant, if that is so.
	reserved *problem.Problem
}

// changeCommand makes a command of a change, which returns what to say about the tenant afterwards.
func changeCommand(k *kubeFlags, verb, short string, change func(*tenantChange, context.Context) (string, error)) *cobra.Command {
	var (
		t       tenantChange
		timeout time.Duration
		home    string
	)
	cmd := &cobra.Command{
		Use:               verb + " NAME",
		Short:             short,
		Example:           "  lodge tenant " + verb + " acme",
		Args:              exactly("NAME"),
		ValidArgsFunction: k.completeTenants,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if t.name = args[0]; len(validation.IsDNS1123Label(t.name)) > 0 {
				return fmt.Errorf("the name %q must be at most 63 lower-case letters, digits and hyphens", t.name)
			}
			if t.Cluster, _, err = k.connect(); err != nil {
				return err
			}
			ctx, cancel := context.WithTimeout(cmd.Context(), timeout)
			defer cancel()
			t.reserved = membership.Rules{Home: cluster.Home(ctx, t.Cluster, home)}.Reserved(t.name)
			outcome, err := change(&t, ctx)
			if err != nil {
				return err
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), display.Line("tenant/"+t.name+" "+outcome))
			return err
		},
	}
	cmd.Flags().BoolVar(&t.wait, "wait", true, "wait until Lodge has acted on the change")
	cmd.Flags().DurationVar(&timeout, "timeout", time.Minute, "longest wait")
	k.lodgeNamespace(cmd, &home)
	return cmd
}

func tenantAddCommand(k *kubeFlags) *cobra.Command {
	var (
		plan           string
		hosts, dropped []string
	)
	cmd := changeCommand(k, "add", "Create or label a namespace, and wait until it serves", func(t *tenantChange, ctx context.Context) (string, error) {
		return t.add(ctx, plan, hosts, dropped)
	})
	cmd.Example += "\n  lodge tenant add acme --plan paid --host api.acme.example"
	cmd.Flags().StringVar(&plan, "plan", "", "TenantPlan (default the one that it has, else the install's)")
	cmd.Flags().StringSliceVar(&hosts, "host", nil, "custom domains to add to those that it has")
	cmd.Flags().StringSliceVar(&dropped, "remove-host", nil, "custom domains to take away")
	_ = cmd.RegisterFlagCompletionFunc("plan", k.completePlans)
	return cmd
}

func (t *tenantChange) add(ctx context.Context, plan string, hosts, dropped []string) (string, error) {
	if t.reserved != nil {
		return "", t.reserved
	}
	if err := t.checkTerms(ctx, plan, hosts); err != nil {
		return "", err
	}
	ns := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: t.name}}
	if _, err := controllerutil.CreateOrPatch(ctx, t, ns, func() error {
		if ns.DeletionTimestamp != nil {
			return fmt.Errorf("namespace %q is being deleted", t.name)
		}
		metav1.SetMetaDataLabel(&ns.ObjectMeta, fissionv1.LabelNamespaceManaged, "true")
		if plan != "" {
			metav1.SetMetaDataAnnotation(&ns.ObjectMeta, lodgev1.AnnotationPlan, plan)
		}
		if len(hosts)+len(dropped) > 0 {
			member, _ := (membership.Rules{}).Of(ns)
			kept := sets.New(member.CustomHosts...).Insert(lowered(hosts)...).Delete(lowered(dropped)...)
			metav1.SetMetaDataAnnotation(&ns.ObjectMeta, lodgev1.AnnotationHosts, strings.Join(sets.List(kept), ","))
		}
		return nil
	}); err != nil {
		return "", err
	}
	if member, _ := (membership.Rules{}).Of(ns); member.Suspended {
		return "labelled, but it is suspended; to serve it, run: lodge tenant resume " + t.name, nil
	}
	if !t.wait {
		return "labelled", nil
	}
	tenant, err := t.AwaitTenantThat(ctx, t.name, func(tenant *lodgev1.Tenant) bool {
		onPlan := plan == "" || tenant.Status.Plan == plan
		return status.Ready(tenant).Status == metav1.ConditionTrue && onPlan
	})
	if err != nil || tenant.Status.URL == "" {
		return "is ready", err
	}
	return "is ready at " + tenant.Status.URL, nil
}

// checkTerms catches a mistyped plan, which would quietly give the default one.
func (t *tenantChange) checkTerms(ctx context.Context, plan string, hosts []string) error {
	for _, host := range lowered(hosts) {
		if len(validation.IsDNS1123Subdomain(host)) > 0 {
			return fmt.Errorf("host %q must be a DNS name, without a scheme or a port", host)
		}
	}
	var plans lodgev1.TenantPlanList
	switch err := t.List(ctx, &plans); {
	case meta.IsNoMatchError(err):
		return cluster.ErrNotInstalled
	case plan == "", apierrors.IsForbidden(err):
		return nil
	case err != nil:
		return err
	}
	var names []string
	for _, item := range plans.Items {
		if item.Name == plan {
			return nil
		}
		names = append(names, item.Name)
	}
	return fmt.Errorf("there is no TenantPlan %q; there are: [%s]", plan, strings.Join(names, ", "))
}

func lowered(hosts []string) (lower []string) {
	for _, host := range hosts {
		lower = append(lower, strings.ToLower(strings.TrimSpace(host)))
	}
	return lower
}

func (t *tenantChange) suspend(ctx context.Context) (string, error) {
	if t.reserved != nil {
		return "", t.reserved
	}
	if err := t.patch(ctx, nil, map[string]any{lodgev1.Suspended: "true"}); err != nil || !t.wait {
		return "suspended", err
	}
	_, err := t.AwaitTenantThat(ctx, t.name, func(tenant *lodgev1.Tenant) bool {
		return status.Ready(tenant).Reason == lodgev1.ReasonSuspended
	})
	return "suspended", err
}

func (t *tenantChange) resume(ctx context.Context) (string, error) {
	if t.reserved != nil {
		return "", t.reserved
	}
	lifted := map[string]any{lodgev1.Suspended: nil}
	if err := t.patch(ctx, lifted, lifted); err != nil || !t.wait {
		return "resumed", err
	}
	_, err := t.AwaitTenant(ctx, t.name)
	return "resumed", err
}

// remove waits until offboarding has begun. Its end depends on the calls that still run.
func (t *tenantChange) remove(ctx context.Context) (string, error) {
	const outcome = "removed; its namespace and objects are kept"
	labels := map[string]any{fissionv1.LabelNamespaceManaged: nil, fissionv1.LabelNamespaceEnabled: nil}
	if err := t.patch(ctx, labels, nil); err != nil || !t.wait {
		return outcome, err
	}
	return outcome, cluster.Await(ctx, func(ctx context.Context) error {
		tenant := &lodgev1.Tenant{ObjectMeta: metav1.ObjectMeta{Namespace: t.name, Name: t.name}}
		switch err := t.Refresh(ctx, tenant); {
		case apierrors.IsNotFound(err), err == nil && status.Ready(tenant).Reason == lodgev1.ReasonNotATenant:
			return nil
		case err != nil:
			return err
		case tenant.Status.Source == lodgev1.SourceInstall:
			return fmt.Errorf("namespace %q has no label now, but stays a tenant because the install names it; take it out of the chart's value namespaces", t.name)
		default:
			return cluster.Pending("the label is gone, but the executor has not acted on that; see: lodge doctor")
		}
	})
}

// patch changes the Namespace of a tenant. A nil value removes its key.
func (t *tenantChange) patch(ctx context.Context, labels, annotations map[string]any) error {
	var ns corev1.Namespace
	if err := t.Get(ctx, client.ObjectKey{Name: t.name}, &ns); err != nil {
		return err
	}
	// Only its Tenant tells that the install names a namespace.
	if !membership.Labelled(&ns) {
		if _, err := t.Tenant(ctx, t.name); err != nil {
			return err
		}
	}
	var patch struct {
		Metadata struct {
			Labels      map[string]any `json:"labels,omitempty"`
			Annotations map[string]any `json:"annotations,omitempty"`
		} `json:"metadata"`
	}
	patch.Metadata.Labels, patch.Metadata.Annotations = labels, annotations
	body, err := json.Marshal(patch)
	if err != nil {
		return err
	}
	return t.Patch(ctx, &ns, client.RawPatch(types.MergePatchType, body))
}
