// Package runtimes holds Lodge's node, python and binary runtimes, which follow
// the handler conventions of Fission's stock images.
//
// Each serves on port 8888, loads one function when it is asked to specialize,
// and answers a failed load with its cause. Outside a container, LODGE_ROOT is
// the folder that stands for /, and LODGE_PORTS ("8888=41231") moves the port
// to another on 127.0.0.1.
package runtimes

import (
	"embed"
	"io/fs"
)

//go:embed node/*.js node/build python/*.py python/build binary/build go/build
var files embed.FS

// Files returns the node and python runtimes, which start from node/server.js
// and python/server.py and need the files beside them, and each language's
// build script, <language>/build. The binary runtime is a Go package.
func Files() fs.FS { return files }
