package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"lodge.dev/lodge/internal/client/courier"
	"lodge.dev/lodge/internal/client/deploy"
	"lodge.dev/lodge/internal/client/project"
)

type functionDeployer interface {
	Run(context.Context, deploy.Request) (deploy.Result, error)
	DryRun(context.Context, deploy.Request) ([]deploy.Change, error)
}

type projectDeployer interface {
	Run(context.Context, *project.Plan) ([]project.Outcome, error)
	DryRun(context.Context, *project.Plan) (project.Preview, error)
}

// deployTarget is a tenant, and the way to it: through the API if there is one, and else straight to the cluster.
type deployTarget struct {
	tenant string
	api    *courier.Courier
	direct deploy.Deployer
}

// deployTarget completes direct, which has what the flags say. The tenant is the credential's own if it is empty.
func (k *kubeFlags) deployTarget(cmd *cobra.Command, direct deploy.Deployer, output format, tenant string) (deployTarget, error) {
	api, err := k.session(cmd)
	if err != nil {
		return deployTarget{}, err
	}
	if api != nil {
		api.Tenant = cmp.Or(tenant, api.Tenant)
		in, err := api.In()
		return deployTarget{tenant: in.Tenant, api: &courier.Courier{API: api.Client, Timeout: direct.Timeout, Manifests: output.structured()}}, err
	}
	c, namespace, err := k.connect()
	direct.Cluster, direct.RouterURL = c, k.address("FISSION_ROUTER_URL")
	return deployTarget{tenant: cmp.Or(tenant, namespace), direct: direct}, err
}

func (t deployTarget) function(report func(deploy.Event)) functionDeployer {
	if t.api != nil {
		return courier.Function{Courier: *t.api, Report: report}
	}
	t.direct.Report = report
	return t.direct
}

func (t deployTarget) project(prune, force bool, progress func(string, deploy.Event)) projectDeployer {
	if t.api != nil {
		return courier.Project{Courier: *t.api, Prune: prune, Force: force, Progress: progress}
	}
	return project.Deployer{Deployer: t.direct, Prune: prune, Force: force, Progress: progress}
}
