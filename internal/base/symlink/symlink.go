// Package symlink follows the symbolic links of a tree that need not be on a disk, such as a zip.
package symlink

import (
	"errors"
	"path"
	"strings"
)

// maxHops is Linux's own limit.
const maxHops = 40

// Why a path cannot be followed.
var (
	ErrOutside = errors.New("it leads outside the folder")
	ErrLoop    = errors.New("it leads through a loop of links")
)

// Resolve returns the path without links to which name leads, as the kernel would find it:
// ".." after a link leaves the link's target. targetOf says whether a path is a link, and to what.
// The result need not exist.
func Resolve(name string, targetOf func(string) (string, bool)) (string, error) {
	resolved, hops := ".", 0
	for rest := name; rest != ""; {
		var part string
		part, rest, _ = strings.Cut(rest, "/")
		if part == ".." && resolved == "." {
			return "", ErrOutside
		}
		next := path.Join(resolved, part)
		target, isLink := targetOf(next)
		switch {
		case !isLink:
			resolved = next
		case path.IsAbs(target):
			return "", ErrOutside
		case hops == maxHops:
			return "", ErrLoop
		default:
			rest, hops = target+"/"+rest, hops+1
		}
	}
	return resolved, nil
}

// Target returns what the link name must hold to lead to resolved. It climbs first and then only
// descends, so it stays in the tree whatever the names on its way down turn out to be.
func Target(name, resolved string) string {
	up := ""
	for folder := path.Dir(name); folder != "."; folder = path.Dir(folder) {
		if below, ok := strings.CutPrefix(resolved+"/", folder+"/"); ok {
			return path.Clean(up + below)
		}
		up += "../"
	}
	return path.Clean(up + resolved)
}
