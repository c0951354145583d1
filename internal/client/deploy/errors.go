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
