// Command lodge-fetcher is Lodge's container in function and build pods.
package main

import (
	"os"

	"lodge.dev/lodge/internal/fetcher"
)

func main() {
	os.Exit(fetcher.Main(os.Args[1:]))
}
