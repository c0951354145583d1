package main

import (
	"fmt"
	"net"
	"os"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/executor"
	"lodge.dev/lodge/internal/executor/build"
	"lodge.dev/lodge/internal/model/runtimes"
)

func executorCommand() *cobra.Command {
	var (
		server          serverFlags
		config          executor.Config
		domains         domainFlags
		announce, mesh  string
		offered, native []string
	)
	cmd := &cobra.Command{
		Use:   "executor",
		Short: "Run the control plane: tenants, pods, builds, triggers and status",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if config.MaxStarting < 1 {
				return fmt.Errorf("--max-starting is %d; with less than 1 no pod could start", config.MaxStarting)
			}
			if config.ClusterStarts < 0 {
				return fmt.Errorf("--cluster-starts is %d; give a bound, or 0 to follow what the cluster can take", config.ClusterStarts)
			}
			if config.Runtimes, err = parseRuntimes(offered, native); err != nil {
				return err
			}
			if err := checkPlatform(config.Platform); err != nil {
				return err
			}
			if config.Domains, err = domains.parse(); err != nil {
				return err
			}
			if config.REST, config.Log, err = server.connect("executor"); err != nil {
				return err
			}
			config.Namespace, config.Rules = server.namespace, server.rules
			if err := listen(map[*net.Listener]string{
				&config.Announce: announce, &config.Mesh: mesh, &config.Metrics: server.metricsAddress,
			}); err != nil {
				return err
			}
			// Its heap is mostly caches, which need little room to grow between collections.
			if os.Getenv("GOGC") == "" {
				debug.SetGCPercent(40)
			}
			return executor.Run(cmd.Context(), config)
		},
	}
	server.bind(cmd)
	server.bindConsoleHost(cmd)
	flags := cmd.Flags()
	flags.StringVar(&config.AdvertiseHost, "advertise-host", "127.0.0.1", "address at which routers and pods reach this process")
	flags.StringVar(&announce, "announce-address", ":8888", "address on which new fetchers announce themselves")
	flags.StringVar(&mesh, "mesh-address", ":8891", "address for routers")
	flags.StringVar(&config.FetcherImage, "fetcher-image", "", "image of the sidecar in function and build pods")
	flags.StringVar(&config.ConnectorImage, "connector-image", "", "image of this program, which consumes brokers in tenants' namespaces")
	flags.StringVar(&config.KafkaBrokers, "kafka-brokers", "", "HOST:PORT,... for Kafka triggers with mqtkind fission")
	flags.StringVar((*string)(&config.PullPolicy), "image-pull-policy", string(corev1.PullIfNotPresent), "pull policy in function and build pods")
	flags.IntVar(&config.SpareBudget, "spare-budget", executor.DefaultSpareBudget, "most spare pods in the cluster")
	flags.DurationVar(&config.SpareIdle, "spare-idle", executor.DefaultSpareIdle, "how long an Environment keeps spares after its last call")
	flags.IntVar(&config.SharedSpares, "shared-spares", executor.DefaultSharedSpares, "spares in a quiet pool that a plan's tenants share")
	flags.IntVar(&config.SharedSpareBudget, "shared-spare-budget", executor.DefaultSharedSpareBudget, "most spares in all shared pools together")
	flags.IntVar(&config.ClusterStarts, "cluster-starts", 0, "most pods that all tenants together have starting at once; 0 follows what the cluster can take")
	flags.IntVar(&config.MaxStarting, "max-starting", executor.DefaultMaxStarting, "most pool pods that one tenant has starting at once")
	flags.DurationVar(&config.BuildTimeout, "build-timeout", build.DefaultTimeout, "how long a build may take")
	flags.IntVar(&config.MaxBuilds, "max-builds", build.DefaultMax, "most builds at once in the cluster")
	flags.BoolVar(&config.Console, "console", false, "give the console its rights in each tenant")
	flags.BoolVar(&config.SharedHost, "shared-host", true, "whether routers serve routes on hosts other than a tenant's own")
	flags.StringVar(&config.StorageURL, "storage-url", "http://storagesvc.fission", "where pods reach archives")
	flags.StringVar(&config.StorageMesh, "storage-mesh", "storagesvc.fission:8891", "mesh address of storage")
	flags.StringVar(&config.PublicURL, "public-url", "", "where callers reach the routers, shown to tenants")
	flags.StringVar(&config.GatewayURL, "gateway-url", "", "where the CLI reaches the gateway; without it, through the API server")
	flags.StringArrayVar(&offered, "runtime", nil, "images that lodge deploy uses, as LANGUAGE=IMAGE[,BUILDER]; repeatable")
	flags.StringSliceVar(&native, "native-runtime", nil, "languages whose --runtime is one of Lodge's own; repeatable")
	flags.StringSliceVar(&config.ClusterCIDRs, "cluster-cidrs", nil, "address ranges that a plan with External egress closes")
	flags.StringVar(&config.Ingress.Class, "ingress-class", "", "class of the Ingresses that createingress makes; without it, the cluster's default")
	flags.StringSliceVar(&config.Ingress.Annotations, "ingress-annotations", nil, "annotations that tenants may put on those Ingresses")
	domains.bind(cmd)
	bindPlatform(cmd, &config.Platform)
	cobra.CheckErr(cmd.MarkFlagRequired("fetcher-image"))
	return cmd
}

func parseRuntimes(values, native []string) (map[string]lodgev1.RuntimeImages, error) {
	installed := map[string]lodgev1.RuntimeImages{}
	for _, value := range values {
		language, images, _ := strings.Cut(value, "=")
		image, builder, _ := strings.Cut(images, ",")
		if language == "" || image == "" {
			return nil, fmt.Errorf("--runtime %q: want LANGUAGE=IMAGE[,BUILDER]", value)
		}
		installed[language] = lodgev1.RuntimeImages{Image: image, Builder: builder}
	}
	for _, language := range native {
		images, offered := installed[language]
		if !offered {
			return nil, fmt.Errorf("--native-runtime %q: no --runtime has that language", language)
		}
		if runtimes.Stock(images.Image) {
			return nil, fmt.Errorf("--native-runtime %q: %s is Fission's image, not one of Lodge's own", language, images.Image)
		}
		images.Native = true
		installed[language] = images
	}
	return installed, nil
}
