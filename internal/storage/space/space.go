// Package space shares out a volume that holds both archives and the database.
//
// As it fills, uploads stop first, and then new calls. The rest is for usage records and for calls that were accepted.
package space

import "syscall"

const maxArchiveReserve = 512 << 20

// Volume is a file system's size, and what is free of it, in bytes.
type Volume struct{ Total, Free int64 }

// Of measures the file system that has path.
func Of(path string) (Volume, error) {
	var stat syscall.Statfs_t
	err := syscall.Statfs(path, &stat)
	return Volume{Total: int64(stat.Blocks * uint64(stat.Bsize)), Free: int64(stat.Bavail * uint64(stat.Bsize))}, err
}

// reserve is what archives leave free.
func (v Volume) reserve() int64 { return min(v.Total/10, maxArchiveReserve) }

// TakesArchive reports whether so many more bytes of archives leave the database its room. A volume that tells no size takes all.
func (v Volume) TakesArchive(bytes int64) bool {
	return v.Total == 0 || v.Free-bytes >= v.reserve()
}

// TakesCalls reports whether a database may take new work, with so many bytes in use and so many free within its file.
func (v Volume) TakesCalls(used, reusable int64) bool {
	withinShare := used <= v.Total/4*3 && v.Free+reusable >= v.reserve()/4
	return v.Total == 0 || withinShare
}
