package fissioncli

import (
	"encoding/json"
	"net/http"
	"strings"

	"lodge.dev/lodge/test/framework"
)

func environments(u *user) {
	u.environment("")
	u.run("env get --name shell", u.Cluster.Images["binary"].Image)
	u.await("env pods --name shell", "Running", "poolmgr")
	u.run("env update --name shell --poolsize 0 --graceperiod 17")
	env := framework.Await(u.t, u.Cluster, u.Cluster.Environment(u.tenant, "shell"), nil)
	if env.Spec.Poolsize != 0 {
		u.t.Errorf("poolsize is %d after the update", env.Spec.Poolsize)
	}
	u.Cluster.AwaitReady(u.t, env)
	u.remove("env", "shell")
}

func functions(u *user) {
	u.environment("")
	u.write("greet.sh", "echo noted >&2; echo first $(cat)")
	u.run("fn create --name greet --env shell --code greet.sh")
	u.await("fn test --name greet --method POST --body call", "first call")
	u.await("fn logs --name greet", "noted")
	u.await("fn pods --name greet", "Running", "poolmgr")
	u.run("fn get --name greet", "echo first")

	u.write("greet.sh", "echo second")
	u.settle("greet")
	u.run("fn update --name greet --code greet.sh")
	u.await("fn test --name greet", "second")

	u.settle("greet")
	u.run("fn update --name greet --executortype newdeploy --minscale 1 --maxscale 2")
	u.await("fn pods --name greet", "Running", "newdeploy")
	u.await("fn test --name greet", "second")
	u.remove("fn", "greet")
}

func containers(u *user) {
	// PORT is set only by lodge-dev, whose pods share the loopback address.
	const server = `p=process.env.PORT;require("http").createServer((_,r)=>{console.log("noted");r.end("boxed")}).listen(p||3000,p&&"127.0.0.1")`
	u.run("fn run-container --name boxed --port 3000 --command node --args --eval=" + server + " --image " + u.Cluster.Images["node"].Image)
	u.await("fn test --name boxed", "boxed")
	u.await("fn logs --name boxed", "noted")
	u.await("fn pods --name boxed", "Running", "container")
	u.remove("fn", "boxed")
}

func routes(u *user) {
	u.environment("")
	u.function("alpha")
	u.function("beta")
	u.run("route create --name door --function alpha --url " + u.path("front"))
	u.awaitAnswer(u.path("front"), http.StatusOK, "I am alpha")
	u.run("route get --name door", u.path("front"))

	u.run("route update --name door --function beta --prefix " + u.path("back"))
	u.awaitAnswer(u.path("back/stairs"), http.StatusOK, "I am beta")
	if out, err := u.try("route update --name door --function alpha"); err == nil || !strings.Contains(out, "relativeurl") {
		u.t.Errorf("an update that blanks the path was not refused: %s", out)
	}
	u.remove("route", "door")
	u.awaitAnswer(u.path("back/stairs"), http.StatusNotFound, "")
}

func tokens(u *user) {
	if u.Username == "" {
		u.t.Skip("the router's login is off")
	}
	u.environment("")
	u.function("guarded")
	u.run("route create --name guarded --function guarded --url " + u.path("guarded"))
	u.awaitAnswer(u.path("guarded"), http.StatusOK, "I am guarded")
	u.Cluster.AwaitStatus(u.t, u.tenant, u.path("guarded"), http.StatusUnauthorized)
	u.run("token create --password wrong --username "+u.Username, "401")
}

func versions(u *user) {
	request := u.request("/_version")
	request.Tenant = ""
	var server struct{ Build struct{ Version string } }
	framework.Must(u.t, json.Unmarshal([]byte(u.Cluster.Call(u.t, request).Body), &server))
	out, err := u.try("version", "FISSION_AUTH_TOKEN="+u.token())
	framework.Must(u.t, err)
	if _, after, _ := strings.Cut(out, "server:"); server.Build.Version == "" || !strings.Contains(after, server.Build.Version) {
		u.t.Errorf("want the server's version %q in:\n%s", server.Build.Version, out)
	}
}
