// Package install puts Lodge's shipped manifests, less the workloads, on a cluster
// where the servers run outside of pods, and gives those servers their credentials.
package install

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/util/yaml"
	rbacv1ac "k8s.io/client-go/applyconfigurations/rbac/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/deploy"
	"lodge.dev/lodge/internal/base/kube"
	"lodge.dev/lodge/internal/model/rights"
)

// Namespace is where the manifests put Lodge.
const Namespace = "fission"

// FieldOwner applies the manifests. It is not Lodge's own, whose fields an upgrade would then take away.
const FieldOwner = "lodge-install"

const settleTimeout = 2 * time.Minute

// Apply installs or upgrades, as the chart does with console.createTenants. It returns once the kinds are served and the roles aggregated.
func Apply(ctx context.Context, admin *rest.Config) error {
	c, err := kube.NewClient(admin)
	if err != nil {
		return err
	}
	objects, err := Decode(deploy.Install())
	if err != nil {
		return fmt.Errorf("read the manifests: %w", err)
	}
	var crds, custom []*unstructured.Unstructured
	for _, obj := range objects {
		switch kind := obj.GetKind(); {
		case kind == "Deployment", kind == "PersistentVolumeClaim", kind == "PodDisruptionBudget":
		case kind == "CustomResourceDefinition":
			crds = append(crds, obj)
		case obj.GroupVersionKind().Group == "lodge.dev":
			custom = append(custom, obj)
		default:
			// These go first, so that the admission policies take hold while the CRDs are compiled.
			if err := apply(ctx, c, obj); err != nil {
				return err
			}
		}
	}
	if err := letConsoleCreateTenants(ctx, c); err != nil {
		return err
	}
	var group errgroup.Group
	for _, crd := range crds {
		group.Go(func() error { return applyCRD(ctx, c, crd) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for _, obj := range custom {
		if err := apply(ctx, c, obj); err != nil {
			return err
		}
	}
	return awaitAggregation(ctx, c)
}

func letConsoleCreateTenants(ctx context.Context, c client.Client) error {
	binding := rbacv1ac.ClusterRoleBinding(rights.ConsoleCreatorRole).
		WithRoleRef(rbacv1ac.RoleRef().WithAPIGroup(rbacv1.GroupName).WithKind("ClusterRole").WithName(rights.ConsoleCreatorRole)).
		WithSubjects(rbacv1ac.Subject().WithKind(rbacv1.ServiceAccountKind).WithNamespace(Namespace).WithName(ConsoleAccount))
	// It is no part of the manifests, so it has another owner.
	if err := c.Apply(ctx, binding, client.FieldOwner("lodge-local"), client.ForceOwnership); err != nil {
		return fmt.Errorf("apply ClusterRoleBinding %q: %w", rights.ConsoleCreatorRole, err)
	}
	return nil
}

// Decode returns the objects in a stream of YAML documents.
func Decode(manifests []byte) ([]*unstructured.Unstructured, error) {
	var objects []*unstructured.Unstructured
	for decoder := yaml.NewYAMLToJSONDecoder(bytes.NewReader(manifests)); ; {
		var fields map[string]any
		if err := decoder.Decode(&fields); errors.Is(err, io.EOF) {
			return objects, nil
		} else if err != nil {
			return nil, err
		}
		if len(fields) > 0 {
			objects = append(objects, &unstructured.Unstructured{Object: fields})
		}
	}
}

// SetInstalled tells the admission policies which tenants need no label, as the chart's value "namespaces" does.
func SetInstalled(ctx context.Context, c client.Client, installed []string) error {
	list, err := json.Marshal(append([]string{}, installed...))
	if err != nil {
		return err
	}
	patch := fmt.Appendf(nil, `[{"op":"test","path":"/spec/variables/0/name","value":"installed"},
		{"op":"replace","path":"/spec/variables/0/expression","value":%q}]`, list)
	// Each has them as its first variable.
	for _, name := range []string{"lodge-executor-bindings", "lodge-console-namespaces"} {
		policy := &admissionv1.ValidatingAdmissionPolicy{}
		policy.Name = name
		if err := c.Patch(ctx, policy, client.RawPatch(types.JSONPatchType, patch)); err != nil {
			return fmt.Errorf("name the installed tenants in policy %s: %w", name, err)
		}
	}
	return nil
}

func apply(ctx context.Context, c client.Client, obj *unstructured.Unstructured) error {
	err := c.Apply(ctx, client.ApplyConfigurationFromUnstructured(obj), client.FieldOwner(FieldOwner), client.ForceOwnership)
	if err != nil {
		return fmt.Errorf("apply %s %q: %w", obj.GetKind(), obj.GetName(), err)
	}
	return nil
}

func applyCRD(ctx context.Context, c client.Client, crd *unstructured.Unstructured) error {
	group, _, _ := unstructured.NestedString(crd.Object, "spec", "group")
	kind, _, _ := unstructured.NestedString(crd.Object, "spec", "names", "kind")
	if err := apply(ctx, c, crd); err != nil {
		return err
	}
	return await(ctx, "serve "+kind, func(ctx context.Context) error {
		list := &unstructured.UnstructuredList{}
		list.SetGroupVersionKind(schema.GroupVersionKind{Group: group, Version: "v1", Kind: kind + "List"})
		return c.List(ctx, list, client.Limit(1))
	})
}

func awaitAggregation(ctx context.Context, c client.Client) error {
	return await(ctx, "aggregate roles", func(ctx context.Context) error {
		for _, name := range []string{"view", "edit", "admin"} {
			var role rbacv1.ClusterRole
			if err := c.Get(ctx, client.ObjectKey{Name: name}, &role); err != nil {
				return err
			}
			if !slices.ContainsFunc(role.Rules, func(rule rbacv1.PolicyRule) bool { return slices.Contains(rule.APIGroups, fissionv1.Group) }) {
				return fmt.Errorf("ClusterRole %s has no rule for %s", name, fissionv1.Group)
			}
		}
		return nil
	})
}

func await(ctx context.Context, what string, check func(context.Context) error) error {
	var last error
	if err := wait.PollUntilContextTimeout(ctx, 200*time.Millisecond, settleTimeout, true, func(ctx context.Context) (bool, error) {
		last = check(ctx)
		return last == nil, nil
	}); err != nil {
		return fmt.Errorf("wait for the API server to %s: %w", what, errors.Join(err, last))
	}
	return nil
}
