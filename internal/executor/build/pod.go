package build

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/code"
	"lodge.dev/lodge/internal/model/podspec"
	"lodge.dev/lodge/internal/protocol/fetcherapi"
	"lodge.dev/lodge/internal/protocol/ticket"
)

const (
	// stopPatience is how long a deleted pod keeps its place. A lost node or a
	// finalizer must not hold up other builds.
	stopPatience = 30 * time.Second
	// ticketSlack allows for clocks that differ.
	ticketSlack = 5 * time.Minute
)

// packageOf returns the Package of a build pod.
func packageOf(pod *corev1.Pod) (client.ObjectKey, bool) {
	if pod == nil || pod.Labels[lodgev1.LabelRole] != lodgev1.RoleBuild {
		return client.ObjectKey{}, false
	}
	return client.ObjectKey{Namespace: pod.Namespace, Name: pod.Labels[lodgev1.LabelPackage]}, true
}

func (r *reconciler) podsOf(key client.ObjectKey) []*corev1.Pod {
	var owned []*corev1.Pod
	for _, pod := range r.pods.In(key.Namespace) {
		if owner, ok := packageOf(pod); ok && owner == key {
			owned = append(owned, pod)
		}
	}
	return owned
}

func (r *reconciliation) podName(build *recipe) string {
	// The pod that made a lost artifact may still be there, and must not pass for its replacement.
	return fmt.Sprintf("build-%.40s-%.10s", r.pkg.Name, digest(r.pkg.UID, build.inputs+build.lostURL))
}

// newPod returns a build's pod, or the problem with its Environment.
func (r *reconciliation) newPod(build *recipe, name string) (*corev1.Pod, error) {
	expiry := r.Now.Add(r.Timeout + ticketSlack)
	source := r.source(expiry)
	if last := build.previous; last != nil {
		source.Previous = new(r.download(last.URL, last.SHA256, expiry))
	}
	template, err := r.Pods.Build(build.env, r.plan, podspec.Job{
		Source:      source,
		Command:     build.command,
		Destination: fetcherapi.Destination{URL: ticket.UploadURL(r.StorageURL), Ticket: ticket.Upload(r.Key, r.key.Namespace, expiry)},
		Deadline:    r.Timeout,
	})
	if err != nil {
		return nil, err
	}
	pod := &corev1.Pod{ObjectMeta: template.ObjectMeta, Spec: template.Spec}
	pod.Namespace, pod.Name = r.key.Namespace, name
	pod.Labels[lodgev1.LabelPackage] = r.pkg.Name
	pod.OwnerReferences = []metav1.OwnerReference{{
		APIVersion: fissionv1.GroupVersion().String(), Kind: "Package", Name: r.pkg.Name, UID: r.pkg.UID, Controller: new(true),
	}}
	return pod, nil
}

func (r *reconciliation) source(expiry time.Time) fetcherapi.Source {
	archive := r.pkg.Spec.Source
	if len(archive.Literal) > 0 || archive.URL == "" {
		return fetcherapi.Source{Package: r.pkg.Name, Code: fetcherapi.Code{SHA256: code.Digest(archive)}}
	}
	return fetcherapi.Source{Code: r.download(archive.URL, archive.Checksum.Sum, expiry)}
}

// download adds a ticket to an address in Lodge's storage. It opens no archive of another tenant's.
func (r *reconciliation) download(address, sha256 string, expiry time.Time) fetcherapi.Code {
	archive := fetcherapi.Code{URL: address, SHA256: sha256}
	if id, ok := ticket.ArchiveID(address, r.StorageURL); ok {
		archive.URL, archive.Ticket = ticket.ArchiveURL(r.StorageURL, id), ticket.Download(r.Key, r.key.Namespace, id, expiry)
	}
	return archive
}

// removePods deletes the Package's pods but the one named keep, and reports
// whether all that were deleted have gone.
func (r *reconciliation) removePods(ctx context.Context, keep string) (clean bool, err error) {
	clean = true
	for _, pod := range r.owned {
		switch {
		case pod.DeletionTimestamp != nil && !r.Reached(pod.DeletionTimestamp.Add(stopPatience)):
			clean = false
		case pod.DeletionTimestamp != nil:
			// Its name is needed again, and a build has no state for two pods to fight over.
			err = errors.Join(err, r.deletePod(ctx, pod, client.GracePeriodSeconds(0)))
		case pod.Name != keep:
			if r.AwaitLog != nil {
				r.AwaitLog(ctx, client.ObjectKeyFromObject(pod))
			}
			failure := r.deletePod(ctx, pod)
			// Anyone can label a pod. Outside its tenants Lodge has no right to delete one, and no need.
			if _, tenant := r.tenants.Get(pod.Namespace, pod.Namespace); tenant || !apierrors.IsForbidden(failure) {
				clean, err = false, errors.Join(err, failure)
			}
		}
	}
	return clean, err
}

func (r *reconciliation) deletePod(ctx context.Context, pod *corev1.Pod, options ...client.DeleteOption) error {
	target := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: pod.Namespace, Name: pod.Name}}
	err := r.api.Delete(ctx, target, append(options, client.Preconditions{UID: &pod.UID})...)
	if err == nil || apierrors.IsNotFound(err) || apierrors.IsConflict(err) {
		return nil
	}
	return fmt.Errorf("delete build pod %q: %w", pod.Name, err)
}
