package main

import (
	"context"
	"fmt"
	"net/http"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
)

// onboarding times a new namespace to its first 200, against a bare pod's creation to its first answer.
func (b *bench) onboarding(ctx context.Context) error {
	result := &comparison{}
	plain, err := b.yardstickNamespace(ctx)
	if err != nil {
		return err
	}
	made := []string{plain}
	for range b.repeats {
		tenant, err := b.sampleOnboarding(ctx, plain, result)
		if err != nil {
			return err
		}
		made = append(made, tenant)
	}
	b.results.Onboarding = result
	result.log("new namespace to first 200")
	return b.remove(ctx, made...)
}

// sampleOnboarding adds one sample of each kind, and returns the tenant that it made.
func (b *bench) sampleOnboarding(ctx context.Context, plain string, result *comparison) (string, error) {
	if err := b.sampleBarePod(ctx, plain, &result.Yardstick); err != nil {
		return "", err
	}
	settle()
	tenant := b.unique()
	if err := timed(&result.Measured, func() error {
		if err := b.createTenant(ctx, tenant, 1); err != nil {
			return err
		}
		return b.awaitStatus(ctx, http.MethodGet, b.router+pathOf(tenant, "hello"), http.StatusOK)
	}); err != nil {
		return "", err
	}
	return tenant, b.awaitSpare(ctx, tenant)
}

func (b *bench) sampleBarePod(ctx context.Context, plain string, into *samples) error {
	settle()
	return timed(into, func() error {
		_, url, err := b.barePod(ctx, plain, "hello")
		if err != nil {
			return err
		}
		return b.awaitStatus(ctx, http.MethodGet, url, http.StatusOK)
	})
}

// firstCall times a call that takes a spare, against specializing and calling a bare pod directly.
func (b *bench) firstCall(ctx context.Context) error {
	result, tenant := &comparison{}, b.unique()
	plain, err := b.yardstickNamespace(ctx)
	if err != nil {
		return err
	}
	if err := b.createTenant(ctx, tenant, 1); err != nil {
		return err
	}
	for i := range b.repeats {
		name := fmt.Sprint("f", i)
		if err := b.create(ctx, function(tenant, name, 1, 1, 600)...); err != nil {
			return err
		}
		_, url, err := b.barePod(ctx, plain, "")
		if err != nil {
			return err
		}
		if err := b.awaitSpare(ctx, tenant); err != nil {
			return err
		}
		settle()
		if err := timed(&result.Yardstick, func() error {
			// Any file in the container will do as code.
			if err := b.mustAnswer(ctx, http.MethodPost, url+"/v2/specialize", `{"filepath":"/etc/hostname"}`); err != nil {
				return err
			}
			return b.mustAnswer(ctx, http.MethodGet, url, "")
		}); err != nil {
			return err
		}
		if err := b.awaitRouted(ctx, pathOf(tenant, name)); err != nil {
			return err
		}
		if err := timed(&result.Measured, func() error { return b.mustAnswer(ctx, http.MethodGet, b.router+pathOf(tenant, name), "") }); err != nil {
			return err
		}
		settle()
	}
	b.results.FirstCall = result
	result.log("first call with a spare")
	return b.remove(ctx, tenant, plain)
}

// awaitSpare waits until the tenant has a ready pod without a function.
func (b *bench) awaitSpare(ctx context.Context, tenant string) error {
	time.Sleep(200 * time.Millisecond) // for the last one to be labelled as taken
	return poll(ctx, 100*time.Millisecond, func() (bool, error) {
		var pods corev1.PodList
		err := b.api.List(ctx, &pods, client.InNamespace(tenant), client.MatchingLabels{fissionv1.LabelManaged: "true"})
		return len(pods.Items) > 0 && ready(&pods.Items[0]), err
	})
}

func ready(pod *corev1.Pod) bool {
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodReady {
			return condition.Status == corev1.ConditionTrue && pod.DeletionTimestamp == nil
		}
	}
	return false
}
