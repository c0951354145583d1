package references

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/internal/base/problem"
)

// Folder returns where the files of one of fn's Secrets or ConfigMaps are, below /secrets or /configs.
func Folder(fn *fissionv1.Function, ref fissionv1.Reference) string {
	if ref.MountPath != "" {
		return path.Clean(ref.MountPath)
	}
	return path.Join(fn.Namespace, ref.Name)
}

// HasMountPath reports whether any of refs chooses its own folder.
func HasMountPath(refs []fissionv1.Reference) bool {
	return slices.ContainsFunc(refs, func(ref fissionv1.Reference) bool { return ref.MountPath != "" })
}

// Overlap reports whether two clean paths are the same, or one is inside the other.
func Overlap(a, b string) bool {
	return strings.HasPrefix(a+"/", b+"/") || strings.HasPrefix(b+"/", a+"/")
}

// checkFolders refuses a mountPath that leaves its root, or under which one object's keys could replace another's.
func checkFolders(fn *fissionv1.Function, field string, refs []fissionv1.Reference) *problem.Problem {
	for i, ref := range refs {
		if ref.MountPath == "" {
			continue
		}
		folder := Folder(fn, ref)
		if !filepath.IsLocal(folder) || folder == "." || strings.ContainsAny(folder, "\\:\x00") {
			return misconfigured("spec.%s: mountPath %q is not a relative path to a folder, such as db", field, ref.MountPath)
		}
		for j, other := range refs {
			if i != j && Overlap(folder, Folder(fn, other)) {
				return misconfigured("spec.%s: %q in folder %s and %q in folder %s overlap; give each a mountPath of its own",
					field, ref.Name, folder, other.Name, Folder(fn, other))
			}
		}
	}
	return nil
}
