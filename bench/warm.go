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
)

const warmRounds = 5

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
	local, stop, err := startNginx(ctx, upstream)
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
		b.create(ctx, slices.Concat(function(tenant, "wide", 1000, 1, 600), function(tenant, "narrow", 1, 8, 600))...),
	); err != nil {
		return err
	}
	urls := map[string]string{
		direct: pod, localNginx: local, podNginx: service,
		onePod: b.router + pathOf(tenant, "wide"), oneEach: b.router + pathOf(tenant, "narrow"),
	}

	b.results.Warm = map[string][]throughput{}
	for round := range 1 + warmRounds {
		for _, target := range warmTargets() {
			if err := b.awaitStatus(ctx, http.MethodGet, urls[target], http.StatusOK); err != nil {
				return err
			}
			run, err := b.wrk(ctx, urls[target])
			if err != nil {
				return fmt.Errorf("%s: %w", target, err)
			}
			if round > 0 { // the first starts the pods
				b.results.Warm[target] = append(b.results.Warm[target], run)
			}
		}
		settle()
	}
	for _, target := range warmTargets() {
		run := medianRun(b.results.Warm[target])
		log.Printf("%s: %.0f calls/s, p99 %.1f ms", target, run.CallsPerSecond, run.P99)
	}
	for _, pair := range [][2]string{{onePod, podNginx}, {onePod, localNginx}, {oneEach, onePod}} {
		run, yardstick := medianRun(b.results.Warm[pair[0]]), medianRun(b.results.Warm[pair[1]])
		log.Printf("%s against %s: %.2f of the calls, %.2f times the p99", pair[0], pair[1], run.CallsPerSecond/yardstick.CallsPerSecond, run.P99/yardstick.P99)
	}
	return b.remove(ctx, tenant, plain)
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
