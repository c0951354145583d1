package account

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base32"
	"encoding/hex"
	"net/http"
	"regexp"
	"slices"

	"lodge.dev/lodge/internal/protocol/manage"
)

// Kind is what a secret is for, and how it begins, so that a scanner can find one that has leaked.
type Kind string

// The kinds of secret.
const (
	KindToken   Kind = "lodge_tok_"
	KindSession Kind = "lodge_ses_"
	KindLink    Kind = "lodge_lnk_"
)

const randomLength, stampLength = 26, 14

// secretShape is a kind, 130 random bits, and a stamp.
var secretShape = regexp.MustCompile(`^(lodge_(?:tok|ses|lnk)_)[A-Z2-7]{40}$`)

// KindOf returns "" for text that is not shaped like a secret.
func KindOf(secret string) Kind {
	if parts := secretShape.FindStringSubmatch(secret); parts != nil {
		return Kind(parts[1])
	}
	return ""
}

// Stamp is the key that marks a secret as storage's. With it a console turns made-up secrets away
// without asking. It is no credential: a secret counts only while storage has its hash.
type Stamp string

// NewSecret returns a secret that bears the stamp.
func (s Stamp) NewSecret(kind Kind) string { return s.on(string(kind) + rand.Text()) }

// SecretFrom is [Stamp.NewSecret] with 32 bytes that only their maker can know in place of chance.
func (s Stamp) SecretFrom(kind Kind, unguessable []byte) string {
	return s.on(string(kind) + base32.StdEncoding.EncodeToString(unguessable)[:randomLength])
}

// IsOn reports whether a secret bears the stamp.
func (s Stamp) IsOn(secret string) bool {
	return KindOf(secret) != "" && hmac.Equal([]byte(secret), []byte(s.on(secret[:len(secret)-stampLength])))
}

func (s Stamp) on(text string) string {
	mac := hmac.New(sha256.New, []byte(s))
	mac.Write([]byte(text))
	return text + base32.StdEncoding.EncodeToString(mac.Sum(nil))[:stampLength]
}

// MarkLength is how many hexadecimal digits of a restored token's hash are in [Marks].
const MarkLength = 16

// Marks tell the secrets that storage may know from made-up ones.
type Marks struct {
	Stamp Stamp `json:"stamp"`
	// Restored has, in order, the start of the hash of each token that came from a backup, and so bears another installation's stamp.
	Restored []string `json:"restored,omitempty"`
}

// Cover reports whether a secret is worth a question to storage.
func (m Marks) Cover(secret string) bool {
	if m.Stamp.IsOn(secret) {
		return true
	}
	hash := sha256.Sum256([]byte(secret))
	_, restored := slices.BinarySearch(m.Restored, hex.EncodeToString(hash[:])[:MarkLength])
	return restored
}

// Refusal is the answer to a secret of this kind that does not count, or no longer does.
func (k Kind) Refusal() *manage.Error {
	why := "this is not a token of Lodge's; one begins with " + string(KindToken) + " and has 50 characters"
	switch k {
	case KindToken:
		why = "the token is not valid; it may have been revoked"
	case KindSession:
		why = "the session has ended; sign in again"
	case KindLink:
		why = "the link is not valid, or has expired"
	}
	return manage.Errorf(http.StatusUnauthorized, manage.ReasonUnauthenticated, "%s", why)
}
