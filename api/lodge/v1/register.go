// Package v1 holds the kinds of lodge.dev/v1, and the labels, annotations and
// conditions that Lodge reads and writes on every kind.
//
// +kubebuilder:object:generate=true
// +groupName=lodge.dev
package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// The API group and version of this package.
const (
	Group   = "lodge.dev"
	Version = "v1"
)

// GroupVersion returns the group and version of this package's kinds.
func GroupVersion() schema.GroupVersion {
	return schema.GroupVersion{Group: Group, Version: Version}
}

// AddToScheme registers this package's kinds.
func AddToScheme(s *runtime.Scheme) error {
	s.AddKnownTypes(GroupVersion(), &Tenant{}, &TenantList{}, &TenantPlan{}, &TenantPlanList{})
	metav1.AddToGroupVersion(s, GroupVersion())
	return nil
}
