package main

import (
	"bytes"
	"context"
	"log"
	"net/http"
	"slices"
	"strings"
	"time"

	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
)

// quietFor is how long the API server must see no write to a tenant's kind before things count as settled.
const quietFor = 3 * time.Second

// footprint is what the installation costs while nothing is called.
type footprint struct {
	// ResidentBytes and HeapBytes are summed over the control plane's processes. The heap is at its largest between collections.
	ResidentBytes float64 `json:"residentBytes"`
	HeapBytes     float64 `json:"heapBytes"`
	// Watches are all that the API server has, Kubernetes' own included.
	Watches float64 `json:"watches"`
	// Pods are those of the run's tenants, shared spares that they have taken included.
	Pods int `json:"pods"`
}

type restart struct {
	ReadySeconds float64 `json:"readySeconds"`
	// FirstAnswerSeconds ends when a function without pods has answered.
	FirstAnswerSeconds float64 `json:"firstAnswerSeconds"`
	// Written counts the tenants' objects whose resourceVersion changed.
	Written int `json:"written"`
}

func (b *bench) footprint(ctx context.Context) (f footprint, err error) {
	if err := b.awaitQuiet(ctx); err != nil {
		return f, err
	}
	all, err := b.scrapeControlPlane(ctx)
	if err != nil {
		return f, err
	}
	for _, metrics := range all {
		f.ResidentBytes += sum(metrics["process_resident_memory_bytes"], nil)
		f.HeapBytes += sum(metrics["go_memstats_next_gc_bytes"], nil)
	}
	metrics, err := b.apiMetrics(ctx)
	if err != nil {
		return f, err
	}
	f.Watches = sum(metrics["apiserver_longrunning_requests"], func(labels map[string]string) bool { return labels["verb"] == "WATCH" })
	f.Pods, err = b.countPods(ctx)
	return f, err
}

func (b *bench) scrapeControlPlane(ctx context.Context) (all []map[string]*dto.MetricFamily, err error) {
	pods, err := b.controlPlane(ctx)
	for _, pod := range pods {
		metrics, err := parse(b.clientset.CoreV1().Pods(b.namespace).ProxyGet("http", pod.Name, "8080", "metrics", nil).DoRaw(ctx))
		if err != nil {
			return nil, err
		}
		all = append(all, metrics)
	}
	return all, err
}

func (b *bench) controlPlane(ctx context.Context) ([]corev1.Pod, error) {
	var pods corev1.PodList
	err := b.api.List(ctx, &pods, client.InNamespace(b.namespace))
	return pods.Items, err
}

func (b *bench) countPods(ctx context.Context) (int, error) {
	versions, err := b.versions(ctx, metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"})
	return len(versions), err
}

// awaitQuiet returns once nothing writes to tenants' objects, which shows that idle tenants cause no write.
func (b *bench) awaitQuiet(ctx context.Context) error {
	resources := []string{"environments", "packages", "functions", "functionversions", "httptriggers", "tenants", "rolebindings", "networkpolicies", "pods", "events"}
	last := -1.0
	return poll(ctx, quietFor, func() (bool, error) {
		metrics, err := b.apiMetrics(ctx)
		writes := sum(metrics["apiserver_request_total"], func(labels map[string]string) bool {
			return slices.Contains(resources, labels["resource"]) && !slices.Contains([]string{"GET", "LIST", "WATCH", "CONNECT"}, labels["verb"])
		})
		quiet := writes == last
		last = writes
		return quiet, err
	})
}

// restartControlPlane deletes all its pods at once, and then calls a tenant that must start a pod.
func (b *bench) restartControlPlane(ctx context.Context, witness string) error {
	if err := b.awaitQuiet(ctx); err != nil {
		return err
	}
	before, err := b.versions(ctx, tenantKinds()...)
	if err != nil {
		return err
	}
	old, err := b.controlPlane(ctx)
	if err != nil {
		return err
	}
	result, began := &restart{}, time.Now()
	if err := b.api.DeleteAllOf(ctx, &corev1.Pod{}, client.InNamespace(b.namespace)); err != nil {
		return err
	}
	if err := poll(ctx, 200*time.Millisecond, func() (bool, error) {
		pods, err := b.controlPlane(ctx)
		return len(slices.DeleteFunc(pods, func(pod corev1.Pod) bool { return !ready(&pod) })) == len(old), err
	}); err != nil {
		return err
	}
	result.ReadySeconds = time.Since(began).Seconds()
	if err := b.awaitStatus(ctx, http.MethodGet, b.router+pathOf(witness, "hello"), http.StatusOK); err != nil {
		return err
	}
	result.FirstAnswerSeconds = time.Since(began).Seconds()

	if err := b.awaitQuiet(ctx); err != nil {
		return err
	}
	after, err := b.versions(ctx, tenantKinds()...)
	for key, version := range after {
		if before[key] != version && !strings.HasPrefix(key, witness+"/") {
			result.Written++
		}
	}
	b.results.Restart = result
	log.Printf("restart: %+v", *result)
	return err
}

// versions returns the resourceVersion of the run's objects, by namespace/kind/name.
func (b *bench) versions(ctx context.Context, kinds ...metav1.TypeMeta) (map[string]string, error) {
	versions := map[string]string{}
	for _, kind := range kinds {
		list := &metav1.PartialObjectMetadataList{TypeMeta: kind}
		if err := b.api.List(ctx, list); err != nil && !meta.IsNoMatchError(err) {
			return nil, err
		}
		for _, obj := range list.Items {
			if strings.HasPrefix(obj.Namespace, b.run) || strings.HasPrefix(obj.Labels[fissionv1.LabelFunctionNamespace], b.run) {
				versions[obj.Namespace+"/"+kind.Kind+"/"+obj.Name] = obj.ResourceVersion
			}
		}
	}
	return versions, nil
}

func (b *bench) apiMetrics(ctx context.Context) (map[string]*dto.MetricFamily, error) {
	text, err := b.clientset.Discovery().RESTClient().Get().AbsPath("/metrics").DoRaw(ctx)
	// Parsing all of them would take a core for a noticeable time.
	var wanted []byte
	for line := range bytes.Lines(text) {
		if bytes.HasPrefix(line, []byte("apiserver_request_total{")) || bytes.HasPrefix(line, []byte("apiserver_longrunning_requests{")) {
			wanted = append(wanted, line...)
		}
	}
	return parse(wanted, err)
}

func parse(text []byte, err error) (map[string]*dto.MetricFamily, error) {
	if err != nil {
		return nil, err
	}
	parser := expfmt.NewTextParser(model.UTF8Validation)
	return parser.TextToMetricFamilies(bytes.NewReader(text))
}

func sum(family *dto.MetricFamily, matches func(labels map[string]string) bool) (total float64) {
	for _, metric := range family.GetMetric() {
		labels := map[string]string{}
		for _, pair := range metric.GetLabel() {
			labels[pair.GetName()] = pair.GetValue()
		}
		if matches == nil || matches(labels) {
			total += metric.GetGauge().GetValue() + metric.GetCounter().GetValue() + metric.GetUntyped().GetValue()
		}
	}
	return total
}
