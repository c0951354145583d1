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
	ip, err := netip.ParseAddr(pod.Status.PodIP)
	if err != nil || pod.Spec.HostNetwork {
		return "", "", false
	}
	resolve := func(variable string) (string, bool) {
		declared, err := strconv.ParseUint(getEnv(fetcherOf(&pod.Spec), variable), 10, 16)
		port, ok := int(declared), err == nil
		// Only lodge-dev's node gives out loopback addresses. Elsewhere the annotation is a tenant's.
		if ok && ip.IsLoopback() {
			port, ok = fetcherapi.MapPort(pod.Annotations[lodgev1.AnnotationPorts], port)
		}
		return netip.AddrPortFrom(ip, uint16(port)).String(), ok
	}
	runtime, hasRuntime := resolve(fetcherapi.EnvRuntimePort)
	fetcher, hasFetcher := resolve(fetcherapi.EnvFetcherPort)
	if !hasRuntime || !hasFetcher {
		return "", "", false
	}
	return runtime, fetcher, true
}
