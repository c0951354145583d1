package archive

import (
	"archive/zip"
	"context"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"lodge.dev/lodge/internal/base/symlink"
)

// link is a symbolic link that stays inside the archive's folder.
type link struct{ path, target string }

func (x *index) addLink(local string, entry *zip.File) error {
	if entry.UncompressedSize64 > maxPathBytes {
		return refuse("the target of link %q is too long: the limit is %d bytes", local, maxPathBytes)
	}
	// Targets are held in memory, like the list of entries.
	if x.targetBytes += entry.UncompressedSize64; x.targetBytes > maxIndexBytes {
		return refuse("the targets of the links add up to more than %d MiB, which is the limit", maxIndexBytes>>20)
	}
	in, err := entry.Open()
	if err != nil {
		return refuse("entry %q is corrupt: %v", local, err)
	}
	defer in.Close()
	target, err := io.ReadAll(in)
	if err != nil {
		return refuse("entry %q is corrupt: %v", local, err)
	}
	if len(target) == 0 || slices.Contains(target, 0) {
		return refuse("the target of link %q is not a path", local)
	}
	x.targets[local] = spelled(string(target))
	return nil
}

// links follows each link to its end, which takes all entries to be known.
func (x *index) links(ctx context.Context) ([]link, error) {
	targetOf := func(name string) (string, bool) {
		target, isLink := x.targets[name]
		return target, isLink
	}
	var links []link
	for _, name := range slices.Sorted(maps.Keys(x.targets)) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		resolved, err := symlink.Resolve(name, targetOf)
		if err != nil {
			return nil, refuse("link %q, to %q, is refused: %v", name, x.targets[name], err)
		}
		if _, err := localPath(resolved); err != nil {
			return nil, err
		}
		links = append(links, link{name, symlink.Target(name, resolved)})
	}
	return links, nil
}

// place is a folder that is being packed, and its name in the zip.
type place struct{ source, name string }

// packedAs returns the name that target gets in the zip, if it is in one of these folders.
func packedAs(target string, open []place) (string, bool) {
	for _, folder := range slices.Backward(open) {
		if below, ok := strings.CutPrefix(target, folder.source+"/"); ok {
			return path.Join(folder.name, below), true
		}
	}
	return "", false
}
