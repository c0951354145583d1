package executor

import (
	"context"
	"net/url"

	"lodge.dev/lodge/internal/executor/domain"
	"lodge.dev/lodge/internal/model/routing"
)

func (e *executor) addDomains(ctx context.Context) error {
	var own []string
	for _, address := range []string{e.PublicURL, e.GatewayURL} {
		if u, err := url.Parse(address); err == nil {
			own = append(own, routing.NormalHost(u.Host))
		}
	}
	for _, target := range e.Domains.Targets {
		own = append(own, routing.NormalHost(target))
	}
	return domain.Setup(ctx, e.manager, domain.Options{
		Policy: e.Domains, Directory: e.directory, Status: e.status, Namespace: e.Namespace, PublicURL: e.PublicURL, OwnHosts: own, Log: e.Log,
	})
}
