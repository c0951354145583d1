package session

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"lodge.dev/lodge/internal/local/install"
	"lodge.dev/lodge/internal/local/stack"
	"lodge.dev/lodge/internal/protocol/account"
	"lodge.dev/lodge/internal/protocol/manage"
)

const (
	kubeconfigFile = "kubeconfig"
	envFile        = "env"
)

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

func (s *session) announceBare() error {
	if err := s.writeEnv(nil); err != nil {
		return err
	}
	fmt.Fprintf(s.Out, "Kubernetes is ready, without Lodge: . %s\n", quote(s.dir.File(envFile)))
	return nil
}

// announce prints "ready" last, so whoever waits for that finds the files and has read the warning.
func (s *session) announce(lodge *stack.Stack, link string) error {
	router := lodge.Routers[0]
	public, internal, storage := router.URL(stack.Public), router.URL(stack.Internal), lodge.Storage.URL(stack.Archives)
	if err := s.writeEnv([][2]string{
		{"LODGE_API_URL", lodge.Console.URL(stack.Public)},
		{"LODGE_GATEWAY_URL", router.URL(stack.Gateway)},
		{"FISSION_NAMESPACE", install.Namespace},
		// Fission's CLI calls functions by name, which only the internal listener allows.
		{"FISSION_ROUTER_URL", internal},
		{"FISSION_ROUTER_INTERNAL_URL", internal},
		{"FISSION_STORAGESVC_URL", storage},
	}); err != nil {
		return err
	}
	fmt.Fprintf(s.Out, `
  Console          %s
  Router           %s (each tenant also on http://<tenant>.%s:%d)
  Internal router  %s
  Storage          %s
  Log              %s
  For kubectl, lodge and fission, run:  . %s

Warning: functions run as your user, and are not isolated from each other or from this machine.
Lodge is ready. Ctrl-C stops it, and keeps its state.
`, link, public, stack.Domain, s.Port, internal, storage, s.dir.File(logFile), quote(s.dir.File(envFile)))
	return nil
}

// signInLink returns an address that signs a browser in to the console, as the operator.
func signInLink(ctx context.Context, lodge *stack.Stack) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, readyTimeout)
	defer cancel()
	accounts := account.Client{URL: lodge.Storage.URL(stack.Archives), HTTP: &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}}
	code, err := accounts.Link(ctx, account.Owner{}, manage.Operator)
	if err != nil {
		return "", fmt.Errorf("make a link to the console: %w", err)
	}
	return lodge.PagesURL() + "/login/link?code=" + url.QueryEscape(code), nil
}

func (s *session) writeEnv(variables [][2]string) error {
	script := "export KUBECONFIG=" + quote(s.dir.File(kubeconfigFile)) + "\n"
	for _, variable := range variables {
		script += "export " + variable[0] + "=" + quote(variable[1]) + "\n"
	}
	return s.dir.Write(envFile, []byte(script))
}

// quote makes text one word for a POSIX shell.
func quote(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
