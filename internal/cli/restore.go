package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"lodge.dev/lodge/internal/cli/display"
	"lodge.dev/lodge/internal/client/backup"
)

func restoreCommand(k *kubeFlags) *cobra.Command {
	var (
		f              = backupFlags{kubeFlags: k}
		identityFiles  []string
		verify, dryRun bool
		timeout        time.Duration
	)
	cmd := &cobra.Command{
		Use:   "restore [TENANT]",
		Short: "Bring a backup into an installation that lacks its tenants",
		Long: `Restore reads all of a backup before it writes anything. It rebuilds nothing and
overwrites nothing, and can be repeated after an interruption.

With a tenant's name it restores that tenant, from its own backup or a whole one,
and writes nothing outside it. Without one it trusts the file with your rights.`,
		Example: `  lodge restore -f lodge.backup --identity key.txt
  lodge restore acme -f lodge.backup --identity key.txt --dry-run`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if timeout <= 0 {
				return errors.New("--timeout must be above 0")
			}
			ctx, cancel := context.WithCancel(cmd.Context())
			defer cancel()
			tenant, err := f.tenant(cmd, args)
			if err != nil {
				return err
			}
			keys, err := backup.Identities(identityFiles, f.passphraseFile)
			if err != nil {
				return err
			}
			file, release, err := openBackup(cmd, f.file)
			if err != nil {
				return err
			}
			defer release()
			verified, err := backup.Verify(ctx, backup.Source{File: file, Identities: keys, Tenant: tenant})
			if one, ok := errors.AsType[backup.OneTenantError](err); ok && verify {
				verified, err = backup.Verify(ctx, backup.Source{File: file, Identities: keys, Tenant: one.Tenant})
			}
			if errors.Is(err, backup.ErrEncrypted) {
				return fmt.Errorf("%w; give --identity or --passphrase-file", err)
			} else if err != nil {
				return err
			}
			out := cmd.OutOrStdout()
			fmt.Fprintln(out, display.Line(fmt.Sprintf("backup %.50s of %s is whole: %s", verified.ID, verified.Created.Format(time.RFC3339), contents(verified.Summary))))
			if verify {
				return nil
			}
			into, err := f.installation(ctx, cmd)
			if err != nil {
				return err
			}
			restore, err := into.Prepare(ctx, verified)
			if err != nil {
				return err
			}
			restore.Patience = timeout
			verb := "would restore"
			if !dryRun {
				if err := restore.Run(ctx); errors.Is(err, backup.ErrNotReady) {
					return err
				} else if err != nil {
					return fmt.Errorf("%w\nThe restore is not complete. Run the same command again to go on", err)
				}
				verb = "restored"
			}
			fmt.Fprintf(out, "%s %d of %d tenants; %d had been restored before\n", verb, verified.Tenants-restore.Done(), verified.Tenants, restore.Done())
			return nil
		},
	}
	f.add(cmd, "file to read, or - for standard input")
	cmd.Flags().StringArrayVarP(&identityFiles, "identity", "i", nil, "file with an age secret key; may be repeated")
	cmd.Flags().BoolVar(&verify, "verify", false, "only check the file; needs no cluster")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "check the file and the installation, and write nothing")
	cmd.Flags().DurationVar(&timeout, "timeout", 3*time.Minute, "longest wait for each step of the executor")
	return cmd
}

// openBackup returns a file that can be read several times. What comes through a pipe is copied, as it is, to a temporary one.
func openBackup(cmd *cobra.Command, path string) (file *os.File, release func(), err error) {
	in := cmd.InOrStdin()
	if path != "-" {
		if file, err = os.Open(path); err != nil {
			return nil, nil, err
		}
		info, err := file.Stat()
		if err == nil && info.Mode().IsRegular() {
			return file, func() { file.Close() }, nil
		}
		defer file.Close()
		if err == nil && info.IsDir() {
			return nil, nil, fmt.Errorf("%s is a folder; a backup is one file", path)
		}
		in = file
	}
	if terminal, ok := in.(*os.File); ok && term.IsTerminal(int(terminal.Fd())) {
		return nil, nil, errors.New("a backup is not read from a terminal; redirect it, or name a file")
	}
	spool, err := os.CreateTemp("", "lodge-restore-*")
	if err != nil {
		return nil, nil, err
	}
	// Where an open file can be removed, not even a crash leaves Secrets behind.
	os.Remove(spool.Name())
	release = func() { spool.Close(); os.Remove(spool.Name()) }
	if _, err := io.Copy(spool, in); err != nil {
		release()
		return nil, nil, fmt.Errorf("copy the backup to a temporary file: %w", err)
	}
	return spool, release, nil
}
