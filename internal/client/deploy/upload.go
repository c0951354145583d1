package deploy

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/cli/display"
	"lodge.dev/lodge/internal/client/gateway"
)

const undoTimeout = 10 * time.Second

// upload stores code that is too large for a Package. The annotation proves to
// the gateway that the user may write Packages, and gives no credential away.
func (d *deployment) upload(ctx context.Context) error {
	g, err := gateway.New(d.cluster, d.tenant, d.Gateway)
	if err != nil {
		return err
	}
	token := rand.Text()
	if _, err := controllerutil.CreateOrPatch(ctx, d.cluster, &d.pkg, func() error {
		if d.pkgCreated = claim(&d.pkg.ObjectMeta); d.pkgCreated {
			d.pkg.Spec.Environment = d.reference(d.env.Name)
		}
		metav1.SetMetaDataAnnotation(&d.pkg.ObjectMeta, lodgev1.AnnotationUpload, digestOf([]byte(token)))
		return nil
	}); err != nil {
		return err
	}

	size := int64(len(d.data))
	progress := display.NewProgress(d.Progress, "uploading", bytes.NewReader(d.data), size)
	stored, err := g.Upload(ctx, d.pkg.Name, token, progress, size)
	progress.Finish()
	if err == nil && stored.SHA256 != d.digest {
		err = fmt.Errorf("%s: storage got other bytes than were sent", lodgev1.ReasonChecksumMismatch)
	}
	if err != nil {
		return errors.Join(err, d.undoUpload(ctx))
	}
	d.archive = storedArchive(stored.URL, d.digest)
	return nil
}

// undoUpload leaves the Package as it was before a failed upload.
func (d *deployment) undoUpload(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), undoTimeout)
	defer cancel()
	if d.pkgCreated {
		return d.cluster.Delete(ctx, &d.pkg)
	}
	before := d.pkg.DeepCopy()
	delete(d.pkg.Annotations, lodgev1.AnnotationUpload)
	return d.cluster.Patch(ctx, &d.pkg, client.MergeFrom(before))
}
