// Command binary-env is the runtime for programs in any language.
package main

import (
	"os"

	"lodge.dev/lodge/runtimes/binary"
)

func main() { os.Exit(binary.Main()) }
