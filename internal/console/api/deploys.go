package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"lodge.dev/lodge/internal/client/bundle"
	"lodge.dev/lodge/internal/client/courier"
	"lodge.dev/lodge/internal/client/deploy"
	"lodge.dev/lodge/internal/client/project"
	"lodge.dev/lodge/internal/protocol/manage"
)

const (
	// projectTimeout bounds the deploys of all of a project's functions together.
	projectTimeout = 4 * time.Hour
	// stopGrace leaves a deploy the rest of the console's grace to put things back in.
	stopGrace = 30 * time.Second
	// functionMemory is a guess, on the safe side, at what the objects of one function's deploy take.
	functionMemory = 64 << 10
	// copies is how many times a deploy holds what goes into its objects.
	copies = 4
	// namesInAudit bounds the functions that an entry of the audit log names.
	namesInAudit = 10
)

func (s *Server) serveDeploys() {
	handle(s, s.prepareDeploy)
	handleStream(s, func(ctx context.Context, c *call, in *manage.RunDeploy, send func(manage.DeployEvent)) error {
		return s.serveDeploy(ctx, c, in.Upload, false, send)
	})
	handleStream(s, func(ctx context.Context, c *call, in *manage.PreviewDeploy, send func(manage.DeployEvent)) error {
		return s.serveDeploy(ctx, c, in.Upload, true, send)
	})
	s.describeForm(manage.RunDeploy{}.Op())
	s.describeForm(manage.PreviewDeploy{}.Op())
}

func (s *Server) prepareDeploy(ctx context.Context, _ *call, in *manage.PrepareDeploy) (manage.Standings, error) {
	answer := manage.Standings{Functions: []manage.Standing{}}
	for _, intent := range in.Body.Functions {
		if err := checkRuntime(intent.Code.Language); err != nil {
			return answer, err
		}
		request := deploy.Request{Namespace: in.Tenant, Name: intent.Name, Exact: in.Body.Project}
		request.Code.Language, request.Settings = intent.Runtime, deploy.Settings{Environment: intent.Environment, Command: intent.Command}
		standing, err := deploy.Deployer{Cluster: s.Cluster}.Standing(ctx, request, bundle.Facts(intent.Code))
		if err != nil {
			return answer, err
		}
		answer.Functions = append(answer.Functions, manage.Standing(standing))
	}
	return answer, nil
}

func (s *Server) serveDeploy(ctx context.Context, c *call, upload manage.Upload, dryRun bool, send func(manage.DeployEvent)) error {
	hold := s.intake.Hold(c.Tenant.Name)
	defer hold.Close()
	spec, plan, err := s.readForm(c.Tenant.Name, hold, upload)
	if err != nil {
		return err
	}
	c.Detail = auditOf(plan)
	ctx, end := s.untilStopping(ctx, projectTimeout)
	defer end()

	deployer := project.Deployer{Force: spec.Force, Prune: spec.Project != nil && spec.Project.Prune, Progress: func(function string, event deploy.Event) {
		if news, sent := courier.NewsOf(function, event); sent {
			send(news)
		}
	}}
	deployer.Deployer = deploy.Deployer{
		Cluster: s.Cluster, Gateway: s.Gateway, Customer: true,
		Timeout: time.Duration(cmp.Or(spec.TimeoutSeconds, manage.DefaultDeploySeconds) * float64(time.Second)),
		// It is used only without a project, for the one function that there is then.
		Report: func(event deploy.Event) { deployer.Progress(plan.Functions[0].Name, event) },
	}
	if dryRun {
		err = previewDeploy(ctx, deployer, plan, spec.Manifests, send)
	} else {
		err = runDeploy(ctx, deployer, plan, send)
	}
	if err != nil {
		return s.deployRefusal(ctx, c, stopped(ctx, err))
	}
	return nil
}

func runDeploy(ctx context.Context, deployer project.Deployer, plan *project.Plan, send func(manage.DeployEvent)) error {
	if plan.Project == "" {
		result, err := deployer.Deployer.Run(ctx, plan.Functions[0].Request)
		if err == nil {
			send(courier.NewsOfOutcome(project.Outcome{Result: result, State: project.Live, Serves: true}))
		}
		return err
	}
	outcomes, err := deployer.Run(ctx, plan)
	for _, outcome := range outcomes {
		send(courier.NewsOfOutcome(outcome))
	}
	return err
}

func previewDeploy(ctx context.Context, deployer project.Deployer, plan *project.Plan, withManifests bool, send func(manage.DeployEvent)) (err error) {
	var preview project.Preview
	if plan.Project == "" {
		preview.Changes, err = deployer.Deployer.DryRun(ctx, plan.Functions[0].Request)
	} else {
		preview, err = deployer.DryRun(ctx, plan)
	}
	if err != nil {
		return err
	}
	for _, change := range preview.Changes {
		var manifest map[string]any
		if withManifests && change.Outcome != deploy.Deleted {
			manifests, err := deploy.Manifests(deployer.Cluster.Scheme(), []deploy.Change{change})
			if err != nil {
				return err
			}
			manifest = manifests[0].Object
			if hidden := hideValues(manifest, carried(plan, change.Applied)); len(hidden) > 0 {
				deployer.Progress(change.Name, deploy.Warning{Text: fmt.Sprintf("values are never read back, so the manifest of %s/%s has %q for %s",
					change.Kind, change.Name, hiddenValue, strings.Join(hidden, ", "))})
			}
		}
		send(courier.NewsOfChange(change.Applied, manifest))
	}
	for _, name := range preview.LeftOver {
		send(courier.NewsOfOutcome(project.Outcome{Result: deploy.Result{Name: name}, State: project.LeftOver}))
	}
	return nil
}

func auditOf(plan *project.Plan) string {
	var names []string
	for _, fn := range plan.Functions[:min(len(plan.Functions), namesInAudit)] {
		names = append(names, fmt.Sprintf("%.63s", fn.Name))
	}
	if more := len(plan.Functions) - len(names); more > 0 {
		names = append(names, fmt.Sprintf("and %d more", more))
	}
	if plan.Project == "" {
		return strings.Join(names, ", ")
	}
	return project.Describe(plan.Project, plan.Stage) + ": " + strings.Join(names, ", ")
}

// memoryFor is what a function's deploy counts against its tenant's share.
func memoryFor(parcel *deploy.Parcel) int64 {
	if parcel.Inline() {
		return functionMemory + copies*parcel.Size
	}
	return functionMemory
}

var errStopping = errors.New("the console is stopping")

// untilStopping bounds a deploy, and ends it in time for things to be put back before the console goes.
func (s *Server) untilStopping(ctx context.Context, limit time.Duration) (_ context.Context, end func()) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	stoppable, stop := context.WithCancelCause(ctx)
	go func() {
		select {
		case <-s.Stopping:
		case <-ctx.Done():
			return
		}
		select {
		case <-time.After(stopGrace):
			stop(errStopping)
		case <-ctx.Done():
		}
	}()
	return stoppable, func() { stop(nil); cancel() }
}

// stopped says why a deploy has failed that [Server.untilStopping] has ended.
func stopped(ctx context.Context, err error) error {
	if err != nil && errors.Is(context.Cause(ctx), errStopping) {
		return unavailable("the console is restarting, and has broken this deploy off; deploy again")
	}
	return err
}
