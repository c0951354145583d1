package doctor

import lodgev1 "lodge.dev/lodge/api/lodge/v1"

type customerRemedy struct {
	action  string
	reasons []string
}

// customerRemedies has the reasons that a customer can do something about. All others are the provider's.
func customerRemedies() []customerRemedy {
	to := func(action string, reasons ...string) customerRemedy { return customerRemedy{action, reasons} }
	return []customerRemedy{
		to("Ask your provider to lift the suspension.", lodgev1.ReasonSuspended),
		to("Wait a moment. If it lasts, tell your provider.", ReasonNotReported, lodgev1.ReasonTenantNotReady, lodgev1.ReasonConnecting),
		to("Use less of what the message names, or ask your provider for a larger plan.", lodgev1.ReasonLimitExceeded, lodgev1.ReasonQuotaExceeded),
		to("Give the function less memory, or ask your provider for more room.", lodgev1.ReasonUnschedulable),

		to("Deploy the function again.", lodgev1.ReasonPackageNotFound, lodgev1.ReasonNoCode, lodgev1.ReasonEnvironmentNotFound,
			lodgev1.ReasonDownloadFailed, lodgev1.ReasonChecksumMismatch, lodgev1.ReasonArchiveNotFound, lodgev1.ReasonUploadBroken),
		to("Pack the code again, and deploy it.", lodgev1.ReasonBadArchive),
		to("Leave files out with a .lodgeignore, and deploy again.", lodgev1.ReasonUploadTooLarge),
		to("Deploy the function with a runtime that your provider offers.", lodgev1.ReasonRuntimeNotFound, lodgev1.ReasonImageNotAllowed),
		to("Deploy the code together with its dependencies, so that it needs no build.", lodgev1.ReasonNoBuilder),
		to("Read the build's output in the function's logs, correct the code or its dependencies, and deploy again.",
			lodgev1.ReasonPackageNotReady, lodgev1.ReasonBuildFailed, lodgev1.ReasonBuildTimedOut),
		to("Delete functions that you no longer need, and deploy again. If it lasts, tell your provider.", lodgev1.ReasonUploadFailed, lodgev1.ReasonPublishRefused),

		to("Store the secret with the key that the message names, or remove the variable that needs it.", lodgev1.ReasonSecretNotFound),
		to("Correct or remove the variable or the setting that the message names.",
			lodgev1.ReasonInvalidConfiguration, lodgev1.ReasonConfigMapNotFound, lodgev1.ReasonFieldIgnored),
		to("Nothing is broken. For quicker first calls, deploy without the setting that the message names.", lodgev1.ReasonNeedsOwnPods),
		to("Read the function's logs, correct the code and deploy again, or roll back to an earlier release.", lodgev1.ReasonLoadFailed, ReasonStalled),
		to("Read the function's logs. Correct the code, or give it more memory if it was OOMKilled.",
			lodgev1.ReasonCrashed, lodgev1.ReasonContainerFailed, lodgev1.ReasonNoAnswer),
		to("Look in the function's logs for an endless loop or a call that gets no answer, or deploy it with a longer call timeout.",
			lodgev1.ReasonPodStuck, lodgev1.ReasonCallsUnanswered, lodgev1.ReasonFunctionTimeout, lodgev1.ReasonStreamIdle),
		to("Read the function's logs to see what became of the call.", lodgev1.ReasonFunctionFailed, lodgev1.ReasonAnswerLost,
			lodgev1.ReasonCallAbandoned, lodgev1.ReasonMessageStuck, lodgev1.ReasonRollingBack, lodgev1.ReasonRolledBack),
		to("Call less often, or deploy the function with more calls for each pod.", lodgev1.ReasonQueueFull, lodgev1.ReasonNoPodAvailable),
		to("Name one of the function's releases.", lodgev1.ReasonVersionNotFound, lodgev1.ReasonAliasNotFound, lodgev1.ReasonDigestUnmatched),

		to("Deploy the function that the message names, or remove what refers to it.", lodgev1.ReasonFunctionNotFound, ReasonDestinationNotFound),
		to("Delete the route, and add it again with what the message names corrected.", lodgev1.ReasonInvalidRoute, lodgev1.ReasonInvalidCorsConfig),
		to("Delete one of the two routes, or give it another path or other methods.", lodgev1.ReasonDuplicateRoute),
		to("Call the route on one of your own hosts, or choose another path.", lodgev1.ReasonRouteConflict, lodgev1.ReasonRouteNotShared),
		to("Add the host as a domain first, or use one that you have.", lodgev1.ReasonHostNotAllowed),
		to("Delete the schedule, and add it again with what the message names corrected.", lodgev1.ReasonInvalidSchedule, lodgev1.ReasonInvalidSubpath),

		to("See in the list of queued calls why they failed. Once that is mended, redrive them.", ReasonDeadLetters),
		to("Make the route or the schedule synchronous, or ask your provider to turn queued calls on.", lodgev1.ReasonDatabaseOff),
		to("Check the broker, and its address and credentials in your secret.", lodgev1.ReasonBrokerAway, lodgev1.ReasonBrokerDenied, lodgev1.ReasonNoBroker),
	}
}
