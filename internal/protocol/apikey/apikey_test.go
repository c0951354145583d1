package apikey

import (
	"strings"
	"testing"
)

func TestKeysDifferAndHashAsSha256sumDoes(t *testing.T) {
	key, hash := New()
	if other, _ := New(); key == other || !strings.HasPrefix(key, Prefix) || hash != Hash(key) {
		t.Errorf("New() = %q, %q, and then %q", key, hash, other)
	}
	if got := Hash("abc"); got != "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad" {
		t.Errorf("Hash(abc) = %s", got)
	}
}
