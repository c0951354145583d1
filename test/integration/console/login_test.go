package console_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"lodge.dev/lodge/internal/protocol/manage"
	"lodge.dev/lodge/test/framework"
)

func TestLoginServesEveryCommand(t *testing.T) {
	t.Parallel()
	u := newFunctionsUser(t)
	u.Deploy(t, u.tenant, "hello", "echo hello")
	token, url, home := u.api.Token, u.api.URL, t.TempDir()
	saved := filepath.Join(home, ".config", "lodge", "login.json")
	with := func(variables map[string]string) functionsUser {
		v := u
		v.token = map[string]string{"HOME": home}
		maps.Copy(v.token, variables)
		return v
	}
	me := with(nil)

	me.lodge(1, "", "list", "lodge login URL")
	me.lodge(1, token+"x", "login "+url, "token")
	me.lodge(1, "", "login "+url, "the token is empty")
	me.lodge(1, token, "login "+url+"/t/acme", "takes no path", "give "+url)
	if _, err := os.Stat(saved); err == nil {
		t.Fatal("a login that failed was saved")
	}
	if said := me.lodge(0, "\ufeff"+token+"\r\n", "login "+url+"/api/v1/", "(deploy in "+u.tenant+")"); strings.Contains(said, token) || strings.Contains(said, "warning") {
		t.Errorf("login printed: %s", said)
	}
	info, err := os.Stat(saved)
	framework.Must(t, err)
	if info.Mode().Perm() != 0o600 {
		t.Errorf("the login has the mode %v", info.Mode())
	}

	me.lodge(0, "", "list", "hello")
	me.lodge(1, "", "verify", "needs a kubeconfig")
	for _, args := range []string{"list -A", "doctor -A", "doctor --migration", "logs hello --gateway " + url, "calls list --lodge-namespace x"} {
		me.lodge(1, "", args, "does not work with a token")
	}
	with(map[string]string{manage.EnvURL: url + "/"}).lodge(0, "", "list", "hello")
	with(map[string]string{manage.EnvURL: u.GatewayURL}).lodge(1, "", "list", "which the saved login is for")
	with(u.kubeconfig).lodge(0, "", "list -o json", `"kind": "Function"`)
	with(u.token).lodge(0, "", "list -o json --kubeconfig "+u.kubeconfig["KUBECONFIG"], `"kind": "Function"`)
	viewer := with(map[string]string{manage.EnvToken: u.Token(t, u.tenant, manage.View) + "\n"})
	viewer.lodge(1, "", "delete hello", "this needs the role deploy")
	operator := with(map[string]string{manage.EnvToken: u.Token(t, "", manage.Operator)})
	operator.lodge(1, "", "list", "name one with -n")
	operator.lodge(0, "", "list -n "+u.tenant, "hello")

	who := functionsCall(u, manage.GetIdentity{})
	functionsCall(u, manage.RevokeToken{InTenant: u.inTenant(), Name: who.Name})
	framework.Eventually(t, func() error {
		if _, stderr, _ := runLodge(t, me.token, "", "list"); !strings.Contains(stderr, "run: lodge login "+url) {
			return fmt.Errorf("with a revoked token, list says: %s", stderr)
		}
		return nil
	})
	me.lodge(0, "", "logout", "Logged out")
	me.lodge(0, "", "logout", "No login is saved")
	with(map[string]string{manage.EnvToken: token}).lodge(1, "", "list", "set LODGE_API_URL too")
}
