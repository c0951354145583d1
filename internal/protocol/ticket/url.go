package ticket

import (
	"net/url"
	"strings"
)

// ArchivePath is where storage serves Fission's archive API.
const ArchivePath = "/v1/archive"

// UploadURL returns the address that takes an upload, in the body of a POST.
func UploadURL(storageURL string) string {
	return strings.TrimSuffix(storageURL, "/") + ArchivePath
}

// ArchiveURL returns the address of an archive, as a Package records it.
func ArchiveURL(storageURL, id string) string {
	return UploadURL(storageURL) + "?id=" + url.QueryEscape(id)
}

// ArchiveID returns the id in an address of Lodge's storage, which Fission's CLI
// writes with the host storagesvc.<namespace>. Anyone can own a host of such a
// name, so send a ticket only to [ArchiveURL], never to the address given here.
func ArchiveID(address, storageURL string) (id string, ok bool) {
	u, err := url.Parse(address)
	if err != nil || u.Path != ArchivePath {
		return "", false
	}
	host := strings.ToLower(u.Host)
	storage, err := url.Parse(storageURL)
	configured := err == nil && host != "" && host == strings.ToLower(storage.Host)
	ours := configured || strings.HasPrefix(host, "storagesvc.")
	if id = u.Query().Get("id"); !ours || id == "" {
		return "", false
	}
	return id, true
}
