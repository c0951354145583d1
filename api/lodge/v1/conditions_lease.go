package v1

// Reasons why a call got no pod. They appear in HTTP errors only.
const (
	// ReasonQueueFull: too many calls wait already, for the function, for its tenant or in the router.
	ReasonQueueFull = "QueueFull"
	// ReasonNoPodAvailable: no pod had room for the call in the time that it may wait.
	ReasonNoPodAvailable = "NoPodAvailable"
	// ReasonStartsBusy: the function has no pod, and so many others wait to start that it cannot expect one in time.
	ReasonStartsBusy = "StartsBusy"
	// ReasonExecutorUnavailable: the call needs a pod, and the router can reach no executor to ask for one.
	ReasonExecutorUnavailable = "ExecutorUnavailable"
)
