package functions

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/test/framework"
)

// with lays a piece of YAML over a Function's spec.
func with(t *testing.T, spec string) func(*fissionv1.Function) {
	return func(fn *fissionv1.Function) {
		framework.Must(t, yaml.UnmarshalStrict([]byte("{"+spec+"}"), &fn.Spec))
	}
}

func annotated(key, value string) func(*fissionv1.Function) {
	return func(fn *fissionv1.Function) { metav1.SetMetaDataAnnotation(&fn.ObjectMeta, key, value) }
}

func password(tenant, value string) *corev1.Secret {
	return &corev1.Secret{ObjectMeta: framework.Meta(tenant, "db"), Data: map[string][]byte{"PASSWORD": []byte(value)}}
}

func setPassword(t *testing.T, c *framework.Cluster, tenant, value string) {
	t.Helper()
	framework.Update(t, c, password(tenant, ""), func(s *corev1.Secret) { s.Data["PASSWORD"] = []byte(value) })
}

// notNative makes an Environment one whose runtime takes no variables with the code.
func notNative(env *fissionv1.Environment) { env.Spec.Version = 1 }

// server is a container function that answers with a JavaScript expression.
func server(c *framework.Cluster, tenant, expression string, edits ...func(*fissionv1.Function)) *fissionv1.Function {
	fn := framework.Function(tenant, "web", "", append(edits, framework.Scaled(fissionv1.ExecutorContainer, 1, 1))...)
	fn.Spec.Package = fissionv1.FunctionPackage{}
	fn.Spec.PodSpec = &corev1.PodSpec{Containers: []corev1.Container{{
		Name: "web", Image: c.Images["node"].Image, Ports: []corev1.ContainerPort{{ContainerPort: 8080}},
		Command: []string{"node", "-e", `const env = process.env, read = name => require("fs").readFileSync(env.LODGE_ROOT + name, "utf8");
			require("http").createServer((_, res) => res.end(` + expression + `)).listen(env.PORT, "127.0.0.1")`},
	}}}
	return fn
}

func TestVariables(t *testing.T) {
	const (
		script = `echo "$URL $LODGE_TENANT/$LODGE_FUNCTION ${LODGE_CALL_URL#http://*/}"`
		spec   = `envFrom: [{prefix: DB_, secretRef: {name: db}}], env: [{name: URL, value: "pg://shop:$(DB_PASSWORD)@db"}]`
	)
	onRuntime := func(executor fissionv1.ExecutorType, edits ...func(*fissionv1.Environment)) func(*testing.T, *framework.Cluster, string) {
		return func(t *testing.T, c *framework.Cluster, tenant string) {
			c.Create(t, c.Environment(tenant, "binary", edits...))
			c.Deploy(t, tenant, "web", script, with(t, spec), framework.Scaled(executor, 0, 1))
		}
	}
	for name, deploy := range map[string]func(*testing.T, *framework.Cluster, string){
		"poolmgr":               onRuntime(fissionv1.ExecutorPool),
		"poolmgr, not native":   onRuntime(fissionv1.ExecutorPool, notNative),
		"newdeploy":             onRuntime(fissionv1.ExecutorDeployment),
		"newdeploy, not native": onRuntime(fissionv1.ExecutorDeployment, notNative),
		"container": func(t *testing.T, c *framework.Cluster, tenant string) {
			framework.NeedsProgram(t, "node")
			answer := "`${env.URL} ${env.LODGE_TENANT}/${env.LODGE_FUNCTION} ${new URL(env.LODGE_CALL_URL).pathname.slice(1)}`"
			c.Create(t, server(c, tenant, answer, with(t, spec)), framework.HTTPTrigger(tenant, "web", "/web"))
		},
	} {
		t.Run(name, func(t *testing.T) {
			c, tenant := start(t)
			c.Create(t, password(tenant, "hunter2"))
			deploy(t, c, tenant)
			rest := fmt.Sprintf("@db %s/web fission-function/%[1]s", tenant)
			c.AwaitBody(t, tenant, "/web", "pg://shop:hunter2"+rest)
			for _, pod := range pods(t, c, tenant, nil) {
				if strings.Contains(pod.String(), "hunter2") {
					t.Errorf("pod %s shows the password", pod.Name)
				}
			}
			startTraffic(t, c, tenant, "/web")
			setPassword(t, c, tenant, "two")
			c.AwaitBody(t, tenant, "/web", "pg://shop:two"+rest)
		})
	}
}

func TestAFunctionWithVariablesUsesASpare(t *testing.T) {
	c, tenant := start(t)
	env := c.Environment(tenant, "binary", poolsize(1))
	c.Create(t, env)
	awaitSpares(t, c, env, 1)
	waiting := awaitPods(t, c, tenant, spare(), 1)[0]

	fn := c.Deploy(t, tenant, "hello", `read -r file <"$LODGE_ROOT/secrets/db/PASSWORD"; echo "$KEY $file"`,
		with(t, `secrets: [{name: db, mountPath: db}], env: [{name: KEY, valueFrom: {secretKeyRef: {name: db, key: KEY}}}]`))
	wantContains(t, c.AwaitNotReady(t, fn, lodgev1.ReasonSecretNotFound), `"db"`)
	secret := password(tenant, "one")
	c.Create(t, secret)
	framework.Eventually(t, func() error {
		if message := c.AwaitNotReady(t, fn, lodgev1.ReasonSecretNotFound); !strings.Contains(message, `no key "KEY"`) {
			return fmt.Errorf("status says %q", message)
		}
		return nil
	})
	framework.Update(t, c, secret, func(s *corev1.Secret) { s.Data["KEY"] = []byte("k") })
	c.AwaitBody(t, tenant, "/hello", "k one")
	if serving := awaitPods(t, c, tenant, of("hello"), 1)[0]; serving.UID != waiting.UID {
		t.Errorf("pod %s serves, not the spare %s", serving.Name, waiting.Name)
	}
}

func TestConfigurationThatCannotWork(t *testing.T) {
	c, tenant := start(t)
	for spec, mention := range map[string]string{
		`env: [{name: LODGE_TENANT}]`: "reserved",
		`env: [{name: NODE_OPTIONS}]`: "reserved",
		`env: [{name: PORT}]`:         "set by the runtime",
		`env: [{name: A}, {name: A}]`: "Duplicate",
		`envFrom: [{prefix: A}]`:      "secretRef",
		`env: [{name: A, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}]`:      "secretKeyRef",
		`env: [{name: A, value: b, valueFrom: {secretKeyRef: {name: a, key: b}}}]`: "both",
		`secrets: [{name: db, mountPath: /etc}]`:                                   "relative",
		`configmaps: [{name: db, mountPath: a/../..}]`:                             "relative",
		`environment: {name: binary, mountPath: a}`:                                "only for",
	} {
		err := c.Client.Create(t.Context(), framework.Function(tenant, "refused", "binary", with(t, spec)))
		if err == nil || !strings.Contains(err.Error(), mention) {
			t.Errorf("%s: got %v, want an error with %q", spec, err, mention)
		}
	}
	c.Create(t, c.Environment(tenant, "binary", notNative))
	fn := c.Deploy(t, tenant, "program", "echo hi", annotated(lodgev1.AnnotationCommand, "./serve"))
	wantContains(t, c.AwaitNotReady(t, fn, lodgev1.ReasonInvalidConfiguration), lodgev1.AnnotationCommand, `"binary"`)
}

func TestSecretVariable(t *testing.T) {
	c, tenant := start(t)
	env := c.Environment(tenant, "binary", poolsize(1), func(env *fissionv1.Environment) {
		source := &corev1.SecretEnvSource{LocalObjectReference: corev1.LocalObjectReference{Name: "db"}}
		env.Spec.Runtime.Container = &corev1.Container{EnvFrom: []corev1.EnvFromSource{{SecretRef: source}}}
	})
	c.Create(t, password(tenant, "one"), env)
	c.Deploy(t, tenant, "warm", `echo "$PASSWORD"`)
	c.Deploy(t, tenant, "cold", `echo "$PASSWORD"`)
	c.AwaitBody(t, tenant, "/warm", "one")
	awaitPods(t, c, tenant, of("warm"), 1)
	awaitSpares(t, c, env, 1)

	startTraffic(t, c, tenant, "/warm")
	setPassword(t, c, tenant, "two")
	c.AwaitBody(t, tenant, "/warm", "two")
	if got := c.Get(t, tenant, "/cold"); got.Text() != "two" {
		t.Errorf("a spare answers %s, want the new value", got)
	}
}

func TestIgnoredField(t *testing.T) {
	c, tenant := start(t)
	fn := c.Deploy(t, tenant, "hello", `echo "[$MODE]"`,
		with(t, `resources: {limits: {memory: 200Mi}}, podspec: {containers: [{name: hello, env: [{name: MODE, value: own}]}]}`))
	ignored := c.AwaitCondition(t, fn, lodgev1.ConditionApplied, metav1.ConditionFalse, lodgev1.ReasonFieldIgnored)
	wantContains(t, ignored.Message, "spec.resources", "spec.podspec", lodgev1.AnnotationOwnPod)
	c.AwaitBody(t, tenant, "/hello", "[]")

	framework.Update(t, c, fn, annotated(lodgev1.AnnotationOwnPod, "true"))
	c.AwaitBody(t, tenant, "/hello", "[own]")
	framework.Await(t, c, fn, func(fn *fissionv1.Function) error {
		if still := meta.FindStatusCondition(fn.Status.Conditions, lodgev1.ConditionApplied); still != nil {
			return fmt.Errorf("status says %q", still.Message)
		}
		return nil
	})
	framework.Eventually(t, func() error {
		if got := awaitPods(t, c, tenant, of("hello"), 1)[0].Spec.Containers[0].Resources.Limits.Memory(); got.String() != "200Mi" {
			return fmt.Errorf("the pod has %s of memory", got)
		}
		return nil
	})
}

func TestAnOwnPodThatDoesNotStart(t *testing.T) {
	c, tenant := start(t)
	env := c.Environment(tenant, "binary")
	c.Create(t, env)
	fn := c.Deploy(t, tenant, "hello", "echo hi", annotated(lodgev1.AnnotationOwnPod, "true"),
		with(t, `podspec: {containers: [{name: hello, image: "example.com/missing:1"}]}`))
	c.AwaitResponse(t, framework.Request{Tenant: tenant, Path: "/hello"}, func(r framework.Response) error {
		if r.Reason() != lodgev1.ReasonImagePullFailed {
			return fmt.Errorf("want %s", lodgev1.ReasonImagePullFailed)
		}
		return nil
	})
	c.Deploy(t, tenant, "neighbour", "echo well")
	c.AwaitBody(t, tenant, "/neighbour", "well")
	wantContains(t, c.AwaitNotReady(t, fn, lodgev1.ReasonImagePullFailed), "example.com/missing:1")
	c.AwaitReady(t, env)

	c.Delete(t, fn)
	awaitPods(t, c, tenant, spare(), 0)
}

func TestContainerSecrets(t *testing.T) {
	framework.NeedsProgram(t, "node")
	c, tenant := start(t)
	answer := fmt.Sprintf(`[read("/secrets/%s/db/PASSWORD"), read("/configs/%[1]s/page/title"), read("/configs/site/title"), env.PASSWORD].join(" ")`, tenant)
	c.Create(t, password(tenant, "one"), &corev1.ConfigMap{ObjectMeta: framework.Meta(tenant, "page"), Data: map[string]string{"title": "Shop"}},
		server(c, tenant, answer, with(t, `secrets: [{name: db}], configmaps: [{name: page}, {name: page, mountPath: site}]`)),
		framework.HTTPTrigger(tenant, "web", "/web"))
	c.AwaitBody(t, tenant, "/web", "one Shop Shop one")
}

func TestStockError(t *testing.T) {
	framework.NeedsProgram(t, "node")
	c, tenant := start(t)
	// Like Fission's Node image, it logs the error and sends it as JSON, which has none of an Error's fields.
	c.Create(t, c.Environment(tenant, "node", func(env *fissionv1.Environment) {
		env.Spec.Runtime.Container = &corev1.Container{Command: []string{"node", "-e", `require("http").createServer((_, res) => {
			try { eval("let 1") } catch (error) { console.error("cannot load: " + error); res.writeHead(500).end(JSON.stringify(error)) }
		}).listen(process.env.PORT, "127.0.0.1")`}}
	}))
	fn := c.DeployOn(t, "node", tenant, "hello", "let 1")
	c.AwaitStatus(t, tenant, "/hello", http.StatusInternalServerError)
	wantContains(t, c.AwaitNotReady(t, fn, lodgev1.ReasonLoadFailed), "SyntaxError: Unexpected number")
}

// It stops the shared executor, so it is not parallel.
func TestOwnPodsOutliveNoFunctionAcrossLeaders(t *testing.T) {
	c := framework.Shared(t)
	tenant := c.Tenant(t)
	own, preload := annotated(lodgev1.AnnotationOwnPod, "true"), annotated(lodgev1.AnnotationPreload, "true")
	c.Deploy(t, tenant, "warm", "echo warm", own)
	broken := c.Deploy(t, tenant, "broken", "echo hi", own, preload, with(t, `podspec: {containers: [{name: broken, image: "example.com/missing:1"}]}`))
	c.AwaitBody(t, tenant, "/warm", "warm")
	warm := awaitPods(t, c, tenant, of("warm"), 1)[0]
	c.AwaitNotReady(t, broken, lodgev1.ReasonImagePullFailed)

	c.Lodge.Executors[0].Stop()
	c.Delete(t, broken)
	c.Lodge.Restart(t, c.Lodge.Executors[0])
	if left := awaitPods(t, c, tenant, nil, 1)[0]; left.UID != warm.UID {
		t.Errorf("pod %s is left, not the warm %s", left.Name, warm.Name)
	}
	c.AwaitBody(t, tenant, "/warm", "warm")
}
