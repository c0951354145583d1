package console_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/protocol/manage"
	"lodge.dev/lodge/test/framework"
)

// variablesCheck fails on a bad value, and prints it, as careless code does.
const variablesCheck = `if (/^bad/.test(process.env.WORD)) throw new Error("cannot use " + process.env.WORD);`

func variablesSet(u functionsUser, name, value string) manage.SetVariable {
	return manage.SetVariable{InFunction: u.in("hello"), Name: name, Body: manage.VariableSpec{Value: value}}
}

func TestVariablesOfAFunctionOfAnyOrigin(t *testing.T) {
	t.Parallel()
	framework.NeedsProgram(t, "node")
	const handler = variablesCheck + `module.exports = async () => ({status: 200, body: "word=" + process.env.WORD})`
	for name, create := range map[string]func(functionsUser) *fissionv1.Function{
		"pool": func(u functionsUser) *fissionv1.Function {
			fn := framework.Function(u.tenant, "hello", "node", func(fn *fissionv1.Function) { fn.Spec.Package.PackageRef.Name = "library" })
			u.Create(u.t, u.Environment(u.tenant, "node"), framework.Package(u.tenant, "library", "node", handler), fn, framework.HTTPTrigger(u.tenant, "hello", "/hello"))
			return fn
		},
		"deployment": func(u functionsUser) *fissionv1.Function {
			return u.DeployOn(u.t, "node", u.tenant, "hello", handler, framework.Scaled(fissionv1.ExecutorDeployment, 1, 1))
		},
		"container": func(u functionsUser) *fissionv1.Function {
			fn := framework.Function(u.tenant, "hello", "", framework.Scaled(fissionv1.ExecutorContainer, 1, 1))
			fn.Spec.Package = fissionv1.FunctionPackage{}
			fn.Spec.PodSpec = &corev1.PodSpec{Containers: []corev1.Container{{
				Name: "hello", Image: u.Images["node"].Image, Ports: []corev1.ContainerPort{{ContainerPort: 8000}},
				Command: []string{"node", "-e", variablesCheck +
					`require("http").createServer((_, res) => res.end("word=" + process.env.WORD)).listen(process.env.PORT, "127.0.0.1")`},
			}}}
			u.Create(u.t, fn, framework.HTTPTrigger(u.tenant, "hello", "/hello"))
			return fn
		},
	} {
		t.Run(name, func(t *testing.T) {
			u := newFunctionsUser(t)
			fn := create(u)
			u.AwaitBody(t, u.tenant, "/hello", "word=undefined")
			functionsCall(u, variablesSet(u, "WORD", "hunter2 $(HOME)"))
			u.lodge(0, "", "invoke hello", "word=hunter2 $(HOME)")
			before := framework.Await(t, u.Cluster, fn, nil).Spec.DeepCopy()

			ctx, stop := context.WithCancel(t.Context())
			var caller sync.WaitGroup
			defer caller.Wait()
			defer stop()
			caller.Go(func() {
				for ctx.Err() == nil {
					if got, err := u.Do(t.Context(), framework.Request{Tenant: u.tenant, Path: "/hello"}); err != nil || got.Text() != "word=hunter2 $(HOME)" {
						t.Errorf("amid a change that fails, a call got %v, %v", got, err)
						return
					}
				}
			})
			detail := functionsRefused(u, variablesSet(u, "WORD", "bad-hunter2"), 422, "nothing was changed")
			stop()
			caller.Wait()
			if diff := cmp.Diff(before, &framework.Await(t, u.Cluster, fn, nil).Spec); diff != "" {
				t.Error(diff)
			}

			told := functionsJSON(t, []any{
				detail, functionsCall(u, manage.GetFunction{InFunction: u.in("hello")}), functionsCall(u, manage.ListVariables{InFunction: u.in("hello")}),
				functionsCall(u, manage.ListReleases{InFunction: u.in("hello")}), functionsCall(u, manage.ListAudit{InTenant: u.inTenant()}),
			})
			if strings.Contains(told, "hunter2") || !strings.Contains(told, `{"name":"WORD"}`) {
				t.Errorf("the API told: %s", told)
			}
			functionsCall(u, manage.DeleteVariable{InFunction: u.in("hello"), Name: "WORD"})
			u.lodge(0, "", "invoke hello", "word=undefined")
		})
	}
}

func TestVariablesMendAFunctionOneByOne(t *testing.T) {
	t.Parallel()
	framework.NeedsProgram(t, "node")
	u := newFunctionsUser(t)
	fn := u.DeployOn(t, "node", u.tenant, "hello", `if (!process.env.A || !process.env.B) throw new Error("give A and B");
		module.exports = async () => ({status: 200, body: ["A", "B", "C", "D", "E"].map(name => process.env[name]).join("")})`)
	functionsRefused(u, variablesSet(u, "A", "a"), 422, "the change of A is kept")
	functionsCall(u, variablesSet(u, "B", "b"))

	var setting sync.WaitGroup
	for _, name := range []string{"C", "D", "E"} {
		setting.Go(func() {
			if _, err := manage.Call(t.Context(), u.api, variablesSet(u, name, strings.ToLower(name))); err != nil {
				t.Error(err)
			}
		})
	}
	setting.Wait()
	u.lodge(0, "", "invoke hello", "abcde")

	functionsRefused(u, variablesSet(u, "1 A", "x"), 422, "cannot be the name")
	functionsRefused(u, variablesSet(u, "PORT", "x"), 422, "PORT")
	functionsRefused(u, variablesSet(u, "A", "a\x00"), 422, "NUL")
	functionsRefused(u, manage.SetVariable{InFunction: u.in("hello"), Name: "A", Body: manage.VariableSpec{Value: "x", Secret: "s"}}, 422, "not both")
	functionsRefused(u, manage.DeleteVariable{InFunction: u.in("hello"), Name: "F"}, 404, "has no variable")
	framework.Update(t, u.Cluster, fn, func(fn *fissionv1.Function) { fn.Annotations["lodge.dev/deploy-attempt"] = "another" })
	functionsRefused(u, variablesSet(u, "F", "f"), 409, "has not ended")
}

func TestVariablesSecretsAreOnlyTheTenantsOwn(t *testing.T) {
	t.Parallel()
	u := newFunctionsUser(t)
	u.same("secret list", "No Secrets found")
	u.lodge(0, "hunter2\r\n", "secret set db PASSWORD", "secret/db created")
	u.lodge(0, "\ufeffPASSWORD=hunter2\r\n", "secret set db", "secret/db unchanged")
	u.lodge(0, "\x00\xff", "secret set db key.der --raw", "secret/db updated")
	stored := framework.Await(t, u.Cluster, &corev1.Secret{ObjectMeta: framework.Meta(u.tenant, "db")}, nil)
	if diff := cmp.Diff(map[string][]byte{"PASSWORD": []byte("hunter2"), "key.der": {0, 0xff}}, stored.Data); diff != "" {
		t.Error(diff)
	}

	u.Deploy(t, u.tenant, "hello", `echo "word=$WORD"`)
	from := func(secret, key string) manage.SetVariable {
		return manage.SetVariable{InFunction: u.in("hello"), Name: "WORD", Body: manage.VariableSpec{Secret: secret, Key: key}}
	}
	functionsRefused(u, from("db", ""), 422, `has no key "WORD"`)
	functionsCall(u, from("db", "PASSWORD"))
	u.lodge(0, "", "invoke hello", "word=hunter2")
	u.same("secret list", "PASSWORD,key.der")
	u.same("secret list -o json", `"hello"`)
	u.same("secret delete db", "secret/db stays, since these functions use it: hello; deploy them without it, or give --force")
	u.lodge(0, "", "secret delete db key.der", "secret/db/key.der deleted")

	certificate := &corev1.Secret{ObjectMeta: framework.Meta(u.tenant, "certificate"), Type: corev1.SecretTypeTLS, StringData: map[string]string{"tls.crt": "c", "tls.key": "k"}}
	labelled := &corev1.Secret{ObjectMeta: framework.Meta(u.tenant, "labelled"), StringData: map[string]string{"tls.key": "k"}}
	labelled.Labels = map[string]string{"app.kubernetes.io/managed-by": "Helm"}
	u.Create(t, certificate, labelled)
	for _, name := range []string{"certificate", "labelled"} {
		u.lodge(1, "x", "secret set "+name+" tls.key", "is reserved")
		u.lodge(1, "", "secret delete --force "+name, "has no Secret")
		functionsRefused(u, from(name, "tls.key"), 404, lodgev1.ReasonSecretNotFound)
	}
	told := functionsJSON(t, functionsCall(u, manage.ListSecrets{InTenant: u.inTenant()})) + functionsJSON(t, functionsCall(u, manage.ListAudit{InTenant: u.inTenant()}))
	if strings.Contains(told, "hunter2") || strings.Contains(told, `"name":"certificate"`) || strings.Contains(told, `"name":"labelled"`) {
		t.Errorf("the API told: %s", told)
	}

	set := func(name, value string) manage.SetSecret {
		return manage.SetSecret{InTenant: u.inTenant(), Name: name, Body: manage.SecretSpec{Values: map[string]string{"K": value}}}
	}
	functionsRefused(u, manage.SetSecret{InTenant: u.inTenant(), Name: "empty"}, http.StatusUnprocessableEntity, "at least one key")
	functionsRefused(u, set("Upper", "x"), 422, "lower-case")
	if detail := functionsRefused(u, set("huge", strings.Repeat("hunter2", 160_000)), 422, "bytes"); strings.Contains(detail, "hunter2") {
		t.Errorf("the refusal has the value: %.200s", detail)
	}
	for i := range 4 {
		functionsCall(u, set(fmt.Sprint("large", i), strings.Repeat("x", 1_000_000)))
	}
	functionsRefused(u, set("large4", strings.Repeat("x", 1_000_000)), 422, "4 MiB in all")
	u.lodge(0, "", "secret delete db --force", "may stop working: hello")
}

func TestVariablesDeployNamesOnlyWhatIsTheTenants(t *testing.T) {
	t.Parallel()
	u, dir := newFunctionsUser(t), t.TempDir()
	u.Create(t, &corev1.Secret{ObjectMeta: framework.Meta(u.tenant, "certificate"), Type: corev1.SecretTypeTLS, StringData: map[string]string{"tls.crt": "c", "tls.key": "k"}})
	u.lodge(0, "hunter2", "secret set db PASSWORD", "secret/db created")
	deploySave(t, dir, "hello.sh", "echo $CRT", "project/hello.sh", "echo", "project/lodge.yaml",
		"name: shop\nfunctions:\n  web:\n    source: hello.sh\n    secrets: [certificate]\n")
	deploy := "deploy " + dir + "/hello.sh "
	for _, args := range []string{"--secret certificate", "--var-secret certificate", "--var-secret KEY=certificate/tls.key"} {
		u.lodge(1, "", deploy+args, `has no Secret "certificate"`)
	}
	u.lodge(1, "", "deploy "+dir+"/project", `has no Secret "certificate"`)
	u.lodge(1, "", deploy+"--secret later", `has no Secret "later"`)
	deploySave(t, dir, "project/lodge.yaml", "name: shop\nfunctions:\n  web:\n    source: hello.sh\n    routes: [{path: /, host: shop.example.com}]\n")
	u.lodge(1, "", "deploy "+dir+"/project", "add it as a domain first")
	functionsRefused(u, manage.PublishEvent{InTopic: manage.InTopic{Tenant: u.tenant, Topic: "orders"}, Body: manage.EventSpec{Secret: "certificate", Body: []byte("x")}}, 404, "has no Secret")

	// What the operator has given a function stays, and is no way to the rest.
	u.lodge(0, "", deploy+"--secret db", "function/hello created")
	framework.Update(t, u.Cluster, &fissionv1.Function{ObjectMeta: framework.Meta(u.tenant, "hello")}, func(fn *fissionv1.Function) {
		fn.Spec.Env = []corev1.EnvVar{{Name: "CRT", ValueFrom: &corev1.EnvVarSource{SecretKeyRef: &corev1.SecretKeySelector{
			LocalObjectReference: corev1.LocalObjectReference{Name: "certificate"}, Key: "tls.crt",
		}}}}
	})
	u.lodge(0, "", deploy+"--dry-run --var-secret CRT=certificate/tls.crt", "function/hello")
	u.lodge(1, "", deploy+"--var-secret CRT=certificate/tls.key", "has no Secret")
	u.lodge(1, "", deploy+"--secret certificate", "has no Secret")
}
