// Command bench measures a Fission-compatible installation through the Kubernetes
// API and HTTP alone, and writes JSON and SVG plots. Run it with "make bench".
//
// It must run where pod addresses can be reached, with wrk, nginx and gnuplot on
// the PATH. Each measure alternates with its yardstick, so only ratios matter.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"net/http"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"lodge.dev/lodge/internal/base/kube"
)

// bench is one run against one installation.
type bench struct {
	router, label, namespace, out string
	image, nodeImage, nginxImage  string
	repeats, routes               int
	duration                      time.Duration
	skew                          float64
	sweep                         []int
	databases, useDatabase        string
	backlog, idleTenants          int

	api       client.WithWatch
	clientset kubernetes.Interface
	http      *http.Client
	// run starts the name of every namespace that the run makes.
	run     string
	results results
}

func main() {
	log.SetFlags(log.Ltime)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) (err error) {
	b := &bench{run: "bench-" + rand.String(4), http: &http.Client{Timeout: time.Minute, Transport: &http.Transport{MaxIdleConnsPerHost: 64}}}
	kubeconfig := flag.String("kubeconfig", "", "the cluster to measure (required)")
	flag.StringVar(&b.router, "router", "", "URL of the router (required)")
	flag.StringVar(&b.label, "label", "fission.io/managed", "label that makes a namespace a tenant when it is true")
	flag.StringVar(&b.namespace, "namespace", "fission", "namespace of the control plane")
	flag.StringVar(&b.image, "image", "local/probe-env:1", "image of test/probe")
	flag.StringVar(&b.nodeImage, "node-image", "local/node-env:1", "image of the install's Node runtime")
	flag.StringVar(&b.nginxImage, "nginx-image", "local/nginx:1", "image that has /usr/sbin/nginx")
	flag.StringVar(&b.out, "out", "dist/bench", "folder for the results")
	flag.IntVar(&b.repeats, "repeats", 9, "samples of each latency")
	flag.DurationVar(&b.duration, "duration", 3*time.Second, "length of each run of wrk")
	flag.IntVar(&b.routes, "routes", 50_000, "routes in the second half of the stage routes")
	flag.Float64Var(&b.skew, "skew", 1.5, "exponent of the mixed load's Zipf law; the nearer to 1, the more pods must start")
	flag.StringVar(&b.databases, "databases", "sqlite,postgres", "databases of the stages queue and idle-queues")
	flag.StringVar(&b.useDatabase, "use-database", "hack/cluster-database", "program that moves Lodge to a database, and prints the URL of its yardstick")
	flag.IntVar(&b.backlog, "backlog", 100_000, "calls that one tenant queues in the stage queue")
	flag.IntVar(&b.idleTenants, "idle-tenants", 5000, "tenants in the second half of the stage idle-queues")
	sweep := flag.String("sweep", "10,100,1000,5000,10000", "numbers of idle tenants")
	only := flag.String("only", "onboarding,first-call,shared,warm,fairness,sweep,routes", "stages to run; there are also queue and idle-queues")
	keep := flag.Bool("keep", false, "leave the namespaces behind")
	flag.Parse()
	if *kubeconfig == "" || b.router == "" {
		return errors.New("-kubeconfig and -router are required")
	}
	if b.skew <= 1 {
		return errors.New("-skew must be above 1")
	}
	for item := range strings.SplitSeq(*sweep, ",") {
		tenants, err := strconv.Atoi(item)
		if err != nil {
			return fmt.Errorf("-sweep: %w", err)
		}
		b.sweep = append(b.sweep, tenants)
	}
	if err := b.connect(*kubeconfig); err != nil {
		return err
	}
	if !*keep {
		defer func() { err = errors.Join(err, b.cleanUp(context.WithoutCancel(ctx))) }()
	}

	for _, stage := range []struct {
		name string
		run  func(context.Context) error
	}{
		{"onboarding", b.onboarding}, {"first-call", b.firstCall}, {"shared", b.shared}, {"warm", b.warm},
		{"fairness", b.fairness}, {"sweep", b.sweepTenants}, {"routes", b.manyRoutes},
		{"queue", b.queue}, {"idle-queues", b.idleQueues},
	} {
		if slices.Contains(strings.Split(*only, ","), stage.name) {
			log.Printf("stage %s", stage.name)
			if err := errors.Join(stage.run(ctx), b.save()); err != nil {
				return fmt.Errorf("%s: %w", stage.name, err)
			}
		}
	}
	return b.plot(ctx)
}

func (b *bench) connect(kubeconfig string) error {
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	if err != nil {
		return err
	}
	if b.api, err = kube.NewClient(config); err != nil {
		return err
	}
	b.clientset, err = kubernetes.NewForConfig(kube.Unthrottled(config))
	return err
}
