// Package apikey makes the keys that open a route, and the hashes by which routers know them.
//
// A key is random and long, so a plain hash is as good as a slow one.
package apikey

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
)

// Prefix starts every key, so that people and secret scanners can tell what they have found.
const Prefix = "lodge_"

// New returns a key of at least 128 random bits, and its hash for an HTTPTrigger's apiKeys.
func New() (key, sha256hex string) {
	key = Prefix + rand.Text()
	return key, Hash(key)
}

// Hash returns a key's SHA-256 in lower-case hexadecimal.
func Hash(key string) string {
	sum := sha256.Sum256([]byte(key))
	return hex.EncodeToString(sum[:])
}
