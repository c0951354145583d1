package deploy

import (
	"cmp"
	"errors"

	metav1validation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"lodge.dev/lodge/internal/client/advice"
	"lodge.dev/lodge/internal/client/bundle"
)

// Request says what one function should be. A field that is left out keeps what
// the cluster has, or takes its default. A list that is empty but not nil clears it.
type Request struct {
	Namespace string
	// Name is made of the code's, unless it is given.
	Name string
	Code bundle.Input
	// Parcel, if set, is the code. Of Code, only the language and the command then count.
	Parcel *Parcel
	// Origin counts only without a Name, or with a Parcel.
	Origin   Origin
	Settings Settings
	// Routes replace those that deploys have made for the function. A new function gets /NAME unless it is given others.
	Routes []Route
	// SkipRoutes creates and changes no route.
	SkipRoutes bool
	// Schedules replace those that deploys have made for the function.
	Schedules []Schedule
	// Exact removes what is left out: settings, routes with their hosts and CORS, and schedules.
	// API keys stay, and so does whatever a Request has no field for.
	Exact bool
	// Labels are added to the Function, its Package, its routes and its schedules.
	Labels map[string]string
	// Force uploads, builds and loads code that has not changed.
	Force bool
}

// Check refuses what no cluster could take.
func (r *Request) Check() error {
	if r.Name == "" {
		return advice.GiveName.Errorf("no function name can be made of %q", cmp.Or(r.Code.Name, r.Code.Path))
	}
	if len(validation.IsDNS1123Label(r.Name)) > 0 {
		return refusef("the name %q must be at most 63 lower-case letters, digits and hyphens, like %q", r.Name, cmp.Or(bundle.Label(r.Name), "hello"))
	}
	faults := []error{r.Settings.Check(), metav1validation.ValidateLabels(r.Labels, field.NewPath("labels")).ToAggregate()}
	for _, route := range r.Routes {
		faults = append(faults, route.Check())
	}
	for _, schedule := range r.Schedules {
		faults = append(faults, schedule.Check())
	}
	if err := errors.Join(faults...); err != nil {
		return &RequestError{Cause: err}
	}
	return nil
}
