package v1

import (
	"cmp"
	"time"
)

// Executor returns the executor type in effect.
func (s *FunctionSpec) Executor() ExecutorType {
	return cmp.Or(s.InvokeStrategy.ExecutionStrategy.ExecutorType, ExecutorPool)
}

// Timeout returns the limit on the wait for a pod and, afresh, on a call that does not stream.
func (s *FunctionSpec) Timeout() time.Duration {
	return time.Duration(cmp.Or(s.FunctionTimeout, 60)) * time.Second
}

// CallLimit returns the longest that a call may run in its pod, under a plan that allows so long.
func (s *FunctionSpec) CallLimit(plan time.Duration) time.Duration {
	switch {
	case s.Streaming == nil:
		return min(s.Timeout(), plan)
	case s.Streaming.MaxDurationSeconds > 0:
		return min(time.Duration(s.Streaming.MaxDurationSeconds)*time.Second, plan)
	default:
		return plan
	}
}

// Silence returns the longest that a streaming function may send nothing.
func (s *Streaming) Silence() time.Duration {
	return time.Duration(cmp.Or(s.IdleTimeoutSeconds, 60)) * time.Second
}

// LoadTimeout returns the limit on loading the code into a pod.
func (s *FunctionSpec) LoadTimeout() time.Duration {
	return time.Duration(max(s.InvokeStrategy.ExecutionStrategy.SpecializationTimeout, 120)) * time.Second
}

// Idle returns how long a pod outlives its last call.
func (s *FunctionSpec) Idle() time.Duration {
	switch {
	case s.IdleTimeout != nil:
		return time.Duration(*s.IdleTimeout) * time.Second
	case s.Executor() == ExecutorContainer:
		return time.Minute
	default:
		return 2 * time.Minute
	}
}

// MaxPods returns the most pods that serve a poolmgr function.
func (s *FunctionSpec) MaxPods() int { return cmp.Or(s.Concurrency, 500) }

// Slots returns the most calls at once in one poolmgr pod.
func (s *FunctionSpec) Slots() int {
	if s.OnceOnly {
		return 1
	}
	return cmp.Or(s.RequestsPerPod, 1)
}
