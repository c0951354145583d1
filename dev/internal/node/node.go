// Package node is a Kubernetes node, and its scheduler, that runs containers as processes of this host.
//
// Pods share the loopback address and the host's files, so two variables stand in
// for what a container runtime would give. LODGE_ROOT names a folder in which each
// volume appears under its mount path, and LODGE_PORTS maps container ports to real
// ones. Nothing is isolated, and resource limits are not enforced.
package node

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/url"
	"os"
	"runtime"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"
	coreinformers "k8s.io/client-go/informers/core/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"

	"lodge.dev/lodge/dev/internal/image"
	"lodge.dev/lodge/dev/internal/pki"
	"lodge.dev/lodge/dev/internal/process"
	"lodge.dev/lodge/internal/local/port"
)

// Name is the name of the Node object.
const Name = "lodge-dev"

// Config is what a node needs.
type Config struct {
	REST *rest.Config
	// Dir holds the pods' volumes. The node empties it.
	Dir       string
	PKI       pki.Files
	Images    *image.Catalog
	Processes *process.Supervisor
	Log       *slog.Logger
}

// Node runs pods.
type Node struct {
	Config
	client    kubernetes.Interface
	apiServer *url.URL
	running   sync.WaitGroup

	mu   sync.Mutex
	pods map[types.UID]*pod
}

// Start registers the node and runs pods until ctx ends. When it returns, no pod
// claims to be running on the strength of an earlier node's processes.
func Start(ctx context.Context, config Config) (*Node, error) {
	n := &Node{Config: config, pods: map[types.UID]*pod{}}
	api := rest.CopyConfig(config.REST)
	api.UserAgent, api.ContentType = "kubelet", "application/vnd.kubernetes.protobuf"
	var err error
	if n.client, err = kubernetes.NewForConfig(api); err != nil {
		return nil, err
	}
	if n.apiServer, err = url.Parse(api.Host); err != nil {
		return nil, err
	}
	if err := removeAll(config.Dir); err != nil {
		n.Log.Warn("old pod folders remain", "error", err)
	}
	if err := os.MkdirAll(config.Dir, 0o700); err != nil {
		return nil, err
	}
	logs, err := n.serveLogs(ctx)
	if err != nil {
		return nil, fmt.Errorf("serve logs: %w", err)
	}
	if err := n.register(ctx, logs); err != nil {
		return nil, fmt.Errorf("register the node: %w", err)
	}
	if err := n.reportLost(ctx); err != nil {
		return nil, fmt.Errorf("report the pods of the last run: %w", err)
	}

	informer := coreinformers.NewPodInformer(n.client, metav1.NamespaceAll, 0, nil)
	_, err = informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc:    func(obj any) { n.observe(ctx, obj.(*corev1.Pod)) },
		UpdateFunc: func(old, obj any) { n.replace(ctx, old.(*corev1.Pod), obj.(*corev1.Pod)) },
		DeleteFunc: n.forget,
	})
	if err != nil {
		return nil, err
	}
	n.running.Go(func() { informer.RunWithContext(ctx) })
	return n, nil
}

// Wait returns once the context has ended and every container with it.
func (n *Node) Wait() { n.running.Wait() }

func labels() map[string]string {
	return map[string]string{corev1.LabelHostname: Name, corev1.LabelOSStable: runtime.GOOS, corev1.LabelArchStable: runtime.GOARCH}
}

func (n *Node) register(ctx context.Context, logs *net.TCPAddr) error {
	options := metav1.ApplyOptions{FieldManager: "kubelet", Force: true}
	nodes := n.client.CoreV1().Nodes()
	if _, err := nodes.Apply(ctx, corev1ac.Node(Name).WithLabels(labels()), options); err != nil {
		return err
	}
	now := metav1.Now()
	_, err := nodes.ApplyStatus(ctx, corev1ac.Node(Name).WithStatus(corev1ac.NodeStatus().
		WithAddresses(corev1ac.NodeAddress().WithType(corev1.NodeInternalIP).WithAddress(port.Host)).
		WithDaemonEndpoints(corev1ac.NodeDaemonEndpoints().WithKubeletEndpoint(corev1ac.DaemonEndpoint().WithPort(int32(logs.Port)))).
		WithNodeInfo(corev1ac.NodeSystemInfo().WithOperatingSystem(runtime.GOOS).WithArchitecture(runtime.GOARCH).WithContainerRuntimeVersion("process://1")).
		WithConditions(corev1ac.NodeCondition().WithType(corev1.NodeReady).WithStatus(corev1.ConditionTrue).
			WithReason("KubeletReady").WithLastHeartbeatTime(now).WithLastTransitionTime(now))), options)
	return err
}

// observe hands a pod to its worker, starting one if the pod is this node's to run.
func (n *Node) observe(ctx context.Context, obj *corev1.Pod) {
	n.mu.Lock()
	defer n.mu.Unlock()
	p := n.pods[obj.UID]
	if p == nil {
		if obj.Spec.NodeName != Name && !n.schedulable(ctx, obj) {
			return
		}
		p = newPod(ctx, n, obj)
		n.pods[obj.UID] = p
		n.running.Go(func() { p.run(ctx) })
	}
	p.update(obj)
}

// replace allows for a relist, which shows a pod that was deleted and created again as an update.
func (n *Node) replace(ctx context.Context, old, obj *corev1.Pod) {
	if old.UID != obj.UID {
		n.forget(old)
	}
	n.observe(ctx, obj)
}

func (n *Node) forget(obj any) {
	if unknown, ok := obj.(cache.DeletedFinalStateUnknown); ok {
		obj = unknown.Obj
	}
	uid := obj.(*corev1.Pod).UID
	n.mu.Lock()
	defer n.mu.Unlock()
	if p := n.pods[uid]; p != nil {
		p.drop()
		delete(n.pods, uid)
	}
}

func (n *Node) find(namespace, name string) *pod {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, p := range n.pods {
		if p.obj.Namespace == namespace && p.obj.Name == name {
			return p
		}
	}
	return nil
}
