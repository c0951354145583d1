package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/spf13/cobra"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"lodge.dev/lodge/internal/base/version"
	"lodge.dev/lodge/internal/client/cluster"
	"lodge.dev/lodge/internal/client/gateway"
)

// kubeFlags choose the cluster, the user and the namespace, as kubectl's do.
type kubeFlags struct {
	getenv     func(string) string
	kubeconfig string
	overrides  clientcmd.ConfigOverrides
}

// bind adds the flags to each of commands. They are not the root's, because servers must not inherit them.
func (k *kubeFlags) bind(commands ...*cobra.Command) []*cobra.Command {
	for _, cmd := range commands {
		flags := cmd.PersistentFlags()
		flags.StringVar(&k.kubeconfig, "kubeconfig", "", "kubeconfig file (default $KUBECONFIG, else ~/.kube/config)")
		flags.StringVar(&k.overrides.CurrentContext, "context", "", "kubeconfig context")
		flags.StringVar(&k.overrides.AuthInfo.Impersonate, "as", "", "user to impersonate")
		flags.StringVarP(&k.overrides.Context.Namespace, "namespace", "n", "", "the tenant's namespace (default the token's tenant, or the context's)")
		_ = cmd.RegisterFlagCompletionFunc("context", k.completeContexts) // fails only for an unknown flag
		_ = cmd.RegisterFlagCompletionFunc("namespace", k.completeTenants)
	}
	return commands
}

// lodgeNamespace adds the flag that says where Lodge is installed.
func (k *kubeFlags) lodgeNamespace(cmd *cobra.Command, into *string) {
	cmd.Flags().StringVar(into, "lodge-namespace", cmp.Or(k.getenv("FISSION_NAMESPACE"), cluster.DefaultLodgeNamespace),
		"namespace that Lodge is installed in ($FISSION_NAMESPACE)")
}

// gateway adds the flags that say how to reach the gateway.
func (k *kubeFlags) gateway(cmd *cobra.Command, into *gateway.Location) {
	cmd.Flags().StringVar(&into.URL, "gateway", "",
		"URL of Lodge's gateway (default $LODGE_GATEWAY_URL, else the Tenant's, else through the API server)")
	k.lodgeNamespace(cmd, &into.LodgeNamespace)
	cmd.PreRun = func(*cobra.Command, []string) { into.URL = cmp.Or(into.URL, k.address("LODGE_GATEWAY_URL")) }
}

// address reads a variable that locates one of Lodge's servers. Such variables are
// set together with KUBECONFIG, so they say nothing of a cluster in another file.
func (k *kubeFlags) address(variable string) string {
	usual := filepath.SplitList(k.getenv(clientcmd.RecommendedConfigPathEnvVar))
	if k.kubeconfig != "" && len(usual) > 0 && !slices.ContainsFunc(usual, func(file string) bool { return sameFile(file, k.kubeconfig) }) {
		return ""
	}
	return k.getenv(variable)
}

// reachStorage returns the URL of storage's archive port: the given one, else the variable's, else that of a port-forward that lasts until ctx ends.
func (k *kubeFlags) reachStorage(ctx context.Context, given, lodgeNamespace string) (string, error) {
	if address := cmp.Or(given, k.address("FISSION_STORAGESVC_URL")); address != "" {
		return address, cluster.CheckURL("storage server", address)
	}
	c, _, err := k.connect()
	if err != nil {
		return "", err
	}
	address, err := c.Forward(ctx, lodgeNamespace, cluster.Port{Application: "fission-storage", Number: 8000})
	if err != nil {
		return "", fmt.Errorf("reach storage, which only an operator may: %w", err)
	}
	return address, nil
}

func sameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

func (k *kubeFlags) loader() clientcmd.ClientConfig {
	rules := &clientcmd.ClientConfigLoadingRules{
		ExplicitPath: k.kubeconfig,
		Precedence:   filepath.SplitList(k.getenv(clientcmd.RecommendedConfigPathEnvVar)),
	}
	switch home := k.getenv("HOME"); {
	case len(rules.Precedence) > 0:
	case home != "" && runtime.GOOS != "windows":
		rules.Precedence = []string{filepath.Join(home, clientcmd.RecommendedHomeDir, clientcmd.RecommendedFileName)}
	default:
		rules.Precedence = []string{clientcmd.RecommendedHomeFile}
	}
	return clientcmd.NewInteractiveDeferredLoadingClientConfig(rules, &k.overrides, os.Stdin)
}

func (k *kubeFlags) restConfig() (*rest.Config, error) {
	config, err := k.loader().ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, k.unconfigured()
	}
	if err != nil {
		return nil, fmt.Errorf("load kubeconfig: %w", err)
	}
	config.UserAgent = "lodge/" + version.Get().Version
	config.WarningHandler = rest.NewWarningWriter(os.Stderr, rest.WarningWriterOptions{Deduplicate: true})
	return config, nil
}

// connect returns the cluster and the chosen namespace.
func (k *kubeFlags) connect() (*cluster.Cluster, string, error) {
	config, err := k.restConfig()
	if err != nil {
		return nil, "", err
	}
	namespace, _, err := k.loader().Namespace()
	if err != nil {
		return nil, "", fmt.Errorf("load kubeconfig: %w", err)
	}
	c, err := cluster.New(config)
	return c, namespace, err
}
