package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"lodge.dev/lodge/internal/cli/display"
	"lodge.dev/lodge/internal/client/backup"
	"lodge.dev/lodge/internal/client/cluster"
	"lodge.dev/lodge/internal/protocol/transfer"
)

// backupRequestTimeout bounds each request to the API server. The whole has no bound, since it grows with the installation.
const backupRequestTimeout = 2 * time.Minute

// backupFlags are those that backup and restore share.
type backupFlags struct {
	*kubeFlags
	file, passphraseFile, storage, home string
}

func (f *backupFlags) add(cmd *cobra.Command, fileUsage string) {
	flags := cmd.Flags()
	flags.StringVarP(&f.file, "file", "f", "", fileUsage)
	flags.StringVar(&f.passphraseFile, "passphrase-file", "", "file whose first line is the backup's passphrase")
	flags.StringVar(&f.storage, "storage", "", "URL of storage (default $FISSION_STORAGESVC_URL, else a port-forward)")
	_ = cmd.MarkFlagRequired("file") // fails only for an unknown flag
	f.lodgeNamespace(cmd, &f.home)
}

// tenant returns the one that the argument or -n names. An empty value, as from an unset variable, must stand neither for all tenants nor for no encryption.
func (f *backupFlags) tenant(cmd *cobra.Command, args []string) (string, error) {
	for _, name := range []string{"namespace", "file", "passphrase-file"} {
		if flag := cmd.Flag(name); flag.Changed && flag.Value.String() == "" {
			return "", fmt.Errorf("--%s is empty", name)
		}
	}
	switch flag := f.overrides.Context.Namespace; {
	case len(args) == 0:
		return flag, nil
	case args[0] == "":
		return "", errors.New("the tenant's name is empty")
	case flag != "" && flag != args[0]:
		return "", fmt.Errorf("the argument names tenant %q, and -n names %q", args[0], flag)
	default:
		return args[0], nil
	}
}

// installation is reached until ctx ends.
func (f *backupFlags) installation(ctx context.Context, cmd *cobra.Command) (backup.Installation, error) {
	i := backup.Installation{Namespace: f.home, Say: func(format string, args ...any) {
		fmt.Fprintln(cmd.ErrOrStderr(), display.Line(fmt.Sprintf(format, args...)))
	}}
	config, err := f.restConfig()
	if err != nil {
		return i, err
	}
	config.Timeout = backupRequestTimeout
	if i.Cluster, err = cluster.New(config); err != nil {
		return i, err
	}
	if err := requireOperator(ctx, i.Cluster, f.home, "backups"); err != nil {
		return i, err
	}
	address, err := f.reachStorage(ctx, f.storage, f.home)
	i.Storage = transfer.Client{URL: address}
	return i, err
}

func backupCommand(k *kubeFlags) *cobra.Command {
	var (
		f                          = backupFlags{kubeFlags: k}
		recipients, recipientFiles []string
	)
	cmd := &cobra.Command{
		Use:   "backup [TENANT]",
		Short: "Write every tenant, or one, to a file",
		Long: `Backup writes plans, tenants, their objects and Secrets, archives, tokens, audit
logs, queued calls, events and usage as one stream. With a tenant's name it writes
only that tenant's. Lodge keeps serving meanwhile.

The stream holds Secrets. Encrypt it for an age key, or with a passphrase.`,
		Example: `  lodge backup -f lodge.backup --recipients-file keys.txt
  lodge backup acme -f - --passphrase-file passphrase.txt > acme.backup`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: k.completeTenants,
		RunE: func(cmd *cobra.Command, args []string) error {
			tenant, err := f.tenant(cmd, args)
			if err != nil {
				return err
			}
			keys, err := backup.Recipients(recipients, recipientFiles, f.passphraseFile)
			if err != nil {
				return err
			}
			ctx, cancel := context.WithCancel(cmd.Context())
			defer cancel()
			from, err := f.installation(ctx, cmd)
			if err != nil {
				return err
			}
			var summary backup.Summary
			if err := writeWhole(cmd, f.file, func(w io.Writer) (err error) {
				summary, err = from.Backup(ctx, w, tenant, keys)
				return err
			}); err != nil {
				return err
			}
			if len(keys) == 0 {
				from.Say("note: the backup holds Secrets and is not encrypted")
			}
			from.Say("wrote backup %s: %s", summary.ID, contents(summary))
			if missing := summary.Missing; len(missing) > 0 {
				return fmt.Errorf("the backup can be restored, but lacks %d archives that storage does not have: %.2000s", len(missing), strings.Join(missing, ", "))
			}
			return nil
		},
	}
	f.add(cmd, "file to write, or - for standard output")
	cmd.Flags().StringArrayVarP(&recipients, "recipient", "r", nil, "encrypt for this age public key; may be repeated")
	cmd.Flags().StringArrayVarP(&recipientFiles, "recipients-file", "R", nil, "encrypt for the age public keys in this file; may be repeated")
	return cmd
}

func contents(s backup.Summary) string {
	return fmt.Sprintf("tenants=%d plans=%d objects=%d archives=%d tokens=%d calls=%d events=%d audit-entries=%d usage-records=%d",
		s.Tenants, s.Plans, s.Objects, s.Archives, s.Rows["tokens"], s.Rows["calls"], s.Rows["events"]+s.Rows["outbox"], s.Rows["audit"], s.Records)
}

// writeWhole replaces a file only once write has succeeded and all is on disk. Only its owner can read it.
func writeWhole(cmd *cobra.Command, path string, write func(io.Writer) error) error {
	buffered := func(w io.Writer) error {
		buffer := bufio.NewWriterSize(w, 256<<10)
		if err := write(buffer); err != nil {
			return err
		}
		return buffer.Flush()
	}
	if path == "-" {
		if display.IsTerminal(cmd.OutOrStdout()) {
			return errors.New("a backup is not written to a terminal; redirect it, or name a file")
		}
		return buffered(cmd.OutOrStdout())
	}
	if there, err := os.Lstat(path); err == nil && !there.Mode().IsRegular() {
		return fmt.Errorf("%s is not a plain file; name one, or use -f - and redirect", path)
	}
	partial, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".partial-*")
	if err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	defer os.Remove(partial.Name())
	defer partial.Close()
	if err := buffered(partial); err != nil {
		return err
	}
	if err := errors.Join(partial.Sync(), partial.Close()); err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	return os.Rename(partial.Name(), path)
}
