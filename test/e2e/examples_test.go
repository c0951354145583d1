//go:build e2e

package e2e_test

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/test/framework"
)

const examples = "../../examples"

// TestExamples does what examples/README.md says.
func TestExamples(t *testing.T) {
	t.Parallel()
	tests := map[string]struct {
		// deploy holds the arguments of lodge deploy, for an example that has no manifests.
		deploy []string
		// source is the file that the Package's literal was made of.
		source  string
		request framework.Request
		want    string
	}{
		"poolmgr":      {source: "hello.js", request: framework.Request{Path: "/hello?name=Ada"}, want: "hello, Ada"},
		"newdeploy":    {source: "main.py", request: framework.Request{Method: http.MethodPost, Path: "/count", Body: "one two"}, want: `{"words":2}`},
		"container":    {request: framework.Request{Path: "/motto"}, want: "room for everyone"},
		"source-build": {deploy: []string{"--name", "slug"}, request: framework.Request{Path: "/slug?title=Hello+World"}, want: "hello-world"},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c, dir := framework.Shared(t), filepath.Join(examples, name)
			tenant := c.Tenant(t)
			if tt.deploy != nil {
				lodge(t, c.Kubeconfig, append([]string{"deploy", dir, "-n", tenant, "--timeout", "3m"}, tt.deploy...)...)
			} else {
				apply(t, c, tenant, filepath.Join(dir, "manifests.yaml"))
			}
			tt.request.Tenant = tenant
			c.AwaitResponse(t, tt.request, func(r framework.Response) error {
				if r.Status != http.StatusOK || r.Text() != tt.want {
					return fmt.Errorf("want 200 %q", tt.want)
				}
				return nil
			})
			if tt.source != "" {
				wantLiteral(t, c, tenant, filepath.Join(dir, tt.source))
			}
		})
	}
}

// apply creates a file's objects, with the install's runtime images in place of Fission's.
func apply(t *testing.T, c *framework.Cluster, namespace, file string) {
	content, err := os.ReadFile(file)
	framework.Must(t, err)
	manifests := string(content)
	for language, images := range c.Images {
		manifests = strings.ReplaceAll(manifests, "ghcr.io/fission/"+language+"-env", images.Image)
	}
	for document := range strings.SplitSeq(manifests, "\n---\n") {
		var object unstructured.Unstructured
		framework.Must(t, yaml.Unmarshal([]byte(document), &object))
		object.SetNamespace(namespace)
		framework.Must(t, c.Client.Create(t.Context(), &object, client.FieldValidation("Strict")))
	}
}

func wantLiteral(t *testing.T, c *framework.Cluster, namespace, file string) {
	source, err := os.ReadFile(file)
	framework.Must(t, err)
	var packages fissionv1.PackageList
	framework.Must(t, c.Client.List(t.Context(), &packages, client.InNamespace(namespace)))
	if !bytes.Equal(packages.Items[0].Spec.Deployment.Literal, source) {
		t.Errorf("the literal in manifests.yaml is not the base64 of %s", file)
	}
}
