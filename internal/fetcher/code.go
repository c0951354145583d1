package fetcher

import (
	"context"
	"errors"
	"io"
	"os"

	"lodge.dev/lodge/internal/fetcher/archive"
	"lodge.dev/lodge/internal/protocol/fetcherapi"
)

// partialName holds an archive while it is being written.
const partialName = ".lodge-archive"

// placeCode makes name in volume: a folder if the code is a zip to be unpacked,
// which it then describes, and a file otherwise.
func (c Config) placeCode(ctx context.Context, volume *os.Root, name string, code fetcherapi.Code, unpack bool) (*archive.Contents, error) {
	if err := volume.RemoveAll(name); err != nil {
		return nil, err
	}
	file, err := createAfresh(volume, partialName)
	if err != nil {
		return nil, err
	}
	defer func() { _ = volume.Remove(partialName) }() // gone already if it was renamed
	defer file.Close()

	if len(code.Literal) > 0 {
		_, err = file.Write(code.Literal)
	} else {
		err = download(ctx, code, file, c.Limits.Bytes)
	}
	if err != nil {
		return nil, err
	}
	if !unpack || !archive.IsZip(file) {
		return nil, errors.Join(file.Chmod(archive.ModeExecutable), volume.Rename(partialName, name))
	}
	contents, err := c.unpack(ctx, file, volume, name)
	if refusal, ok := errors.AsType[*archive.Error](err); ok {
		return nil, lasting(reasonBadArchive, "%v", refusal)
	}
	return &contents, err
}

func (c Config) unpack(ctx context.Context, zip *os.File, volume *os.Root, name string) (archive.Contents, error) {
	size, err := zip.Seek(0, io.SeekEnd)
	if err != nil {
		return archive.Contents{}, err
	}
	if err := archive.Mkdir(volume, name); err != nil {
		return archive.Contents{}, err
	}
	dir, err := volume.OpenRoot(name)
	if err != nil {
		return archive.Contents{}, err
	}
	defer dir.Close()
	return archive.Unpack(ctx, zip, size, dir, c.Limits)
}

// createAfresh never opens what is there already, which another container may have put there.
func createAfresh(volume *os.Root, name string) (*os.File, error) {
	if err := volume.RemoveAll(name); err != nil {
		return nil, err
	}
	return volume.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
}

// replaceFile writes a file that any user can read, whatever the umask.
func replaceFile(volume *os.Root, name string, data []byte) error {
	file, err := createAfresh(volume, name)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Chmod(0o644), file.Close())
}
