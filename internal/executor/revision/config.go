package revision

import (
	"context"
	"fmt"
	"maps"
	"sync"
	"time"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/model/references"
)

const (
	// ConfigInterval is how often a function with pods looks at its Secrets and ConfigMaps.
	// They are polled because a watch would need a cluster-wide right, or one for each tenant.
	ConfigInterval = 2 * time.Second
	// A reading is shared for freshFor, or for longer where that keeps a tenant to readsPerSecond.
	freshFor       = time.Second
	readsPerSecond = 50
	forgetAfter    = time.Minute
	readTimeout    = 3 * time.Second
)

// HasConfig reports whether fn names a Secret or a ConfigMap.
func HasConfig(fn *fissionv1.Function) bool {
	return len(fn.Spec.Secrets)+len(fn.Spec.ConfigMaps)+len(references.Sources(fn)) > 0
}

// configs remembers recent readings, as digests only, and what functions' variables came to. The zero value is empty.
type configs struct {
	mu          sync.Mutex
	readings    map[string]map[references.Config]reading // by namespace
	evaluations map[evaluated]evaluation
	swept       time.Time
}

// accountToken stands in for the digest of a Secret that no function may use.
const accountToken = "token"

// content is the digest of an object's data at a resource version. It is zero for one that does not exist.
type content struct {
	digest, version string
	bytes           int
}

type reading struct {
	content

	at time.Time
}

// digestOf covers the data of all that fn has as files, and returns its size too.
func (c *configs) digestOf(ctx context.Context, api configReader, fn *fissionv1.Function) (sum string, bytes int, err error) {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	var parts []string
	for _, config := range references.Configs(fn) {
		found, err := c.get(ctx, api, fn.Namespace, config)
		switch {
		case err != nil:
			return "", 0, err
		case found.digest == "":
			return "", 0, config.Missing()
		case found.digest == accountToken:
			return "", 0, tokenRefused(config)
		}
		parts, bytes = append(parts, config.Kind, config.Name, found.digest), bytes+found.bytes
	}
	return digest(parts), bytes, nil
}

func tokenRefused(secret references.Config) *problem.Problem {
	return broken(lodgev1.ReasonSecretNotFound, "Secret %q is a service-account token, which function code may not have", secret.Name)
}

func (c *configs) get(ctx context.Context, api configReader, namespace string, ref references.Config) (content, error) {
	c.mu.Lock()
	last, known := c.readings[namespace][ref]
	fresh := max(freshFor, time.Duration(len(c.readings[namespace]))*time.Second/readsPerSecond)
	c.mu.Unlock()
	if known && time.Since(last.at) < fresh {
		return last.content, nil
	}

	found, err := api.refresh(ctx, namespace, ref, last.content)
	if err != nil && !known {
		return content{}, fmt.Errorf("read %s %q: %w", ref.Kind, ref.Name, err)
	} else if err != nil {
		found = last.content // while the API server is away, the last reading stands
	}
	c.put(namespace, ref, reading{content: found, at: time.Now()})
	return found, nil
}

func (c *configs) put(namespace string, ref references.Config, r reading) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.sweep()
	if c.readings == nil {
		c.readings = map[string]map[references.Config]reading{}
	}
	if c.readings[namespace] == nil {
		c.readings[namespace] = map[references.Config]reading{}
	}
	c.readings[namespace][ref] = r
}

// sweep forgets what no function has asked for lately. The caller holds the lock.
func (c *configs) sweep() {
	if time.Since(c.swept) > forgetAfter {
		c.swept = time.Now()
		maps.DeleteFunc(c.readings, func(_ string, readings map[references.Config]reading) bool {
			maps.DeleteFunc(readings, func(_ references.Config, r reading) bool { return time.Since(r.at) > forgetAfter })
			return len(readings) == 0
		})
		maps.DeleteFunc(c.evaluations, func(_ evaluated, e evaluation) bool { return time.Since(e.usedAt) > forgetAfter })
	}
}
