package fissioncli

import (
	"net/http"
	"net/url"
	"strings"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/test/framework"
)

// large pads a script beyond what the CLI puts inline.
func large(script string) string {
	return script + "\n" + strings.Repeat("# padding\n", fissionv1.MaxLiteralBytes/8)
}

func packages(u *user) {
	u.environment("")
	script := large("echo uploaded for " + u.tenant)
	u.write("large.sh", script)
	u.run("pkg create --name parcel --env shell --code large.sh")
	u.await("pkg info --name parcel", "succeeded")
	u.run("pkg getdeploy --name parcel --output copy")
	u.wantFile("copy", script)
	u.run("fn create --name carrier --pkg parcel")
	u.await("fn test --name carrier", "uploaded for "+u.tenant)

	u.write("small.sh", "echo inline")
	u.settle("carrier")
	u.run("pkg update --name parcel --code small.sh")
	u.await("fn test --name carrier", "inline")
	u.remove("fn", "carrier")
	u.remove("pkg", "parcel")
}

func builds(u *user) {
	u.environment("")
	u.write("main.sh", "echo first build")
	u.run("pkg create --name parcel --env shell --src main.sh --buildcmd false")
	u.await("pkg info --name parcel", "failed")
	u.run("pkg update --name parcel --buildcmd build")
	u.await("pkg info --name parcel", "succeeded")
	u.run("fn create --name built --pkg parcel --entrypoint main.sh")
	u.await("fn test --name built", "first build")

	u.write("main.sh", "echo second build")
	u.settle("built")
	u.run("fn update --name built --src main.sh")
	u.await("fn test --name built", "second build")
	u.run("pkg getsrc --name parcel", "main.sh")
}

func archives(u *user) {
	content := large(u.tenant)
	u.write("original", content)
	_, id, _ := strings.Cut(u.run("archive upload --name original", "ID: "), "ID: ")
	id = strings.TrimSpace(id)
	u.run("archive list", id)
	u.run("archive get-url --id "+id, "/v1/archive?id="+url.QueryEscape(id))
	u.run("archive download --output copy --id " + id)
	u.wantFile("copy", content)
	u.run("archive delete --id " + id)
	if strings.Contains(u.run("archive list"), id) {
		u.t.Errorf("archive %s is still listed", id)
	}
}

func specs(u *user) {
	u.run("spec init")
	u.environment("--spec")
	u.write("main.sh", "echo first spec for "+u.tenant)
	u.run("fn create --spec --name planned --env shell --src main.sh --entrypoint main.sh")
	u.run("route create --spec --name planned --function planned --url " + u.path("planned"))
	u.run("spec validate")
	u.run("spec apply --wait", "1 function created", "succeeded")
	u.awaitAnswer(u.path("planned"), http.StatusOK, "first spec")

	fn := framework.Function(u.tenant, "planned", "shell")
	u.settle(fn.Name)
	before := framework.Await(u.t, u.Cluster, fn, nil).Status.Revision
	// The build has changed the Package's resourceVersion, which the CLI copies into the Function once.
	if out := u.run("spec apply --wait"); strings.Contains(out, "package updated") {
		u.t.Errorf("the second apply wrote the Package:\n%s", out)
	}
	u.run("spec apply --wait", "Everything up to date")
	u.Cluster.AwaitReady(u.t, fn)
	if fn.Status.Revision != before {
		u.t.Errorf("applying again took the Function from revision %s to %s", before, fn.Status.Revision)
	}

	u.write("main.sh", "echo second spec for "+u.tenant)
	u.run("spec apply --wait", "1 package updated")
	u.awaitAnswer(u.path("planned"), http.StatusOK, "second spec")

	u.run("spec destroy")
	u.Cluster.AwaitGone(u.t, fn)
	u.Cluster.AwaitGone(u.t, u.Cluster.Environment(u.tenant, "shell"))
	u.awaitAnswer(u.path("planned"), http.StatusNotFound, "")
}
