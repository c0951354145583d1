package main

import (
	"cmp"
	"fmt"
	"net"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/client-go/transport"

	"lodge.dev/lodge/internal/console"
)

// envClientSecret keeps the OIDC client's secret out of the pod's spec.
const envClientSecret = "LODGE_OIDC_CLIENT_SECRET"

func consoleCommand() *cobra.Command {
	var (
		server             serverFlags
		config             console.Config
		address, tokenFile string
		offered            []string
	)
	cmd := &cobra.Command{
		Use:   "console",
		Short: "Run the management API and the web console",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if config.Runtimes, err = parseRuntimes(offered, nil); err != nil {
				return err
			}
			config.Namespace, config.Rules = server.namespace, server.rules
			// A Secret that was made from a file ends in a newline.
			config.OIDC.ClientSecret = strings.TrimSpace(os.Getenv(envClientSecret))
			config.GatewayURL = cmp.Or(config.GatewayURL, "http://router-gateway."+server.namespace)
			config.StorageURL = cmp.Or(config.StorageURL, "http://storagesvc."+server.namespace)
			if config.REST, config.Log, err = server.connect("console"); err != nil {
				return err
			}
			// The kubelet renews the file.
			config.StorageToken = transport.NewCachedFileTokenSource(tokenFile)
			if _, err := config.StorageToken.Token(); err != nil {
				return fmt.Errorf("--storage-token-file: %w", err)
			}
			if err := listen(map[*net.Listener]string{&config.Public: address, &config.Metrics: server.metricsAddress}); err != nil {
				return err
			}
			return console.Run(cmd.Context(), config)
		},
	}
	server.bind(cmd)
	flags := cmd.Flags()
	flags.StringVar(&address, "address", ":8892", "address of the API and the pages")
	flags.StringVar(&config.URL, "url", "http://"+console.LocalHost+":8892", "where people open the pages, on a host that serves no function")
	flags.StringVar(&config.PublicURL, "public-url", "", "where callers reach the routers")
	flags.StringVar(&config.GatewayURL, "gateway-url", "", "where the routers' gateway is (default http://router-gateway.<namespace>)")
	flags.StringVar(&config.StorageURL, "storage-url", "", "where storage's archive port is (default http://storagesvc.<namespace>)")
	flags.StringVar(&tokenFile, "storage-token-file", "/var/run/secrets/lodge/token", "token of the console's ServiceAccount for the audience lodge")

	// sign-in
	flags.StringVar(&config.OIDC.Issuer, "oidc-issuer", "", "URL of the OpenID Connect provider through which people sign in")
	flags.StringVar(&config.OIDC.ClientID, "oidc-client-id", "", "the console's id there; its secret is in $"+envClientSecret)
	flags.StringArrayVar(&config.OIDC.Scopes, "oidc-scope", nil, "a scope to ask for besides openid, email and profile (repeatable)")
	flags.StringVar(&config.OIDC.GroupsClaim, "oidc-groups-claim", "", "the ID token's claim with a person's groups (default groups)")
	flags.StringVar(&config.OIDC.GroupPattern, "oidc-group-pattern", "", "the form of groups that give a role in a tenant, such as lodge:{tenant}:{role}")
	flags.StringArrayVar(&config.OIDC.Groups, "oidc-group", nil, "GROUP=TENANT:ROLE, where the role is view or deploy (repeatable)")
	flags.StringArrayVar(&config.OIDC.OperatorGroups, "oidc-operator-group", nil, "a group whose members are operators (repeatable)")

	// domains

	// tenants
	flags.StringArrayVar(&offered, "runtime", nil, "the executor's runtimes, as LANGUAGE=IMAGE[,BUILDER]; repeatable")
	flags.IntVar(&config.Routers, "routers", 0, "how many routers there are to be; with fewer, the platform is not shown as well")
	flags.BoolVar(&config.CreateTenants, "create-tenants", false, "offer to create and purge tenants, which needs a right of its own")
	return cmd
}
