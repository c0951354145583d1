// Package backup writes an installation, or one tenant of it, to a stream, and restores it from there.
//
// A stream is a tar file that starts with a [Manifest] and ends with the SHA-256 of every entry. It may be encrypted
// with age. A restore reads all of it before it writes anything, and takes nothing in it on trust.
package backup

import (
	"archive/tar"
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"filippo.io/age"

	"lodge.dev/lodge/internal/protocol/transfer"
)

// Format is the version of the streams that this program writes, and the newest that it reads.
const Format = 1

const (
	manifestName = "manifest.json"
	sumsName     = "SHA256SUMS"

	// These bound what is held in memory: one entry that is no archive, and the list of digests.
	maxEntryBytes = transfer.MaxBytes
	maxSumsBytes  = 256 << 20

	tarBlock = 512
)

// Why a stream is refused.
var (
	ErrNotABackup = errors.New("this is not a backup of Lodge's")
	ErrTruncated  = errors.New("the backup is cut short")
	ErrDamaged    = errors.New("the backup is damaged or has been altered")
	ErrNewer      = errors.New("the backup is from a newer Lodge")
	ErrEncrypted  = errors.New("the backup is encrypted")
	ErrWrongKey   = errors.New("the key or passphrase is not the one that the backup was encrypted for")
)

// Manifest describes a backup.
type Manifest struct {
	Format  int       `json:"format"`
	ID      string    `json:"id"`
	Created time.Time `json:"created"`
	// Version is that of the program which wrote it.
	Version string `json:"version"`
	// Tenant is empty in the backup of a whole installation.
	Tenant string `json:"tenant,omitempty"`
	// StorageURL tells which of the Packages' URLs were storage's.
	StorageURL string `json:"storageURL"`
}

// writer writes a stream. One that is not closed is one that a restore refuses.
type writer struct {
	tar     *tar.Writer
	sealed  io.Closer
	created time.Time
	sums    bytes.Buffer
}

func newWriter(out io.Writer, recipients []age.Recipient, manifest Manifest) (*writer, error) {
	w := &writer{created: manifest.Created}
	if len(recipients) > 0 {
		sealed, err := age.Encrypt(out, recipients...)
		if err != nil {
			return nil, fmt.Errorf("encrypt: %w", err)
		}
		out, w.sealed = sealed, sealed
	}
	w.tar = tar.NewWriter(out)
	return w, w.addJSON(manifestName, manifest)
}

func (w *writer) addJSON(name string, value any) error {
	encoded, err := json.Marshal(value)
	if err != nil {
		return fmt.Errorf("encode %s: %w", name, err)
	}
	if len(encoded) > maxEntryBytes {
		return fmt.Errorf("%s has more than the %d bytes that a restore reads", name, maxEntryBytes)
	}
	return w.add(name, int64(len(encoded)), bytes.NewReader(encoded))
}

func (w *writer) add(name string, size int64, body io.Reader) error {
	digest := sha256.New()
	if err := w.put(name, size, io.TeeReader(body, digest)); err != nil {
		return err
	}
	return noteSum(&w.sums, name, digest.Sum(nil))
}

func (w *writer) put(name string, size int64, body io.Reader) error {
	err := w.tar.WriteHeader(&tar.Header{Typeflag: tar.TypeReg, Name: name, Size: size, Mode: 0o600, ModTime: w.created})
	if err == nil {
		_, err = io.CopyN(w.tar, body, size)
	}
	if err != nil {
		return fmt.Errorf("write %s: %w", name, err)
	}
	return nil
}

func (w *writer) close() error {
	if err := w.put(sumsName, int64(w.sums.Len()), &w.sums); err != nil {
		return err
	}
	if err := w.tar.Close(); err != nil || w.sealed == nil {
		return err
	}
	return w.sealed.Close()
}

// noteSum adds a line as sha256sum writes it.
func noteSum(sums *bytes.Buffer, name string, digest []byte) error {
	if fmt.Fprintf(sums, "%x  %s\n", digest, name); sums.Len() > maxSumsBytes {
		return fmt.Errorf("the list of a backup's entries may have %d bytes at most; back up one tenant at a time", maxSumsBytes)
	}
	return nil
}

// read hands each entry after the manifest to visit. Only if it returns nil were they all as they were written.
func read(in io.Reader, identities []age.Identity, visit func(manifest Manifest, name string, size int64, body io.Reader) error) (manifest Manifest, err error) {
	plain, err := decrypt(in, identities)
	if err != nil {
		return manifest, err
	}
	var sums bytes.Buffer
	for entries := tar.NewReader(plain); ; {
		header, err := entries.Next()
		first := sums.Len() == 0
		switch {
		case first && errors.Is(err, tar.ErrHeader), first && err == nil && header.Name != manifestName:
			return manifest, fmt.Errorf("%w, or its start is damaged: it does not begin with %s", ErrNotABackup, manifestName)
		case err != nil:
			return manifest, fault(err)
		case header.Typeflag != tar.TypeReg:
			return manifest, fmt.Errorf("%w: %.200q is not a plain file", ErrDamaged, header.Name)
		case header.Name == sumsName:
			if err := compareSums(&sums, entries); err != nil {
				return manifest, err
			}
			return manifest, checkEnd(plain, header.Size)
		}
		digest := sha256.New()
		body := io.TeeReader(entries, digest)
		if first {
			manifest, err = readManifest(body)
		} else {
			err = visit(manifest, header.Name, header.Size, body)
		}
		if err != nil {
			return manifest, err
		}
		if _, err := io.Copy(io.Discard, body); err != nil {
			return manifest, fault(err)
		}
		if err := noteSum(&sums, header.Name, digest.Sum(nil)); err != nil {
			return manifest, err
		}
	}
}

func decrypt(in io.Reader, identities []age.Identity) (io.Reader, error) {
	buffered := bufio.NewReader(in)
	start, err := buffered.Peek(tarBlock)
	switch text := string(start); {
	case err != nil && !errors.Is(err, io.EOF):
		return nil, fmt.Errorf("read the backup: %w", err)
	case text == "":
		return nil, fmt.Errorf("%w: it is empty", ErrTruncated)
	case strings.HasPrefix(text, "\x1f\x8b"):
		return nil, fmt.Errorf("%w: it is compressed; pipe it through gunzip", ErrNotABackup)
	case strings.HasPrefix(text, "age-encryption.org/"):
	case len(start) < tarBlock && !strings.HasPrefix(text, manifestName):
		return nil, ErrNotABackup
	case len(identities) > 0:
		// Whoever gives a key relies on it to show that the file is unaltered.
		return nil, errors.New("a key or passphrase was given, but the file is not encrypted")
	default:
		return buffered, nil
	}
	if len(identities) == 0 {
		return nil, ErrEncrypted
	}
	plain, err := age.Decrypt(buffered, identities...)
	if _, wrongKey := errors.AsType[*age.NoIdentityMatchError](err); wrongKey {
		return nil, ErrWrongKey
	} else if err != nil {
		return nil, fault(err)
	}
	return plain, nil
}

// fault names the cause of a failure to read. Age cannot tell a file that ends within a chunk from an altered one.
func fault(err error) error {
	switch {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return fmt.Errorf("%w: it ends before its list of digests does", ErrTruncated)
	case errors.Is(err, tar.ErrHeader):
		return fmt.Errorf("%w: %w", ErrDamaged, err)
	default:
		return fmt.Errorf("%w, or is cut short: %w", ErrDamaged, err)
	}
}

func readManifest(body io.Reader) (manifest Manifest, err error) {
	text, err := io.ReadAll(io.LimitReader(body, 1<<20))
	if err != nil {
		return manifest, fault(err)
	}
	// A newer format may give any other field another type, and what could be read is filled in all the same.
	switch err := json.Unmarshal(text, &manifest); {
	case manifest.Format > Format:
		return manifest, fmt.Errorf("%w: version %.50q wrote format %d, and this one reads up to %d", ErrNewer, manifest.Version, manifest.Format, Format)
	case err != nil, manifest.Format < 1, manifest.ID == "":
		return manifest, fmt.Errorf("%w: its %s cannot be read", ErrDamaged, manifestName)
	}
	return manifest, nil
}

func compareSums(found *bytes.Buffer, listed io.Reader) error {
	for line := range bytes.Lines(found.Bytes()) {
		want := make([]byte, len(line))
		n, err := io.ReadFull(listed, want)
		if err != nil && bytes.HasPrefix(line, want[:n]) {
			return fault(err)
		}
		if !bytes.Equal(line, want) {
			_, name, _ := strings.Cut(strings.TrimSpace(string(line)), "  ")
			return fmt.Errorf("%w: %.300q does not match its line in %s", ErrDamaged, name, sumsName)
		}
	}
	if more, err := io.Copy(io.Discard, listed); err != nil {
		return fault(err)
	} else if more > 0 {
		return fmt.Errorf("%w: an entry that %s lists is missing", ErrDamaged, sumsName)
	}
	return nil
}

// checkEnd reads what follows the last entry, which is also how age finds that its last chunk is there.
func checkEnd(rest io.Reader, lastSize int64) error {
	const tolerated = 1 << 20 // tar pads its files
	end, err := io.ReadAll(io.LimitReader(rest, tolerated))
	padding := -lastSize & (tarBlock - 1)
	switch {
	case err != nil:
		return fault(err)
	case len(bytes.Trim(end, "\x00")) > 0, len(end) == tolerated:
		return fmt.Errorf("%w: something follows its end", ErrDamaged)
	case int64(len(end)) < padding+2*tarBlock:
		return fmt.Errorf("%w: its last blocks are missing", ErrTruncated)
	}
	return nil
}
