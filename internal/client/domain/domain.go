// Package domain claims, lists and gives up a tenant's custom domains.
//
// It only writes the Namespace. The executor checks each claim, and reports in the Tenant.
// A fault of the caller's is a [*manage.Error] or a problem, worded for any front end.
package domain

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/client/cluster"
	"lodge.dev/lodge/internal/model/hostname"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/protocol/manage"
)

// patience is how long a change waits for the executor. The change stands without it.
const patience = 5 * time.Second

// Client acts for one tenant.
type Client struct {
	Cluster *cluster.Cluster
	Tenant  string
}

// List returns the tenant's domains, sorted. It needs no more than the right to read the Tenant.
func (c Client) List(ctx context.Context) ([]manage.Domain, error) {
	report, err := c.Cluster.Tenant(ctx, c.Tenant)
	if err != nil {
		return nil, err
	}
	ns, err := c.namespace(ctx)
	if apierrors.IsForbidden(err) {
		return reported(report), nil
	} else if err != nil {
		return nil, err
	}
	return named(ns, report), nil
}

// Get returns one domain.
func (c Client) Get(ctx context.Context, text string) (manage.Domain, error) {
	domains, err := c.List(ctx)
	if err != nil {
		return manage.Domain{}, err
	}
	hosts := make([]string, len(domains))
	for i, domain := range domains {
		hosts[i] = domain.Host
	}
	host, err := find(hosts, text)
	if err != nil {
		return manage.Domain{}, err
	}
	return domains[slices.Index(hosts, host)], nil
}

// Add claims a host for a tenant that may have limit of them. For one that it has
// already, that starts the claim's time anew, and has the records looked up at once.
func (c Client) Add(ctx context.Context, text string, limit int) (manage.Domain, error) {
	host, err := hostname.Claimable(text)
	if err != nil {
		return manage.Domain{}, invalid(err.Error())
	}
	var isNew bool
	ns, err := c.edit(ctx, func(hosts *membership.Hosts, report *lodgev1.Tenant) error {
		now := time.Now()
		for _, expired := range hosts.Expired(report.Status.Hosts, now) {
			hosts.Drop(expired)
		}
		if isNew = !slices.Contains(hosts.Named(), host); isNew && len(hosts.Named()) >= limit {
			full := membership.OverLimit("domains", int64(limit))
			// Unlike a rate, this does not pass by itself.
			full.Status, full.RetryAfter = http.StatusConflict, 0
			full.Detail += ", and claims that wait count too; remove one first"
			return &manage.Error{Problem: *full}
		}
		hosts.Claim(host, now)
		return nil
	})
	if err != nil {
		return manage.Domain{}, err
	}
	claim, _ := membership.HostsOf(ns).ClaimOf(host)
	report := c.await(ctx, func(status *lodgev1.TenantStatus) bool { return isAbout(status.Domain(host), claim) })
	domain := describe(ns, report, host)
	// Only the executor knows all of the platform's hosts.
	if isNew && domain.State.Reason == lodgev1.ReasonHostReserved {
		if err := c.Remove(ctx, host); err != nil {
			return manage.Domain{}, err
		}
		return manage.Domain{}, invalid(domain.State.Message)
	}
	return domain, nil
}

// Remove gives up a claim, or a host, even one that the operator has granted.
func (c Client) Remove(ctx context.Context, text string) error {
	var host string
	_, err := c.edit(ctx, func(hosts *membership.Hosts, _ *lodgev1.Tenant) (err error) {
		if host, err = find(hosts.Named(), text); err == nil {
			hosts.Drop(host)
		}
		return err
	})
	if err == nil {
		// So that a claim which follows has to be proved anew.
		c.await(ctx, func(status *lodgev1.TenantStatus) bool { return status.Domain(host).Host == "" })
	}
	return err
}

// edit writes only over the Namespace that it has read, so changes at once lose nothing and keep to the limit.
func (c Client) edit(ctx context.Context, change func(*membership.Hosts, *lodgev1.Tenant) error) (ns *corev1.Namespace, err error) {
	report, err := c.Cluster.Tenant(ctx, c.Tenant)
	if err != nil {
		return nil, err
	}
	err = retry.RetryOnConflict(wait.Backoff{Steps: 20, Duration: 5 * time.Millisecond, Factor: 1.2, Jitter: 2}, func() error {
		before, err := c.namespace(ctx)
		if err != nil {
			return err
		}
		hosts := membership.HostsOf(before)
		if err := change(&hosts, report); err != nil {
			return err
		}
		ns = before.DeepCopy()
		hosts.Write(ns)
		return c.Cluster.Patch(ctx, ns, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
	})
	if apierrors.IsConflict(err) {
		return nil, manage.Errorf(http.StatusConflict, manage.ReasonConflict, "the tenant is being changed by many at once; try again")
	}
	return ns, err
}

func (c Client) namespace(ctx context.Context) (*corev1.Namespace, error) {
	var ns corev1.Namespace
	if err := c.Cluster.Get(ctx, client.ObjectKey{Name: c.Tenant}, &ns); err != nil {
		return nil, fmt.Errorf("read Namespace %q: %w", c.Tenant, err)
	}
	return &ns, nil
}

// await returns the last Tenant that it could read, whether or not that is done.
func (c Client) await(ctx context.Context, done func(*lodgev1.TenantStatus) bool) *lodgev1.Tenant {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	last := &lodgev1.Tenant{}
	_, _ = c.Cluster.AwaitTenantThat(ctx, c.Tenant, func(report *lodgev1.Tenant) bool {
		last = report
		return done(&report.Status)
	})
	return last
}

// find returns the item that a person means. One that is no host can be named as it is listed.
func find(items []string, text string) (string, error) {
	if item := strings.ToLower(strings.TrimSpace(text)); slices.Contains(items, item) {
		return item, nil
	}
	host, err := hostname.Parse(text)
	switch {
	case err != nil:
		return "", invalid(err.Error())
	case !slices.Contains(items, host):
		return "", manage.Errorf(http.StatusNotFound, manage.ReasonNotFound, "the tenant has no domain %q", host)
	}
	return host, nil
}

func invalid(detail string) error {
	return manage.Errorf(http.StatusUnprocessableEntity, manage.ReasonInvalid, "%s", detail)
}
