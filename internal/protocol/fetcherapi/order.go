package fetcherapi

import (
	"encoding/json"
	"time"
)

// Order tells a fetcher to load a function. A fetcher accepts one in its life.
// A later order changes nothing, and is answered with the outcome of the first.
type Order struct {
	// PodUID is filled in by [Client.Load], so that an order is valid for one pod.
	PodUID     string     `json:"podUID"`
	Assignment Assignment `json:"assignment"`
	// Metadata is the Function's ObjectMeta, which v2 runtimes are given.
	Metadata    json.RawMessage `json:"metadata,omitempty"`
	EnvVersion  int             `json:"envVersion"`
	Entrypoint  string          `json:"entrypoint,omitempty"`
	KeepArchive bool            `json:"keepArchive,omitempty"`
	Code        Code            `json:"code"`
	// Secrets and ConfigMaps are names in the tenant's namespace.
	Secrets    []string `json:"secrets,omitempty"`
	ConfigMaps []string `json:"configMaps,omitempty"`
	// SecretFolders and ConfigMapFolders, if set, have the folder of each of those below its mount.
	SecretFolders    []string `json:"secretFolders,omitempty"`
	ConfigMapFolders []string `json:"configMapFolders,omitempty"`
	// Objects is set for a shared spare. On the wire it is in EncryptedObjects.
	Objects          *Objects `json:"-"`
	EncryptedObjects []byte   `json:"encryptedObjects,omitempty"`
	// Variables and Command need a native runtime. On the wire, the variables are in Encrypted.
	Variables Variables `json:"-"`
	Encrypted []byte    `json:"encrypted,omitempty"`
	Command   string    `json:"command,omitempty"`
	// Facts are Lodge's own variables. A function that has asked for none also runs without them.
	Facts map[string]string `json:"facts,omitempty"`
	// AppSlots, if set, replaces the assignment's Slots when the code turns out to be an app.
	AppSlots int `json:"appSlots,omitempty"`
	// Timeout bounds the whole load.
	Timeout time.Duration `json:"timeout"`
}

// NeedsNative reports whether the order has something that only Lodge's own runtimes take.
func (o Order) NeedsNative() bool { return len(o.Variables) > 0 || o.Command != "" }

// Extended reports whether the order needs something that a fetcher without a [Status.Key] would ignore.
func (o Order) Extended() bool {
	return o.NeedsNative() || o.Objects != nil || len(o.SecretFolders)+len(o.ConfigMapFolders) > 0
}

// Code is a file or a zip, inline or behind a URL.
type Code struct {
	Literal []byte `json:"literal,omitempty"`
	URL     string `json:"url,omitempty"`
	// SHA256 is verified when it is set.
	SHA256 string `json:"sha256,omitempty"`
	// Ticket is a bearer token for this one archive in Lodge's storage.
	Ticket string `json:"ticket,omitempty"`
}
