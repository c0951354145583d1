package archive

import (
	"archive/zip"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"path"
	"strings"
)

const (
	// maxIndexBytes bounds the zip's list of entries, which is held in memory.
	maxIndexBytes = 16 << 20
	// entryCost is charged for each entry of that list on top of its bytes, so
	// that a list of nameless entries cannot be long either.
	entryCost = 32

	flagEncrypted = 1
	creatorUnix   = 3
	creatorMacOS  = 19
)

// index is what a zip would unpack to. It has been checked before anything is written.
type index struct {
	// folders has parents before their children.
	folders []string
	files   []file
	isDir   map[string]bool
	budget  budget
	// targets has each link's, as the zip gives it.
	targets     map[string]string
	targetBytes uint64
}

type file struct {
	path  string
	entry *zip.File
}

func readIndex(r io.ReaderAt, size int64, limits Limits) (*index, error) {
	metered := &meteredReader{r: r, metering: true}
	reader, err := zip.NewReader(metered, size)
	metered.metering = false
	switch {
	case metered.cost > maxIndexBytes:
		return nil, refuse("the zip's list of files is too long: the limit is %d files and folders, in a list of %d MiB", limits.Files, maxIndexBytes>>20)
	case err != nil && !errors.Is(err, zip.ErrInsecurePath):
		return nil, refuse("the zip is corrupt or cut short: %v", err)
	}
	x := &index{isDir: map[string]bool{".": true}, targets: map[string]string{}, budget: budget{limits: limits}}
	for _, entry := range reader.File {
		if err := x.add(entry); err != nil {
			return nil, err
		}
	}
	return x, nil
}

func (x *index) add(entry *zip.File) error {
	name := nameOf(&entry.FileHeader)
	local, err := localPath(name)
	switch mode := entry.Mode(); {
	case err != nil:
		return err
	case isLitter(local):
		return nil
	case mode.IsDir() || strings.HasSuffix(name, "/"):
		return x.addFolder(local)
	case !mode.IsRegular() && mode.Type() != fs.ModeSymlink:
		return refuse("entry %q is neither a file nor a folder", name)
	case entry.Flags&flagEncrypted != 0:
		return refuse("entry %q is encrypted", name)
	case entry.Method != zip.Store && entry.Method != zip.Deflate:
		return refuse("entry %q is compressed with method %d; only Deflate and Store are supported", name, entry.Method)
	case x.isDir[local] && mode.Type() == fs.ModeSymlink:
		return writtenThrough(local)
	case x.isDir[local]:
		return refuse("%q is both a file and a folder", local)
	}
	if err := x.addFolder(path.Dir(local)); err != nil {
		return err
	}
	// Of two entries with one name the later wins, as with unzip.
	x.isDir[local] = false
	delete(x.targets, local)
	if entry.Mode().Type() == fs.ModeSymlink {
		return cmp.Or(x.budget.spend(0), x.addLink(local, entry))
	}
	x.files = append(x.files, file{path: local, entry: entry})
	// The zip reader fails when an entry is longer than it declares.
	return x.budget.spend(entry.UncompressedSize64)
}

func writtenThrough(link string) error {
	return refuse("%q is both a link and a folder; nothing is written through a link", link)
}

func (x *index) addFolder(local string) error {
	if _, isLink := x.targets[local]; isLink {
		return writtenThrough(local)
	}
	if isDir, seen := x.isDir[local]; seen {
		if !isDir {
			return refuse("%q is both a file and a folder", local)
		}
		return nil
	}
	if err := x.addFolder(path.Dir(local)); err != nil {
		return err
	}
	x.isDir[local] = true
	x.folders = append(x.folders, local)
	return x.budget.spend(0)
}

// wrapper returns the folder that holds every file, if there is one.
func (x *index) wrapper() string {
	wrapper := ""
	for _, f := range x.files {
		top, _, nested := strings.Cut(f.path, "/")
		elsewhere := wrapper != "" && top != wrapper
		if !nested || elsewhere {
			return ""
		}
		wrapper = top
	}
	return wrapper
}

// modeOf keeps whether a file is executable. A zip without modes cannot say, so there every file is.
func modeOf(entry *zip.File) fs.FileMode {
	creator, perm := entry.CreatorVersion>>8, entry.Mode().Perm()
	hasModes := creator == creatorUnix || creator == creatorMacOS
	if hasModes && perm != 0 && perm&0o111 == 0 {
		return modePlain
	}
	return ModeExecutable
}

// meteredReader ends the reading of a list of entries that is too long.
type meteredReader struct {
	r        io.ReaderAt
	metering bool
	cost     int
}

func (m *meteredReader) ReadAt(p []byte, offset int64) (int, error) {
	n, err := m.r.ReadAt(p, offset)
	if m.metering {
		if m.cost += n + entryCost*strings.Count(string(p[:n]), "PK\x01\x02"); m.cost > maxIndexBytes {
			return 0, errors.New("list too long")
		}
	}
	return n, err
}
