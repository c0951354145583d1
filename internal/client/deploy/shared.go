package deploy

import (
	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/internal/client/bundle"
)

// Shared lets deploys from one file system to one tenant, one after another, pack and upload the same code once.
type Shared struct {
	packed bundle.Cache
	// stored has the archives that are in storage, by their digests.
	stored map[string]fissionv1.Archive
}

// packShared reports what it has packed, unless an earlier deploy has.
func (d *deployment) packShared(source *bundle.Source) (bundle.Code, error) {
	var cache *bundle.Cache
	if d.Shared != nil {
		cache = &d.Shared.packed
	}
	packed, again, err := cache.Pack(source, d.build)
	if err == nil && !again {
		for _, warning := range packed.Warnings {
			d.report(Warning{warning})
		}
		d.report(Packed{Files: packed.Files, Bytes: int64(len(packed.Data))})
	}
	return packed, err
}

// shareArchive takes the archive that an earlier deploy has stored, or leaves this one's for a later deploy.
func (d *deployment) shareArchive() {
	switch s := d.Shared; {
	case s == nil:
	case d.needsUpload():
		d.archive = s.stored[d.digest]
	case s.stored == nil:
		s.stored = map[string]fissionv1.Archive{d.digest: d.archive}
	default:
		s.stored[d.digest] = d.archive
	}
}
