// Command binary-env is the runtime for functions that are shell scripts.
package main

import (
	"os"

	"lodge.dev/lodge/runtimes/binary"
)

func main() { os.Exit(binary.Main()) }
