package doctor

import lodgev1 "lodge.dev/lodge/api/lodge/v1"

func queueRemedies() []Remedy {
	return []Remedy{
		well(lodgev1.ReasonConsuming, "Messages are delivered to the function as they come.", ""),
		amiss(lodgev1.ReasonConnecting, "The tenant's connector is starting, or has not yet heard from the broker.",
			"Wait a moment. If it lasts, see the message with `kubectl describe messagequeuetrigger NAME -n NAMESPACE`."),
		amiss(lodgev1.ReasonAwaitsConsent, "The trigger was stored before Lodge served its kind, so a consumer of your own may be running.",
			"Stop that one, and run `kubectl annotate messagequeuetrigger NAME -n NAMESPACE lodge.dev/consume=true`."),
		amiss(lodgev1.ReasonBrokerAway, "The broker does not answer, lacks the topic, or is out of reach under the plan's `egress`.",
			"Check the broker, and its address with `kubectl edit messagequeuetrigger NAME -n NAMESPACE`. Lodge keeps trying."),
		amiss(lodgev1.ReasonBrokerDenied, "The broker refuses the credentials.",
			"Correct the trigger's Secret with `lodge secret set SECRET KEY -n NAMESPACE`. Lodge reads it again by itself."),
		amiss(lodgev1.ReasonBadQueueSettings, "A setting is missing or malformed, or Lodge does not serve this `messageQueueType` or a `podspec`.",
			"Correct it with `kubectl edit messagequeuetrigger NAME -n NAMESPACE`."),
		amiss(lodgev1.ReasonNoBroker, "A function's topic destination names no Secret, and no trigger of its type says where the broker is. Its events wait.",
			"Give the destination a `secret` with `kubectl edit function NAME -n NAMESPACE`."),
		amiss(lodgev1.ReasonMessageStuck, "The function fails on a message, and no error topic takes it. It is not acknowledged.",
			"Read the function's output with `lodge logs FUNCTION -n NAMESPACE`, or give the trigger an `errorTopic`."),
	}
}
