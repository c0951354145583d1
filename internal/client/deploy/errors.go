package deploy

import (
	"errors"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"lodge.dev/lodge/internal/client/cluster"
)

// ErrOvertaken is in the chain of the error of a deploy that lost to another deploy, an edit or a deletion.
var ErrOvertaken = errors.New("another deploy")

var errCodeReplaced = fmt.Errorf("%w has replaced this code", ErrOvertaken)

func changedMeanwhile(kind, name string) error {
	return fmt.Errorf("%w, or someone by hand, has changed or deleted %s %q meanwhile", ErrOvertaken, kind, name)
}

// BuildError means that the build failed. Earlier code serves on.
type BuildError struct {
	Function  string
	Condition metav1.Condition
	// Log is the end of the build's output.
	Log string
}

func (e *BuildError) Error() string {
	return fmt.Sprintf("the build of %s failed: %s", e.Function, cluster.Cause(&e.Condition))
}

// RunError means that the function was written, but cannot run.
type RunError struct {
	Function  string
	Condition metav1.Condition
}

func (e *RunError) Error() string {
	return fmt.Sprintf("%s cannot run: %s", e.Function, cluster.Cause(&e.Condition))
}

// RouteError means that the code has loaded, but that a route is not served.
type RouteError struct {
	Function, Path string
	Condition      metav1.Condition
}

func (e *RouteError) Error() string {
	return fmt.Sprintf("route %s of %s is not served: %s", e.Path, e.Function, cluster.Cause(&e.Condition))
}

// RequestError means that the request cannot work as it stands.
type RequestError struct {
	Cause error
	// Remedy, if there is one, takes rights in the cluster.
	Remedy string
}

func refusef(format string, args ...any) error {
	return &RequestError{Cause: fmt.Errorf(format, args...)}
}

func (e *RequestError) Error() string {
	if e.Remedy == "" {
		return e.Cause.Error()
	}
	return e.Cause.Error() + "; " + e.Remedy
}

func (e *RequestError) Unwrap() error { return e.Cause }

// TimeoutError means that a deploy has used up its time. Its cause says what it was waiting for.
type TimeoutError struct{ Cause error }

func (e *TimeoutError) Error() string { return e.Cause.Error() }

func (e *TimeoutError) Unwrap() error { return e.Cause }

// RestoreError means that a failed deploy has left something changed.
type RestoreError struct {
	Function string
	// Cause is text, or a deadline in it would pass for the user's interrupt.
	Cause string
}

func (e *RestoreError) Error() string {
	return fmt.Sprintf("not all of %s could be put back; deploy again: %s", e.Function, e.Cause)
}
