package session

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/kube"
	"lodge.dev/lodge/internal/base/status"
	"lodge.dev/lodge/internal/local/stack"
)

const (
	// guest names the demo's second tenant, and all of its objects.
	guest      = "guest"
	sharedPlan = "shared"

	guestTimeout = time.Minute
	guestPoll    = 50 * time.Millisecond
)

// demoSharedSpares times the first call of a tenant that has no pod.
func (s *session) demoSharedSpares(ctx context.Context, lodge *stack.Stack) error {
	ctx, cancel := context.WithTimeout(ctx, guestTimeout)
	defer cancel()
	api, err := kube.NewClient(s.admin)
	if err != nil {
		return err
	}
	plan, fn, all := guestObjects()
	for _, obj := range all {
		if err := client.IgnoreAlreadyExists(api.Create(ctx, obj)); err != nil {
			return err
		}
	}
	await := func(obj client.Object, done func() bool) error {
		return wait.PollUntilContextCancel(ctx, guestPoll, true, func(ctx context.Context) (bool, error) {
			err := api.Get(ctx, client.ObjectKeyFromObject(obj), obj)
			return err == nil && done(), err
		})
	}
	if err := await(plan, func() bool { return len(plan.Status.SharedPools) > 0 && plan.Status.SharedPools[0].Spares > 0 }); err != nil {
		return fmt.Errorf("wait for a spare: %w", err)
	}
	if err := await(fn, func() bool { return status.Ready(fn).Status == metav1.ConditionTrue }); err != nil {
		return fmt.Errorf("wait for the function: %w", err)
	}

	url := lodge.Routers[0].URL(stack.Internal) + "/fission-function/" + guest + "/" + guest
	took, err := timeCall(ctx, url)
	if err != nil {
		return err
	}
	if err := await(fn, func() bool { return fn.Status.Pods > 0 }); err != nil {
		return fmt.Errorf("wait for the function's pod: %w", err)
	}
	where := "a shared spare"
	if fn.Status.SharedPods == 0 {
		where = "a pod of its own"
	}
	fmt.Fprintf(s.Out, "The tenant %s keeps no pod: its plan, %q, shares spares. Its first call took %d ms, on %s:\n\n  curl %s\n\n",
		guest, sharedPlan, took.Milliseconds(), where, url)
	return nil
}

func guestObjects() (*lodgev1.TenantPlan, *fissionv1.Function, []client.Object) {
	meta, ref := metav1.ObjectMeta{Namespace: guest, Name: guest}, fissionv1.Reference{Namespace: guest, Name: guest}
	plan := &lodgev1.TenantPlan{
		ObjectMeta: metav1.ObjectMeta{Name: sharedPlan},
		Spec:       lodgev1.TenantPlanSpec{SharedSpares: true, Limits: lodgev1.Limits{Spares: new(int32(0))}},
	}
	fn := &fissionv1.Function{ObjectMeta: meta, Spec: fissionv1.FunctionSpec{
		Environment: ref, Package: fissionv1.FunctionPackage{PackageRef: fissionv1.PackageReference{Namespace: guest, Name: guest}},
	}}
	return plan, fn, []client.Object{
		plan,
		&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{
			Name: guest, Labels: map[string]string{fissionv1.LabelNamespaceManaged: "true"}, Annotations: map[string]string{lodgev1.AnnotationPlan: sharedPlan},
		}},
		&fissionv1.Environment{ObjectMeta: meta, Spec: fissionv1.EnvironmentSpec{Version: 3, Runtime: fissionv1.Runtime{Image: stack.Runtimes()["binary"].Image}}},
		&fissionv1.Package{ObjectMeta: meta, Spec: fissionv1.PackageSpec{
			Environment: ref, Deployment: fissionv1.Archive{Type: fissionv1.ArchiveLiteral, Literal: []byte("echo hello from $LODGE_TENANT")},
		}},
		fn,
	}
}

func timeCall(ctx context.Context, url string) (time.Duration, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return 0, err
	}
	began := time.Now()
	resp, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(req)
	if err != nil {
		return 0, err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(io.LimitReader(resp.Body, 1<<10))
	if err == nil && resp.StatusCode != http.StatusOK {
		err = fmt.Errorf("it answers %s: %q", resp.Status, body)
	}
	return time.Since(began), err
}
