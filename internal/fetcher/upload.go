package fetcher

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"

	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/fetcher/archive"
	"lodge.dev/lodge/internal/protocol/fetcherapi"
)

// maxNamedLinks is how many of the links that were left out a note names.
const maxNamedLinks = 5

func (c Config) uploadResult(ctx context.Context, volume *os.Root, to fetcherapi.Destination) (fetcherapi.Outcome, error) {
	result, skipped, err := c.openResult(ctx, volume)
	if refusal, ok := errors.AsType[*archive.Error](err); ok {
		err = lasting(reasonBuildFailed, "the build's result cannot be packed: %v", refusal)
	}
	if err != nil {
		return fetcherapi.Outcome{}, err
	}
	defer result.Close()

	digest := sha256.New()
	size, err := io.Copy(digest, io.NewSectionReader(result, 0, c.Limits.Bytes+1))
	switch {
	case err != nil:
		return fetcherapi.Outcome{}, err
	case size == 0:
		return fetcherapi.Outcome{}, lasting(reasonBuildFailed, "the build command left an empty file at $DEPLOY_PKG")
	case size > c.Limits.Bytes:
		return fetcherapi.Outcome{}, lasting(reasonBuildFailed, "the build's result is larger than %d bytes, which is the limit", c.Limits.Bytes)
	}
	outcome := fetcherapi.Outcome{SHA256: hex.EncodeToString(digest.Sum(nil))}
	if len(skipped) > 0 {
		outcome.Note = fmt.Sprintf("left out %d special files or links that dangle, loop or leave the build's folder: %q", len(skipped), skipped[:min(len(skipped), maxNamedLinks)])
	}
	transport := newTransport()
	defer transport.CloseIdleConnections()
	err = retry(ctx, func() (err error) {
		outcome.ArchiveID, err = upload(ctx, transport, to, io.NewSectionReader(result, 0, size))
		return err
	})
	return outcome, err
}

// openResult returns a file as it is, which every runtime can load, and a folder as a zip.
func (c Config) openResult(ctx context.Context, volume *os.Root) (result *os.File, skipped []string, err error) {
	name, err := archive.Resolve(volume, fetcherapi.BuildOutput)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil, lasting(reasonBuildFailed, "the build command succeeded, but created nothing at $DEPLOY_PKG")
	}
	if err != nil {
		return nil, nil, err
	}
	switch info, err := volume.Stat(name); {
	case err != nil:
		return nil, nil, err
	case info.Mode().IsRegular():
		if result, err = volume.Open(name); errors.Is(err, fs.ErrPermission) {
			err = lasting(reasonBuildFailed, "$DEPLOY_PKG must be readable by every user")
		}
		return result, nil, err
	case !info.IsDir():
		return nil, nil, lasting(reasonBuildFailed, "$DEPLOY_PKG is neither a file nor a folder")
	}
	if result, err = createAfresh(volume, partialName); err != nil {
		return nil, nil, err
	}
	if skipped, err = archive.Pack(ctx, result, volume, name, c.Limits); err != nil {
		return nil, nil, errors.Join(err, result.Close())
	}
	return result, skipped, nil
}

// upload returns the stored archive's id.
func upload(ctx context.Context, transport *http.Transport, to fetcherapi.Destination, body *io.SectionReader) (string, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, to.URL, body)
	if err != nil {
		return "", fmt.Errorf("address storage: %w", err)
	}
	req.ContentLength = body.Size()
	req.Header.Set("Content-Type", "application/octet-stream")
	req.Header.Set("Authorization", "Bearer "+to.Ticket)
	resp, err := transport.RoundTrip(req)
	if err != nil {
		return "", transient(reasonUploadFailed, "upload the build's result: %v", causeOf(ctx, err))
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		refusal := problem.FromResponse(resp)
		switch {
		case refusal == nil:
			return "", transient(reasonUploadFailed, "upload the build's result: %s", refusalOf(resp))
		// Waiting mends neither, and each try is a whole build that its tenant pays for.
		case refusal.Status == http.StatusRequestEntityTooLarge, refusal.Limit == "storedBytes":
			return "", lasting(reasonUploadFailed, "storage refused the build's result: %v", refusal)
		default:
			return "", transient(reasonUploadFailed, "storage refused the build's result: %v", refusal)
		}
	}
	var stored struct{ ID string }
	if err := json.NewDecoder(io.LimitReader(resp.Body, maxAnswerBytes)).Decode(&stored); err != nil || stored.ID == "" {
		return "", transient(reasonUploadFailed, "upload the build's result: storage's answer names no archive")
	}
	return stored.ID, nil
}
