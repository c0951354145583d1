package controlplane

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apiserver/pkg/quota/v1/generic"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/discovery/cached/memory"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/metadata/metadatainformer"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/restmapper"
	"k8s.io/client-go/tools/cache"
	"k8s.io/controller-manager/pkg/informerfactory"
	"k8s.io/klog/v2"
	"k8s.io/kubernetes/pkg/controller"
	"k8s.io/kubernetes/pkg/controller/certificates/rootcacertpublisher"
	"k8s.io/kubernetes/pkg/controller/clusterroleaggregation"
	"k8s.io/kubernetes/pkg/controller/deployment"
	"k8s.io/kubernetes/pkg/controller/garbagecollector"
	"k8s.io/kubernetes/pkg/controller/namespace"
	"k8s.io/kubernetes/pkg/controller/replicaset"
	"k8s.io/kubernetes/pkg/controller/resourcequota"
	"k8s.io/kubernetes/pkg/controller/serviceaccount"
	quotainstall "k8s.io/kubernetes/pkg/quota/v1/install"
)

const (
	workers = 8
	resync  = 5 * time.Minute
	// kindsInterval is how soon the garbage collector and quotas learn of a new kind.
	kindsInterval = time.Second
	// kindsSettle is how long discovery may lag behind a change of CRDs.
	kindsSettle = 15 * time.Second
)

// controllers holds what Kubernetes' controllers share.
type controllers struct {
	client   kubernetes.Interface
	metadata metadata.Interface
	typed    informers.SharedInformerFactory
	anyKind  informerfactory.InformerFactory
	kinds    discovery.CachedDiscoveryInterface
	started  chan struct{}
}

func startControllers(ctx context.Context, admin *rest.Config) error {
	config := rest.CopyConfig(admin)
	config.UserAgent = "kube-controller-manager"
	// Lodge's admission policies know Kubernetes' controllers by this name.
	config.Impersonate = rest.ImpersonationConfig{UserName: "system:kube-controller-manager", Groups: []string{"system:masters"}}
	config.ContentType = "application/vnd.kubernetes.protobuf"
	client, err := kubernetes.NewForConfig(config)
	if err != nil {
		return err
	}
	meta, err := metadata.NewForConfig(config)
	if err != nil {
		return err
	}
	typed := informers.NewSharedInformerFactory(client, 0)
	c := controllers{
		client:   client,
		metadata: meta,
		typed:    typed,
		anyKind:  informerfactory.NewInformerFactory(typed, metadatainformer.NewSharedInformerFactory(meta, 0)),
		kinds:    memory.NewMemCacheClient(client.Discovery()),
		started:  make(chan struct{}),
	}
	if err := c.followKinds(ctx); err != nil {
		return fmt.Errorf("watch CRDs: %w", err)
	}
	if err := c.startNamespaces(ctx, admin.CAData); err != nil {
		return fmt.Errorf("namespaces: %w", err)
	}
	if err := c.startWorkloads(ctx); err != nil {
		return fmt.Errorf("workloads: %w", err)
	}
	if err := c.startGarbageCollector(ctx); err != nil {
		return fmt.Errorf("garbage collector: %w", err)
	}
	if err := c.startQuotas(ctx); err != nil {
		return fmt.Errorf("quotas: %w", err)
	}
	go clusterroleaggregation.NewClusterRoleAggregation(typed.Rbac().V1().ClusterRoles(), client.RbacV1()).Run(ctx, 1)

	c.anyKind.Start(ctx.Done())
	close(c.started)
	return nil
}

// followKinds refreshes the cached discovery only around changes of CRDs, which
// makes it cheap to consult every second.
func (c controllers) followKinds(ctx context.Context) error {
	crds, err := c.anyKind.ForResource(apiextensionsv1.SchemeGroupVersion.WithResource("customresourcedefinitions"))
	if err != nil {
		return err
	}
	var changed atomic.Int64
	touch := func(any) { changed.Store(time.Now().UnixNano()) }
	_, err = crds.Informer().AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc: touch, DeleteFunc: touch, UpdateFunc: func(_, crd any) { touch(crd) },
	})
	go wait.Until(func() {
		if time.Since(time.Unix(0, changed.Load())) < kindsSettle {
			c.kinds.Invalidate()
		}
	}, kindsInterval, ctx.Done())
	return err
}

func (c controllers) startNamespaces(ctx context.Context, ca []byte) error {
	core := c.typed.Core().V1()
	accounts, err := serviceaccount.NewServiceAccountsController(klog.FromContext(ctx),
		core.ServiceAccounts(), core.Namespaces(), c.client, serviceaccount.DefaultServiceAccountsControllerOptions())
	if err != nil {
		return err
	}
	publisher, err := rootcacertpublisher.NewPublisher(core.ConfigMaps(), core.Namespaces(), c.client, ca)
	if err != nil {
		return err
	}
	deleter := namespace.NewNamespaceController(ctx, c.client, c.metadata,
		c.client.Discovery().ServerPreferredNamespacedResources, core.Namespaces(), resync, corev1.FinalizerKubernetes)
	go accounts.Run(ctx, workers)
	go publisher.Run(ctx, workers)
	go deleter.Run(ctx, workers)
	return nil
}

func (c controllers) startWorkloads(ctx context.Context) error {
	apps, pods := c.typed.Apps().V1(), c.typed.Core().V1().Pods()
	deployments, err := deployment.NewDeploymentController(ctx, apps.Deployments(), apps.ReplicaSets(), pods, c.client)
	if err != nil {
		return err
	}
	go deployments.Run(ctx, workers)
	go replicaset.NewReplicaSetController(ctx, apps.ReplicaSets(), pods, c.client, replicaset.BurstReplicas).Run(ctx, workers)
	return nil
}

func (c controllers) startGarbageCollector(ctx context.Context) error {
	mapper := restmapper.NewDeferredDiscoveryRESTMapper(memory.NewMemCacheClient(c.client.Discovery()))
	collector, err := garbagecollector.NewGarbageCollector(ctx, c.client, c.metadata, mapper,
		garbagecollector.DefaultIgnoredResources(), c.anyKind, c.started)
	if err != nil {
		return err
	}
	go collector.Run(ctx, workers, 30*time.Second)
	go collector.Sync(ctx, c.kinds, kindsInterval)
	return nil
}

func (c controllers) startQuotas(ctx context.Context) error {
	config, err := quotainstall.NewQuotaConfigurationForControllers(generic.ListerFuncForResourceFunc(c.typed.ForResource), c.typed)
	if err != nil {
		return err
	}
	quotas, err := resourcequota.NewController(ctx, &resourcequota.ControllerOptions{
		QuotaClient:               c.client.CoreV1(),
		ResourceQuotaInformer:     c.typed.Core().V1().ResourceQuotas(),
		ResyncPeriod:              controller.StaticResyncPeriodFunc(resync),
		ReplenishmentResyncPeriod: controller.NoResyncPeriodFunc,
		InformerFactory:           c.anyKind,
		InformersStarted:          c.started,
		DiscoveryFunc:             c.kinds.ServerPreferredNamespacedResources,
		IgnoredResourcesFunc:      config.IgnoredResources,
		Registry:                  generic.NewRegistry(config.Evaluators()),
		UpdateFilter:              quotainstall.DefaultUpdateFilter(),
	})
	if err != nil {
		return err
	}
	go quotas.Run(ctx, workers)
	go quotas.Sync(ctx, c.kinds.ServerPreferredNamespacedResources, kindsInterval)
	return nil
}
