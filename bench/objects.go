package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"k8s.io/apimachinery/pkg/api/meta"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
)

const (
	labelRun = "bench.lodge.dev/run"
	patience = 15 * time.Minute
	parallel = 8
)

func (b *bench) newNamespace(name string, tenant bool) *corev1.Namespace {
	ns := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{labelRun: b.run}}}
	if tenant {
		ns.Labels[b.label] = "true"
	}
	return ns
}

func (b *bench) unique() string { return b.run + "-" + rand.String(8) }

func (b *bench) environment(tenant string, poolsize int) *fissionv1.Environment {
	return &fissionv1.Environment{
		ObjectMeta: metav1.ObjectMeta{Namespace: tenant, Name: "probe"},
		Spec:       fissionv1.EnvironmentSpec{Version: 3, Poolsize: poolsize, Runtime: fissionv1.Runtime{Image: b.image}},
	}
}

// function returns a Package, a Function and its route on [pathOf].
func function(tenant, name string, requestsPerPod, concurrency, idleSeconds int) []client.Object {
	meta, env := metav1.ObjectMeta{Namespace: tenant, Name: name}, fissionv1.Reference{Namespace: tenant, Name: "probe"}
	return []client.Object{
		&fissionv1.Package{ObjectMeta: meta, Spec: fissionv1.PackageSpec{
			Environment: env, Deployment: fissionv1.Archive{Type: fissionv1.ArchiveLiteral, Literal: []byte("hello")},
		}},
		&fissionv1.Function{ObjectMeta: meta, Spec: fissionv1.FunctionSpec{
			Environment:    env,
			Package:        fissionv1.FunctionPackage{PackageRef: fissionv1.PackageReference{Namespace: tenant, Name: name}},
			InvokeStrategy: fissionv1.InvokeStrategy{StrategyType: "execution", ExecutionStrategy: fissionv1.ExecutionStrategy{ExecutorType: fissionv1.ExecutorPool}},
			RequestsPerPod: requestsPerPod, Concurrency: concurrency, IdleTimeout: &idleSeconds,
		}},
		route(tenant, name, name),
	}
}

func route(tenant, name, function string) *fissionv1.HTTPTrigger {
	return &fissionv1.HTTPTrigger{ObjectMeta: metav1.ObjectMeta{Namespace: tenant, Name: name}, Spec: fissionv1.HTTPTriggerSpec{
		RelativeURL: pathOf(tenant, name), Methods: []string{http.MethodGet},
		FunctionReference: fissionv1.FunctionReference{Type: fissionv1.FunctionReferenceName, Name: function},
	}}
}

// pathOf is unique in the cluster, so that no installation needs hosts for its tenants.
func pathOf(tenant, name string) string { return "/" + tenant + "/" + name }

// createTenant makes a labelled namespace with an Environment and the function "hello".
func (b *bench) createTenant(ctx context.Context, name string, poolsize int, edits ...func(*fissionv1.Function)) error {
	hello := function(name, "hello", 100, 1, 10)
	for _, edit := range edits {
		edit(hello[1].(*fissionv1.Function))
	}
	return b.create(ctx, append([]client.Object{b.newNamespace(name, true), b.environment(name, poolsize)}, hello...)...)
}

func (b *bench) create(ctx context.Context, objects ...client.Object) error {
	for _, obj := range objects {
		if err := b.api.Create(ctx, obj); err != nil {
			return err
		}
	}
	return nil
}

// remove deletes namespaces and waits until they have gone, so that their end does not fall into the next stage.
func (b *bench) remove(ctx context.Context, namespaces ...string) error {
	for _, name := range namespaces {
		if err := b.api.Delete(ctx, b.newNamespace(name, false)); err != nil {
			return err
		}
	}
	return each(ctx, len(namespaces), func(i int) error {
		return poll(ctx, 200*time.Millisecond, func() (bool, error) {
			err := b.api.Get(ctx, client.ObjectKey{Name: namespaces[i]}, &corev1.Namespace{})
			return err != nil, client.IgnoreNotFound(err)
		})
	})
}

func (b *bench) cleanUp(ctx context.Context) error {
	var namespaces corev1.NamespaceList
	if err := b.api.List(ctx, &namespaces, client.MatchingLabels{labelRun: b.run}); err != nil {
		return err
	}
	err := b.api.DeleteAllOf(ctx, &lodgev1.TenantPlan{}, client.MatchingLabels{labelRun: b.run})
	if meta.IsNoMatchError(err) {
		err = nil
	}
	return errors.Join(err, each(ctx, len(namespaces.Items), func(i int) error { return client.IgnoreNotFound(b.api.Delete(ctx, &namespaces.Items[i])) }))
}

// barePod starts the probe as a plain pod, and returns its URL as soon as the API has its address.
func (b *bench) barePod(ctx context.Context, namespace, code string) (*corev1.Pod, string, error) {
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "bare-" + rand.String(8)},
		Spec: corev1.PodSpec{AutomountServiceAccountToken: new(false), EnableServiceLinks: new(false), Containers: []corev1.Container{{
			Name: "probe", Image: b.image, ImagePullPolicy: corev1.PullIfNotPresent, Env: []corev1.EnvVar{{Name: "PROBE_CODE", Value: code}},
		}}},
	}
	if err := b.api.Create(ctx, pod); err != nil {
		return nil, "", err
	}
	watcher, err := b.api.Watch(ctx, &corev1.PodList{}, client.InNamespace(namespace), client.MatchingFields{"metadata.name": pod.Name})
	if err != nil {
		return nil, "", err
	}
	defer watcher.Stop()
	for event := range watcher.ResultChan() {
		if seen, ok := event.Object.(*corev1.Pod); ok && seen.Status.PodIP != "" {
			return pod, "http://" + net.JoinHostPort(seen.Status.PodIP, "8888"), nil
		}
	}
	return nil, "", errors.New("the watch ended before the pod had an address")
}

// yardstickNamespace returns a namespace that is no tenant, once it admits pods.
func (b *bench) yardstickNamespace(ctx context.Context) (string, error) {
	name := b.unique()
	if err := b.create(ctx, b.newNamespace(name, false)); err != nil {
		return "", err
	}
	return name, poll(ctx, 20*time.Millisecond, func() (bool, error) {
		err := b.api.Get(ctx, client.ObjectKey{Namespace: name, Name: "default"}, &corev1.ServiceAccount{})
		return err == nil, client.IgnoreNotFound(err)
	})
}

func (b *bench) request(ctx context.Context, method, url, body string) (int, error) {
	req, err := http.NewRequestWithContext(ctx, method, url, strings.NewReader(body))
	if err != nil {
		return 0, err
	}
	resp, err := b.http.Do(req)
	if err != nil {
		return 0, err
	}
	defer resp.Body.Close()
	_, err = io.Copy(io.Discard, resp.Body)
	return resp.StatusCode, err
}

// outcome is what came of one call. Its status is 0 if there was no answer.
type outcome struct {
	status     int
	body       string
	retryAfter time.Duration
	took       time.Duration
}

func (b *bench) call(tenant, function string) (got outcome) {
	defer func(began time.Time) { got.took = time.Since(began) }(time.Now())
	resp, err := b.http.Get(b.router + pathOf(tenant, function))
	if err != nil {
		return got
	}
	defer resp.Body.Close()
	if body, err := io.ReadAll(resp.Body); err == nil {
		seconds, _ := strconv.Atoi(resp.Header.Get("Retry-After")) // 0 without one
		got.status, got.body, got.retryAfter = resp.StatusCode, string(body), time.Duration(seconds)*time.Second
	}
	return got
}

func (b *bench) mustAnswer(ctx context.Context, method, url, body string) error {
	status, err := b.request(ctx, method, url, body)
	if err == nil && status != http.StatusOK {
		return fmt.Errorf("%s %s answered %d", method, url, status)
	}
	return err
}

func (b *bench) awaitStatus(ctx context.Context, method, url string, want int) error {
	return poll(ctx, 2*time.Millisecond, func() (bool, error) {
		status, _ := b.request(ctx, method, url, "")
		return status == want, nil
	})
}

// awaitRouted waits until the router knows a path. Asking with the wrong method starts no pod.
func (b *bench) awaitRouted(ctx context.Context, path string) error {
	return b.awaitStatus(ctx, http.MethodDelete, b.router+path, http.StatusMethodNotAllowed)
}

func poll(ctx context.Context, every time.Duration, done func() (bool, error)) error {
	return wait.PollUntilContextTimeout(ctx, every, patience, true, func(context.Context) (bool, error) { return done() })
}

// each runs do for 0 to n-1, a few at a time.
func each(ctx context.Context, n int, do func(int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallel)
	for i := 0; i < n && ctx.Err() == nil; i++ {
		group.Go(func() error { return do(i) })
	}
	return group.Wait()
}

// timed adds how long do took to s.
func timed(s *samples, do func() error) error {
	began := time.Now()
	err := do()
	s.add(time.Since(began))
	return err
}

// settle lets what the last sample set off come to rest.
func settle() { time.Sleep(time.Second) }
