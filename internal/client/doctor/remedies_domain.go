package doctor

import lodgev1 "lodge.dev/lodge/api/lodge/v1"

func domainRemedies() []Remedy {
	const records = "Create the record that `lodge domain show NAME -n NAMESPACE` prints."
	return []Remedy{
		well(lodgev1.ReasonHostReady, "The host has its Ingress or HTTPRoute, its DNS record and its certificate.", ""),
		well(lodgev1.ReasonHostGranted, "The routers serve the host. The install does not expose custom domains, so Lodge checks no more.", ""),
		well(lodgev1.ReasonAwaitingGrant, "The tenant is about to get the host.", ""),
		amiss(lodgev1.ReasonAwaitingProof, "The claim's TXT record has not been found. The message says what has.", records),
		amiss(lodgev1.ReasonClaimExpired, "The claim was not granted within 7 days.", "Run `lodge domain add NAME -n NAMESPACE` again."),
		amiss(lodgev1.ReasonInvalidHost, "An item of `lodge.dev/hosts` is no host, for example because it has a scheme.",
			"Run `lodge domain remove ITEM -n NAMESPACE` with the item as it is listed, and add the host alone."),
		amiss(lodgev1.ReasonHostReserved, "The host is the platform's own.", "Run `lodge domain remove NAME -n NAMESPACE`."),
		amiss(lodgev1.ReasonHostTaken, "Another tenant holds the host, and keeps it.",
			"An operator finds the holder with `lodge tenant list`, and can run `lodge tenant add HOLDER --remove-host NAME`."),
		amiss(lodgev1.ReasonAwaitingIngress, "No controller has given the host's Ingress an address, or accepted its HTTPRoute.",
			"An operator checks the chart's `customDomains`, and that the controller publishes status: `kubectl get ingress -n LODGE -l lodge.dev/tenant=NAMESPACE`."),
		amiss(lodgev1.ReasonAwaitingDNS, "The host does not resolve to the platform, or to other addresses too.", records),
		amiss(lodgev1.ReasonAwaitingCertificate, "cert-manager has no valid Certificate for the host.",
			"Wait some minutes. If it lasts, an operator checks the issuer in `customDomains.annotations`, and `kubectl describe certificates,challenges -n LODGE`."),
	}
}
