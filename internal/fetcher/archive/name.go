package archive

import (
	"archive/zip"
	"encoding/binary"
	"hash/crc32"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/unicode/norm"
)

// unicodePathField is the extra field in which Info-ZIP, WinZip and 7-Zip repeat a name in UTF-8.
const unicodePathField = 0x7075

// nameOf returns an entry's name with forward slashes, in the composed UTF-8 that
// editors write; macOS stores "é" as two characters.
func nameOf(header *zip.FileHeader) string {
	if repeated, ok := unicodePath(header); ok {
		return spelled(repeated)
	}
	return spelled(header.Name)
}

func spelled(name string) string {
	if !utf8.ValidString(name) {
		// Many tools write UTF-8 without saying so, which is why the flag is not asked.
		name, _ = charmap.CodePage437.NewDecoder().String(name) // every byte has a character
	}
	return norm.NFC.String(strings.ReplaceAll(name, `\`, "/"))
}

func unicodePath(header *zip.FileHeader) (string, bool) {
	for extra := header.Extra; len(extra) >= 4; {
		tag, size := binary.LittleEndian.Uint16(extra), int(binary.LittleEndian.Uint16(extra[2:]))
		if size > len(extra)-4 {
			break
		}
		field := extra[4 : 4+size]
		// The checksum shows that no tool has renamed the entry since.
		if tag == unicodePathField && size > 5 && field[0] == 1 && utf8.Valid(field[5:]) &&
			binary.LittleEndian.Uint32(field[1:]) == crc32.ChecksumIEEE([]byte(header.Name)) {
			return string(field[5:]), true
		}
		extra = extra[4+size:]
	}
	return "", false
}

// localPath returns the clean path of a name, which is "." for the target folder itself.
func localPath(name string) (string, error) {
	parts := strings.Split(name, "/")
	switch {
	case len(name) > maxPathBytes || slices.ContainsFunc(parts, func(part string) bool { return len(part) > maxNameBytes }):
		return "", refuse("the path of entry %.80q… is too long: the limit is %d bytes, and %d for each name in it", name, maxPathBytes, maxNameBytes)
	case strings.HasPrefix(name, "/"), len(parts[0]) == 2 && parts[0][1] == ':', slices.Contains(parts, ".."):
		return "", refuse("entry %q leads outside the archive's folder", name)
	case strings.ContainsRune(name, 0):
		return "", refuse("entry %q has a NUL in its name", name)
	default:
		return path.Clean(name), nil
	}
}

// isLitter recognises what macOS adds to a zip, which a runtime could take for code.
func isLitter(name string) bool {
	base := path.Base(name)
	return slices.Contains(strings.Split(name, "/"), "__MACOSX") || base == ".DS_Store" || strings.HasPrefix(base, "._")
}
