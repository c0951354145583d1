package test

import (
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/local/port"
	"lodge.dev/lodge/internal/protocol/manage"
	"lodge.dev/lodge/test/framework"
)

var (
	printedLink = regexp.MustCompile(`http://\S+/login/link\S+`)
	exportedAPI = regexp.MustCompile(`(?m)^export LODGE_API_URL=(.+)$`)
)

// consoleOf returns the link that lodge-dev has printed, and the API that its env names.
func consoleOf(t *testing.T, child *framework.Child) (link *url.URL, api string) {
	t.Helper()
	env, err := os.ReadFile(filepath.Join(child.Dir, "env"))
	framework.Must(t, err)
	link, err = url.Parse(printedLink.FindString(child.Output()))
	framework.Must(t, err)
	api = "http://127.0.0.1:" + link.Port()
	if exported := exportedAPI.FindSubmatch(env); exported == nil || string(exported[1]) != api {
		t.Fatalf("the link is %q, and env has:\n%s", link, env)
	}
	return link, api
}

func checkConsole(t *testing.T, d framework.Dev) {
	t.Helper()
	link, api := consoleOf(t, d.Child)
	storage, err := url.Parse(d.StorageURL)
	framework.Must(t, err)
	if before, _ := strconv.Atoi(storage.Port()); link.Port() != strconv.Itoa(before+1) {
		t.Errorf("the console is at %s, and storage at %s", link.Host, storage.Host)
	}

	answer := d.Call(t, framework.Request{BaseURL: api, Host: link.Host, Path: link.RequestURI()})
	cookie, err := http.ParseSetCookie(answer.Header.Get("Set-Cookie"))
	if err != nil {
		t.Fatalf("the link answers %s", answer)
	}
	if who, err := manage.Call(t.Context(), manage.Client{URL: api, Token: cookie.Value}, &manage.GetIdentity{}); !who.Operator {
		t.Errorf("the link signs in as %+v: %v", who, err)
	}

	for _, request := range []framework.Request{{Path: "/_version"}, {Internal: true, Path: "/fission-function/guest/guest"}} {
		request.Host = link.Hostname()
		if got := d.Call(t, request); got.Status != http.StatusNotFound || got.Reason() != lodgev1.ReasonRouteNotFound {
			t.Errorf("%+v: %s", request, got)
		}
	}
}

func TestConsoleTakesAnotherPort(t *testing.T) {
	first := framework.ReserveDevPorts(t)
	listener, err := net.Listen("tcp4", port.Address(first+3))
	framework.Must(t, err)
	defer listener.Close()
	child := start(t, t.TempDir(), "--port", strconv.Itoa(first))
	framework.Must(t, child.AwaitReady())
	if want := fmt.Sprintf("Port %d is not free", first+3); !strings.Contains(child.Output(), want) {
		t.Errorf("the output lacks %q:\n%s", want, child.Output())
	}
	_, api := consoleOf(t, child)
	if got := framework.Shared(t).Call(t, framework.Request{BaseURL: api, Path: manage.PathDescription}); got.Status != http.StatusOK {
		t.Errorf("the API answers %s", got)
	}
}
