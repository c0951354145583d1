package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
)

const (
	warmRounds = 5
	narrowPods = 8
)

// The targets of the stage warm.
const (
	direct     = "no proxy"
	localNginx = "nginx on loopback"
	podNginx   = "nginx in a pod"
	onePod     = "1 pod"
	oneEach    = "8 pods, 1 call each"
)

func warmTargets() []string { return []string{direct, localNginx, podNginx, onePod, oneEach} }

type throughput struct {
	CallsPerSecond float64 `json:"callsPerSecond"`
	P99            float64 `json:"p99"`
	// CPUMicros is what the proxy used for each call, where that is measured.
	CPUMicros float64 `json:"cpuMicros,omitempty"`
}

func medianRun(runs []throughput) throughput {
	return slices.SortedFunc(slices.Values(runs), func(a, b throughput) int { return cmp.Compare(a.CallsPerSecond, b.CallsPerSecond) })[len(runs)/2]
}

// warm has wrk call each target in turn, over 32 connections.
func (b *bench) warm(ctx context.Context) error {
	tenant := b.unique()
	plain, err := b.yardstickNamespace(ctx)
	if err != nil {
		return err
	}
	_, pod, err := b.barePod(ctx, plain, "hello")
	if err != nil {
		return err
	}
	upstream := strings.TrimPrefix(pod, "http://")
	local, nginxCPU, stop, err := startNginx(ctx, upstream)
	if err != nil {
		return err
	}
	defer stop()
	service, err := b.deployNginx(ctx, plain, upstream)
	if err != nil {
		return err
	}
	if err := errors.Join(
		b.createTenant(ctx, tenant, 0),
		b.create(ctx, slices.Concat(function(tenant, "wide", 1000, 1, 600), function(tenant, "narrow", 1, narrowPods, 600))...),
	); err != nil {
		return err
	}
	urls := map[string]string{
		direct: pod, localNginx: local, podNginx: service,
		onePod: b.router + pathOf(tenant, "wide"), oneEach: b.router + pathOf(tenant, "narrow"),
	}

	meters := map[string]cpuMeter{localNginx: nginxCPU, onePod: b.lodgeCPU, oneEach: b.lodgeCPU}

	b.results.Warm = map[string][]throughput{}
	for round := range 1 + warmRounds {
		for _, target := range warmTargets() {
			if err := b.awaitStatus(ctx, http.MethodGet, urls[target], http.StatusOK); err != nil {
				return err
			}
			run, err := b.meteredWrk(ctx, urls[target], meters[target])
			if err != nil {
				return fmt.Errorf("%s: %w", target, err)
			}
			if round > 0 { // the first starts the pods
				b.results.Warm[target] = append(b.results.Warm[target], run)
			}
		}
		if round == 0 {
			if err := b.awaitPods(ctx, tenant, 1+narrowPods); err != nil {
				return err
			}
		}
		settle()
	}
	for _, target := range warmTargets() {
		run := medianRun(b.results.Warm[target])
		log.Printf("%s: %.0f calls/s, p99 %.1f ms, %.1f µs of CPU; all rounds: %.0f", target, run.CallsPerSecond, run.P99, run.CPUMicros, b.results.Warm[target])
	}
	for _, pair := range [][2]string{{onePod, podNginx}, {onePod, localNginx}, {oneEach, onePod}} {
		run, yardstick := medianRun(b.results.Warm[pair[0]]), medianRun(b.results.Warm[pair[1]])
		log.Printf("%s against %s: %.2f of the calls, %.2f times the p99", pair[0], pair[1], run.CallsPerSecond/yardstick.CallsPerSecond, run.P99/yardstick.P99)
	}
	return b.remove(ctx, tenant, plain)
}

// awaitPods keeps up the load on the function "narrow" until the tenant has that many pods at work.
func (b *bench) awaitPods(ctx context.Context, tenant string, want int) error {
	return poll(ctx, time.Millisecond, func() (bool, error) {
		var pods corev1.PodList
		if err := b.api.List(ctx, &pods, client.InNamespace(tenant), client.HasLabels{fissionv1.LabelFunctionName}); err != nil || len(pods.Items) >= want {
			return true, err
		}
		_, err := b.wrk(ctx, b.router+pathOf(tenant, "narrow"))
		return false, err
	})
}

func (b *bench) meteredWrk(ctx context.Context, url string, cpu cpuMeter) (throughput, error) {
	if cpu == nil {
		return b.wrk(ctx, url)
	}
	before, beforeErr := cpu(ctx)
	run, err := b.wrk(ctx, url)
	after, afterErr := cpu(ctx)
	run.CPUMicros = (after - before) * 1e6 / (run.CallsPerSecond * b.duration.Seconds())
	return run, errors.Join(beforeErr, err, afterErr)
}

func (b *bench) wrk(ctx context.Context, url string) (throughput, error) {
	out, err := exec.CommandContext(ctx, "wrk", "--threads", "1", "--connections", "32", "--latency", "--timeout", "30s",
		"--duration", strconv.Itoa(int(b.duration.Seconds())), url).CombinedOutput()
	figures := regexp.MustCompile(`(?s)\s99%\s+(\S+).*Requests/sec:\s+(\S+)`).FindSubmatch(out)
	if err != nil || figures == nil || regexp.MustCompile(`Non-2xx|Socket errors`).Match(out) {
		return throughput{}, errors.Join(err, fmt.Errorf("wrk did not get an answer to every call:\n%s", out))
	}
	p99, p99Err := time.ParseDuration(string(figures[1]))
	rate, rateErr := strconv.ParseFloat(string(figures[2]), 64)
	return throughput{CallsPerSecond: rate, P99: float64(p99.Microseconds()) / 1000}, errors.Join(p99Err, rateErr)
}
