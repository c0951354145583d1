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
)

const completionTimeout = 3 * time.Second

func (k *kubeFlags) completeContexts(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	config, _ := k.loader().RawConfig() // a kubeconfig that does not load offers nothing
	return slices.Sorted(maps.Keys(config.Contexts)), cobra.ShellCompDirectiveNoFileComp
}

func (k *kubeFlags) completeTenants(cmd *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
	return k.names(cmd.Context(), &lodgev1.TenantList{}, true), cobra.ShellCompDirectiveNoFileComp
}

func (k *kubeFlags) completePlans(cmd *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
	return k.names(cmd.Context(), &lodgev1.TenantPlanList{}, true), cobra.ShellCompDirectiveNoFileComp
}

func (k *kubeFlags) completeFunctions(cmd *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
	return k.names(cmd.Context(), &fissionv1.FunctionList{}, false), cobra.ShellCompDirectiveNoFileComp
}

func (k *kubeFlags) completeEnvironments(cmd *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
	return k.names(cmd.Context(), &fissionv1.EnvironmentList{}, false), cobra.ShellCompDirectiveNoFileComp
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
