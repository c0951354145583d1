package doctor

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	corev1 "k8s.io/api/core/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/status"
)

// membership returns whether the namespace is a tenant, or may be one for all that the user can see.
func (s *site) membership() bool {
	if why := s.rules.Reserved(s.name); why != nil {
		s.reserved(why)
		return false
	}
	about := s.about(linkLabel)
	reported := s.tenant != nil && status.Ready(s.tenant).Reason != lodgev1.ReasonNotATenant
	if s.namespace == nil {
		if !reported && s.inventory.tenants != nil {
			s.add(about, Fault, lodgev1.ReasonNotATenant, "the namespace has no Tenant: it lacks the label, or the executor is down")
			return false
		}
		return true
	}

	rules := s.rules
	if reported && s.tenant.Status.Source == lodgev1.SourceInstall {
		rules.Installed = []string{s.name}
	}
	switch member, ok := rules.Of(s.namespace); {
	case ok && member.Source == lodgev1.SourceLabel:
		s.ok(about, "the namespace is labelled as a tenant")
		return true
	case ok:
		s.ok(about, "the install names the namespace as a tenant")
		return true
	case s.namespace.DeletionTimestamp != nil:
		s.add(about, Fault, lodgev1.ReasonNotATenant, "the namespace is being deleted").Remedy =
			"Wait until it is gone, then run `lodge tenant add " + s.name + "`."
	case nearMiss(s.namespace) != "":
		s.add(about, Fault, lodgev1.ReasonNotATenant, "%s; only the label %s=true makes a tenant", nearMiss(s.namespace), fissionv1.LabelNamespaceManaged)
	default:
		s.add(about, s.intended(), lodgev1.ReasonNotATenant, "the namespace lacks the label %s=true", fissionv1.LabelNamespaceManaged)
	}
	return false
}

// nearMiss describes something on a Namespace that was surely meant to be the label.
func nearMiss(ns *corev1.Namespace) string {
	for _, place := range []struct {
		name   string
		values map[string]string
	}{{"label", ns.Labels}, {"annotation", ns.Annotations}} {
		for _, key := range slices.Sorted(maps.Keys(place.values)) {
			value := place.values[key]
			if resemblesLabel(key) && !slices.Contains([]string{"false", "no", "off", "0"}, strings.ToLower(value)) {
				return fmt.Sprintf("the namespace has the %s %s=%.64q", place.name, key, value)
			}
		}
	}
	return ""
}

func resemblesLabel(key string) bool {
	letters := strings.Map(func(r rune) rune {
		if !unicode.IsLetter(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, key)
	return slices.Contains([]string{
		"fissioniomanaged", "fissioniomanage", "fissionioenabled", "fissionioenable", "fissionmanaged", "lodgedevmanaged",
	}, letters)
}
