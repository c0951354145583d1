package tenant

import (
	"context"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/client/cluster"
	"lodge.dev/lodge/internal/model/hostname"
)

// hosts returns the hosts to grant and to drop, as the routers spell them. What is dropped need not be a host.
func (t Terms) hosts() (granted, dropped []string, err error) {
	for _, text := range t.Hosts {
		host, err := hostname.Parse(text)
		if err != nil {
			return nil, nil, invalid("%v", err)
		}
		granted = append(granted, host)
	}
	for _, text := range t.DroppedHosts {
		item := strings.ToLower(strings.TrimSpace(text))
		if host, err := hostname.Granted(item); err == nil {
			item = host
		} else if host, err := hostname.Parse(item); err == nil {
			dropped = append(dropped, host)
		}
		dropped = append(dropped, item)
	}
	return slices.DeleteFunc(granted, func(host string) bool { return slices.Contains(dropped, host) }), dropped, nil
}

// checkFree refuses a host that another tenant holds, before anything is changed. The executor has the last word.
func (c Client) checkFree(ctx context.Context, hosts []string) error {
	if len(hosts) == 0 {
		return nil
	}
	var reports lodgev1.TenantList
	if err := c.Cluster.List(ctx, &reports); apierrors.IsForbidden(err) {
		return nil
	} else if err != nil {
		return err
	}
	for _, report := range reports.Items {
		for _, host := range hosts {
			if report.Namespace != c.Name && slices.Contains(report.Status.Hosts, host) {
				return conflict("host %q is held by tenant %q, and stays until it is removed there", host, report.Namespace)
			}
		}
	}
	return nil
}

// AwaitHosts waits until the tenant holds the hosts of these terms, and none of the dropped ones. It fails for one that the tenant cannot get.
func (c Client) AwaitHosts(ctx context.Context, terms Terms) error {
	granted, dropped, err := terms.hosts()
	if err != nil || len(granted)+len(dropped) == 0 {
		return err
	}
	return cluster.Await(ctx, func(ctx context.Context) error {
		report := &lodgev1.Tenant{ObjectMeta: metav1.ObjectMeta{Namespace: c.Name, Name: c.Name}}
		if err := c.Cluster.Refresh(ctx, report); err != nil {
			return err
		}
		for _, host := range granted {
			switch state := report.Status.Domain(host); {
			case slices.Contains(report.Status.Hosts, host):
			case state.Reason == lodgev1.ReasonHostTaken, state.Reason == lodgev1.ReasonHostReserved:
				return fmt.Errorf("tenant %q serves, but not on %s, which its Namespace now names: %s: %s", c.Name, host, state.Reason, state.Message)
			default:
				return cluster.Pending("tenant %q does not hold %s yet", c.Name, host)
			}
		}
		for _, host := range dropped {
			// Its <tenant>.<domain> is no custom domain, and stays.
			if slices.Contains(report.Status.Hosts, host) && report.Status.Domain(host).Host != "" {
				return cluster.Pending("tenant %q still holds %s", c.Name, host)
			}
		}
		return nil
	})
}
