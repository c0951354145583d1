package main

import (
	"fmt"
	"net"
	"net/netip"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"lodge.dev/lodge/internal/base/ops"
	"lodge.dev/lodge/internal/base/tracing"
	"lodge.dev/lodge/internal/router"
	"lodge.dev/lodge/internal/router/login"
	"lodge.dev/lodge/internal/router/threads"
)

func routerCommand() *cobra.Command {
	var (
		server                          serverFlags
		config                          router.Config
		public, internal, gateway, mesh string
		proxies                         []string
		trustLoopback, fastPath         bool
	)
	cmd := &cobra.Command{
		Use:   "router",
		Short: "Run the data plane, which takes calls to functions",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if config.IdleTimeout <= 0 {
				return fmt.Errorf("--idle-timeout is %s; give a time above your load balancer's, such as 11m", config.IdleTimeout)
			}
			if config.TrustedProxies, err = parseProxies(proxies); err != nil {
				return err
			}
			if config.Login, err = login.FromEnv(os.Getenv); err != nil {
				return err
			}
			if config.REST, config.Log, err = server.connect("router"); err != nil {
				return err
			}
			tracer, flush, err := tracing.FromEnv(cmd.Context(), os.Getenv, "lodge-router")
			if err != nil {
				return err
			}
			defer flush()
			config.Namespace, config.Rules, config.Tracer = server.namespace, server.rules, tracer
			config.DistrustLoopback, config.NoFastPath = !trustLoopback, !fastPath
			if err := listen(map[*net.Listener]string{
				&config.Public: public, &config.Internal: internal, &config.Gateway: gateway,
				&config.Mesh: mesh, &config.Metrics: server.metricsAddress,
			}); err != nil {
				return err
			}
			if os.Getenv("GOMAXPROCS") == "" {
				go threads.Govern(cmd.Context())
			}
			return router.Run(cmd.Context(), config)
		},
	}
	server.bind(cmd)
	server.bindConsoleHost(cmd)
	flags := cmd.Flags()
	flags.StringVar(&config.AdvertiseHost, "advertise-host", "127.0.0.1", "address at which the executor and other routers reach this process")
	flags.StringVar(&public, "public-address", ":8888", "address that serves triggers")
	flags.StringVar(&internal, "internal-address", ":8889", "address that also serves /fission-function/ to a tenant's own pods")
	flags.StringVar(&gateway, "gateway-address", ":8890", "address for the CLI's calls and uploads")
	flags.StringVar(&mesh, "mesh-address", ":8891", "address for the executor and other routers")
	flags.BoolVar(&config.SharedHost, "shared-host", true, "serve routes on hosts other than a tenant's own")
	flags.DurationVar(&config.DrainDelay, "drain-delay", router.DefaultDrainDelay, "how long to go on accepting calls after being told to stop")
	flags.DurationVar(&config.DrainTimeout, "drain-timeout", router.DefaultDrainTimeout, "how long calls then have to finish")
	flags.DurationVar(&config.IdleTimeout, "idle-timeout", ops.IdleTimeout, "how long a caller's connection stays open between calls")
	flags.StringVar(&config.StorageMesh, "storage-mesh", "storagesvc.fission:8891", "mesh address of storage")
	flags.StringSliceVar(&proxies, "trusted-proxies", nil, "addresses or ranges whose Forwarded and X-Forwarded-* headers are kept")
	flags.BoolVar(&fastPath, "fast-path", true, "serve plain HTTP/1.1 without net/http's server")
	bindTrustLoopback(cmd, &trustLoopback)
	return cmd
}

func parseProxies(values []string) ([]netip.Prefix, error) {
	var ranges []netip.Prefix
	for _, value := range values {
		value = strings.TrimSpace(value)
		prefix, err := netip.ParsePrefix(value)
		if ip, notIP := netip.ParseAddr(value); notIP == nil {
			prefix, err = ip.Prefix(ip.BitLen())
		}
		if err != nil {
			return nil, fmt.Errorf("--trusted-proxies: %q is neither an address nor a range such as 10.0.0.0/8", value)
		}
		ranges = append(ranges, prefix)
	}
	return ranges, nil
}
