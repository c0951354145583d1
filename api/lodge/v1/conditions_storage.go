package v1

// AnnotationUpload on a Package holds the hexadecimal SHA-256 of a random token.
// Whoever shows that token to the gateway may upload an archive for the tenant.
const AnnotationUpload = "lodge.dev/upload"
