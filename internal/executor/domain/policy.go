package domain

import (
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"lodge.dev/lodge/internal/model/hostname"
)

// Kind is what a host gets to lead its traffic to the router. The zero value is nothing.
type Kind string

// The kinds.
const (
	Ingress   Kind = "Ingress"
	HTTPRoute Kind = "HTTPRoute"
)

// Policy is what the operator has decided about custom domains.
type Policy struct {
	Expose Kind
	// Class is that of an Ingress, and empty for the cluster's default.
	Class string
	// ParentRefs are those of an HTTPRoute.
	ParentRefs  []map[string]any
	Annotations map[string]string
	// NoTLS serves hosts over plain HTTP, and waits for no certificate.
	NoTLS bool
	// Targets are the one name, or the addresses, that hosts are to point at. They default to the Ingress's.
	Targets []string
	// Resolver is the ADDRESS:PORT of a DNS server. It defaults to the machine's.
	Resolver string
}

// Check returns what keeps the policy from working.
func (p Policy) Check() error {
	switch {
	case !slices.Contains([]Kind{"", Ingress, HTTPRoute}, p.Expose):
		return fmt.Errorf("they are exposed by an %s or an %s, not by %q", Ingress, HTTPRoute, p.Expose)
	case p.Expose == HTTPRoute && len(p.ParentRefs) == 0:
		return errors.New("an HTTPRoute needs parentRefs")
	case p.Expose == HTTPRoute && len(p.Targets) == 0:
		return errors.New("an HTTPRoute has no address, so a target is needed")
	}
	if _, err := netip.ParseAddrPort(p.Resolver); p.Resolver != "" && err != nil {
		return fmt.Errorf("the resolver %q must be an address and a port, such as 192.0.2.53:53", p.Resolver)
	}
	for _, target := range p.Targets {
		if _, err := netip.ParseAddr(target); err == nil {
			continue
		}
		if _, err := hostname.Parse(target); err != nil {
			return fmt.Errorf("the target: %w", err)
		}
		if len(p.Targets) > 1 {
			return fmt.Errorf("the target must be one name, or addresses, not %s", strings.Join(p.Targets, ", "))
		}
	}
	return validation.ValidateAnnotations(p.Annotations, field.NewPath("annotations")).ToAggregate()
}

func (p Policy) needsCertificate() bool { return p.Expose != "" && !p.NoTLS }
