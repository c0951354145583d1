package cli

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/client/remote"
	"lodge.dev/lodge/internal/protocol/manage"
)

const completionTimeout = 3 * time.Second

func (k *kubeFlags) completeContexts(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	config, _ := k.loader().RawConfig() // a kubeconfig that does not load offers nothing
	return slices.Sorted(maps.Keys(config.Contexts)), cobra.ShellCompDirectiveNoFileComp
}

func (k *kubeFlags) completeTenants(cmd *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	return k.complete(cmd.Context(), &lodgev1.TenantList{}, true, func(ctx context.Context, api *remote.Session) []string {
		names := api.Tenants()
		if api.Who.Operator {
			page, _ := manage.Call(ctx, api.Client, manage.ListTenants{Search: typed, Paging: manage.Paging{Limit: manage.MaxPageItems}})
			for _, tenant := range page.Items {
				names = append(names, tenant.Name)
			}
		}
		return names
	})
}

func (k *kubeFlags) completePlans(cmd *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
	return k.names(cmd.Context(), &lodgev1.TenantPlanList{}, true), cobra.ShellCompDirectiveNoFileComp
}

func (k *kubeFlags) completeFunctions(cmd *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
	return k.complete(cmd.Context(), &fissionv1.FunctionList{}, false, func(ctx context.Context, api *remote.Session) (names []string) {
		for _, fn := range functionsOf(ctx, api) {
			names = append(names, fn.Name)
		}
		return names
	})
}

func (k *kubeFlags) completeEnvironments(cmd *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
	return k.complete(cmd.Context(), &fissionv1.EnvironmentList{}, false, func(ctx context.Context, api *remote.Session) (names []string) {
		for _, fn := range functionsOf(ctx, api) {
			if fn.Runtime != "" && !slices.Contains(names, fn.Runtime) {
				names = append(names, fn.Runtime)
			}
		}
		return names
	})
}

// functionsOf returns none if they cannot be read.
func functionsOf(ctx context.Context, api *remote.Session) []manage.Function {
	functions, _ := remote.Tenant{Client: api.Client, InTenant: manage.InTenant{Tenant: api.Tenant}}.Functions(ctx)
	return functions
}

// complete offers the names in a list, or with a token those that ask finds.
func (k *kubeFlags) complete(
	ctx context.Context, list client.ObjectList, everywhere bool, ask func(context.Context, *remote.Session) []string,
) ([]string, cobra.ShellCompDirective) {
	ctx, cancel := context.WithTimeout(ctx, completionTimeout)
	defer cancel()
	switch api, err := k.remote(ctx); {
	case err != nil:
		return nil, cobra.ShellCompDirectiveNoFileComp
	case api != nil:
		return ask(ctx, api), cobra.ShellCompDirectiveNoFileComp
	}
	return k.names(ctx, list, everywhere), cobra.ShellCompDirectiveNoFileComp
}

// names returns the names in a list, or none if it cannot be read.
func (k *kubeFlags) names(ctx context.Context, list client.ObjectList, everywhere bool) []string {
	ctx, cancel := context.WithTimeout(ctx, completionTimeout)
	defer cancel()
	c, namespace, err := k.connect()
	if everywhere {
		namespace = ""
	}
	if err != nil || c.List(ctx, list, client.InNamespace(namespace)) != nil {
		return nil
	}
	var names []string
	_ = meta.EachListItem(list, func(item runtime.Object) error {
		if obj, ok := item.(client.Object); ok {
			names = append(names, obj.GetName())
		}
		return nil
	})
	return names
}
