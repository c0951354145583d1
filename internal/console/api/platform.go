package api

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/base/version"
	"lodge.dev/lodge/internal/client/doctor"
	"lodge.dev/lodge/internal/protocol/lease"
	"lodge.dev/lodge/internal/protocol/manage"
	"lodge.dev/lodge/internal/protocol/stock"
)

const (
	// probeTimeout is how long another part has to say what it knows.
	probeTimeout  = 4 * time.Second
	maxProbeBytes = 64 << 10
)

func (s *Server) servePlatform() {
	handle(s, s.getPlatform)
	handle(s, s.listPlans)
	handle(s, s.listRuntimes)
}

// findings are what the parts have answered. The console may read nothing in Lodge's namespace, so it asks them.
type findings struct {
	gateway                            lease.Health
	database                           stock.Database
	gatewayErr, storageErr, clusterErr error
}

func (s *Server) getPlatform(ctx context.Context, _ *call, _ *manage.GetPlatform) (manage.Platform, error) {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	var (
		f      findings
		asking sync.WaitGroup
	)
	asking.Go(func() { f.gateway, f.gatewayErr = askGateway(ctx, s.Gateway.URL) })
	asking.Go(func() { f.database, f.storageErr = stock.AskDatabase(ctx, s.Accounts.HTTP, s.Accounts.URL) })
	asking.Go(func() { f.clusterErr = s.Cluster.List(ctx, &lodgev1.TenantPlanList{}, client.Limit(1)) })
	recent, err := s.recent.get(ctx)
	fleet := countFleet(s.fleet(recent, err == nil))
	fleet.BusyUnknown = err != nil
	asking.Wait()
	return manage.Platform{Version: version.Get().Version, Components: f.components(s.Routers), Fleet: fleet}, nil
}

// components calls no part ready that has not been heard from.
func (f findings) components(wantedRouters int) []manage.Component {
	ready := func(format string, args ...any) manage.State {
		return manage.State{Health: manage.Ready, Message: fmt.Sprintf(format, args...)}
	}
	down := func(component, format string, args ...any) manage.State {
		return manage.State{
			Health: manage.Broken, Reason: doctor.ReasonComponentDown, Message: fmt.Sprintf(format, args...),
			Remedy: "Look at the pods of the " + component + " and at their logs, or run lodge doctor with a kubeconfig.",
		}
	}
	unknown := func(why string) manage.State {
		return manage.State{Health: manage.Pending, Message: "not known, since " + why}
	}

	executor, routers := ready("it has a leader"), ready("%d connected to the executor", f.gateway.Routers)
	switch {
	case f.gatewayErr != nil:
		executor, routers = unknown("no router answers"), down("router", "the gateway does not answer: %v", f.gatewayErr)
	case !f.gateway.Leader:
		executor = down("executor", "a router finds no leader; warm pods serve, and nothing starts or changes")
		routers = manage.State{Health: manage.Pending, Message: "one answers, and only the executor knows of the others"}
	case f.gateway.Routers < wantedRouters:
		routers = down("router", "only %d of %d connected to the executor", f.gateway.Routers, wantedRouters)
	}

	storage, database := ready("it answers"), ready("%s answers", f.database.Kind)
	switch p := f.database.Problem; {
	case f.storageErr != nil:
		storage, database = down("storage service", "it does not answer: %v", f.storageErr), unknown("storage does not answer")
	case p != nil:
		database = manage.State{Health: manage.Broken, Reason: p.Reason, Message: p.Detail, Remedy: "Storage's log has the cause."}
	}

	kubernetes, console := ready("its API answers"), ready("it answers")
	if f.clusterErr != nil {
		kubernetes = manage.State{Health: manage.Broken, Reason: doctor.ReasonUnreachable, Message: fmt.Sprintf("its API does not answer: %v", f.clusterErr)}
		console = manage.State{Health: manage.Pending, Message: "it shows what it last knew, and can change nothing"}
	}
	return []manage.Component{
		{Name: "executor", State: executor}, {Name: "routers", State: routers}, {Name: "storage", State: storage},
		{Name: "database", State: database}, {Name: "console", State: console}, {Name: "kubernetes", State: kubernetes},
	}
}

func askGateway(ctx context.Context, url string) (answer lease.Health, err error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, strings.TrimRight(url, "/")+lease.PathHealth, nil)
	if err != nil {
		return answer, err
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return answer, err
	}
	defer resp.Body.Close()
	if p := problem.FromResponse(resp); p != nil {
		return answer, p
	}
	if resp.StatusCode != http.StatusOK {
		return answer, fmt.Errorf("%s answered %s", req.URL.Host, resp.Status)
	}
	err = json.NewDecoder(io.LimitReader(resp.Body, maxProbeBytes)).Decode(&answer)
	return answer, err
}
