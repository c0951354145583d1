// Package download gets a function's code back as it was deployed.
//
// A Package can name any URL. None is ever fetched: only the id in it is used, to ask storage for an archive of the tenant's own.
package download

import (
	"archive/zip"
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"net/http"
	"net/url"
	"strings"
	"unicode/utf8"

	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/code"
	"lodge.dev/lodge/internal/client/bundle"
	"lodge.dev/lodge/internal/client/cluster"
	"lodge.dev/lodge/internal/client/gateway"
	"lodge.dev/lodge/internal/model/runtimes"
	"lodge.dev/lodge/internal/protocol/manage"
	"lodge.dev/lodge/internal/protocol/ticket"
)

// Downloader reads code from one cluster.
type Downloader struct {
	Cluster *cluster.Cluster
	Gateway gateway.Location
}

func missing(format string, args ...any) error {
	return manage.Errorf(http.StatusNotFound, manage.ReasonNotFound, format, args...)
}

// IsZip tells a zip by its first bytes.
func IsZip(head []byte) bool {
	return bytes.HasPrefix(head, []byte("PK\x03\x04")) || bytes.HasPrefix(head, []byte("PK\x05\x06"))
}

// Code returns a zip or one file, named after the function. For one that is built, it is the source.
func (d Downloader) Code(ctx context.Context, key client.ObjectKey) (manage.File, error) {
	var (
		fn  fissionv1.Function
		pkg fissionv1.Package
	)
	if err := d.Cluster.Get(ctx, key, &fn); client.IgnoreNotFound(err) != nil {
		return manage.File{}, err
	} else if err != nil {
		return manage.File{}, missing("there is no function %q", key.Name)
	}
	if fn.Spec.Executor() == fissionv1.ExecutorContainer {
		return manage.File{}, missing("function %q runs a container image, not code", key.Name)
	}
	if name := fn.Spec.Package.PackageRef.Name; name != "" {
		if err := d.Cluster.Get(ctx, client.ObjectKey{Namespace: key.Namespace, Name: name}, &pkg); client.IgnoreNotFound(err) != nil {
			return manage.File{}, err
		}
	}
	archive := pkg.Spec.Source
	if code.Digest(archive) == "" {
		archive = pkg.Spec.Deployment
	}
	language, err := d.Language(ctx, &fn)
	if err != nil {
		return manage.File{}, err
	}
	body, err := d.open(ctx, key, archive)
	if err != nil {
		return manage.File{}, err
	}
	content := bufio.NewReader(&checked{Reader: body, want: archive, sum: sha256.New()})
	head, err := content.Peek(4)
	if err != nil && !errors.Is(err, io.EOF) {
		return manage.File{}, errors.Join(err, body.Close())
	}
	_, extension, _ := strings.Cut(bundle.UsualName(language), ".")
	if IsZip(head) {
		extension = "zip"
	}
	return manage.File{Name: strings.TrimSuffix(key.Name+"."+extension, "."), Body: struct {
		io.Reader
		io.Closer
	}{content, body}}, nil
}

func (d Downloader) open(ctx context.Context, key client.ObjectKey, archive fissionv1.Archive) (io.ReadCloser, error) {
	id, stored := ticket.ArchiveID(archive.URL, archive.URL)
	switch {
	case len(archive.Literal) > 0:
		return io.NopCloser(bytes.NewReader(archive.Literal)), nil
	case archive.URL == "":
		return nil, missing("function %q has no code", key.Name)
	case !stored || strings.Contains(id, "/") || strings.HasPrefix(id, "."):
		return nil, missing("the code of function %q was not uploaded by this tenant, but is named by its URL", key.Name)
	}
	tenant, err := d.Cluster.Tenant(ctx, key.Namespace)
	if err != nil {
		return nil, err
	}
	g, err := gateway.New(d.Cluster, tenant, d.Gateway)
	if err != nil {
		return nil, err
	}
	resp, err := g.Do(ctx, http.MethodGet, "/archives/"+url.PathEscape(id), nil, nil, nil)
	if err != nil {
		return nil, err
	}
	return resp.Body, nil
}

// checked ends with an error, and not with io.EOF, unless it has read the bytes that the archive's checksum stands for.
type checked struct {
	io.Reader
	want fissionv1.Archive
	sum  hash.Hash
}

func (c *checked) Read(buffer []byte) (int, error) {
	n, err := c.Reader.Read(buffer)
	c.sum.Write(buffer[:n])
	ended := errors.Is(err, io.EOF) && c.want.Checksum.Sum != ""
	if ended && hex.EncodeToString(c.sum.Sum(nil)) != code.Digest(c.want) {
		return n, fmt.Errorf("%s: storage has other bytes than were deployed", lodgev1.ReasonChecksumMismatch)
	}
	return n, err
}

// Language returns that of a function's Environment, or "" if it is none that Lodge knows.
func (d Downloader) Language(ctx context.Context, fn *fissionv1.Function) (string, error) {
	var env fissionv1.Environment
	name := fn.Spec.Environment.Name
	if name == "" {
		return "", nil
	}
	if err := d.Cluster.Get(ctx, client.ObjectKey{Namespace: fn.Namespace, Name: name}, &env); client.IgnoreNotFound(err) != nil {
		return "", err
	}
	// The builder comes before the runtime, since Go runs on another language's.
	byBuilder, _, _ := runtimes.OfImage(env.Spec.Builder.Image)
	byImage, _, _ := runtimes.OfImage(env.Spec.Runtime.Image)
	byName, _ := runtimes.Named(name)
	return cmp.Or(env.Annotations[lodgev1.AnnotationRuntime], byBuilder.Name, byImage.Name, byName.Name), nil
}

// Source returns the text of a function that is one file, also if that lies alone in a zip.
func (d Downloader) Source(ctx context.Context, key client.ObjectKey) (manage.Source, error) {
	file, err := d.Code(ctx, key)
	if err != nil {
		return manage.Source{}, err
	}
	defer file.Body.Close()
	refuse := func(why string, args ...any) (manage.Source, error) {
		return manage.Source{}, missing("function %q is not one file of text: %s; download its code instead", key.Name, fmt.Sprintf(why, args...))
	}
	data, err := io.ReadAll(io.LimitReader(file.Body, manage.MaxSourceBytes+1))
	if err != nil {
		return manage.Source{}, err
	}
	if len(data) <= manage.MaxSourceBytes && IsZip(data) {
		archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
		if err != nil || len(archive.File) != 1 || strings.Contains(archive.File[0].Name, "/") {
			return refuse("it is a folder")
		}
		if file.Name, data, err = unpack(archive.File[0]); err != nil {
			return refuse("its zip is damaged")
		}
	}
	switch {
	case len(data) > manage.MaxSourceBytes:
		return refuse("it has more than %d MiB", manage.MaxSourceBytes>>20)
	case !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0:
		return refuse("it is binary")
	}
	return manage.Source{Filename: file.Name, Text: string(data)}, nil
}

func unpack(file *zip.File) (name string, data []byte, err error) {
	content, err := file.Open()
	if err != nil {
		return "", nil, err
	}
	defer content.Close()
	data, err = io.ReadAll(io.LimitReader(content, manage.MaxSourceBytes+1))
	return file.Name, data, err
}
