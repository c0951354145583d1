package deploy

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/client/cluster"
	"lodge.dev/lodge/internal/client/gateway"
)

const undoTimeout = 10 * time.Second

var errDisplaced = refusef("other deploys of this function keep taking this one's turn")

// upload stores code that is too large for a Package.
//
// An annotation on the Package proves to storage that the user may write it, and gives
// no credential away. It has room for one deploy's proof, but storage looks at it only
// as an upload begins. So a deploy whose proof another has displaced just tries again.
func (d *deployment) upload(ctx context.Context) error {
	if !d.needsUpload() {
		return nil
	}
	// Its sender left the code out because the Package had it.
	if d.Parcel.Content == nil {
		return changedMeanwhile("package", d.Name)
	}
	g, err := gateway.New(d.Cluster, d.tenant, d.Gateway)
	if err != nil {
		return fmt.Errorf("upload: %w", err)
	}
	token := rand.Text()
	d.proof = digestOf([]byte(token))
	err = retry.OnError(contention(), func(err error) bool { return errors.Is(err, errDisplaced) }, func() error {
		if err := d.write(ctx, &d.pkg, d.fillProof); err != nil || !d.needsUpload() {
			return err
		}
		err := d.send(ctx, g, token)
		if err != nil && d.displaced(ctx, err) {
			return errDisplaced
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("upload: %w", err)
	}
	return nil
}

// fillProof makes the Package admit this deploy's upload, unless another deploy has stored the same code.
func (d *deployment) fillProof() error {
	if err := d.requireNoRival(&d.pkg); err != nil {
		return err
	}
	if d.reuseArchive(); !d.needsUpload() {
		return nil
	}
	if claim(&d.pkg.ObjectMeta) {
		d.pkg.Spec.Environment = d.reference(d.env.Name)
	}
	metav1.SetMetaDataAnnotation(&d.pkg.ObjectMeta, lodgev1.AnnotationUpload, d.proof)
	return nil
}

// send uploads once, and stops as soon as other code has arrived in the Package.
func (d *deployment) send(ctx context.Context, g *gateway.Client, token string) error {
	var watching sync.WaitGroup
	defer watching.Wait()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watching.Go(func() {
		_ = cluster.Await(ctx, func(ctx context.Context) error {
			var pkg fissionv1.Package
			if d.read(ctx, d.Name, &pkg) == nil && d.requireNoRival(&pkg) != nil {
				cancel(errCodeReplaced)
			}
			return cluster.Pending("the upload goes on")
		})
	})

	body := &meter{source: d.Parcel.reader(), total: d.Parcel.Size, report: d.report}
	stored, err := g.Upload(ctx, d.Name, token, body, body.total)
	body.end()
	switch {
	case errors.Is(context.Cause(ctx), ErrOvertaken):
		return context.Cause(ctx)
	case err != nil:
		return err
	case stored.SHA256 != d.digest:
		return fmt.Errorf("%s: storage got other bytes than were sent", lodgev1.ReasonChecksumMismatch)
	}
	d.archive = storedArchive(stored.URL, d.digest)
	d.shareArchive()
	return nil
}

// displaced reports whether an upload may have failed only because the Package had lost this deploy's proof.
func (d *deployment) displaced(ctx context.Context, failure error) bool {
	// A refusal that comes before the body has been read can also arrive as a broken connection.
	refusal := problem.As(failure)
	otherCause := refusal != nil && refusal.Reason != lodgev1.ReasonStorageDenied
	if otherCause || errors.Is(failure, ErrOvertaken) {
		return false
	}
	var pkg fissionv1.Package
	return d.read(ctx, d.Name, &pkg) == nil && !d.bearsProof(&pkg)
}

func (d *deployment) bearsProof(pkg *fissionv1.Package) bool {
	return d.proof != "" && pkg.Annotations[lodgev1.AnnotationUpload] == d.proof
}

// withdrawProof cleans up after a deploy that ends before it has written its code, also on an interrupt.
// It touches the Package only while that bears this deploy's proof, and only in the version that it has read.
func (d *deployment) withdrawProof(ctx context.Context) error {
	if d.proof == "" {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), undoTimeout)
	defer cancel()
	return retry.OnError(contention(), apierrors.IsConflict, func() error {
		var pkg fissionv1.Package
		if err := d.read(ctx, d.Name, &pkg); err != nil || !d.bearsProof(&pkg) {
			return err
		}
		if placeholder(&pkg) {
			return client.IgnoreNotFound(d.Cluster.Delete(ctx, &pkg, client.Preconditions{UID: &pkg.UID, ResourceVersion: &pkg.ResourceVersion}))
		}
		delete(pkg.Annotations, lodgev1.AnnotationUpload)
		return client.IgnoreNotFound(d.Cluster.Update(ctx, &pkg))
	})
}

// placeholder reports whether a Package was made to bear a proof, and nobody has written its spec since.
func placeholder(pkg *fissionv1.Package) bool {
	return Made(pkg) && pkg.Generation == 1 && codeOf(pkg) == ""
}

// meter reports how much of a body has been read.
type meter struct {
	source io.Reader
	total  int64
	report func(Event)

	// An HTTP transport may still be reading when its answer has arrived.
	mu    sync.Mutex
	sent  int64
	ended bool
}

func (m *meter) Read(buffer []byte) (int, error) {
	n, err := m.source.Read(buffer)
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.sent += int64(n); n > 0 && !m.ended {
		m.report(Uploading{Sent: m.sent, Total: m.total})
	}
	return n, err
}

func (m *meter) end() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.ended = true
	m.report(UploadEnded{})
}
