package v1

// AnnotationUpload on a Package holds the hexadecimal SHA-256 of a random token.
// Whoever shows that token to the gateway may upload an archive for the tenant.
const AnnotationUpload = "lodge.dev/upload"

// Reasons in the errors of Lodge's storage.
const (
	// ReasonStorageDenied: the caller's ticket, token or address does not allow the request.
	ReasonStorageDenied = "StorageDenied"
	// ReasonStorageBadRequest: the request lacks a part, or a part is malformed.
	ReasonStorageBadRequest = "StorageBadRequest"
	// ReasonStorageFull: the volume or the database has no room.
	ReasonStorageFull = "StorageFull"
	// ReasonStorageFailed: the volume, the bucket or the API server failed. Trying again may help.
	ReasonStorageFailed = "StorageFailed"
	// ReasonDatabaseOff: the install has no database, and so no asynchronous calls, topics or log history.
	ReasonDatabaseOff = "DatabaseOff"
	// ReasonDatabaseAway: the database does not answer. Trying again may help.
	ReasonDatabaseAway = "DatabaseAway"
	// ReasonDatabaseTooNew: a later release of Lodge has changed the database's schema.
	ReasonDatabaseTooNew = "DatabaseTooNew"
	// ReasonCallNotFound: the tenant has no asynchronous call with this id, or it is no longer kept.
	ReasonCallNotFound = "CallNotFound"
	// ReasonWrongCallState: the call has ended and cannot be cancelled, or is not dead and cannot be redriven.
	ReasonWrongCallState = "WrongCallState"
	// ReasonArchiveNotFound: no archive has this id, or it is another tenant's.
	ReasonArchiveNotFound = "ArchiveNotFound"
	// ReasonUploadTooLarge: the archive is larger than storage accepts.
	ReasonUploadTooLarge = "UploadTooLarge"
	// ReasonUploadBroken: the upload stalled or ended early, and nothing of it was kept.
	ReasonUploadBroken = "UploadBroken"
)
