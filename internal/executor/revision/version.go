package revision

// As returns the revision as that of a version. Its pods are told the version, so it is part of their id.
func (r *Revision) As(version string) *Revision {
	named := *r
	named.Version, named.ID = version, digest([]string{r.ID, version})[:len(r.ID)]
	return &named
}
