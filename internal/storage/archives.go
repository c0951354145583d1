package storage

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/protocol/headers"
	"lodge.dev/lodge/internal/protocol/ticket"
	"lodge.dev/lodge/internal/storage/bucket"
	"lodge.dev/lodge/internal/storage/service"
)

func notFound(id string) error {
	return problem.New(http.StatusNotFound, lodgev1.ReasonArchiveNotFound, "storage has no archive %.200q", id)
}

// download answers GET and HEAD.
func (s *server) download(w http.ResponseWriter, r *http.Request) error {
	id := r.URL.Query().Get("id")
	if err := s.mayRead(r, id); err != nil {
		return err
	}
	return s.sendArchive(w, r, id)
}

// downloadOwn answers a tenant whom a router has admitted. The operator's archives may hold anyone's code, so it gets none of those.
func (s *server) downloadOwn(w http.ResponseWriter, r *http.Request) error {
	id := r.PathValue("id")
	if ownerOf(id) != r.PathValue("namespace") {
		return notFound(id)
	}
	return s.sendArchive(w, r, id)
}

func (s *server) sendArchive(w http.ResponseWriter, r *http.Request, id string) error {
	key, ok := keyOf(id)
	if !ok {
		return notFound(id)
	}
	s.inventory.touch(id)
	archive, err := s.bucket.Get(r.Context(), key)
	if bucket.IsNotFound(err) {
		return notFound(id)
	} else if err != nil {
		return fmt.Errorf("open archive: %w", err)
	}
	defer archive.Close()
	var marking sync.WaitGroup
	marking.Go(func() { s.markDownload(r.Context(), id) })
	defer marking.Wait()

	// Told "s3", Fission's CLI would record the bucket's own URL, for which pods have no credentials.
	w.Header().Set(headers.StorageType, "local")
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Content-Length", strconv.FormatInt(archive.Size(), 10))
	if r.Method == http.MethodHead {
		return nil
	}
	// After a failure the caller sees fewer bytes than Content-Length.
	if _, err := io.Copy(patientWriter{w}, archive); err != nil && r.Context().Err() == nil {
		s.Log.WarnContext(r.Context(), "download broke off", "owner", ownerOf(id), "error", err)
	}
	return nil
}

func (s *server) mayRead(r *http.Request, id string) error {
	token := credential(r)
	if !ticket.Is(token) {
		return s.requireOperator(r)
	}
	tenant, err := ticket.CheckDownload(s.key, token, id, time.Now())
	if err != nil {
		return denied(http.StatusForbidden, "%v", err)
	}
	// A tenant gets a ticket for any id that it writes into a Package.
	if !visibleTo(tenant, id) {
		return notFound(id)
	}
	return nil
}

// patientWriter allows each write stallTimeout.
type patientWriter struct{ w http.ResponseWriter }

func (p patientWriter) Write(data []byte) (int, error) {
	_ = http.NewResponseController(p.w).SetWriteDeadline(time.Now().Add(stallTimeout)) // every real connection supports it
	return p.w.Write(data)
}

func (s *server) delete(_ http.ResponseWriter, r *http.Request) error {
	if err := s.requireOperator(r); err != nil {
		return err
	}
	id := r.URL.Query().Get("id")
	if id == "" {
		return service.BadRequest("parameter id is missing")
	}
	return s.remove(r.Context(), id)
}

func (s *server) remove(ctx context.Context, id string) error {
	key, ok := keyOf(id)
	if !ok {
		return notFound(id)
	}
	err := s.bucket.Delete(ctx, key)
	if err != nil && !bucket.IsNotFound(err) {
		return fmt.Errorf("delete archive: %w", err)
	}
	s.inventory.remove(id)
	if err != nil {
		return notFound(id)
	}
	return nil
}

func (s *server) list(w http.ResponseWriter, r *http.Request) error {
	if err := s.requireOperator(r); err != nil {
		return err
	}
	ids, err := s.ids(r.Context())
	if err != nil {
		return fmt.Errorf("list archives: %w", err)
	}
	slices.Sort(ids)
	return service.WriteJSON(w, ids)
}

// ids returns Lodge's archives and Fission's, without reading through the usage records.
func (s *server) ids(ctx context.Context) ([]string, error) {
	ids := []string{}
	for top, err := range s.bucket.Children(ctx, "") {
		if err != nil {
			return nil, err
		}
		if !top.IsDir {
			ids = s.appendID(ids, top.Key)
			continue
		}
		folder := top.Key
		if folder == ownFolder {
			folder = archiveFolder
		}
		for object, err := range s.bucket.Below(ctx, folder) {
			if err != nil {
				return nil, err
			}
			ids = s.appendID(ids, object.Key)
		}
	}
	return ids, nil
}

func (s *server) appendID(ids []string, key string) []string {
	switch id, own := strings.CutPrefix(key, archiveFolder); {
	case own && ownID.MatchString(id):
		return append(ids, id)
	case !isFissionKey(key):
		return ids
	case s.bucket.IsVolume():
		return append(ids, fissionMount+key)
	default:
		return append(ids, key)
	}
}
