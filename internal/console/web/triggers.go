package web

import (
	"strings"

	"lodge.dev/lodge/internal/protocol/manage"
)

func showTriggers(v *visit) page {
	return page{"triggers", "Triggers", fields{
		"Routes":    loadAll(v, &manage.ListRoutes{InFunction: v.function()}),
		"Schedules": loadAll(v, &manage.ListSchedules{InFunction: v.function()}),
	}}
}

func addRoute(v *visit) (outcome, error) {
	spec := manage.RouteSpec{Path: v.field("path"), Host: v.field("host"), CORS: v.list("cors"), Mode: v.field("mode")}
	for _, method := range v.list("methods") {
		spec.Methods = append(spec.Methods, strings.ToUpper(method))
	}
	_, err := call(v, manage.CreateRoute{InFunction: v.function(), Body: spec})
	return done("Added the route " + spec.Path + "."), err
}

func deleteRoute(v *visit) (outcome, error) {
	_, err := call(v, manage.DeleteRoute{InFunction: v.function(), Name: v.field("name")})
	return done("Deleted the route."), err
}

func addSchedule(v *visit) (outcome, error) {
	spec := manage.ScheduleSpec{Cron: v.field("cron"), Path: v.field("path"), Mode: v.field("mode")}
	_, err := call(v, manage.CreateSchedule{InFunction: v.function(), Body: spec})
	return done("Added the schedule."), err
}

func deleteSchedule(v *visit) (outcome, error) {
	_, err := call(v, manage.DeleteSchedule{InFunction: v.function(), Name: v.field("name")})
	return done("Deleted the schedule."), err
}
