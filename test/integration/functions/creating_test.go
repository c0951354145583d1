package functions

import (
	"fmt"
	"net/http"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/test/framework"
)

// mountsSecret gives an Environment's pods a volume that needs the Secret "late".
func mountsSecret(env *fissionv1.Environment) {
	env.Spec.Runtime.PodSpec = &corev1.PodSpec{Volumes: []corev1.Volume{
		{Name: "late", VolumeSource: corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: "late"}}},
	}}
}

func TestStuckCreating(t *testing.T) {
	eachType(t, func(t *testing.T, executor func(*fissionv1.Function)) {
		c, tenant := start(t)
		env := c.Environment(tenant, "binary", poolsize(1), mountsSecret)
		c.Create(t, env)
		fn := c.Deploy(t, tenant, "hello", "echo hello", executor)

		awaitReason(t, c, tenant, "/hello", lodgev1.ReasonSecretNotFound)
		wantContains(t, c.AwaitNotReady(t, fn, lodgev1.ReasonSecretNotFound), "FailedMount", `secret "late" not found`)
		if fn.Spec.Executor() != fissionv1.ExecutorDeployment {
			wantContains(t, c.AwaitNotReady(t, env, lodgev1.ReasonSecretNotFound), `secret "late" not found`)
		}

		c.Create(t, &corev1.Secret{ObjectMeta: framework.Meta(tenant, "late")})
		c.AwaitBody(t, tenant, "/hello", "hello")
		c.AwaitReady(t, env, fn)
	})
}

func TestAPassingPullErrorAsksForARetry(t *testing.T) {
	c, tenant := start(t)
	c.Create(t, c.Environment(tenant, "binary", func(env *fissionv1.Environment) {
		env.Spec.Runtime.PodSpec = &corev1.PodSpec{NodeSelector: map[string]string{"absent": "true"}}
	}))
	fn := c.Deploy(t, tenant, "hello", "echo hello", framework.Scaled(fissionv1.ExecutorDeployment, 1, 1))
	c.AwaitNotReady(t, fn, lodgev1.ReasonUnschedulable)
	pod := awaitPods(t, c, tenant, of("hello"), 1)[0]
	// On a node that does not exist, nobody but this test writes the pod's status.
	binding := &corev1.Binding{ObjectMeta: framework.Meta(tenant, pod.Name), Target: corev1.ObjectReference{Name: "absent"}}
	framework.Must(t, c.Client.SubResource("binding").Create(t.Context(), &pod, binding))

	for _, tt := range []struct {
		reason, message string
		want            int
	}{
		{"ErrImagePull", "pull QPS exceeded", http.StatusServiceUnavailable},
		{"ImagePullBackOff", `Back-off pulling image "i"`, http.StatusServiceUnavailable},
		{"ErrImagePull", "not found", http.StatusInternalServerError},
	} {
		patch := fmt.Appendf(nil, `{"status": {"conditions": null, "containerStatuses": [{"name": "binary", "state": {"waiting": {"reason": %q, "message": %q}}}]}}`, tt.reason, tt.message)
		framework.Must(t, c.Client.Status().Patch(t.Context(), &pod, client.RawPatch(types.MergePatchType, patch)))
		c.AwaitResponse(t, framework.Request{Tenant: tenant, Path: "/hello"}, func(r framework.Response) error {
			retry := r.Header.Get("Retry-After") != ""
			if r.Reason() != lodgev1.ReasonImagePullFailed || r.Status != tt.want || retry != (tt.want == http.StatusServiceUnavailable) {
				return fmt.Errorf("after %q, want %d ImagePullFailed", tt.message, tt.want)
			}
			return nil
		})
	}
}
