package fetcherapi

// MaxObjectBytes bounds the keys and values of an order's [Objects].
const MaxObjectBytes = 1 << 20

// Objects has the data of an order's Secrets and ConfigMaps, in their order, for a pod that has no token to read them with.
type Objects struct {
	Secrets    []map[string][]byte `json:"secrets,omitempty"`
	ConfigMaps []map[string][]byte `json:"configMaps,omitempty"`
}
