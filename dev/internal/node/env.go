package node

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"lodge.dev/lodge/dev/internal/image"
)

var reference = regexp.MustCompile(`\$\$|\$\([^)]*\)`)

// variables is a process's environment.
type variables map[string]string

// expand replaces $(NAME) as Kubernetes does: an unknown name stays, and $$ is $.
func (v variables) expand(text string) string {
	return reference.ReplaceAllStringFunc(text, func(match string) string {
		if match == "$$" {
			return "$"
		}
		if value, ok := v[match[2:len(match)-1]]; ok {
			return value
		}
		return match
	})
}

func (v variables) list() []string {
	list := make([]string, 0, len(v))
	for _, name := range slices.Sorted(maps.Keys(v)) {
		list = append(list, name+"="+v[name])
	}
	return list
}

// variables returns the container's environment. Of lodge-dev's own, only PATH gets in.
func (c *container) variables(ctx context.Context, img image.Image) (variables, error) {
	p := c.pod
	env := variables{
		"KUBERNETES_SERVICE_HOST": p.node.apiServer.Hostname(),
		"KUBERNETES_SERVICE_PORT": p.node.apiServer.Port(),
	}
	for _, source := range c.spec.EnvFrom {
		data, err := p.envSource(ctx, source)
		if err != nil {
			return nil, err
		}
		for key, value := range data {
			env[source.Prefix+key] = string(value)
		}
	}
	for _, variable := range c.spec.Env {
		if variable.ValueFrom == nil {
			env[variable.Name] = env.expand(variable.Value)
			if !c.findsRoot() {
				env[variable.Name] = c.mapPath(env[variable.Name])
			}
			continue
		}
		value, ok, err := c.valueFrom(ctx, variable.ValueFrom)
		if err != nil {
			return nil, err
		}
		if ok {
			env[variable.Name] = value
		}
	}

	defaults := append([]string{
		"PATH=" + strings.Join(append(slices.Clone(img.Path), os.Getenv("PATH")), string(os.PathListSeparator)),
		"HOME=" + c.root, "TMPDIR=" + c.inRoot("/tmp"), "HOSTNAME=" + cmp.Or(p.obj.Spec.Hostname, p.obj.Name),
	}, img.Env...)
	for _, pair := range defaults {
		name, value, _ := strings.Cut(pair, "=")
		if _, set := env[name]; !set {
			env[name] = value
		}
	}
	// These are read by libraries, which know nothing of LODGE_ROOT.
	env["HOME"], env["TMPDIR"] = c.mapPath(env["HOME"]), c.mapPath(env["TMPDIR"])

	env["LODGE_ROOT"], env["LODGE_PORTS"] = c.root, p.ports.String()
	if len(c.spec.Ports) > 0 {
		env["PORT"] = strconv.Itoa(p.ports[c.spec.Ports[0].ContainerPort].Number)
	}
	return env, nil
}

func (p *pod) envSource(ctx context.Context, source corev1.EnvFromSource) (map[string][]byte, error) {
	if ref := source.SecretRef; ref != nil {
		return p.secret(ctx, ref.Name, ref.Optional)
	}
	if ref := source.ConfigMapRef; ref != nil {
		return p.configMap(ctx, ref.Name, ref.Optional, false)
	}
	return nil, nil
}

// valueFrom returns false for an optional value that is absent.
func (c *container) valueFrom(ctx context.Context, from *corev1.EnvVarSource) (string, bool, error) {
	p := c.pod
	pick := func(data map[string][]byte, kind, name, key string, optional *bool) (string, bool, error) {
		value, ok := data[key]
		if !ok && !isSet(optional) {
			return "", false, fmt.Errorf("couldn't find key %s in %s %s/%s", key, kind, p.obj.Namespace, name)
		}
		return string(value), ok, nil
	}
	switch {
	case from.FieldRef != nil:
		value, err := p.field(from.FieldRef.FieldPath)
		return value, true, err
	case from.ResourceFieldRef != nil:
		return p.resource(from.ResourceFieldRef, c.spec.Name), true, nil
	case from.SecretKeyRef != nil:
		ref := from.SecretKeyRef
		data, err := p.secret(ctx, ref.Name, ref.Optional)
		if err != nil {
			return "", false, err
		}
		return pick(data, "Secret", ref.Name, ref.Key, ref.Optional)
	case from.ConfigMapKeyRef != nil:
		ref := from.ConfigMapKeyRef
		data, err := p.configMap(ctx, ref.Name, ref.Optional, false)
		if err != nil {
			return "", false, err
		}
		return pick(data, "ConfigMap", ref.Name, ref.Key, ref.Optional)
	}
	return "", false, errors.New("lodge-dev does not support this kind of valueFrom")
}
