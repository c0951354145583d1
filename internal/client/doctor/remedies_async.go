package doctor

import lodgev1 "lodge.dev/lodge/api/lodge/v1"

func asyncRemedies() []Remedy {
	return []Remedy{
		well(lodgev1.ReasonCallStored, "The timer's last occurrence is stored as an asynchronous call, whose id is in `lastResult.callID`.", ""),
		amiss(lodgev1.ReasonAsyncNotAllowed, "The caller asked for an asynchronous call on a route with `invocationMode: sync`.",
			"Leave `X-Fission-Invoke-Mode` out, or change the mode with `kubectl edit httptrigger NAME -n NAMESPACE`."),
		amiss(lodgev1.ReasonBadAsyncCall, "The mode, the delay or the dedup key is malformed, or the request is of a kind that cannot be stored, such as a WebSocket.",
			"Correct what the answer's `detail` names."),
		amiss(ReasonDeadLetters, "Asynchronous calls have used up their attempts or their time, or were answered with a 4xx.",
			"See why with `lodge calls list --state dead -n NAMESPACE`. Once that is mended, run `lodge calls redrive ID -n NAMESPACE`."),
		amiss(ReasonDestinationNotFound, "The function's `onSuccess` or `onFailure` names a function that does not exist.",
			"Deploy that function, or name another with `kubectl edit function NAME -n NAMESPACE`."),
	}
}
