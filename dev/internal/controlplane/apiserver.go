package controlplane

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"runtime/debug"
	"time"

	"github.com/spf13/pflag"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/version"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/component-base/compatibility"
	"k8s.io/kubernetes/cmd/kube-apiserver/app"
	"k8s.io/kubernetes/cmd/kube-apiserver/app/options"

	"lodge.dev/lodge/internal/local/port"
)

const startTimeout = 5 * time.Minute

func startAPIServer(ctx context.Context, config Config, etcd string) (*rest.Config, error) {
	listener, err := net.Listen("tcp4", port.Address(0))
	if err != nil {
		return nil, err
	}
	// Cancelling the server during its start-up hooks would abort the process.
	forever := context.WithoutCancel(ctx)
	completed, err := apiServerOptions(forever, config, etcd, listener)
	if err != nil {
		return nil, err
	}
	go func() {
		err := cmp.Or(runAPIServer(forever, completed), errors.New("no cause given"))
		config.Fail(fmt.Errorf("the API server stopped: %w", err))
	}()

	admin := &rest.Config{
		Host:            "https://" + listener.Addr().String(),
		QPS:             -1,
		WarningHandler:  rest.NoWarnings{},
		TLSClientConfig: rest.TLSClientConfig{CAFile: config.PKI.CA, CertFile: config.PKI.Admin.Cert, KeyFile: config.PKI.Admin.Key},
	}
	if err := rest.LoadTLSFiles(admin); err != nil {
		return nil, err
	}
	admin.CAFile, admin.CertFile, admin.KeyFile = "", "", ""
	return admin, awaitReady(ctx, admin)
}

func apiServerOptions(ctx context.Context, config Config, etcd string, listener net.Listener) (options.CompletedOptions, error) {
	opts := options.NewServerRunOptions()
	flags := pflag.NewFlagSet("kube-apiserver", pflag.ContinueOnError)
	for _, set := range opts.Flags().FlagSets {
		flags.AddFlagSet(set)
	}
	keys := config.PKI
	err := flags.Parse([]string{
		"--etcd-servers=" + etcd,
		"--bind-address=" + port.Host,
		"--advertise-address=" + port.Host,
		"--endpoint-reconciler-type=none", // an Endpoints object may not name a loopback address
		"--service-cluster-ip-range=10.96.0.0/16",
		"--authorization-mode=RBAC",
		"--allow-privileged=true",
		"--disable-admission-plugins=TaintNodesByCondition", // no controller would lift the taint
		"--profiling=false",
		"--tls-cert-file=" + keys.Server.Cert,
		"--tls-private-key-file=" + keys.Server.Key,
		"--client-ca-file=" + keys.CA,
		"--service-account-issuer=https://kubernetes.default.svc.cluster.local",
		"--service-account-signing-key-file=" + keys.TokenKey,
		"--service-account-key-file=" + keys.TokenKey,
		"--kubelet-preferred-address-types=InternalIP",
		"--kubelet-certificate-authority=" + keys.CA,
		"--kubelet-client-certificate=" + keys.Admin.Cert,
		"--kubelet-client-key=" + keys.Admin.Key,
	})
	if err != nil {
		return options.CompletedOptions{}, err
	}
	opts.SecureServing.Listener = listener
	opts.SecureServing.BindPort = int(listener.Addr().(*net.TCPAddr).AddrPort().Port())
	if err := opts.GenericServerRunOptions.ComponentGlobalsRegistry.Set(); err != nil {
		return options.CompletedOptions{}, err
	}
	completed, err := opts.Complete(ctx)
	if err != nil {
		return options.CompletedOptions{}, err
	}
	return completed, errors.Join(completed.Validate()...)
}

func runAPIServer(ctx context.Context, opts options.CompletedOptions) error {
	config, err := app.NewConfig(opts)
	if err != nil {
		return err
	}
	release := linkedRelease{config.KubeAPIs.ControlPlane.Generic.EffectiveVersion}
	config.KubeAPIs.ControlPlane.Generic.EffectiveVersion = release
	config.Aggregator.GenericConfig.EffectiveVersion = release
	config.ApiExtensions.GenericConfig.EffectiveVersion = release

	completed, err := config.Complete()
	if err != nil {
		return err
	}
	server, err := app.CreateServerChain(completed)
	if err != nil {
		return err
	}
	prepared, err := server.PrepareRun()
	if err != nil {
		return err
	}
	return prepared.Run(ctx)
}

// linkedRelease reports the version of the Kubernetes module in this binary.
// Kubernetes expects it from linker flags, and without them says v0.0.0.
type linkedRelease struct{ compatibility.EffectiveVersion }

func (r linkedRelease) Info() *version.Info {
	info := r.EffectiveVersion.Info()
	info.GitCommit = ""
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, module := range build.Deps {
			if module.Path == "k8s.io/kubernetes" {
				info.GitVersion = module.Version
			}
		}
	}
	return info
}

func awaitReady(ctx context.Context, admin *rest.Config) error {
	client, err := kubernetes.NewForConfig(admin)
	if err != nil {
		return err
	}
	var last error
	err = wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, startTimeout, true, func(ctx context.Context) (bool, error) {
		if last = client.RESTClient().Get().AbsPath("/readyz").MaxRetries(0).Do(ctx).Error(); last == nil {
			_, last = client.CoreV1().Namespaces().Get(ctx, metav1.NamespaceDefault, metav1.GetOptions{})
		}
		return last == nil, nil
	})
	if err != nil {
		return cmp.Or(context.Cause(ctx), fmt.Errorf("not ready after %s: %w", startTimeout, last))
	}
	return nil
}
