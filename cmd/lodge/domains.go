package main

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"lodge.dev/lodge/internal/executor/domain"
)

// domainFlags are the executor's flags for custom domains.
type domainFlags struct {
	policy      domain.Policy
	tls         bool
	parentRefs  string
	annotations []string
}

func (f *domainFlags) bind(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar((*string)(&f.policy.Expose), "domain-expose", "", "give each custom domain an Ingress or an HTTPRoute")
	flags.StringVar(&f.policy.Class, "domain-ingress-class", "", "class of those Ingresses; without it, the cluster's default")
	flags.StringVar(&f.parentRefs, "domain-parent-refs", "[]", "parentRefs of those HTTPRoutes, in JSON")
	flags.StringArrayVar(&f.annotations, "domain-annotation", nil, "annotation of either, as KEY=VALUE; repeatable")
	flags.BoolVar(&f.tls, "domain-tls", true, "whether each custom domain needs a certificate of cert-manager's")
	flags.StringSliceVar(&f.policy.Targets, "domain-target", nil, "name or addresses that custom domains are to point at; without it, their Ingress's")
	flags.StringVar(&f.policy.Resolver, "domain-resolver", "", "ADDRESS:PORT of the DNS server that checks custom domains; without it, the pod's")
}

func (f *domainFlags) parse() (domain.Policy, error) {
	policy := f.policy
	policy.NoTLS, policy.Annotations = !f.tls, map[string]string{}
	if err := json.Unmarshal([]byte(f.parentRefs), &policy.ParentRefs); err != nil {
		return policy, fmt.Errorf("--domain-parent-refs: want a list of objects in JSON: %w", err)
	}
	for _, annotation := range f.annotations {
		key, value, ok := strings.Cut(annotation, "=")
		if !ok {
			return policy, fmt.Errorf("--domain-annotation %q: want KEY=VALUE", annotation)
		}
		policy.Annotations[key] = value
	}
	if err := policy.Check(); err != nil {
		return policy, fmt.Errorf("custom domains: %w", err)
	}
	return policy, nil
}
