// Package ticket lets a tenant's pod use storage without holding a key: the
// executor signs what the pod may do, and storage checks the signature.
//
// A ticket travels as a bearer token.
package ticket

import (
	"crypto/hmac"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"strconv"
	"strings"
	"time"

	"lodge.dev/lodge/internal/protocol/mesh"
)

// prefix gives the format's version, and tells a ticket from a Kubernetes token.
const prefix = "lodge1"

// The reasons to refuse a ticket.
var (
	ErrInvalid = errors.New("the ticket is not valid for this request")
	ErrExpired = errors.New("the ticket has expired")
)

// Download returns a ticket with which a tenant's pod can read one archive.
func Download(key mesh.Key, namespace, id string, expiry time.Time) string {
	return sign(key, "download", namespace, strconv.FormatInt(expiry.Unix(), 10), "", id)
}

// Upload returns a ticket with which a pod can store one archive for a tenant.
// Using it again replaces that archive, so an upload can be retried.
func Upload(key mesh.Key, namespace string, expiry time.Time) string {
	return sign(key, "upload", namespace, strconv.FormatInt(expiry.Unix(), 10), rand.Text(), "")
}

// Is reports whether a credential has the form of a ticket.
func Is(credential string) bool {
	return strings.HasPrefix(credential, prefix+".")
}

// CheckDownload returns the tenant for which a ticket reads the archive id.
func CheckDownload(key mesh.Key, ticket, id string, now time.Time) (namespace string, err error) {
	return check(key, ticket, "download", id, now)
}

// CheckUpload returns the tenant for which a ticket stores an archive.
func CheckUpload(key mesh.Key, ticket string, now time.Time) (namespace string, err error) {
	return check(key, ticket, "upload", "", now)
}

// sign joins its parts with dots, which a namespace's name cannot contain.
func sign(key mesh.Key, verb, namespace, expiry, nonce, id string) string {
	mac := key.Derive("ticket", verb, namespace, expiry, nonce, id)
	return strings.Join([]string{prefix, namespace, expiry, nonce, base64.RawURLEncoding.EncodeToString(mac)}, ".")
}

func check(key mesh.Key, ticket, verb, id string, now time.Time) (string, error) {
	parts := strings.SplitN(ticket, ".", 5)
	if len(parts) != 5 {
		return "", ErrInvalid
	}
	namespace, expiry, nonce := parts[1], parts[2], parts[3]
	if namespace == "" || !hmac.Equal([]byte(ticket), []byte(sign(key, verb, namespace, expiry, nonce, id))) {
		return "", ErrInvalid
	}
	if seconds, err := strconv.ParseInt(expiry, 10, 64); err != nil || now.Unix() > seconds {
		return "", ErrExpired
	}
	return namespace, nil
}
