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
	for _, other := range []string{"route", "method", "cors"} {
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

	route := deploy.Route{Methods: s.methods, CORS: ifGiven(cmd, "cors", fissionv1.CORS{AllowOrigins: s.origins})}
	for _, route.Path = range withoutEmpty(s.paths) {
		request.Routes = append(request.Routes, route)
	}
	concernsRoutes := len(route.Methods) > 0 || route.CORS != nil
	if request.Routes == nil && concernsRoutes {
		request.Routes = []deploy.Route{route}
	}
	if s.schedules != nil {
		request.Schedules = []deploy.Schedule{}
	}
	for _, cron := range withoutEmpty(s.schedules) {
		request.Schedules = append(request.Schedules, deploy.Schedule{Cron: cron})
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
