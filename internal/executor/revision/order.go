package revision

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/internal/base/code"
	"lodge.dev/lodge/internal/model/runtimes"
	"lodge.dev/lodge/internal/protocol/fetcherapi"
	"lodge.dev/lodge/internal/protocol/ticket"
)

// appSlots is how many calls at once an app takes in a pod, unless its Function says otherwise.
const appSlots = 100

// Order returns the order that loads rev, which is not a container function's.
func (r *Resolver) Order(ctx context.Context, rev *Revision) (fetcherapi.Order, error) {
	fn := rev.Function
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	archive, err := code.Whole(ctx, r.API, rev.pkg, rev.archive)
	if err != nil {
		return fetcherapi.Order{}, err
	}
	metadata, err := json.Marshal(metav1.ObjectMeta{
		Name: fn.Name, Namespace: fn.Namespace, UID: fn.UID, ResourceVersion: fn.ResourceVersion,
		Generation: fn.Generation, CreationTimestamp: fn.CreationTimestamp, Labels: fn.Labels, Annotations: fn.Annotations,
	})
	if err != nil {
		return fetcherapi.Order{}, fmt.Errorf("encode metadata: %w", err)
	}
	order := rev.order()
	order.Metadata, order.Code = metadata, r.source(fn, archive)
	return order, nil
}

// order returns the part of an order that costs no request.
func (r *Revision) order() fetcherapi.Order {
	fn := r.Function
	order := fetcherapi.Order{
		Assignment:       r.Assignment(),
		EnvVersion:       r.Environment.Spec.Version,
		Entrypoint:       fn.Spec.Package.FunctionName,
		KeepArchive:      r.Environment.Spec.KeepArchive || runtimes.UnpacksItself(r.Environment.Spec.Runtime.Image),
		Secrets:          names(fn.Spec.Secrets),
		ConfigMaps:       names(fn.Spec.ConfigMaps),
		SecretFolders:    folders(fn, fn.Spec.Secrets),
		ConfigMapFolders: folders(fn, fn.Spec.ConfigMaps),
		Timeout:          fn.Spec.LoadTimeout(),
	}
	if r.native {
		order.Variables, order.Command, order.Facts = r.variables.Values, r.command, r.facts()
	}
	if r.Pooled() && fn.Spec.RequestsPerPod == 0 && !fn.Spec.OnceOnly {
		order.AppSlots = appSlots
	}
	return order
}

func (r *Resolver) source(fn *fissionv1.Function, archive fissionv1.Archive) fetcherapi.Code {
	if len(archive.Literal) > 0 {
		return fetcherapi.Code{Literal: archive.Literal}
	}
	source := fetcherapi.Code{URL: archive.URL, SHA256: archive.Checksum.Sum}
	if id, ok := ticket.ArchiveID(archive.URL, r.StorageURL); ok {
		// A ticket goes to Lodge's own address for storage, whatever host the Package names.
		source.URL = ticket.ArchiveURL(r.StorageURL, id)
		source.Ticket = ticket.Download(r.StorageKey, fn.Namespace, id, time.Now().Add(fn.Spec.LoadTimeout()+time.Minute))
	}
	return source
}

func names(refs []fissionv1.Reference) []string {
	var names []string
	for _, ref := range refs {
		names = append(names, ref.Name)
	}
	return names
}
