package storage

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"math"
	"mime/multipart"
	"net/http"
	"strconv"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/protocol/ticket"
	"lodge.dev/lodge/internal/storage/service"
	"lodge.dev/lodge/internal/storage/space"
)

const (
	// Fission's form of an upload.
	formField      = "uploadfile"
	headerFileSize = "X-File-Size"
	maxFormFields  = 16

	// stallTimeout ends an upload or a download that makes no progress.
	stallTimeout = time.Minute
)

// receipt answers an upload. Fission's CLI reads only the id.
type receipt struct {
	ID     string `json:"id"`
	URL    string `json:"url"`
	SHA256 string `json:"sha256"`
	Size   int64  `json:"size"`
}

// upload stores an archive for the operator, or for the tenant of a ticket.
func (s *server) upload(w http.ResponseWriter, r *http.Request) error {
	token := credential(r)
	if !ticket.Is(token) {
		if err := s.requireOperator(r); err != nil {
			return err
		}
		return s.receive(w, r, newID(operator))
	}
	tenant, err := ticket.CheckUpload(s.key, token, time.Now())
	if err != nil {
		return denied(http.StatusForbidden, "%v", err)
	}
	return s.receive(w, r, idFor(tenant, token))
}

// uploadForPackage stores an archive that a user has sent through the gateway.
func (s *server) uploadForPackage(w http.ResponseWriter, r *http.Request) error {
	name := client.ObjectKey{Namespace: r.PathValue("namespace"), Name: r.PathValue("name")}
	if err := s.requireProof(r, name); err != nil {
		return err
	}
	return s.receive(w, r, newID(name.Namespace))
}

// receive streams a request into the bucket.
func (s *server) receive(w http.ResponseWriter, r *http.Request, id string) error {
	limit := int64(math.MaxInt64)
	if owner := ownerOf(id); owner != operator {
		tenant, p := s.active(owner)
		if p != nil {
			return p
		}
		limit = tenant.Plan.StoredBytes
	}
	return s.keep(w, r, id, limit)
}

// keep is [server.receive] for an owner that may hold limit bytes in all.
func (s *server) keep(w http.ResponseWriter, r *http.Request, id string, limit int64) error {
	key, ok := keyOf(id)
	if !ok {
		return service.BadRequest("%.200q is no archive's id", id)
	}
	if _, err := s.catchUp(r.Context(), ownerOf(id)); err != nil {
		return err
	}
	room, err := s.inventory.begin(r.Context(), id, limit)
	if err != nil {
		return err
	}
	stored := false
	defer func() { room.end(stored) }()

	in := &intake{room: room, maxBytes: s.MaxArchiveBytes, leavesRoom: s.leavesRoom}
	if err := in.open(w, r); err != nil {
		return err
	}
	if need := max(in.declared, 1); !room.fits(need) && !s.reclaim(r.Context(), room, need, s.archivesUsedIn) {
		return in.overPlan()
	}
	if !s.leavesRoom(max(in.declared, 0)) {
		return crowded()
	}
	digest := sha256.New()
	if err := s.bucket.Put(r.Context(), key, io.TeeReader(in, digest)); err != nil {
		if in.refusal != nil {
			return in.refusal
		}
		return fmt.Errorf("store archive: %w", err)
	}
	if err := s.confirm(r.Context(), in); err != nil {
		return err
	}
	stored = !isFissionID(id) // the inventory has only Lodge's own
	return service.WriteJSON(w, receipt{ID: id, URL: ticket.ArchiveURL(s.URL, id), SHA256: hex.EncodeToString(digest.Sum(nil)), Size: in.size})
}

// leavesRoom reports whether so many more bytes of archives leave a volume room for usage records and queued calls.
func (s *server) leavesRoom(bytes int64) bool {
	if !s.bucket.IsVolume() {
		return true
	}
	volume, err := space.Of(s.bucket.Folder())
	return err != nil || volume.TakesArchive(bytes)
}

func crowded() error {
	return problem.New(http.StatusInsufficientStorage, lodgev1.ReasonStorageFull, "storage's volume is too full for the archive; the rest is kept for usage records and queued calls")
}

// intake reads an archive from a request. It ends with io.EOF only if the archive
// is whole and within every limit, so nothing else is ever stored.
type intake struct {
	room       *claim
	maxBytes   int64
	leavesRoom func(bytes int64) bool

	body io.Reader
	// declared is -1 if the caller did not say.
	declared int64
	size     int64
	refusal  error
}

// open finds the archive, which is the body or a field of a form, and refuses at once what is declared too large.
func (in *intake) open(w http.ResponseWriter, r *http.Request) error {
	const formOverhead = 1 << 20
	r.Body = http.MaxBytesReader(w, patientBody{r.Body, http.NewResponseController(w)}, in.maxBytes+formOverhead)
	in.body, in.declared = r.Body, r.ContentLength

	if form, err := r.MultipartReader(); err == nil {
		if in.declared, err = strconv.ParseInt(r.Header.Get(headerFileSize), 10, 64); err != nil || in.declared < 0 {
			return service.BadRequest("header %s must give the size of the file", headerFileSize)
		}
		if in.body = findFile(form); in.body == nil {
			return service.BadRequest("the form has no field %q", formField)
		}
	} else if !errors.Is(err, http.ErrNotMultipart) {
		return service.BadRequest("read form: %v", err)
	}

	if in.declared > in.maxBytes {
		return in.tooLarge()
	}
	return nil
}

func findFile(form *multipart.Reader) io.Reader {
	for range maxFormFields {
		part, err := form.NextPart()
		if err != nil {
			break
		}
		if part.FormName() == formField {
			return part
		}
	}
	return nil
}

func (in *intake) Read(p []byte) (int, error) {
	if in.refusal != nil {
		return 0, in.refusal
	}
	n, err := in.body.Read(p)
	in.size += int64(n)
	ended := errors.Is(err, io.EOF)
	switch {
	case in.size > in.maxBytes:
		in.refusal = in.tooLarge()
	case n > 0 && !in.room.grow(int64(n)):
		in.refusal = in.overPlan()
	case !in.leavesRoom(0):
		in.refusal = crowded()
	case err != nil && !ended:
		in.refusal = problem.New(http.StatusBadRequest, lodgev1.ReasonUploadBroken, "the upload broke off after %d bytes: %v", in.size, err)
	case ended && in.declared >= 0 && in.size != in.declared:
		in.refusal = problem.New(http.StatusBadRequest, lodgev1.ReasonUploadBroken, "the upload has %d bytes, not the %d declared", in.size, in.declared)
	case ended && in.size == 0:
		in.refusal = service.BadRequest("the archive is empty")
	default:
		return n, err
	}
	return 0, in.refusal
}

func (in *intake) tooLarge() error {
	p := problem.New(http.StatusRequestEntityTooLarge, lodgev1.ReasonUploadTooLarge,
		"the archive is larger than the %d bytes that storage's --max-archive-bytes allows", in.maxBytes)
	p.Limit = "max-archive-bytes"
	return p
}

func (in *intake) overPlan() error {
	p := membership.OverLimit("storedBytes", in.room.limit)
	p.Detail += "; archives that no Package uses count until they are pruned"
	p.RetryAfter = 0
	return p
}

// patientBody allows a body any time in all, but only stallTimeout for each read.
type patientBody struct {
	io.ReadCloser
	connection *http.ResponseController
}

func (b patientBody) Read(p []byte) (int, error) {
	_ = b.connection.SetReadDeadline(time.Now().Add(stallTimeout)) // every real connection supports it
	n, err := b.ReadCloser.Read(p)
	if err == nil || errors.Is(err, io.EOF) {
		// A slow bucket is not the caller's stall.
		_ = b.connection.SetReadDeadline(time.Time{})
	}
	return n, err
}
