package cluster

import (
	"context"

	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"lodge.dev/lodge/internal/model/rights"
)

// Home returns the namespace that Lodge is installed in, as the executor's
// ClusterRoleBinding tells it. A user who may not read that gets assumed.
func Home(ctx context.Context, api client.Reader, assumed string) string {
	var binding rbacv1.ClusterRoleBinding
	if api.Get(ctx, client.ObjectKey{Name: rights.ExecutorClusterRole}, &binding) != nil {
		return assumed
	}
	for _, subject := range binding.Subjects {
		if subject.Kind == rbacv1.ServiceAccountKind && subject.Name == string(rights.Executor) {
			return subject.Namespace
		}
	}
	return assumed
}
