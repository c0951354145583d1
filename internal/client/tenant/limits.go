package tenant

import (
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/protocol/manage"
)

// The names of the limits that can be used up, as in a TenantPlan.
const (
	Functions        = "functions"
	Routes           = "routes"
	Timers           = "timers"
	Watches          = "watches"
	QueueTriggers    = "queueTriggers"
	Domains          = "domains"
	Canaries         = "canaries"
	Pods             = "pods"
	Spares           = "spares"
	ConcurrentBuilds = "concurrentBuilds"
	StoredBytes      = "storedBytes"
	QueuedCalls      = "queuedCalls"
	QueuedBytes      = "queuedBytes"
	LogBytes         = "logBytes"
)

// The names of a plan's resources follow these.
const (
	prefixMax   = "resources.max."
	prefixTotal = "resources.total."
)

const unitBytes = "bytes"

// Limits returns every limit of a plan, with as much of its use as is known.
func Limits(plan membership.Plan, use Use) []manage.Limit {
	var limits []manage.Limit
	add := func(name, title, unit string, allowed int64) {
		limit := manage.Limit{Name: name, Title: title, Unit: unit, Allowed: &allowed}
		if used, known := use[name]; known {
			limit.Used = &used
		}
		limits = append(limits, limit)
	}
	count := func(name, title string, allowed int) { add(name, title, "", int64(allowed)) }
	count(Functions, "Functions", plan.Functions)
	count(Routes, "Routes", plan.Routes)
	count(Timers, "Schedules", plan.Timers)
	count(Domains, "Domains", plan.Domains)
	count(QueueTriggers, "Queue triggers", plan.QueueTriggers)
	count(Watches, "Watch triggers", plan.Watches)
	count(Canaries, "Canaries under way", plan.Canaries)
	count(Pods, "Instances", plan.Pods)
	count(Spares, "Spare instances", plan.Spares)
	count(ConcurrentBuilds, "Builds at once", plan.ConcurrentBuilds)
	add(StoredBytes, "Stored code", unitBytes, plan.StoredBytes)
	count(QueuedCalls, "Queued calls", plan.QueuedCalls)
	add(QueuedBytes, "Size of queued calls", unitBytes, plan.QueuedBytes)
	add(LogBytes, "Stored logs", unitBytes, plan.LogBytes)
	add("logRetentionHours", "Logs are kept for", "hours", int64(plan.LogRetention/time.Hour))
	count("logLinesPerSecond", "Lines of logs a second", plan.LogLinesPerSecond)
	count("callsPerSecond", "Calls a second", plan.CallsPerSecond)
	count("burst", "Calls in a burst", plan.Burst)
	count("callsInFlight", "Calls at once", plan.CallsInFlight)
	add("requestBytes", "Size of a request", unitBytes, plan.RequestBytes)
	add("timeoutSeconds", "Longest call", "seconds", int64(plan.Timeout/time.Second))
	count("versions", "Releases of a function", plan.Versions)

	resources := func(prefix, scope string, list corev1.ResourceList) {
		for _, name := range slices.Sorted(maps.Keys(list)) {
			title, unit := describe(name)
			add(prefix+string(name), title+scope, unit, amount(name, list[name]))
		}
	}
	resources(prefixMax, " for one container", plan.Spec.Resources.Max)
	resources(prefixTotal, " in all", plan.Spec.Resources.Total)
	return limits
}

// describe words a resource such as limits.memory or count/secrets.
func describe(name corev1.ResourceName) (title, unit string) {
	if kind, counted := strings.CutPrefix(string(name), "count/"); counted {
		kind, _, _ = strings.Cut(kind, ".")
		return "Stored " + kind, ""
	}
	base, requested := strings.CutPrefix(strings.TrimPrefix(string(name), "limits."), "requests.")
	switch corev1.ResourceName(base) {
	case corev1.ResourceCPU:
		title = "CPU millicores"
	case corev1.ResourceMemory:
		title, unit = "Memory", unitBytes
	case corev1.ResourceEphemeralStorage:
		title, unit = "Scratch disk", unitBytes
	case corev1.ResourceStorage:
		title, unit = "Volumes", unitBytes
	default:
		title = base
	}
	if requested {
		title += " reserved"
	}
	return title, unit
}

// amount gives CPU in thousandths, since a limit is a whole number.
func amount(name corev1.ResourceName, quantity resource.Quantity) int64 {
	isCPU := name == corev1.ResourceCPU || name == corev1.ResourceLimitsCPU || name == corev1.ResourceRequestsCPU
	if isCPU && quantity.CmpInt64(math.MaxInt64/1000) < 0 {
		return quantity.MilliValue()
	}
	return quantity.Value()
}
