package apps_test

import (
	"net/http"
	"strings"
	"testing"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/test/framework"
)

func TestEnvironmentFollowsARuntime(t *testing.T) {
	t.Parallel()
	c := framework.Shared(t)
	tenant := c.Tenant(t)
	env := c.Environment(tenant, "follower", func(env *fissionv1.Environment) {
		env.Annotations = map[string]string{lodgev1.AnnotationRuntime: "cobol"}
		env.Spec.Runtime.Image, env.Spec.Builder.Image = "gone", "gone"
	})
	source := framework.Package(tenant, "built", env.Name, "", func(pkg *fissionv1.Package) {
		pkg.Spec.Source, pkg.Spec.Deployment = framework.Literal("echo built"), fissionv1.Archive{}
	})
	c.Create(t, env, source, framework.Function(tenant, "built", env.Name), framework.HTTPTrigger(tenant, "built", "/built"))
	plain := c.DeployOn(t, env.Name, tenant, "plain", "echo plain")

	if message := c.AwaitNotReady(t, env, lodgev1.ReasonRuntimeNotFound); !strings.Contains(message, `"cobol"`) || !strings.Contains(message, "node") {
		t.Errorf("the message is %q, want the name and those on offer", message)
	}
	c.AwaitNotReady(t, source, lodgev1.ReasonRuntimeNotFound)
	c.AwaitNotReady(t, plain, lodgev1.ReasonRuntimeNotFound)
	if answer := c.AwaitStatus(t, tenant, "/plain", http.StatusInternalServerError); answer.Reason() != lodgev1.ReasonRuntimeNotFound {
		t.Errorf("a call gets %s", answer)
	}

	framework.Update(t, c, env, func(env *fissionv1.Environment) { env.Annotations[lodgev1.AnnotationRuntime] = "binary" })
	c.AwaitBody(t, tenant, "/plain", "plain")
	c.AwaitBody(t, tenant, "/built", "built")
	if c.AwaitReady(t, env); env.Spec.Runtime.Image != "gone" {
		t.Errorf("the Environment's spec was rewritten to %s", env.Spec.Runtime.Image)
	}
}
