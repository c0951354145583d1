package fetcher

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"lodge.dev/lodge/internal/protocol/fetcherapi"
)

// maxOutcomeText keeps an outcome within what the kubelet copies, however its text is escaped.
const maxOutcomeText = 600

// previousTimeout bounds the time that a build spends on fetching its last result.
const previousTimeout = time.Minute

// FetchSource is a build's first step. It puts the source where the builder expects it.
func FetchSource(ctx context.Context, config Config) error {
	return runStep(ctx, config, reasonDownloadFailed, config.fetchSource)
}

// UploadResult is a build's last step. It sends what the builder made to Lodge's storage.
func UploadResult(ctx context.Context, config Config) error {
	return runStep(ctx, config, reasonUploadFailed, config.uploadResult)
}

// runStep runs a step in the build's volume and leaves its outcome for the kubelet.
func runStep[T any](ctx context.Context, config Config, reason string, step func(context.Context, *os.Root, T) (fetcherapi.Outcome, error)) error {
	var settings T
	if err := json.Unmarshal([]byte(config.Step), &settings); err != nil {
		return fmt.Errorf("decode %s: %w", fetcherapi.EnvStep, err)
	}
	volume, err := config.volume(fetcherapi.DirBuild)
	if err != nil {
		return err
	}
	defer volume.Close()
	outcome, err := step(ctx, volume, settings)
	outcome.Note = abridge(outcome.Note, maxOutcomeText)
	if err != nil {
		failure := *failureOf(err, reason)
		failure.Detail = abridge(failure.Detail, maxOutcomeText)
		outcome = fetcherapi.Outcome{Failure: &failure}
	}
	encoded, _ := json.Marshal(outcome) // strings and numbers only
	name := config.path(fetcherapi.OutcomePath)
	return errors.Join(err, os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, encoded, 0o644))
}

func (c Config) fetchSource(ctx context.Context, volume *os.Root, source fetcherapi.Source) (outcome fetcherapi.Outcome, err error) {
	if source.Package != "" {
		if source.Code.Literal, err = c.readLiteral(ctx, source); err != nil {
			return outcome, err
		}
	}
	contents, err := c.placeCode(ctx, volume, fetcherapi.BuildSource, source.Code, true)
	if err != nil {
		return outcome, err
	}
	if source.Previous != nil {
		if err := c.placePrevious(ctx, volume, *source.Previous); err != nil {
			return outcome, err
		}
	}
	workdir := "."
	if contents != nil {
		workdir = fetcherapi.BuildSource
		if contents.Wrapper != "" {
			outcome.Note = wrappedIn(contents.Wrapper)
		}
	}
	return outcome, errors.Join(volume.RemoveAll(fetcherapi.BuildWorkdir), volume.Symlink(workdir, fetcherapi.BuildWorkdir))
}

// placePrevious unpacks the last result. A build can do without it, but must never get a part of it.
func (c Config) placePrevious(ctx context.Context, volume *os.Root, previous fetcherapi.Code) error {
	ctx, cancel := context.WithTimeout(ctx, previousTimeout)
	defer cancel()
	if contents, err := c.placeCode(ctx, volume, fetcherapi.BuildPrevious, previous, true); err == nil && contents != nil {
		return nil
	}
	return volume.RemoveAll(fetcherapi.BuildPrevious)
}

func (c Config) readLiteral(ctx context.Context, source fetcherapi.Source) ([]byte, error) {
	api, err := c.newAPIClient(reasonDownloadFailed)
	if err != nil {
		return nil, err
	}
	defer api.close()
	var pkg struct {
		Spec struct{ Source struct{ Literal []byte } }
	}
	if err := api.get(ctx, "/apis/fission.io/v1", "packages", source.Package, &pkg); err != nil {
		return nil, fmt.Errorf("read Package %q: %w", source.Package, err)
	}
	if sum := sha256.Sum256(pkg.Spec.Source.Literal); hex.EncodeToString(sum[:]) != source.Code.SHA256 {
		return nil, transient(reasonDownloadFailed, "the source of Package %q changed while its build started", source.Package)
	}
	return pkg.Spec.Source.Literal, nil
}
