package cli

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/client-go/tools/clientcmd"

	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/client/remote"
	"lodge.dev/lodge/internal/protocol/manage"
)

// remote returns a session with the management API, or nil if the kubeconfig is to be used.
func (k *kubeFlags) remote(ctx context.Context) (*remote.Session, error) {
	login, err := k.login()
	if err != nil || login.Token == "" {
		return nil, err
	}
	api, err := remote.Open(ctx, login, k.overrides.Context.Namespace)
	switch p := problem.As(err); {
	case p == nil || p.Status != http.StatusUnauthorized:
		return api, err
	case k.getenv(manage.EnvToken) != "":
		return nil, fmt.Errorf("%s refuses the token in %s: %w", login.URL, manage.EnvToken, err)
	default:
		return nil, fmt.Errorf("%s refuses the saved token: %w\nTo give another, run: lodge login %[1]s", login.URL, err)
	}
}

// session is [kubeFlags.remote] for a command. With a token, it refuses the flags that locate Lodge's servers, and these others.
func (k *kubeFlags) session(cmd *cobra.Command, needKubeconfig ...string) (*remote.Session, error) {
	if login, err := k.login(); err != nil || login.Token == "" {
		return nil, err
	}
	for _, name := range append(needKubeconfig, "gateway", "router", "storage", "lodge-namespace") {
		if cmd.Flags().Changed(name) {
			return nil, fmt.Errorf("--%s needs a kubeconfig, and does not work with a token", name)
		}
	}
	return k.remote(cmd.Context())
}

// login returns the token to use, or none if the kubeconfig is to be used.
func (k *kubeFlags) login() (remote.Login, error) {
	namesCluster := k.kubeconfig != "" || k.overrides.CurrentContext != "" || k.overrides.AuthInfo.Impersonate != ""
	switch {
	case namesCluster:
		return remote.Login{}, nil
	case k.getenv(manage.EnvToken) != "":
		return k.loginOfVariables()
	case k.getenv(clientcmd.RecommendedConfigPathEnvVar) != "":
		return remote.Login{}, nil
	}
	saved, err := remote.FileIn(k.getenv).Load()
	if address := k.getenv(manage.EnvURL); saved.Token != "" && address != "" {
		// Neither may the token go there, nor the command act on another install than was meant.
		if origin, _ := remote.Origin(address); origin != saved.URL {
			return remote.Login{}, fmt.Errorf("%s is not %s, which the saved login is for; unset it, set %s too, or log in again", manage.EnvURL, saved.URL, manage.EnvToken)
		}
	}
	return saved, err
}

func (k *kubeFlags) loginOfVariables() (login remote.Login, err error) {
	if address := k.getenv(manage.EnvURL); strings.TrimSpace(address) != "" {
		if login.URL, err = remote.Origin(address); err != nil {
			return remote.Login{}, fmt.Errorf("%s: %w", manage.EnvURL, err)
		}
	} else if login, err = remote.FileIn(k.getenv).Load(); err != nil {
		return remote.Login{}, err
	}
	if login.URL == "" {
		return remote.Login{}, fmt.Errorf("%s is set, so set %s too, to the console's URL", manage.EnvToken, manage.EnvURL)
	}
	if login.Token, err = remote.Token([]byte(k.getenv(manage.EnvToken))); err != nil {
		return remote.Login{}, fmt.Errorf("%s: %w", manage.EnvToken, err)
	}
	return login, nil
}

// unconfigured is the error of a command that has found no kubeconfig.
func (k *kubeFlags) unconfigured() error {
	if login, _ := k.login(); login.Token != "" {
		return errors.New("this command needs a kubeconfig, and does not work with a token; give --kubeconfig or set KUBECONFIG")
	}
	return errors.New("no cluster is configured; give --kubeconfig or set KUBECONFIG (for lodge-dev, source the file env in its folder), " +
		"or, if you have a token, run: lodge login URL")
}
