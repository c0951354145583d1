package main

import (
	"errors"
	"fmt"
	"net"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/resource"

	"lodge.dev/lodge/internal/storage"
	"lodge.dev/lodge/internal/storage/history"
)

// envDatabase lets a Secret hold the database's URL, which has a password.
const envDatabase = "LODGE_DATABASE_URL"

func storageCommand() *cobra.Command {
	var (
		shared               serverFlags
		config               storage.Config
		address, meshAddress string
		trustLoopback        bool
		maxArchive           = resource.QuantityValue{Quantity: *resource.NewQuantity(storage.DefaultMaxArchiveBytes, resource.BinarySI)}
		logBytes             = resource.QuantityValue{Quantity: *resource.NewQuantity(history.DefaultBytes, resource.BinarySI)}
		volumeBytes          resource.QuantityValue
	)
	cmd := &cobra.Command{
		Use:   "storage",
		Short: "Run the server that keeps large archives, usage records, queued calls and logs",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if config.MaxArchiveBytes = maxArchive.Value(); config.MaxArchiveBytes <= 0 {
				return fmt.Errorf("--max-archive-bytes must be positive, not %s", maxArchive.String())
			}
			if config.LogBytes, config.VolumeBytes = logBytes.Value(), volumeBytes.Value(); config.LogBytes <= 0 || config.VolumeBytes < 0 {
				return errors.New("--log-bytes must be positive, and --volume-bytes must not be negative")
			}
			if config.PruneGrace < 0 {
				return errors.New("--prune-grace must not be negative")
			}
			if config.Database, err = chooseDatabase(config.Database, os.LookupEnv); err != nil {
				return err
			}
			if len(config.Routers) == 0 {
				config.Routers = []string{"router-mesh." + shared.namespace + ":8891"}
			}
			config.Namespace, config.Rules, config.DistrustLoopback = shared.namespace, shared.rules, !trustLoopback
			if config.REST, config.Log, err = shared.connect("storage"); err != nil {
				return err
			}
			err = listen(map[*net.Listener]string{&config.Archives: address, &config.Mesh: meshAddress, &config.Metrics: shared.metricsAddress})
			if err != nil {
				return err
			}
			return storage.Run(cmd.Context(), config)
		},
	}
	shared.bind(cmd)
	flags := cmd.Flags()
	flags.StringVar(&address, "address", ":8000", "address of the archive API")
	flags.StringVar(&meshAddress, "mesh-address", ":8891", "address for Lodge's other servers")
	flags.StringVar(&config.Bucket, "bucket", "file:///archives", "file:///folder, or s3://bucket?region=...")
	flags.StringVar(&config.Database, "database", "",
		"postgres://..., sqlite:///file or off (default $"+envDatabase+", or else SQLite in the bucket's folder, or off with S3)")
	flags.StringSliceVar(&config.Routers, "router-mesh", nil, "mesh addresses of the routers (default router-mesh.<namespace>:8891)")
	flags.StringVar(&config.URL, "url", "", "where pods reach the archive API (default http://storagesvc.<namespace>)")
	flags.Var(&maxArchive, "max-archive-bytes", "largest archive, such as 500Mi")
	flags.Var(&logBytes, "log-bytes", "room for all tenants' logs together")
	flags.Var(&volumeBytes, "volume-bytes", "size of the bucket's volume, where its file system is larger, as an emptyDir's is")
	flags.DurationVar(&config.PruneGrace, "prune-grace", storage.DefaultPruneGrace, "how long an archive stays once no Package uses it; 0 keeps all")
	bindTrustLoopback(cmd, &trustLoopback)
	return cmd
}

// chooseDatabase refuses an empty variable, since falling back on SQLite would put calls where the operator does not expect them.
func chooseDatabase(flag string, lookup func(string) (string, bool)) (string, error) {
	value, set := lookup(envDatabase)
	if flag != "" || !set {
		return flag, nil
	}
	// A Secret that was made from a file ends in a newline.
	if value = strings.TrimSpace(value); value == "" {
		return "", errors.New(envDatabase + " is empty; give it PostgreSQL's URL, or unset it")
	}
	return value, nil
}

func bindTrustLoopback(cmd *cobra.Command, trust *bool) {
	cmd.Flags().BoolVar(trust, "trust-loopback", true, "take calls from 127.0.0.1, such as port-forwards, for the operator's")
}
