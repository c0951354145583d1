// Package version tells which build of Lodge is running.
package version

import "runtime/debug"

// Set by the linker, and never written afterwards.
var version, commit, date string //nolint:gochecknoglobals // -ldflags -X can set nothing else

// Info identifies a build.
type Info struct {
	Version string
	Commit  string
	Date    string
}

// Get returns the running build, falling back on the module's version.
func Get() Info {
	info := Info{Version: version, Commit: commit, Date: date}
	if info.Version == "" {
		info.Version = "dev"
		if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" && build.Main.Version != "(devel)" {
			info.Version = build.Main.Version
		}
	}
	return info
}
