package revision

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/model/references"
)

const (
	// maxSourceBytes bounds the objects that one Function's variables come from, which are in memory together.
	maxSourceBytes = 4 << 20
	// maxSkipped is how many of the keys that envFrom leaves out are named.
	maxSkipped = 5
)

// evaluation is what a Function's variables came to. Only it keeps values, and so no more than a pod is given.
type evaluation struct {
	variables references.Variables
	fault     *problem.Problem
	usedAt    time.Time
}

// variablesOf reads values only when the spec or one of its sources has changed.
func (c *configs) variablesOf(ctx context.Context, api configReader, fn *fissionv1.Function) (references.Variables, error) {
	if len(fn.Spec.Env)+len(fn.Spec.EnvFrom) == 0 {
		return references.Variables{}, nil
	}
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	inputs := []any{fn.Spec.Executor(), fn.Spec.Env, fn.Spec.EnvFrom}
	for _, source := range references.Sources(fn) {
		found, err := c.get(ctx, api, fn.Namespace, source)
		if err != nil {
			return references.Variables{}, err
		}
		inputs = append(inputs, found.version)
	}
	key := evaluated{fn.UID, digest(inputs)}
	c.mu.Lock()
	e, known := c.evaluations[key]
	c.mu.Unlock()
	if !known {
		var err error
		if e, err = evaluate(ctx, api, fn); err != nil {
			return references.Variables{}, err
		}
	}
	c.keep(key, e)
	if e.fault != nil {
		return references.Variables{}, e.fault
	}
	return e.variables, nil
}

type evaluated struct {
	function types.UID
	// inputs covers the spec, and the resource versions of its sources.
	inputs string
}

func (c *configs) keep(key evaluated, e evaluation) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.sweep()
	if c.evaluations == nil {
		c.evaluations = map[evaluated]evaluation{}
	}
	if _, known := c.evaluations[key]; !known {
		// A function needs two at once while its last version serves in place of its spec.
		maps.DeleteFunc(c.evaluations, func(other evaluated, e evaluation) bool {
			return other.function == key.function && time.Since(e.usedAt) > 2*ConfigInterval
		})
	}
	e.usedAt = time.Now()
	c.evaluations[key] = e
}

func evaluate(ctx context.Context, api configReader, fn *fissionv1.Function) (evaluation, error) {
	objects, size := map[references.Config]map[string][]byte{}, 0
	for _, source := range references.Sources(fn) {
		found, err := api.fetch(ctx, fn.Namespace, source)
		switch {
		case err != nil:
			return evaluation{}, fmt.Errorf("read %s %q: %w", source.Kind, source.Name, err)
		case !found.exists:
			continue
		case found.token:
			return evaluation{fault: tokenRefused(source)}, nil
		}
		objects[source] = found.keys()
		for key, value := range objects[source] {
			size += len(key) + len(value)
		}
		if size > maxSourceBytes {
			return evaluation{fault: broken(lodgev1.ReasonInvalidConfiguration,
				"the Secrets and ConfigMaps that spec.env and spec.envFrom name hold more than %d MiB", maxSourceBytes>>20)}, nil
		}
	}
	var e evaluation
	e.variables, e.fault = references.Evaluate(fn, func(source references.Config) (map[string][]byte, bool) {
		keys, exists := objects[source]
		return keys, exists
	})
	if more := len(e.variables.Skipped) - maxSkipped; more > 0 {
		e.variables.Skipped = append(slices.Clone(e.variables.Skipped[:maxSkipped]), fmt.Sprintf("%d more", more))
	}
	return e, nil
}
