package cli

import (
	"os"
	"path"
	"path/filepath"
	"strings"

	"lodge.dev/lodge/internal/client/deploy"
)

// originDepth tells services/users/src/index.js from its neighbours, and says little about the user's machine.
const originDepth = 3

// originOf says where code lies in its checkout, or outside any in its nearest folders.
func originOf(code string) deploy.Origin {
	absolute, err := filepath.Abs(code)
	if err != nil {
		return deploy.Origin{}
	}
	// above[i] is the folder from which the last i+1 elements lead to the code.
	var (
		origin string
		above  []string
	)
	for at := absolute; len(above) < originDepth && at != filepath.Dir(at) && !isCheckout(at); at = filepath.Dir(at) {
		origin, above = path.Join(filepath.Base(at), origin), append(above, filepath.Dir(at))
	}
	return deploy.Origin{Path: origin, Beside: func(earlier string) bool {
		own, err := os.Stat(absolute)
		if err != nil || earlier == origin || !filepath.IsLocal(earlier) {
			return false
		}
		elements := strings.Split(earlier, "/")
		for _, folder := range above {
			for n := range elements {
				other, err := os.Stat(filepath.Join(folder, filepath.Join(elements[n:]...)))
				// A name alone says too little, unless it was at the top of its checkout.
				telling := n < len(elements)-1 || len(elements) == 1
				if err == nil && telling && !os.SameFile(own, other) {
					return true
				}
			}
		}
		return false
	}}
}

func isCheckout(folder string) bool {
	_, err := os.Lstat(filepath.Join(folder, ".git"))
	return err == nil
}
