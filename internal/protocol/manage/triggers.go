package manage

import (
	"net/http"
)

// RouteSpec says which requests lead to a function.
type RouteSpec struct {
	Path    string   `json:"path" doc:"A path, a template such as /items/{id}, or /api/* for all below /api."`
	Methods []string `json:"methods,omitempty"`
	Host    string   `json:"host,omitempty" doc:"One of the tenant's domains. By default, all of its hosts."`
	CORS    []string `json:"cors,omitempty" doc:"The origins whose pages may call it."`
	Mode    string   `json:"mode,omitempty" enum:"sync,async"`
}

// Route is a route that exists.
type Route struct {
	Name string `json:"name"`
	RouteSpec
	URL   string   `json:"url"`
	Keys  []string `json:"keys,omitempty" doc:"The names of the API keys of which a call needs one."`
	State State    `json:"state"`
}

// ScheduleSpec says when a function is called.
type ScheduleSpec struct {
	Cron   string `json:"cron"`
	Method string `json:"method,omitempty"`
	Path   string `json:"path,omitempty"`
	Mode   string `json:"mode,omitempty" enum:"sync,async"`
}

// Schedule is a schedule that exists.
type Schedule struct {
	Name string `json:"name"`
	ScheduleSpec
	State State `json:"state"`
}

// ListRoutes lists a function's routes.
type ListRoutes struct {
	Returns[Page[Route]]
	InFunction
	Paging
}

// Op implements [Request].
func (ListRoutes) Op() Op {
	return Op{
		ID: "listRoutes", Method: http.MethodGet, Path: functionPath + "/routes", Needs: View,
		Topic: "Triggers", Summary: "List a function's routes",
	}
}

// CreateRoute adds a route, and wait until it serves.
type CreateRoute struct {
	Returns[Route]
	InFunction
	Body RouteSpec
}

// Op implements [Request].
func (CreateRoute) Op() Op {
	return Op{
		ID: "createRoute", Method: http.MethodPost, Path: functionPath + "/routes", Needs: Deploy,
		Topic: "Triggers", Summary: "Add a route, and wait until it serves", Status: http.StatusCreated,
	}
}

// DeleteRoute deletes a route.
type DeleteRoute struct {
	Returns[None]
	InFunction
	Name string `path:"name"`
}

// Op implements [Request].
func (DeleteRoute) Op() Op {
	return Op{
		ID: "deleteRoute", Method: http.MethodDelete, Path: functionPath + "/routes/{name}", Needs: Deploy,
		Topic: "Triggers", Summary: "Delete a route",
	}
}

// ListSchedules lists a function's schedules.
type ListSchedules struct {
	Returns[Page[Schedule]]
	InFunction
	Paging
}

// Op implements [Request].
func (ListSchedules) Op() Op {
	return Op{
		ID: "listSchedules", Method: http.MethodGet, Path: functionPath + "/schedules", Needs: View,
		Topic: "Triggers", Summary: "List a function's schedules",
	}
}

// CreateSchedule adds a schedule.
type CreateSchedule struct {
	Returns[Schedule]
	InFunction
	Body ScheduleSpec
}

// Op implements [Request].
func (CreateSchedule) Op() Op {
	return Op{
		ID: "createSchedule", Method: http.MethodPost, Path: functionPath + "/schedules", Needs: Deploy,
		Topic: "Triggers", Summary: "Add a schedule", Status: http.StatusCreated,
	}
}

// DeleteSchedule deletes a schedule.
type DeleteSchedule struct {
	Returns[None]
	InFunction
	Name string `path:"name"`
}

// Op implements [Request].
func (DeleteSchedule) Op() Op {
	return Op{
		ID: "deleteSchedule", Method: http.MethodDelete, Path: functionPath + "/schedules/{name}", Needs: Deploy,
		Topic: "Triggers", Summary: "Delete a schedule",
	}
}
