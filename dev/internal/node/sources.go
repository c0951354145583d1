package node

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"lodge.dev/lodge/internal/local/port"
)

func isSet(flag *bool) bool { return flag != nil && *flag }

func (p *pod) secret(ctx context.Context, name string, optional *bool) (map[string][]byte, error) {
	secret, err := p.node.client.CoreV1().Secrets(p.obj.Namespace).Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return nil, readError(err, "secret", name, optional)
	}
	return secret.Data, nil
}

func (p *pod) configMap(ctx context.Context, name string, optional *bool, withBinary bool) (map[string][]byte, error) {
	configMap, err := p.node.client.CoreV1().ConfigMaps(p.obj.Namespace).Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return nil, readError(err, "configmap", name, optional)
	}
	data := map[string][]byte{}
	for key, value := range configMap.Data {
		data[key] = []byte(value)
	}
	if withBinary {
		maps.Copy(data, configMap.BinaryData)
	}
	return data, nil
}

// readError words an absence as the kubelet does, and forgives an optional one.
func readError(err error, kind, name string, optional *bool) error {
	switch {
	case !apierrors.IsNotFound(err):
		return err
	case isSet(optional):
		return nil
	}
	return fmt.Errorf("%s %q not found", kind, name)
}

// token returns a ServiceAccount token that ends with the pod.
func (p *pod) token(ctx context.Context, source *corev1.ServiceAccountTokenProjection) (string, error) {
	request := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{
		ExpirationSeconds: source.ExpirationSeconds,
		BoundObjectRef:    &authenticationv1.BoundObjectReference{APIVersion: "v1", Kind: "Pod", Name: p.obj.Name, UID: p.obj.UID},
	}}
	if source.Audience != "" {
		request.Spec.Audiences = []string{source.Audience}
	}
	request, err := p.node.client.CoreV1().ServiceAccounts(p.obj.Namespace).CreateToken(ctx, p.obj.Spec.ServiceAccountName, request, metav1.CreateOptions{})
	if err != nil {
		return "", fmt.Errorf("failed to fetch token: %w", err)
	}
	return request.Status.Token, nil
}

// field returns a value of the downward API.
func (p *pod) field(path string) (string, error) {
	obj := p.latest.Load()
	path, key, keyed := strings.Cut(strings.TrimSuffix(path, "']"), "['")
	switch path {
	case "metadata.name":
		return obj.Name, nil
	case "metadata.namespace":
		return obj.Namespace, nil
	case "metadata.uid":
		return string(obj.UID), nil
	case "spec.nodeName":
		return Name, nil
	case "spec.serviceAccountName":
		return obj.Spec.ServiceAccountName, nil
	case "status.podIP", "status.podIPs", "status.hostIP", "status.hostIPs":
		return port.Host, nil
	case "metadata.labels", "metadata.annotations":
		values := obj.Labels
		if path == "metadata.annotations" {
			values = obj.Annotations
		}
		if keyed {
			return values[key], nil
		}
		var lines []string
		for _, key := range slices.Sorted(maps.Keys(values)) {
			lines = append(lines, fmt.Sprintf("%s=%q", key, values[key]))
		}
		return strings.Join(lines, "\n"), nil
	}
	return "", fmt.Errorf("unsupported fieldPath: %s", path)
}

// resource returns a request or limit of the downward API, or 0 if it is not set.
func (p *pod) resource(selector *corev1.ResourceFieldSelector, container string) string {
	kind, name, _ := strings.Cut(selector.Resource, ".")
	for _, c := range slices.Concat(p.obj.Spec.InitContainers, p.obj.Spec.Containers) {
		if c.Name != cmp.Or(selector.ContainerName, container) {
			continue
		}
		quantity, divisor := c.Resources.Requests[corev1.ResourceName(name)], selector.Divisor.DeepCopy()
		if kind == "limits" {
			quantity = c.Resources.Limits[corev1.ResourceName(name)]
		}
		return strconv.FormatFloat(math.Ceil(float64(quantity.MilliValue())/float64(cmp.Or(divisor.MilliValue(), 1000))), 'f', 0, 64)
	}
	return "0"
}
