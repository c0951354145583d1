package builds_test

import (
	"fmt"
	"net/http"
	"strconv"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/status"
	"lodge.dev/lodge/internal/executor"
	"lodge.dev/lodge/test/framework"
)

func TestEveryKindOfPodGetsItsTurn(t *testing.T) {
	retune(t, func(config *executor.Config) { config.ClusterStarts = 1 })
	s := bareSite(t)
	s.Create(t, s.Environment(s.name, "binary", func(env *fissionv1.Environment) { env.Spec.Poolsize = 2 }))
	s.serve(s.pkg("built", s.source("built")), "main.sh")
	s.Deploy(t, s.name, "scaled", "echo scaled", framework.Scaled(fissionv1.ExecutorDeployment, 3, 4))
	preloaded := s.Deploy(t, s.name, "preloaded", "echo preloaded", func(fn *fissionv1.Function) {
		fn.Annotations = map[string]string{lodgev1.AnnotationPreload: "true"}
	})

	s.AwaitCondition(t, preloaded, lodgev1.ConditionReady, metav1.ConditionTrue, lodgev1.ReasonLive)
	s.AwaitBody(t, s.name, "/built", "built")
	s.AwaitBody(t, s.name, "/scaled", "scaled")
	framework.Eventually(t, func() error {
		replicas := s.Pods(t, s.name, map[string]string{fissionv1.LabelFunctionName: "scaled"})
		spares := s.Pods(t, s.name, map[string]string{fissionv1.LabelManaged: "true"})
		if len(replicas) != 3 || len(spares) < 2 {
			return fmt.Errorf("%d replicas and %d spares", len(replicas), len(spares))
		}
		return nil
	})
}

func TestCallsBeyondThePaceOfStartsAreRefused(t *testing.T) {
	const functions = 24
	retune(t, func(config *executor.Config) { config.ClusterStarts, config.MaxStarting = 1, functions })
	flood, other := bareSite(t), newSite(t)
	flood.Create(t, flood.Environment(flood.name, "binary", func(env *fissionv1.Environment) {
		gate := corev1.Container{Name: "gate", Image: env.Spec.Runtime.Image, Command: []string{"sh", "-c", flood.held()}}
		env.Spec.Runtime.PodSpec = &corev1.PodSpec{InitContainers: []corev1.Container{gate}, Containers: []corev1.Container{}}
	}))
	other.Deploy(t, other.name, "hello", "echo hello")
	for i := range functions {
		flood.Deploy(t, flood.name, fmt.Sprint("f", i), "echo hello")
	}
	type answer struct {
		framework.Response
		function string
		err      error
	}
	answers := make(chan answer, functions)
	for i := range functions {
		flood.AwaitRouted(t, framework.Request{Tenant: flood.name, Path: fmt.Sprint("/f", i)})
	}
	for i := range functions {
		go func() {
			name := fmt.Sprint("f", i)
			response, err := flood.Do(t.Context(), framework.Request{Tenant: flood.name, Path: "/" + name})
			answers <- answer{response, name, err}
		}()
	}

	// None of the flood's pods can start yet, so the first answer is a refusal.
	first := <-answers
	framework.Must(t, first.err)
	retry, _ := strconv.Atoi(first.Header.Get("Retry-After"))
	if first.Status != http.StatusServiceUnavailable || first.Reason() != lodgev1.ReasonStartsBusy || retry < 1 {
		t.Fatalf("got %v, want StartsBusy with a Retry-After", first.Response)
	}
	other.AwaitBody(t, other.name, "/hello", "hello")
	var fn fissionv1.Function
	framework.Must(t, flood.Client.Get(t.Context(), client.ObjectKey{Namespace: flood.name, Name: first.function}, &fn))
	if ready := status.Ready(&fn); ready.Status == metav1.ConditionFalse {
		t.Errorf("a refused function is called broken: %v", ready)
	}

	flood.release()
	for range functions - 1 {
		if a := <-answers; a.Status != http.StatusOK && a.Reason() != lodgev1.ReasonStartsBusy {
			t.Errorf("%s was neither answered nor refused: %v %v", a.function, a.Response, a.err)
		}
	}
	flood.AwaitBody(t, flood.name, "/"+first.function, "hello")
}
