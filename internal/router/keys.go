package router

import (
	"crypto/subtle"
	"net/http"
	"slices"
	"strings"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/protocol/apikey"
	"lodge.dev/lodge/internal/protocol/headers"
)

// takeKey removes a route's key from a request's header and returns the key's name, or says
// why the call may not pass. An Authorization that has no key is the app's own, and stays.
func takeKey(header http.Header, keys []fissionv1.APIKey) (string, *problem.Problem) {
	given := header.Get(headers.APIKey)
	delete(header, headers.APIKey)
	name, presented := nameOfKey(keys, given), given != ""

	authorizations := slices.DeleteFunc(header["Authorization"], func(value string) bool {
		scheme, token, _ := strings.Cut(value, " ")
		if !strings.EqualFold(scheme, "Bearer") {
			return false
		}
		token, presented = strings.TrimSpace(token), true
		known := nameOfKey(keys, token)
		if name == "" {
			name = known
		}
		return known != "" || strings.HasPrefix(token, apikey.Prefix)
	})
	if header["Authorization"] = authorizations; len(authorizations) == 0 {
		delete(header, "Authorization")
	}

	switch {
	case name != "":
		return name, nil
	case presented:
		return "", problem.New(http.StatusUnauthorized, lodgev1.ReasonKeyInvalid, "the call's key is not one of this route's")
	default:
		return "", problem.New(http.StatusUnauthorized, lodgev1.ReasonKeyMissing, "the route needs a key, as a bearer token or in %s", headers.APIKey)
	}
}

// nameOfKey compares with every hash, so that its time tells nothing of them.
func nameOfKey(keys []fissionv1.APIKey, key string) (name string) {
	if key == "" {
		return ""
	}
	hash := []byte(apikey.Hash(key))
	for i := range keys {
		if subtle.ConstantTimeCompare(hash, []byte(keys[i].SHA256)) == 1 {
			name = keys[i].Name
		}
	}
	return name
}
