package deploy

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/internal/model/routing"
)

const (
	mostAttempts  = 100
	longestMaxAge = 168 * time.Hour
)

// Invocation tunes asynchronous calls. A pointer to a zero value returns a setting to its default.
type Invocation struct {
	Attempts *int
	MaxAge   *time.Duration
	// OnSuccess and OnFailure are FUNCTION, FUNCTION:ALIAS, topic/NAME for a built-in topic, or TYPE/NAME for a broker's.
	OnSuccess, OnFailure *string
}

// Check refuses settings that cannot work in any cluster.
func (v Invocation) Check() error {
	var faults []error
	if n, _ := given(v.Attempts, false); n < 0 || n > mostAttempts {
		faults = append(faults, fmt.Errorf("the attempts must be from 1 to %d, not %d", mostAttempts, n))
	}
	if age, _ := given(v.MaxAge, false); age < 0 || age > longestMaxAge {
		faults = append(faults, fmt.Errorf("the max age %v must be above 0 and at most %.0fh", age, longestMaxAge.Hours()))
	}
	for _, setting := range []*string{v.OnSuccess, v.OnFailure} {
		text, _ := given(setting, false)
		if to := destinationOf(text, nil); to != nil && !plausible(to) {
			faults = append(faults, fmt.Errorf("the destination %q must read FUNCTION, FUNCTION:ALIAS, topic/NAME, or a broker's topic like kafka/NAME", text))
		}
	}
	return errors.Join(faults...)
}

// plausible leaves the list of brokers' types to the API server.
func plausible(to *fissionv1.Destination) bool {
	if to.Topic != nil {
		return to.Topic.MessageQueueType != "" && to.Topic.Topic != ""
	}
	return len(validation.IsDNS1123Label(to.Function.Name)) == 0
}

// destinationOf keeps the Secret of a broker that stays.
func destinationOf(text string, old *fissionv1.Destination) *fissionv1.Destination {
	kind, topic, isTopic := strings.Cut(text, "/")
	switch {
	case text == "":
		return nil
	case !isTopic:
		ref := routing.ParseReference(text)
		return &fissionv1.Destination{Function: &fissionv1.FunctionDestination{Name: ref.Function, Alias: ref.Alias, Version: ref.Version}}
	case kind == "topic":
		kind = "statestore"
	}
	to := &fissionv1.TopicDestination{MessageQueueType: kind, Topic: topic}
	if old != nil && old.Topic != nil && old.Topic.MessageQueueType == kind {
		to.Secret = old.Topic.Secret
	}
	return &fissionv1.Destination{Topic: to}
}

func (v Invocation) fill(spec *fissionv1.FunctionSpec, exact bool) {
	if v == (Invocation{}) && !exact {
		return
	}
	policy, _ := given(spec.Invocation, false)
	retry, _ := given(policy.Retry, false)
	if attempts, ok := given(v.Attempts, exact); ok {
		retry.MaxAttempts = unlessZero(int32(attempts)) //nolint:gosec // Check bounds it
	}
	switch age, ok := given(v.MaxAge, exact); {
	case age > 0:
		policy.MaxAge = fissionv1.Duration(age.String())
	case ok:
		policy.MaxAge = ""
	}
	if text, ok := given(v.OnSuccess, exact); ok {
		policy.OnSuccess = destinationOf(text, policy.OnSuccess)
	}
	if text, ok := given(v.OnFailure, exact); ok {
		policy.OnFailure = destinationOf(text, policy.OnFailure)
	}
	policy.Retry = unlessZero(retry)
	spec.Invocation = unlessZero(policy)
}

func unlessZero[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}

func checkMode(setting *string) error {
	switch mode, _ := given(setting, false); fissionv1.InvocationMode(mode) {
	case "", fissionv1.InvokeAsync, fissionv1.InvokeSync:
		return nil
	default:
		return fmt.Errorf("the mode %q must be async or sync", mode)
	}
}

func fillMode(into *fissionv1.InvocationMode, setting *string, exact bool) {
	if mode, ok := given(setting, exact); ok {
		*into = fissionv1.InvocationMode(mode)
	}
}
