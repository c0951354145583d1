package routes_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/router"
	"lodge.dev/lodge/internal/router/login"
	"lodge.dev/lodge/test/framework"
)

// from returns the cluster as seen by a caller at another loopback address.
func from(t *testing.T, c *framework.Cluster, ip string) *framework.Cluster {
	seen := *c
	seen.HTTP = &http.Client{Transport: &http.Transport{DialContext: (&net.Dialer{LocalAddr: &net.TCPAddr{IP: net.ParseIP(ip)}}).DialContext}}
	t.Cleanup(seen.HTTP.CloseIdleConnections)
	return &seen
}

// podAt reports a pod at an address, on a node that does not exist.
func podAt(t *testing.T, c *framework.Cluster, namespace, ip string, phase corev1.PodPhase, hostNetwork bool, changes ...func(*corev1.Pod)) {
	t.Helper()
	pod := &corev1.Pod{ObjectMeta: framework.Meta(namespace, framework.Unique("caller")), Spec: corev1.PodSpec{
		NodeName: "elsewhere", HostNetwork: hostNetwork, TerminationGracePeriodSeconds: new(int64(0)),
		Containers: []corev1.Container{{Name: "caller", Image: "caller"}},
	}}
	for _, change := range changes {
		change(pod)
	}
	c.Create(t, pod)
	pod.Status = corev1.PodStatus{Phase: phase, PodIP: ip, PodIPs: []corev1.PodIP{{IP: ip}}}
	framework.Must(t, c.Client.Status().Update(t.Context(), pod))
}

func TestForeignCallers(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("this test needs all of 127.0.0.0/8 on the loopback interface")
	}
	c := begin(t)
	a, b := tenantServing(t, c), tenantServing(t, c)
	c.AwaitBody(t, a, "/fn", a)
	byName := framework.Request{Internal: true, Path: "/fission-function/" + a + "/fn"}
	expect(t, c, byName, a)
	expect(t, c, framework.Request{Path: byName.Path}, lodgev1.ReasonRouteNotFound)

	podAt(t, c, a, "127.0.1.1", corev1.PodRunning, false)
	podAt(t, c, b, "127.0.1.1", corev1.PodSucceeded, false)
	await(t, from(t, c, "127.0.1.1"), byName, a)

	podAt(t, c, b, "127.0.1.2", corev1.PodRunning, false)
	podAt(t, c, a, "127.0.1.3", corev1.PodFailed, false)
	podAt(t, c, a, "127.0.1.4", corev1.PodRunning, true)
	podAt(t, c, a, "127.0.1.5", corev1.PodRunning, false)
	podAt(t, c, b, "127.0.1.5", corev1.PodRunning, false)
	var finishes []func()
	for _, ip := range []string{"127.0.1.2", "127.0.1.3", "127.0.1.4", "127.0.1.5", "127.0.1.6"} {
		finishes = append(finishes, start(t, from(t, c, ip), byName, lodgev1.ReasonForeignCaller))
	}
	for _, finish := range finishes {
		finish()
	}

	other := from(t, c, "127.0.1.2")
	await(t, other, framework.Request{Internal: true, Path: "/fission-function/" + b + "/fn"}, b)
	expect(t, other, framework.Request{Internal: true, Tenant: a, Path: "/fn"}, a)
	// The answer does not tell what exists.
	for _, path := range []string{a + "/none", "none/none", "none"} {
		expect(t, other, framework.Request{Internal: true, Path: "/fission-function/" + path}, lodgev1.ReasonForeignCaller)
	}
}

// lookups counts the requests for a pod by its address.
type lookups struct {
	http.RoundTripper
	count *atomic.Int32
}

func (l lookups) RoundTrip(r *http.Request) (*http.Response, error) {
	if strings.Contains(r.URL.RawQuery, "podIP") {
		l.count.Add(1)
	}
	return l.RoundTripper.RoundTrip(r)
}

func TestCallerLookup(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("this test needs all of 127.0.0.0/8 on the loopback interface")
	}
	c := begin(t)
	a, b := tenantServing(t, c), tenantServing(t, c)
	var ns corev1.Namespace
	framework.Must(t, c.Client.Get(t.Context(), client.ObjectKey{Name: a}, &ns))
	own := func(tenantUID string) func(*corev1.Pod) {
		return func(pod *corev1.Pod) {
			// A role that the executor does not know, so that it leaves the pod alone.
			pod.Labels = map[string]string{lodgev1.LabelRole: "test", fissionv1.LabelFunctionNamespace: a, lodgev1.LabelTenantUID: tenantUID}
		}
	}
	podAt(t, c, a, "127.0.2.1", corev1.PodRunning, false, own(""))
	podAt(t, c, b, "127.0.2.1", corev1.PodFailed, false, own(""))
	podAt(t, c, b, "127.0.2.2", corev1.PodRunning, false, own(string(ns.UID)))
	podAt(t, c, a, "127.0.2.3", corev1.PodRunning, false)
	shared := lodgev1.SharedNamespace(framework.LodgeNamespace)
	podAt(t, c, shared, "127.0.2.4", corev1.PodRunning, false, own(string(ns.UID)))
	podAt(t, c, shared, "127.0.2.5", corev1.PodRunning, false, own("an-earlier-tenant"))

	var asked atomic.Int32
	c = withRouter(t, c, func(config *router.Config) {
		config.REST = rest.CopyConfig(config.REST)
		config.REST.Wrap(func(next http.RoundTripper) http.RoundTripper { return lookups{next, &asked} })
	})
	byName := framework.Request{Internal: true, Path: "/fission-function/" + a + "/fn"}
	await(t, from(t, c, "127.0.2.1"), byName, a)
	await(t, from(t, c, "127.0.2.4"), byName, a)
	expect(t, from(t, c, "127.0.2.2"), byName, lodgev1.ReasonForeignCaller)
	expect(t, from(t, c, "127.0.2.5"), byName, lodgev1.ReasonForeignCaller)
	if asked.Load() != 0 {
		t.Errorf("Lodge's own pods cost %d requests", asked.Load())
	}
	await(t, from(t, c, "127.0.2.3"), byName, a)
	if asked.Load() == 0 {
		t.Error("another pod was known without a request")
	}
}

func TestGateway(t *testing.T) {
	c := begin(t)
	a, b := c.Tenant(t), c.Tenant(t)
	c.Deploy(t, a, "fn", `echo "$REQUEST_URI"`)
	token := func(namespace, account string, audiences ...string) string {
		issued, err := c.Clientset.CoreV1().ServiceAccounts(namespace).CreateToken(t.Context(), account,
			&authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{Audiences: audiences}}, metav1.CreateOptions{})
		framework.Must(t, err)
		return issued.Status.Token
	}
	request := func(path, token string) framework.Request {
		return framework.Request{BaseURL: c.GatewayURL, Path: "/v1/namespaces/" + a + path, Header: http.Header{"X-Lodge-Token": {token}}}
	}
	own, foreign := token(a, "fission-fetcher", "lodge"), token(b, "fission-fetcher", "lodge")
	await(t, c, request("/functions/fn/sub%2Fpath?q=1", own), "/sub%2Fpath?q=1")
	expect(t, c, request("/functions/fn/v2/specialize", own), lodgev1.ReasonReservedPath)
	if p := problemOf(t, expect(t, c, request("/functions/none", own), lodgev1.ReasonFunctionNotFound)); p.Detail == "" {
		t.Error("the tenant is not told the detail")
	}

	expect(t, c, request("/functions/fn", foreign), lodgev1.ReasonForeignCaller)
	forged := own[:strings.LastIndexByte(own, '.')] + foreign[strings.LastIndexByte(foreign, '.'):]
	for _, wrong := range []string{"", "nonsense", forged, token(a, "fission-fetcher"), token(a, "default", "lodge")} {
		expect(t, c, request("/functions/fn", wrong), lodgev1.ReasonUnauthenticated)
	}

	const proof = "a token that only the tenant knows"
	c.Create(t, framework.Package(a, "big", "binary", "echo", func(pkg *fissionv1.Package) {
		pkg.Annotations = map[string]string{lodgev1.AnnotationUpload: fmt.Sprintf("%x", sha256.Sum256([]byte(proof)))}
	}))
	upload := request("/packages/big/archive", proof)
	upload.Method, upload.Body = http.MethodPost, strings.Repeat("x", 1<<20)
	c.AwaitResponse(t, upload, func(r framework.Response) error {
		if sum := fmt.Sprintf("%x", sha256.Sum256([]byte(upload.Body))); r.Status != http.StatusOK || !strings.Contains(r.Body, sum) {
			return fmt.Errorf("want 200 with the checksum %s", sum)
		}
		return nil
	})
	upload.Header.Set("X-Lodge-Token", "a token that somebody has guessed")
	upload.Body = "x"
	expect(t, c, upload, lodgev1.ReasonStorageDenied)
}

// withLogin starts one more router, which has the login on, and returns the cluster as seen through it.
func withLogin(t *testing.T, c *framework.Cluster) *framework.Cluster {
	return withRouter(t, c, func(config *router.Config) {
		config.Login = login.Config{Username: "admin", Password: "secret", SigningKey: "key"}
	})
}

func withRouter(t *testing.T, c *framework.Cluster, change func(*router.Config)) *framework.Cluster {
	config := router.Config{
		REST: c.Account(t, framework.RouterAccount), Namespace: framework.LodgeNamespace, SharedHost: true,
		Rules: membership.Rules{Domain: c.Domain}, Log: slog.New(slog.NewTextHandler(t.Output(), nil)),
	}
	change(&config)
	for _, listener := range []*net.Listener{&config.Public, &config.Internal, &config.Gateway, &config.Mesh, &config.Metrics} {
		var err error
		*listener, err = net.Listen("tcp", "127.0.0.1:0")
		framework.Must(t, err)
	}
	ended := make(chan error, 1)
	go func() { ended <- router.Run(t.Context(), config) }()
	t.Cleanup(func() { framework.Must(t, <-ended) })

	seen := *c
	seen.RouterURLs, seen.InternalURLs = []string{"http://" + config.Public.Addr().String()}, []string{"http://" + config.Internal.Addr().String()}
	return &seen
}

func TestLogin(t *testing.T) {
	needNode(t)
	c := withLogin(t, begin(t))
	tenant := c.Tenant(t)
	c.DeployOn(t, "node", tenant, "fn", echoHeader("authorization"))
	routeTo(t, c, tenant, "/auth/login")
	await(t, c, framework.Request{Path: "/auth/login"}, lodgev1.ReasonUnauthenticated)
	for path, want := range map[string]int{"/fn": 401, "/_version": 401, "/router-healthz": 200, "/none": 404} {
		if got := c.Call(t, framework.Request{Tenant: tenant, Path: path}); got.Status != want {
			t.Errorf("without a token, %s answers %s", path, got)
		}
	}

	logIn := framework.Request{Method: http.MethodPost, Path: "/auth/login", Body: `{"username":"admin","password":"wrong"}`}
	expect(t, c, logIn, lodgev1.ReasonUnauthenticated)
	logIn.Body = "{"
	expect(t, c, logIn, lodgev1.ReasonInvalidRequest)
	logIn.Body = `{"username":"admin","password":"secret"}`
	got := c.Call(t, logIn)
	var issued map[string]string
	if err := json.Unmarshal([]byte(got.Body), &issued); err != nil || got.Status != http.StatusCreated || issued["tokentype"] != "Bearer" {
		t.Fatalf("the login answers %s: %v", got, err)
	}
	await(t, c, framework.Request{Tenant: tenant, Path: "/fn", Header: http.Header{"Authorization": {"Bearer " + issued["accesstoken"]}}}, "absent")
	expect(t, c, framework.Request{Internal: true, Path: "/fission-function/" + tenant + "/fn"}, "absent")
}
