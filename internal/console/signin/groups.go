package signin

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/protocol/manage"
)

const (
	tenantPattern = `(?P<tenant>[a-z0-9](?:[-a-z0-9]*[a-z0-9])?)`
	rolePattern   = `(?P<role>view|deploy)`
)

// groupRule takes the last "=", since the name of a directory's group has some.
var groupRule = regexp.MustCompile(`^(?P<group>.+)=` + tenantPattern + `:` + rolePattern + `$`)

// mapping turns a person's groups into rights.
type mapping struct {
	operators []string
	// named has grants without their UIDs.
	named   map[string][]manage.Grant
	pattern *regexp.Regexp
}

func newMapping(config OIDC) (mapping, error) {
	m := mapping{operators: config.OperatorGroups, named: map[string][]manage.Grant{}}
	if slices.Contains(m.operators, "") {
		return m, errors.New("an operator group has no name")
	}
	for _, rule := range config.Groups {
		parts := groupRule.FindStringSubmatch(rule)
		if parts == nil {
			return m, fmt.Errorf("%q is neither GROUP=TENANT:deploy nor GROUP=TENANT:view", rule)
		}
		m.named[parts[1]] = append(m.named[parts[1]], grantOf(groupRule, parts))
	}
	if pattern := config.GroupPattern; pattern != "" {
		if strings.Count(pattern, "{tenant}") != 1 || strings.Count(pattern, "{role}") != 1 {
			return m, fmt.Errorf("the group pattern %q needs {tenant} and {role} once each, as in lodge:{tenant}:{role}", pattern)
		}
		expression := strings.NewReplacer(`\{tenant\}`, tenantPattern, `\{role\}`, rolePattern).Replace(regexp.QuoteMeta(pattern))
		var err error
		if m.pattern, err = regexp.Compile("^" + expression + "$"); err != nil {
			return m, fmt.Errorf("the group pattern %q: %w", pattern, err)
		}
	}
	if len(m.operators) == 0 && len(m.named) == 0 && m.pattern == nil {
		return m, errors.New("nobody could sign in: give a group, a group pattern or an operator group")
	}
	return m, nil
}

func grantOf(pattern *regexp.Regexp, parts []string) manage.Grant {
	return manage.Grant{Tenant: parts[pattern.SubexpIndex("tenant")], Role: manage.Role(parts[pattern.SubexpIndex("role")])}
}

// rights returns the strongest role that the groups have in each tenant that exists now, in the order of their names.
func (m mapping) rights(groups []string, lookup func(string) (membership.Tenant, bool)) (operator bool, grants []manage.Grant) {
	strongest := map[string]manage.Grant{}
	for _, group := range groups {
		if slices.Contains(m.operators, group) {
			return true, nil
		}
		given := slices.Clone(m.named[group])
		if m.pattern != nil {
			if parts := m.pattern.FindStringSubmatch(group); parts != nil {
				given = append(given, grantOf(m.pattern, parts))
			}
		}
		for _, grant := range given {
			if tenant, ok := lookup(grant.Tenant); ok && !strongest[grant.Tenant].Role.Covers(grant.Role) {
				grant.UID = string(tenant.UID)
				strongest[grant.Tenant] = grant
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(strongest)) {
		grants = append(grants, strongest[name])
	}
	return false, grants
}
