package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const warmRounds = 3

// The targets of the stage warm.
const (
	direct  = "no proxy"
	nginx   = "nginx"
	onePod  = "1 pod"
	oneEach = "8 pods, 1 call each"
)

func warmTargets() []string { return []string{direct, nginx, onePod, oneEach} }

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
	proxy, stop, err := startNginx(ctx, strings.TrimPrefix(pod, "http://"))
	if err != nil {
		return err
	}
	defer stop()
	if err := errors.Join(
		b.createTenant(ctx, tenant, 0),
		b.create(ctx, slices.Concat(function(tenant, "wide", 1000, 1, 600), function(tenant, "narrow", 1, 8, 600))...),
	); err != nil {
		return err
	}
	urls := map[string]string{direct: pod, nginx: proxy, onePod: b.router + pathOf(tenant, "wide"), oneEach: b.router + pathOf(tenant, "narrow")}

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
	yardstick := medianRun(b.results.Warm[nginx])
	for _, target := range warmTargets() {
		run := medianRun(b.results.Warm[target])
		log.Printf("%s: %.0f calls/s, %.2f of nginx; p99 %.1f ms, %.2f times nginx's",
			target, run.CallsPerSecond, run.CallsPerSecond/yardstick.CallsPerSecond, run.P99, run.P99/yardstick.P99)
	}
	return b.remove(ctx, tenant, plain)
}

func (b *bench) wrk(ctx context.Context, url string) (throughput, error) {
	out, err := exec.CommandContext(ctx, "wrk", "--threads", "1", "--connections", "32", "--latency", "--timeout", "30s",
		"--duration", strconv.Itoa(int(b.duration.Seconds())), url).CombinedOutput()
	figures := regexp.MustCompile(`(?s)99%\s+(\S+).*Requests/sec:\s+(\S+)`).FindSubmatch(out)
	if err != nil || figures == nil || regexp.MustCompile(`Non-2xx|Socket errors`).Match(out) {
		return throughput{}, errors.Join(err, fmt.Errorf("wrk did not get an answer to every call:\n%s", out))
	}
	p99, p99Err := time.ParseDuration(string(figures[1]))
	rate, rateErr := strconv.ParseFloat(string(figures[2]), 64)
	return throughput{CallsPerSecond: rate, P99: p99.Seconds() * 1000}, errors.Join(p99Err, rateErr)
}

// startNginx proxies to upstream with one worker and keep-alive.
func startNginx(ctx context.Context, upstream string) (url string, stop func(), err error) {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", nil, err
	}
	dir, err := os.MkdirTemp("", "bench-nginx")
	if err := errors.Join(err, free.Close()); err != nil {
		return "", nil, err
	}
	config := fmt.Sprintf(`daemon off; worker_processes 1; pid nginx.pid; events {}
http {
  access_log off; keepalive_requests 100000000;
  upstream probe { server %s; keepalive 64; keepalive_requests 100000000; }
  server { listen %s; location / { proxy_pass http://probe; proxy_http_version 1.1; proxy_set_header Connection ""; } }
}`, upstream, free.Addr())
	if err := os.WriteFile(filepath.Join(dir, "nginx.conf"), []byte(config), 0o600); err != nil {
		return "", nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	command := exec.CommandContext(ctx, "nginx", "-p", dir, "-c", "nginx.conf", "-e", "stderr")
	command.Stderr = os.Stderr
	command.Cancel = func() error { return command.Process.Signal(syscall.SIGTERM) } // which ends its worker too
	err = command.Start()
	return "http://" + free.Addr().String(), func() {
		cancel()
		_ = command.Wait()
		_ = os.RemoveAll(dir)
	}, err
}
