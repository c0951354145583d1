package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/duration"

	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/cli/display"
	"lodge.dev/lodge/internal/client/remote"
	"lodge.dev/lodge/internal/protocol/manage"
)

func (t *tenantChange) in() manage.InTenant { return manage.InTenant{Tenant: t.Name} }

// addWithToken creates a tenant, or gives one that exists the plan. It makes no token, since it prints none.
func (t *tenantChange) addWithToken(ctx context.Context, plan string) (string, error) {
	found, err := manage.Call(ctx, t.api.Client, &manage.GetTenant{InTenant: t.in()})
	switch p := problem.As(err); {
	case p != nil && p.Status == http.StatusNotFound, !t.api.Who.Operator:
		var made manage.SignedUp
		made, err = manage.Call(ctx, t.api.Client, &manage.CreateTenant{Body: manage.TenantSpec{Name: t.Name, Plan: plan, WithoutToken: true}})
		found = made.Tenant
	case err == nil && plan != "":
		var changed manage.PlanChange
		changed, err = manage.Call(ctx, t.api.Client, &manage.SetPlan{InTenant: t.in(), Body: manage.PlanChoice{Plan: plan}})
		found = changed.Tenant
	}
	if err == nil && found.State.Health == manage.Suspended {
		return "exists, but it is suspended; to serve it, run: lodge tenant resume " + t.Name, nil
	}
	return readyAt(found.URL), serving(found, err)
}

// serving turns an answer in which the tenant is not ready into an error.
func serving(tenant manage.Tenant, err error) error {
	if err != nil || tenant.State.Health == manage.Ready {
		return err
	}
	return fmt.Errorf("tenant %q is %s: %s", tenant.Name, tenant.State.Health, tenant.State.Message)
}

func listTenantsWithToken(cmd *cobra.Command, api *remote.Session, output *format) error {
	tenants, err := visibleTenants(cmd.Context(), api)
	out := cmd.OutOrStdout()
	switch {
	case err != nil:
		return err
	case output.structured():
		return output.write(out, manage.Page[manage.Tenant]{Items: tenants})
	case output.name == formatName:
		for _, tenant := range tenants {
			fmt.Fprintln(out, display.Line("tenant.lodge.dev/"+tenant.Name))
		}
		return nil
	case len(tenants) == 0:
		fmt.Fprintln(cmd.ErrOrStderr(), noTenants)
		return nil
	}
	rows := [][]string{{"NAME", "STATE", "PLAN", "FUNCTIONS", "BROKEN", "AGE", "HOSTS", "MESSAGE"}}
	for _, tenant := range tenants {
		rows = append(rows, []string{
			tenant.Name, string(tenant.State.Health), tenant.Plan, strconv.Itoa(tenant.Functions), strconv.Itoa(tenant.BrokenFunctions),
			duration.HumanDuration(time.Since(tenant.CreatedAt)), strings.Join(tenant.Hosts, ","), tenant.State.Message,
		})
	}
	return display.Table(out, narrowed(rows, output.name == formatWide))
}

// visibleTenants returns all tenants for the operator, and for anyone else their own.
func visibleTenants(ctx context.Context, api *remote.Session) ([]manage.Tenant, error) {
	if api.Who.Operator {
		return manage.All[manage.Tenant](ctx, api.Client, &manage.ListTenants{Paging: manage.Paging{Limit: 500}})
	}
	tenants := []manage.Tenant{}
	for _, grant := range api.Who.Grants {
		tenant, err := manage.Call(ctx, api.Client, &manage.GetTenant{InTenant: manage.InTenant{Tenant: grant.Tenant}})
		if err != nil {
			return nil, err
		}
		tenants = append(tenants, tenant)
	}
	return tenants, nil
}

func describeWithToken(ctx context.Context, w io.Writer, api *remote.Session, args []string) error {
	in := manage.InTenant{Tenant: api.Tenant}
	if len(args) > 0 {
		in.Tenant = args[0]
	}
	if in.Tenant == "" {
		return errors.New("name the tenant: lodge tenant describe NAME")
	}
	tenant, err := manage.Call(ctx, api.Client, &manage.GetTenant{InTenant: in})
	if err != nil {
		return err
	}
	limits, err := manage.Call(ctx, api.Client, &manage.GetLimits{InTenant: in})
	if err != nil {
		return err
	}
	rows := [][]string{
		{"Name:", tenant.Name},
		{"State:", strings.TrimSuffix(string(tenant.State.Health)+": "+tenant.State.Message, ": ")},
		{"Plan:", tenant.Plan},
		{"URL:", tenant.URL},
		{"Hosts:", strings.Join(tenant.Hosts, ", ")},
		{"Age:", duration.HumanDuration(time.Since(tenant.CreatedAt))},
	}
	if first := tenant.FirstBroken; first != nil {
		rows = append(rows, []string{"Broken:", fmt.Sprintf("%d of %d functions, first %s (%s)", tenant.BrokenFunctions, tenant.Functions, first.Function, first.Reason)})
	}
	if err := display.Table(w, rows); err != nil {
		return err
	}
	fmt.Fprintln(w)
	return limitsTable(w, limits.Limits)
}
