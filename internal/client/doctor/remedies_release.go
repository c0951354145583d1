package doctor

import lodgev1 "lodge.dev/lodge/api/lodge/v1"

func releaseRemedies() []Remedy {
	return []Remedy{
		well(lodgev1.ReasonResolved, "The alias stands for a version that exists.", ""),
		well(lodgev1.ReasonEnvironmentChanged, "The Environment has changed since the alias's version was published. The version runs on the changed one.", ""),
		well(lodgev1.ReasonVersionPruned, "An old version was deleted early, since the tenant is close to a quota on objects or to the plan's `storedBytes`.", ""),
		amiss(lodgev1.ReasonVersionNotFound, "The Function has no version of that name.",
			"List its versions with `lodge releases FUNCTION -n NAMESPACE`, and name one in full, such as `hello-v3`."),
		amiss(lodgev1.ReasonDigestUnmatched, "No version of the Function has the code that the alias's `packageDigest` names.",
			"Deploy that code, or take a digest from `lodge releases FUNCTION -n NAMESPACE -o json`."),
		amiss(lodgev1.ReasonPublishRefused, "The API server refuses the Function's next version or its Package, or another Package has that name.",
			"Allow or delete the object that the message names; Lodge keeps trying. See `kubectl describe function NAME -n NAMESPACE`."),
	}
}
