package history

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"syscall"
)

// maxReserve is the most free space that logs leave on a volume. It fits the largest archive of a default install.
const maxReserve = 1 << 30

// Space is a volume's size, and how much of it is free.
type Space struct{ Size, Free int64 }

// Volume returns the measure of the volume that has folder. A limit above zero is
// the size that the folder may have where the file system is larger, as an emptyDir's is.
func Volume(folder string, limit int64) func() (Space, error) {
	return func() (Space, error) {
		var stat syscall.Statfs_t
		if err := syscall.Statfs(folder, &stat); err != nil {
			return Space{}, fmt.Errorf("measure the volume of %s: %w", folder, err)
		}
		unit := uint64(stat.Bsize)
		space := Space{Size: int64(stat.Blocks * unit), Free: int64(stat.Bavail * unit)}
		if limit <= 0 || limit >= space.Size {
			return space, nil
		}
		return Space{Size: limit, Free: min(space.Free, limit-sizeOf(folder))}, nil
	}
}

// sizeOf leaves out the files that go while it looks.
func sizeOf(folder string) (bytes int64) {
	_ = filepath.WalkDir(folder, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil {
			if info, err := entry.Info(); err == nil {
				bytes += info.Size()
			}
		}
		return nil
	})
	return bytes
}

func (v Space) reserve() int64 { return min(v.Size/4, maxReserve) }

// spare is what logs may still take before they stop.
func (v Space) spare() int64 { return v.Free - v.reserve() }

// budget is the room for logs that now hold so many bytes. They shrink well before they would have to stop.
func (v Space) budget(held int64) int64 {
	return max(min(v.Size/4, held+v.spare()-v.reserve()/4), 0)
}

// level returns the size to which the largest tenants must shrink for all to fit in budget.
func level(sizes []int64, budget int64) int64 {
	left := budget
	for i, size := range slices.Sorted(slices.Values(sizes)) {
		if share := left / int64(len(sizes)-i); size > share {
			return share
		}
		left -= size
	}
	return budget
}
