package doctor

import (
	"context"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"lodge.dev/lodge/internal/model/rights"
)

const console = "console"

// consoleInstall has what the install is known to ask for. The console is optional, and so is its right to create tenants.
type consoleInstall struct{ enabled, createsTenants bool }

// consoleComponent examines the console, if the executor has been told of one.
func (e *exam) consoleComponent(ctx context.Context, deployments []appsv1.Deployment) {
	if e.console.enabled = hasArgument(deployments, executor, "--console"); !e.console.enabled {
		return
	}
	e.console.createsTenants = hasArgument(deployments, console, "--create-tenants")
	e.component(ctx, console, deployments)
}

// consoleLacks reports whether a cluster-wide role is one of the console's that this install leaves out.
func (e *exam) consoleLacks(ctx context.Context, role rights.Role) bool {
	switch {
	case role.Name == rights.ConsoleCreatorRole:
		return !e.console.createsTenants
	case role.Component != rights.Console || e.console.enabled:
		return false
	default:
		// Where the servers run outside the cluster, only the account tells.
		return e.client.Get(ctx, client.ObjectKey{Namespace: e.LodgeNamespace, Name: string(rights.Console)}, &corev1.ServiceAccount{}) != nil
	}
}

func hasArgument(deployments []appsv1.Deployment, name, argument string) bool {
	return slices.ContainsFunc(deployments, func(d appsv1.Deployment) bool {
		return d.Name == name && slices.ContainsFunc(d.Spec.Template.Spec.Containers, func(c corev1.Container) bool {
			return slices.Contains(c.Args, argument)
		})
	})
}
