package cli

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"lodge.dev/lodge/internal/client/domain"
	"lodge.dev/lodge/internal/protocol/manage"
)

// domainSource is a tenant's domains, through the management API or a kubeconfig.
type domainSource interface {
	List(ctx context.Context) ([]manage.Domain, error)
	Get(ctx context.Context, host string) (manage.Domain, error)
	Add(ctx context.Context, host string) (manage.Domain, error)
	Remove(ctx context.Context, host string) error
}

func (k *kubeFlags) domains(ctx context.Context) (domainSource, error) {
	api, err := k.remote(ctx)
	if err != nil {
		return nil, err
	}
	if api != nil {
		in, err := api.In()
		return remoteDomains{api.Client, in}, err
	}
	c, namespace, err := k.connect()
	return clusterDomains{domain.Client{Cluster: c, Tenant: namespace}}, err
}

type remoteDomains struct {
	api manage.Client
	in  manage.InTenant
}

func (d remoteDomains) List(ctx context.Context) ([]manage.Domain, error) {
	return manage.All(ctx, d.api, &manage.ListDomains{InTenant: d.in})
}

func (d remoteDomains) Get(ctx context.Context, host string) (manage.Domain, error) {
	return manage.Call(ctx, d.api, manage.GetDomain{InTenant: d.in, Host: host})
}

func (d remoteDomains) Add(ctx context.Context, host string) (manage.Domain, error) {
	return manage.Call(ctx, d.api, manage.AddDomain{InTenant: d.in, Body: manage.DomainSpec{Host: host}})
}

func (d remoteDomains) Remove(ctx context.Context, host string) error {
	_, err := manage.Call(ctx, d.api, manage.DeleteDomain{InTenant: d.in, Host: host})
	return err
}

type clusterDomains struct{ domain.Client }

func (d clusterDomains) Add(ctx context.Context, host string) (manage.Domain, error) {
	report, err := d.Cluster.Tenant(ctx, d.Tenant)
	if err != nil {
		return manage.Domain{}, err
	}
	plan, err := d.Cluster.Plan(ctx, report)
	if err != nil {
		return manage.Domain{}, needsToken(err)
	}
	added, err := d.Client.Add(ctx, host, plan.Domains)
	return added, needsToken(err)
}

func (d clusterDomains) Remove(ctx context.Context, host string) error {
	return needsToken(d.Client.Remove(ctx, host))
}

func needsToken(err error) error {
	if apierrors.IsForbidden(err) {
		return fmt.Errorf("domains are kept on the Namespace, which this kubeconfig may not change; use a token (lodge login URL), or ask the operator: %w", err)
	}
	return err
}
