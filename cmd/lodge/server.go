package main

import (
	"fmt"
	"log/slog"
	"net"
	"os"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/klog/v2"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"lodge.dev/lodge/internal/base/ops"
	"lodge.dev/lodge/internal/model/membership"
)

// serverFlags are the flags that every server has.
type serverFlags struct {
	kubeconfig     string
	namespace      string
	metricsAddress string
	profileAddress string
	logLevel       string
	rules          membership.Rules
}

func (f *serverFlags) bind(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.kubeconfig, "kubeconfig", "", "kubeconfig file; without one, the pod's own ServiceAccount")
	flags.StringVar(&f.namespace, "namespace", "fission", "namespace that Lodge is installed in")
	flags.StringVar(&f.metricsAddress, "metrics-address", ":8080", "address of /healthz, /readyz and /metrics")
	flags.StringVar(&f.profileAddress, "profile-address", "", "serve /debug/pprof/ to anyone who reaches this address, such as 127.0.0.1:6060")
	flags.StringVar(&f.logLevel, "log-level", "info", "debug, info, warn or error")
	flags.StringVar(&f.rules.DefaultPlan, "default-plan", "default", "TenantPlan of tenants that name none")
	flags.StringVar(&f.rules.Domain, "domain", "", "serve each tenant on <tenant>.<domain>")
	f.rules.Installed = membership.InstalledFromEnv(os.Getenv)
}

// bindConsoleHost is for the servers that decide which hosts serve functions.
func (f *serverFlags) bindConsoleHost(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.rules.ConsoleHost, "console-host", "", "host name of the console's pages, on which no function is served")
}

// connect sets up logging and profiling, and loads the server's credentials.
func (f *serverFlags) connect(component string) (*rest.Config, *slog.Logger, error) {
	var level slog.Level
	if err := level.UnmarshalText([]byte(f.logLevel)); err != nil {
		return nil, nil, fmt.Errorf("--log-level: %w", err)
	}
	log := slog.New(slog.NewJSONHandler(os.Stderr, &slog.HandlerOptions{Level: level})).With("component", component)
	slog.SetDefault(log)
	klog.SetSlogLogger(log)
	ctrllog.SetLogger(logr.FromSlogHandler(log.Handler()))
	if err := f.profile(log); err != nil {
		return nil, nil, err
	}

	config, err := f.restConfig()
	if err != nil {
		return nil, nil, fmt.Errorf("load Kubernetes credentials (outside a pod, give --kubeconfig): %w", err)
	}
	config.UserAgent = "lodge-" + component
	return config, log, nil
}

// profile serves profiles until the process exits, so that a slow shutdown can be looked into too.
func (f *serverFlags) profile(log *slog.Logger) error {
	if f.profileAddress == "" {
		return nil
	}
	listener, err := net.Listen("tcp", f.profileAddress)
	if err != nil {
		return fmt.Errorf("--profile-address: %w", err)
	}
	log.Info("serving profiles", "address", listener.Addr().String())
	go func() { log.Error("stopped serving profiles", "error", ops.NewServer(ops.Profiler()).Serve(listener)) }()
	return nil
}

// restConfig never falls back on the ambient kubeconfig: a server that starts by
// accident must not act on whichever cluster that names.
func (f *serverFlags) restConfig() (*rest.Config, error) {
	if f.kubeconfig == "" {
		return rest.InClusterConfig()
	}
	return clientcmd.BuildConfigFromFlags("", f.kubeconfig)
}

// listen opens each address into its listener.
func listen(listeners map[*net.Listener]string) error {
	for listener, address := range listeners {
		var err error
		if *listener, err = net.Listen("tcp", address); err != nil {
			return err
		}
	}
	return nil
}
