package verify

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
)

const (
	// objectName is that of each object in the tenant.
	objectName = "hello"

	labelCreatedBy = "app.kubernetes.io/created-by"
	creator        = "lodge-verify"
)

func (r *run) createNamespace(ctx context.Context) (string, error) {
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: r.Tenant, Labels: map[string]string{labelCreatedBy: creator}}}
	if r.Tenant == "" {
		namespace.GenerateName = creator + "-"
	}
	err := r.cluster.Create(ctx, namespace)
	if apierrors.IsAlreadyExists(err) {
		return r.reuseNamespace(ctx)
	}
	if err != nil {
		return "", err
	}
	r.namespace, r.created, r.result.Tenant = namespace, true, namespace.Name
	return namespace.Name, nil
}

func (r *run) reuseNamespace(ctx context.Context) (string, error) {
	var namespace corev1.Namespace
	switch err := r.cluster.Get(ctx, client.ObjectKey{Name: r.Tenant}, &namespace); {
	case err != nil:
		return "", err
	case namespace.Labels[labelCreatedBy] != creator:
		return "", fmt.Errorf("namespace %q exists and was not made by lodge verify; choose another name", r.Tenant)
	case namespace.DeletionTimestamp != nil:
		return "", fmt.Errorf("namespace %q is still being deleted; wait, or choose another name", r.Tenant)
	}
	r.namespace, r.result.Tenant = &namespace, namespace.Name
	return namespace.Name + ", kept from an earlier run", nil
}

func (r *run) label(ctx context.Context) (string, error) {
	patch := fmt.Appendf(nil, `{"metadata":{"labels":{%q:"true"}}}`, fissionv1.LabelNamespaceManaged)
	return "labelled", r.cluster.Patch(ctx, r.namespace, client.RawPatch(types.MergePatchType, patch))
}

func (r *run) awaitTenant(ctx context.Context) (detail string, err error) {
	r.tenant, err = r.cluster.AwaitTenant(ctx, r.namespace.Name)
	return "the Tenant is Ready", err
}

func (r *run) createObjects(ctx context.Context) (string, error) {
	image, handler, err := r.runtime(r.tenant.Status.Runtimes)
	if err != nil {
		return "", err
	}
	var (
		env   fissionv1.Environment
		pkg   fissionv1.Package
		fn    fissionv1.Function
		route fissionv1.HTTPTrigger
	)
	ref := fissionv1.Reference{Namespace: r.namespace.Name, Name: objectName}
	for _, object := range []struct {
		client.Object
		fill func()
	}{
		{&env, func() {
			env.Spec = fissionv1.EnvironmentSpec{Version: 3, Runtime: fissionv1.Runtime{Image: image}, Poolsize: 1, TerminationGracePeriod: 5}
		}},
		{&pkg, func() {
			pkg.Spec = fissionv1.PackageSpec{Environment: ref, Deployment: fissionv1.Archive{Type: fissionv1.ArchiveLiteral, Literal: []byte(handler)}}
		}},
		{&fn, func() {
			fn.Spec.Environment = ref
			fn.Spec.Package.PackageRef = fissionv1.PackageReference{Namespace: ref.Namespace, Name: ref.Name}
			fn.Spec.InvokeStrategy.StrategyType = "execution"
			fn.Spec.InvokeStrategy.ExecutionStrategy.ExecutorType = fissionv1.ExecutorPool
		}},
		{&route, func() {
			route.Spec = fissionv1.HTTPTriggerSpec{
				RelativeURL:       r.path(),
				Methods:           []string{"GET"},
				FunctionReference: fissionv1.FunctionReference{Type: fissionv1.FunctionReferenceName, Name: objectName},
			}
		}},
	} {
		object.SetNamespace(ref.Namespace)
		object.SetName(ref.Name)
		if _, err := controllerutil.CreateOrPatch(ctx, r.cluster, object.Object, func() error { object.fill(); return nil }); err != nil {
			return "", err
		}
	}
	return image, nil
}

func (r *run) path() string { return "/" + r.namespace.Name }
