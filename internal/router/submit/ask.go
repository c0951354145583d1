// Package submit has the rules for accepting an asynchronous call, and hands it to storage.
package submit

import (
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/model/routing"
	"lodge.dev/lodge/internal/protocol/delivery"
	"lodge.dev/lodge/internal/protocol/headers"
)

const maxDedupKeyBytes = 256

// Wanted reports whether a request is to be stored, or says why it can be neither stored nor run.
// It allocates nothing for a synchronous call.
func Wanted(header http.Header, target *routing.Target) (bool, *problem.Problem) {
	var route, asked fissionv1.InvocationMode
	if target.Trigger != nil {
		route = target.Trigger.Spec.InvocationMode
	}
	if values := header[headers.InvokeMode]; values != nil {
		asked = fissionv1.InvocationMode(strings.ToLower(strings.Join(values, ",")))
		if asked != fissionv1.InvokeAsync && asked != fissionv1.InvokeSync {
			return false, bad("%s is %.64q, and must be async or sync", headers.InvokeMode, asked)
		}
	}
	switch {
	case asked == fissionv1.InvokeAsync && route == fissionv1.InvokeSync:
		return false, problem.New(http.StatusForbidden, lodgev1.ReasonAsyncNotAllowed, "the route takes only synchronous calls")
	case asked == fissionv1.InvokeAsync, route == fissionv1.InvokeAsync:
		return true, nil
	}
	for _, name := range [...]string{headers.Delay, headers.DedupKey} {
		if header[name] != nil {
			return false, bad("%s is only for a call with %s: async", name, headers.InvokeMode)
		}
	}
	return false, nil
}

// Ask returns what the caller asks for, which is a submission without its request.
// Vouched says that the header comes from Lodge itself.
func Ask(header http.Header, target *routing.Target, vouched bool) (delivery.Submission, *problem.Problem) {
	s := delivery.Submission{
		Function: target.Function.Name, Version: target.Version(), Policy: target.Function.Spec.Invocation,
		DedupKey: header.Get(headers.DedupKey),
	}
	switch {
	case header.Get("Upgrade") != "" && header.Get("Upgrade") != "h2c": // clients offer h2c unasked, and do without
		return s, bad("a call that upgrades its connection cannot be asynchronous")
	case len(deliveryPath(target)) > routing.MaxPathBytes:
		return s, problem.New(http.StatusRequestURITooLong, lodgev1.ReasonInvalidPath,
			"an asynchronous call's path, with the names of its tenant and function, may have %d bytes", routing.MaxPathBytes)
	case len(s.DedupKey) > maxDedupKeyBytes:
		return s, bad("%s has %d bytes, and may have %d", headers.DedupKey, len(s.DedupKey), maxDedupKeyBytes)
	case len(header[headers.DedupKey]) > 1, len(header[headers.Delay]) > 1:
		return s, bad("%s and %s may each be given once", headers.DedupKey, headers.Delay)
	}
	if p := checkText(headers.DedupKey, s.DedupKey); p != nil {
		return s, p
	}
	if vouched {
		s.Once = header.Get(headers.Once) != ""
		s.Depth, _ = strconv.Atoi(header.Get(headers.InvocationDepth)) // 0 if there is none
	}
	var p *problem.Problem
	if values := header[headers.Delay]; values != nil {
		s.Delay, p = parseDelay(values[0])
	}
	return s, p
}

// deliveryPath is what a router will have to take from storage, decoded.
func deliveryPath(target *routing.Target) string {
	var below url.URL
	target.Path.ApplyTo(&below)
	function := target.Function.Name
	if version := target.Version(); version != "" {
		function += ":" + version
	}
	return "/" + routing.SegmentFunctions + "/" + target.Tenant.Name + "/" + function + below.Path
}

func parseDelay(text string) (time.Duration, *problem.Problem) {
	spelled := text
	if strings.Trim(text, "0123456789.") == "" {
		spelled += "s"
	}
	delay, err := time.ParseDuration(spelled)
	if err != nil || delay < 0 || delay > delivery.MaxDelay {
		return 0, bad("%s is %.64q, and must be seconds or a duration such as 1h30m, from 0 to %.0fh", headers.Delay, text, delivery.MaxDelay.Hours())
	}
	return delay, nil
}

func bad(format string, args ...any) *problem.Problem {
	return problem.New(http.StatusBadRequest, lodgev1.ReasonBadAsyncCall, format, args...)
}
