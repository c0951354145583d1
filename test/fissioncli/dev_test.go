package fissioncli_test

import (
	"crypto/rand"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"lodge.dev/lodge/internal/local/port"
	"lodge.dev/lodge/test/fissioncli"
	"lodge.dev/lodge/test/framework"
)

func TestFissionCLI(t *testing.T) {
	fissioncli.Program(t)
	ports, err := port.ReserveRun(4)
	framework.Must(t, err)
	t.Cleanup(ports.Release)

	dir, target := t.TempDir(), fissioncli.Target{Username: "admin", Password: rand.Text()}
	login := []string{"AUTH_USERNAME=" + target.Username, "AUTH_PASSWORD=" + target.Password, "JWT_SIGNING_KEY=" + rand.Text() + rand.Text()}
	child, err := framework.StartChild(dir, login, "--port", strconv.Itoa(ports.Number))
	framework.Must(t, err)
	t.Cleanup(func() { child.Stop() })
	framework.Must(t, child.AwaitReady())

	target.Cluster, err = framework.Connect(filepath.Join(dir, "kubeconfig"), framework.Endpoints{
		RouterURLs: []string{"http://" + port.Address(ports.Number)}, Domain: "localhost",
	})
	framework.Must(t, err)

	source := exec.CommandContext(t.Context(), "sh", "-c", `. "$0" && /usr/bin/env`, filepath.Join(dir, "env"))
	source.Env = []string{}
	exported, err := source.Output()
	framework.Must(t, err)
	for line := range strings.Lines(string(exported)) {
		if !strings.HasPrefix(line, "PWD=") {
			target.Env = append(target.Env, strings.TrimSpace(line))
		}
	}
	fissioncli.Run(t, target)
}
