package storage

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"io/fs"
	"regexp"
	"strings"
)

// The layout of the bucket. Whatever is outside ownFolder is not Lodge's.
const (
	ownFolder     = "lodge/"
	archiveFolder = ownFolder + "archives/v1/"
	usageFolder   = ownFolder + "usage/v1/"
	// markFolder has an object for each archive that replicas have served. Its time is that of the last download.
	markFolder = ownFolder + "downloads/v1/"

	// fissionMount starts the ids of Fission's volume, which are paths in its container.
	fissionMount = "/fission/"
	// maxKeyBytes is what every file system takes as a name. A tenant can name any id, and a longer one would be storage's failure.
	maxKeyBytes = 255
)

// An id is lodge_<tenant>_<128 random bits>, or lodge_<128 random bits> for the
// operator's. So the name of a file is all that there is to know about it.
const idPattern = `lodge_(?:([a-z0-9-]{1,63})_)?[0-9a-f]{32}`

var (
	ownID     = regexp.MustCompile(`^` + idPattern + `$`)
	anyOwnID  = regexp.MustCompile(idPattern)
	fissionID = regexp.MustCompile(`^([\w.-]+/)*[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)
)

// operator is the owner of archives that are no tenant's.
const operator = ""

func newID(owner string) string { return idFor(owner, rand.Text()) }

// idFor returns the same id for the same secret.
func idFor(owner, secret string) string {
	digest := sha256.Sum256([]byte("archive id:" + secret))
	if owner != operator {
		owner += "_"
	}
	return "lodge_" + owner + hex.EncodeToString(digest[:16])
}

// idPrefix starts the ids of a tenant's archives, and no others.
func idPrefix(tenant string) string { return "lodge_" + tenant + "_" }

func ownerOf(id string) string {
	if match := ownID.FindStringSubmatch(id); match != nil {
		return match[1]
	}
	return operator
}

// visibleTo reports whether an archive is a tenant's own, or the operator's.
func visibleTo(tenant, id string) bool {
	owner := ownerOf(id)
	return owner == operator || owner == tenant
}

// keyOf returns where an archive is. Only ids that Lodge or Fission could have made have a place.
func keyOf(id string) (key string, ok bool) {
	if ownID.MatchString(id) {
		return archiveFolder + id, true
	}
	key = strings.TrimPrefix(id, fissionMount)
	return key, isFissionKey(key)
}

func isFissionID(id string) bool { return isFissionKey(strings.TrimPrefix(id, fissionMount)) }

func isFissionKey(key string) bool {
	return len(key) <= maxKeyBytes && fissionID.MatchString(key) && fs.ValidPath(key) && !strings.HasPrefix(key, ownFolder)
}
