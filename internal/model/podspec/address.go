package podspec

import (
	"net/netip"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/protocol/fetcherapi"
)

// Address returns the host:port of a function pod's runtime and fetcher, once it has them.
func Address(pod *corev1.Pod) (runtime, fetcher string, ok bool) {
	resolve := func(variable string) (string, bool) {
		declared, err := strconv.ParseUint(getEnv(fetcherOf(&pod.Spec), variable), 10, 16)
		address, ok := addressOf(pod, int(declared))
		return address, ok && err == nil
	}
	runtime, hasRuntime := resolve(fetcherapi.EnvRuntimePort)
	fetcher, hasFetcher := resolve(fetcherapi.EnvFetcherPort)
	if !hasRuntime || !hasFetcher {
		return "", "", false
	}
	return runtime, fetcher, true
}

func addressOf(pod *corev1.Pod, port int) (address string, ok bool) {
	ip, err := netip.ParseAddr(pod.Status.PodIP)
	if err != nil || pod.Spec.HostNetwork {
		return "", false
	}
	// Only lodge-dev's node gives out loopback addresses. Elsewhere the annotation is a tenant's.
	if ip.IsLoopback() {
		if port, ok = fetcherapi.MapPort(pod.Annotations[lodgev1.AnnotationPorts], port); !ok {
			return "", false
		}
	}
	return netip.AddrPortFrom(ip, uint16(port)).String(), true
}
