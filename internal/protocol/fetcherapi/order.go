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
	// Secrets and ConfigMaps are names in the pod's own namespace.
	Secrets    []string `json:"secrets,omitempty"`
	ConfigMaps []string `json:"configMaps,omitempty"`
	// Timeout bounds the whole load.
	Timeout time.Duration `json:"timeout"`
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
