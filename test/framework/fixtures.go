package framework

import (
	"fmt"
	"net/http"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
)

// Meta names an object.
func Meta(namespace, name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: namespace, Name: name}
}

// Environment returns an Environment without spares. One named node or python
// has that runtime; any other has the binary one, whose functions are sh scripts.
func (c *Cluster) Environment(namespace, name string, edits ...func(*fissionv1.Environment)) *fissionv1.Environment {
	images, ok := c.Images[name]
	if !ok {
		images = c.Images["binary"]
	}
	return edited(&fissionv1.Environment{
		ObjectMeta: Meta(namespace, name),
		Spec: fissionv1.EnvironmentSpec{
			Version: 3,
			Runtime: fissionv1.Runtime{Image: images.Image},
			Builder: fissionv1.Builder{Image: images.Builder, Command: "build"},
		},
	}, edits)
}

// Package returns a Package whose deployment is code.
func Package(namespace, name, environment, code string, edits ...func(*fissionv1.Package)) *fissionv1.Package {
	return edited(&fissionv1.Package{
		ObjectMeta: Meta(namespace, name),
		Spec: fissionv1.PackageSpec{
			Environment: fissionv1.Reference{Namespace: namespace, Name: environment},
			Deployment:  Literal(code),
		},
	}, edits)
}

// Literal returns an archive that holds content.
func Literal(content string) fissionv1.Archive {
	return fissionv1.Archive{Type: fissionv1.ArchiveLiteral, Literal: []byte(content)}
}

// Function returns a poolmgr Function that runs the Package of its own name.
func Function(namespace, name, environment string, edits ...func(*fissionv1.Function)) *fissionv1.Function {
	return edited(&fissionv1.Function{
		ObjectMeta: Meta(namespace, name),
		Spec: fissionv1.FunctionSpec{
			Environment: fissionv1.Reference{Namespace: namespace, Name: environment},
			Package:     fissionv1.FunctionPackage{PackageRef: fissionv1.PackageReference{Namespace: namespace, Name: name}},
			InvokeStrategy: fissionv1.InvokeStrategy{
				StrategyType:      "execution",
				ExecutionStrategy: fissionv1.ExecutionStrategy{ExecutorType: fissionv1.ExecutorPool},
			},
		},
	}, edits)
}

// Scaled makes a Function newdeploy or container, with these bounds.
func Scaled(executor fissionv1.ExecutorType, minScale, maxScale int) func(*fissionv1.Function) {
	return func(fn *fissionv1.Function) {
		strategy := &fn.Spec.InvokeStrategy.ExecutionStrategy
		strategy.ExecutorType, strategy.MinScale, strategy.MaxScale = executor, minScale, maxScale
	}
}

// HTTPTrigger returns a trigger that sends GET and POST on path to the Function of its own name.
func HTTPTrigger(namespace, name, path string, edits ...func(*fissionv1.HTTPTrigger)) *fissionv1.HTTPTrigger {
	return edited(&fissionv1.HTTPTrigger{
		ObjectMeta: Meta(namespace, name),
		Spec: fissionv1.HTTPTriggerSpec{
			RelativeURL:       path,
			Methods:           []string{http.MethodGet, http.MethodPost},
			FunctionReference: fissionv1.FunctionReference{Type: fissionv1.FunctionReferenceName, Name: name},
		},
	}, edits)
}

// Deploy creates a Package, a Function and a trigger on /name for a sh script, and
// the Environment "binary" unless it exists. It waits for nothing.
func (c *Cluster) Deploy(t testing.TB, namespace, name, script string, edits ...func(*fissionv1.Function)) *fissionv1.Function {
	t.Helper()
	return c.DeployOn(t, "binary", namespace, name, script, edits...)
}

// DeployOn is [Cluster.Deploy] with another Environment.
func (c *Cluster) DeployOn(t testing.TB, environment, namespace, name, code string, edits ...func(*fissionv1.Function)) *fissionv1.Function {
	t.Helper()
	Must(t, client.IgnoreAlreadyExists(c.Client.Create(t.Context(), c.Environment(namespace, environment))))
	fn := Function(namespace, name, environment, edits...)
	c.Create(t, Package(namespace, name, environment, code), fn, HTTPTrigger(namespace, name, "/"+name))
	return fn
}

// Create creates objects in order.
func (c *Cluster) Create(t testing.TB, objects ...client.Object) {
	t.Helper()
	for _, obj := range objects {
		if err := c.Client.Create(t.Context(), obj); err != nil {
			t.Fatalf("create %s: %v", identify(obj), err)
		}
	}
}

// Delete deletes objects in order. It does not wait for them to go.
func (c *Cluster) Delete(t testing.TB, objects ...client.Object) {
	t.Helper()
	for _, obj := range objects {
		if err := c.Client.Delete(t.Context(), obj); err != nil {
			t.Fatalf("delete %s: %v", identify(obj), err)
		}
	}
}

// Update reads obj, edits it and writes it, again if someone else wrote in between.
func Update[T client.Object](t testing.TB, c *Cluster, obj T, edit func(T)) {
	t.Helper()
	Eventually(t, func() error {
		t.Helper()
		Must(t, c.refresh(t, obj))
		edit(obj)
		err := c.Client.Update(t.Context(), obj)
		if err != nil && !apierrors.IsConflict(err) {
			Must(t, fmt.Errorf("update %s: %w", identify(obj), err))
		}
		return err
	})
}

func edited[T any](obj T, edits []func(T)) T {
	for _, edit := range edits {
		edit(obj)
	}
	return obj
}
