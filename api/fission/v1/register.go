// Package v1 holds the kinds of fission.io/v1.
//
// Specs are wire-compatible with Fission 1.22 and carry no server-side default
// beyond Fission's own, because its CLI detects change by comparing specs.
// Status belongs to Lodge's executor.
//
// +kubebuilder:object:generate=true
// +groupName=fission.io
package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// The API group and version of this package.
const (
	Group   = "fission.io"
	Version = "v1"
)

// GroupVersion returns the group and version of this package's kinds.
func GroupVersion() schema.GroupVersion {
	return schema.GroupVersion{Group: Group, Version: Version}
}

// AddToScheme registers this package's kinds.
func AddToScheme(s *runtime.Scheme) error {
	s.AddKnownTypes(GroupVersion(),
		&Environment{}, &EnvironmentList{},
		&Package{}, &PackageList{},
		&Function{}, &FunctionList{},
		&FunctionVersion{}, &FunctionVersionList{},
		&FunctionAlias{}, &FunctionAliasList{},
		&HTTPTrigger{}, &HTTPTriggerList{},
		&TimeTrigger{}, &TimeTriggerList{},
		&KubernetesWatchTrigger{}, &KubernetesWatchTriggerList{},
		&MessageQueueTrigger{}, &MessageQueueTriggerList{},
		&CanaryConfig{}, &CanaryConfigList{},
		&Workflow{}, &WorkflowList{},
	)
	metav1.AddToGroupVersion(s, GroupVersion())
	return nil
}
