package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/internal/client/deploy"
)

// settingFlags are those of deploy's flags that a request does not take as they are.
type settingFlags struct {
	paths, methods, origins, schedules []string
	variables, files, secrets          []string
	memory, command                    string
	callTimeout                        time.Duration
	callsPerPod                        int
	streaming                          bool

	routeMode, scheduleMode string
	attempts                int
	maxAge                  time.Duration
	onSuccess, onFailure    string
}

func (s *settingFlags) bind(cmd *cobra.Command, request *deploy.Request) {
	flags := cmd.Flags()
	flags.StringArrayVar(&s.paths, "route", nil, "path to serve: /items/{id}, or /api/* for all below; repeat it for more (default /NAME)")
	flags.BoolVar(&request.SkipRoutes, "no-route", false, "create or change no route")
	flags.StringSliceVar(&s.methods, "method", nil, "methods that the routes take (default all usual ones)")
	flags.StringSliceVar(&s.origins, "cors", nil, "origins whose pages may call the routes, like https://shop.example, or * for any")
	flags.StringArrayVar(&s.schedules, "schedule", nil, "call the function on a schedule, like '0 6 * * *' or @hourly; repeat it for more")
	flags.StringArrayVar(&s.variables, "var", nil, "set a variable: KEY=VALUE")
	flags.StringArrayVar(&s.files, "var-file", nil, "set the variables of a dotenv file")
	flags.StringArrayVar(&s.secrets, "var-secret", nil, "set variables from a Secret: SECRET for each of its keys, or VARIABLE=SECRET/KEY")
	flags.StringSliceVar(&request.Settings.Unset, "unset-var", nil, "variables to remove, or Secrets to take none from any more")
	flags.StringVar(&s.memory, "memory", "", "memory of each pod, like 512Mi (default the Environment's)")
	flags.DurationVar(&s.callTimeout, "call-timeout", 0, "longest time for one call (default 1m)")
	flags.IntVar(&s.callsPerPod, "calls-per-pod", 0, "most calls at once in one pod (default 1 for a handler, 100 for an app)")
	flags.BoolVar(&s.streaming, "streaming", false, "limit a call by its silence, not by its length")
	flags.StringVar(&s.command, "command", "", "shell command of a program that listens on $PORT")
	flags.StringVar(&s.routeMode, "route-mode", "", "async stores the routes' calls and answers 202; sync refuses to (default the caller chooses)")
	flags.StringVar(&s.scheduleMode, "schedule-mode", "", "async stores the calls of --schedule, so that they are retried and never skipped (default sync)")
	flags.IntVar(&s.attempts, "attempts", 0, "how often an asynchronous call is tried (default 3)")
	flags.DurationVar(&s.maxAge, "max-age", 0, "for how long an asynchronous call is tried (default 6h)")
	flags.StringVar(&s.onSuccess, "on-success", "", "FUNCTION or topic/NAME that is told of an asynchronous call that has succeeded")
	flags.StringVar(&s.onFailure, "on-failure", "", "FUNCTION or topic/NAME that is told of an asynchronous call that has failed for good")
	for _, other := range []string{"route", "method", "cors", "route-mode"} {
		cmd.MarkFlagsMutuallyExclusive("no-route", other)
	}
}

// ifGiven returns nil for a flag that was left out, which keeps what the function has.
func ifGiven[T any](cmd *cobra.Command, flag string, value T) *T {
	if !cmd.Flags().Changed(flag) {
		return nil
	}
	return &value
}

// fill completes a request. It reads the dotenv files afresh each time.
func (s *settingFlags) fill(cmd *cobra.Command, request *deploy.Request, report func(deploy.Event)) error {
	settings := &request.Settings
	settings.Memory, settings.Command = ifGiven(cmd, "memory", s.memory), ifGiven(cmd, "command", s.command)
	settings.CallTimeout, settings.CallsPerPod = ifGiven(cmd, "call-timeout", s.callTimeout), ifGiven(cmd, "calls-per-pod", s.callsPerPod)
	settings.Streaming = ifGiven(cmd, "streaming", s.streaming)
	settings.Invocation = deploy.Invocation{
		Attempts: ifGiven(cmd, "attempts", s.attempts), MaxAge: ifGiven(cmd, "max-age", s.maxAge),
		OnSuccess: ifGiven(cmd, "on-success", s.onSuccess), OnFailure: ifGiven(cmd, "on-failure", s.onFailure),
	}
	scheduleMode := ifGiven(cmd, "schedule-mode", s.scheduleMode)
	if scheduleMode != nil && len(withoutEmpty(s.schedules)) == 0 {
		return errors.New("--schedule-mode needs the --schedule that it is for")
	}

	route := deploy.Route{
		Methods: s.methods, ResetMethods: cmd.Flags().Changed("method"),
		CORS: ifGiven(cmd, "cors", fissionv1.CORS{AllowOrigins: s.origins}), Mode: ifGiven(cmd, "route-mode", s.routeMode),
	}
	for _, route.Path = range withoutEmpty(s.paths) {
		request.Routes = append(request.Routes, route)
	}
	concernsRoutes := route.ResetMethods || route.CORS != nil || route.Mode != nil
	if request.Routes == nil && concernsRoutes {
		request.Routes = []deploy.Route{route}
	}
	if s.schedules != nil {
		request.Schedules = []deploy.Schedule{}
	}
	for _, cron := range withoutEmpty(s.schedules) {
		request.Schedules = append(request.Schedules, deploy.Schedule{Cron: cron, Mode: scheduleMode})
	}
	return s.fillVariables(settings, report)
}

func withoutEmpty(values []string) []string {
	return slices.DeleteFunc(slices.Clone(values), func(value string) bool { return value == "" })
}

// fillVariables lets the other flags win over files.
func (s *settingFlags) fillVariables(settings *deploy.Settings, report func(deploy.Event)) error {
	settings.Variables, settings.SecretVariables = map[string]string{}, map[string]deploy.SecretKey{}
	for _, path := range s.files {
		if err := readVariables(path, settings.Variables, report); err != nil {
			return err
		}
	}
	for _, name := range settings.Unset {
		delete(settings.Variables, name)
	}
	for _, text := range s.secrets {
		name, source, single := strings.Cut(text, "=")
		if !single {
			settings.WholeSecrets = append(settings.WholeSecrets, text)
			continue
		}
		secret, key, _ := strings.Cut(source, "/")
		settings.SecretVariables[name] = deploy.SecretKey{Secret: secret, Key: cmp.Or(key, name)}
		delete(settings.Variables, name)
	}
	for _, text := range s.variables {
		name, value, ok := strings.Cut(text, "=")
		if !ok {
			return errors.New("--var takes KEY=VALUE, and one has no =")
		}
		settings.Variables[name] = value
	}
	return nil
}

func readVariables(path string, into map[string]string, report func(deploy.Event)) error {
	file, err := os.Open(path)
	if err != nil {
		return fmt.Errorf("--var-file: %w", err)
	}
	defer file.Close()
	return deploy.ReadVariables(path, file, into, report)
}
