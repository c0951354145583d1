package backup

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"filippo.io/age"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/code"
	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/base/version"
	"lodge.dev/lodge/internal/client/cluster"
	"lodge.dev/lodge/internal/model/membership"
	"lodge.dev/lodge/internal/protocol/ticket"
	"lodge.dev/lodge/internal/protocol/transfer"
)

// objectsPerPage bounds memory, since a Secret or a Package can have a megabyte.
const objectsPerPage = 100

// Installation is the Lodge that is backed up, or restored into.
type Installation struct {
	Cluster *cluster.Cluster
	Storage transfer.Client
	// Namespace is Lodge's own.
	Namespace string
	// Say is told of each step, and of all that the operator should know about the result.
	Say func(format string, args ...any)
}

// storageInfo also proves that the storage is this cluster's, since its address may be left over from another.
func (i Installation) storageInfo(ctx context.Context) (transfer.Info, error) {
	var home corev1.Namespace
	if err := i.Cluster.Get(ctx, client.ObjectKey{Name: i.Namespace}, &home); err != nil {
		return transfer.Info{}, fmt.Errorf("find Lodge's namespace: %w", err)
	}
	return i.Storage.Info(ctx, transfer.Owner{Tenant: home.Name, UID: home.UID})
}

// Summary counts what a backup has, or what was restored of it.
type Summary struct {
	Manifest
	Tenants, Plans, Objects, Archives, Records int
	// Rows is by table.
	Rows map[string]int
	// Missing describes each archive that a Package needs, and that storage was not yet known to have lost.
	Missing []string
}

func (s *Summary) count(e entry) {
	switch {
	case e.member != nil:
		s.Tenants++
	case e.plan != nil:
		s.Plans++
	case e.object != nil:
		s.Objects++
	case e.archive != nil:
		s.Archives++
	case e.record != nil:
		s.Records++
	case e.rows != nil:
		s.Rows[e.rows.Table] += len(e.rows.Rows)
	}
}

// saving is one backup under way.
type saving struct {
	Installation
	Summary
	out *writer
	// revision is the moment of the API server at which every object is read.
	revision string
	owners   map[string]transfer.Owner
	// archives has, by tenant and id, whether an archive is known to be lost.
	archives map[string]map[string]bool
}

// Backup writes one tenant to out, or everything if tenant is empty. With recipients it is encrypted. After an error, what out has is no backup.
func (i Installation) Backup(ctx context.Context, out io.Writer, tenant string, recipients []age.Recipient) (Summary, error) {
	info, err := i.storageInfo(ctx)
	if err != nil {
		return Summary{}, err
	}
	s := &saving{Installation: i, owners: map[string]transfer.Owner{}, archives: map[string]map[string]bool{}}
	s.Summary = Summary{Rows: map[string]int{}, Manifest: Manifest{
		Format: Format, ID: strings.ToLower(rand.Text()), Created: time.Now().UTC().Truncate(time.Second),
		Version: version.Get().Version, Tenant: tenant, StorageURL: info.URL,
	}}
	tenants, err := s.tenants(ctx)
	if err != nil {
		return Summary{}, err
	}
	if s.out, err = newWriter(out, recipients, s.Manifest); err != nil {
		return Summary{}, err
	}
	// Objects go first, since the API server keeps a moment for only some minutes.
	if err := s.saveObjects(ctx, tenants); err != nil {
		return Summary{}, err
	}
	if !info.Database {
		s.Say("note: storage has no database, so there are no tokens, audit logs, queued calls or events")
	}
	if err := s.saveStored(ctx, info.Database); err != nil {
		return Summary{}, err
	}
	return s.Summary, s.out.close()
}

// each visits a kind's objects as they were at the backup's moment, which the first list settles.
func (s *saving) each(ctx context.Context, kind schema.GroupVersionKind, visit func(*unstructured.Unstructured) error, options ...client.ListOption) error {
	for next := ""; ; {
		var page unstructured.UnstructuredList
		page.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
		paging := &client.ListOptions{Limit: objectsPerPage, Continue: next}
		if next == "" && s.revision != "" {
			paging.Raw = &metav1.ListOptions{ResourceVersion: s.revision, ResourceVersionMatch: metav1.ResourceVersionMatchExact}
		}
		switch err := s.Cluster.List(ctx, &page, append(slices.Clone(options), paging)...); {
		case apierrors.IsResourceExpired(err):
			return fmt.Errorf("the API server has forgotten the moment at which the backup began; try again, to a faster destination: %w", err)
		case err != nil:
			return fmt.Errorf("list each %s: %w", kind.Kind, err)
		}
		if s.revision == "" {
			s.revision = page.GetResourceVersion()
		}
		for i := range page.Items {
			if obj := &page.Items[i]; obj.GetDeletionTimestamp() == nil {
				obj.SetManagedFields(nil)
				if err := visit(obj); err != nil {
					return err
				}
			}
		}
		if next = page.GetContinue(); next == "" {
			return nil
		}
	}
}

// tenants returns them oldest first.
func (s *saving) tenants(ctx context.Context) (tenants []savedTenant, err error) {
	reports := map[string]lodgev1.TenantStatus{}
	if err := s.each(ctx, lodgev1.GroupVersion().WithKind("Tenant"), func(obj *unstructured.Unstructured) error {
		report, err := typed[lodgev1.Tenant](obj)
		if report.Name == report.Namespace {
			reports[report.Name] = report.Status
		}
		return err
	}, client.InNamespace(s.Tenant)); err != nil {
		return nil, err
	}
	var named []client.ListOption
	if s.Tenant != "" {
		named = append(named, client.MatchingFields{metav1.ObjectNameField: s.Tenant})
	}
	err = s.each(ctx, corev1.SchemeGroupVersion.WithKind("Namespace"), func(obj *unstructured.Unstructured) error {
		ns, err := typed[corev1.Namespace](obj)
		report := reports[ns.Name]
		asks := membership.Labelled(ns) || report.Source == lodgev1.SourceInstall
		switch {
		case ns.Annotations[lodgev1.AnnotationRestoring] != "":
			return fmt.Errorf("the restore of tenant %q is not complete; repeat it, or delete the namespace", ns.Name)
		case asks && (membership.Rules{Home: s.Namespace}).Reserved(ns.Name) == nil:
			tenants = append(tenants, savedTenant{Namespace: *ns, Hosts: report.Hosts, Domains: report.Domains})
			s.owners[ns.Name], s.archives[ns.Name] = transfer.Owner{Tenant: ns.Name, UID: ns.UID}, map[string]bool{}
		}
		return err
	}, named...)
	if err == nil && s.Tenant != "" && len(tenants) == 0 {
		return nil, fmt.Errorf("there is no tenant %q", s.Tenant)
	}
	slices.SortFunc(tenants, func(a, b savedTenant) int { return membership.ByAge(&a.Namespace, &b.Namespace) })
	return tenants, err
}

func typed[T any](obj *unstructured.Unstructured) (*T, error) {
	into := new(T)
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(obj.Object, into); err != nil {
		return into, fmt.Errorf("read %s: %w", describe(obj), err)
	}
	return into, nil
}

func describe(obj *unstructured.Unstructured) string {
	return fmt.Sprintf("%s %q", obj.GetKind(), strings.TrimPrefix(obj.GetNamespace()+"/"+obj.GetName(), "/"))
}

func (s *saving) saveObjects(ctx context.Context, tenants []savedTenant) error {
	s.Say("saving objects")
	if s.Tenant == "" {
		if err := s.each(ctx, planKind(), func(plan *unstructured.Unstructured) error {
			s.Plans++
			return s.out.addJSON(plansFolder+plan.GetName()+".json", plan)
		}); err != nil {
			return err
		}
	}
	for _, tenant := range tenants {
		s.Tenants++
		if err := s.out.addJSON(tenantsFolder+tenant.Namespace.Name+"/"+tenantFile, tenant); err != nil {
			return err
		}
	}
	for _, kind := range kinds() {
		if err := s.saveKind(ctx, kind); err != nil {
			return err
		}
	}
	return nil
}

// saveKind writes all tenants' objects of a kind oldest first, since age settles who has a route and who is
// within a limit. The kinds that can be large are not held in memory for that, and age means nothing to them.
func (s *saving) saveKind(ctx context.Context, kind schema.GroupVersionKind) error {
	type held struct {
		name    string
		created time.Time
		arrival int64
		encoded json.RawMessage
	}
	var waiting []held
	large := slices.Contains([]string{"Secret", "ConfigMap", "Package", "FunctionVersion"}, kind.Kind)
	err := s.each(ctx, kind, func(obj *unstructured.Unstructured) error {
		if _, ofTenant := s.owners[obj.GetNamespace()]; !ofTenant || isClusters(obj) {
			return nil
		}
		if err := s.noteArchives(obj); err != nil {
			return err
		}
		s.Objects++
		name := tenantsFolder + obj.GetNamespace() + "/" + objectsFolder + kind.Kind + "/" + obj.GetName() + ".json"
		if large {
			return s.out.addJSON(name, obj)
		}
		arrival, reported, _ := unstructured.NestedInt64(obj.Object, "status", "arrival")
		if !reported {
			arrival, _ = strconv.ParseInt(obj.GetResourceVersion(), 10, 64)
		}
		encoded, err := obj.MarshalJSON()
		waiting = append(waiting, held{name, obj.GetCreationTimestamp().Time, arrival, encoded})
		return err
	}, client.InNamespace(s.Tenant))
	slices.SortStableFunc(waiting, func(a, b held) int { return cmp.Or(a.created.Compare(b.created), cmp.Compare(a.arrival, b.arrival)) })
	for i := 0; err == nil && i < len(waiting); i++ {
		err = s.out.addJSON(waiting[i].name, waiting[i].encoded)
	}
	return err
}

// urlFields are where a Package names archives.
func urlFields() [][]string {
	return [][]string{{"spec", "source", "url"}, {"spec", "deployment", "url"}, {"status", "artifact", "url"}}
}

func (s *saving) noteArchives(obj *unstructured.Unstructured) error {
	if obj.GetKind() != "Package" {
		return nil
	}
	pkg, err := typed[fissionv1.Package](obj)
	for _, field := range urlFields() {
		address, _, _ := unstructured.NestedString(obj.Object, field...)
		if id, stored := ticket.ArchiveID(address, s.StorageURL); stored {
			s.archives[pkg.Namespace][id] = s.archives[pkg.Namespace][id] || code.Lost(pkg, fissionv1.Archive{URL: address})
		}
	}
	return err
}

func (s *saving) saveStored(ctx context.Context, database bool) error {
	s.Say("saving archives, tokens, calls and events")
	if database && s.Tenant == "" {
		if err := s.saveRows(ctx, operatorFolder, transfer.Owner{}); err != nil {
			return fmt.Errorf("save the operator's tokens and audit log: %w", err)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.owners)) {
		folder := tenantsFolder + name + "/"
		err := s.saveArchives(ctx, folder, s.owners[name])
		if err == nil && database {
			err = s.saveRows(ctx, folder, s.owners[name])
		}
		// Storage is known to be this cluster's, so the namespace has gone. That must not cost the others their backup.
		if refusal := problem.As(err); s.Tenant == "" && refusal != nil && refusal.Reason == lodgev1.ReasonNotATenant {
			s.Say("note: tenant %q was deleted meanwhile; the backup has its objects, but may lack its archives, tokens, calls and events", name)
		} else if err != nil {
			return fmt.Errorf("save tenant %q: %w", name, err)
		}
	}
	s.Say("saving usage")
	if err := s.saveUsage(ctx); err != nil {
		return fmt.Errorf("save usage: %w", err)
	}
	return nil
}

// saveArchives goes on past one that is missing, since a tenant can name any id and must not keep the others from being saved.
func (s *saving) saveArchives(ctx context.Context, folder string, owner transfer.Owner) error {
	known := s.archives[owner.Tenant]
	for _, id := range slices.Sorted(maps.Keys(known)) {
		err := s.Storage.Archive(ctx, owner, id, func(size int64, body io.Reader) error {
			s.Archives++
			return s.out.add(folder+archivesFolder+url.PathEscape(id), size, body)
		})
		switch missing := errors.Is(err, transfer.ErrNoArchive); {
		case missing && known[id]:
			s.Say("note: archive %.200q of tenant %q was lost earlier, as its Package says", id, owner.Tenant)
		case missing:
			s.Missing = append(s.Missing, fmt.Sprintf("%.200q of tenant %q", id, owner.Tenant))
		case err != nil:
			return fmt.Errorf("archive %.200q: %w", id, err)
		}
	}
	return nil
}

func (s *saving) saveRows(ctx context.Context, folder string, owner transfer.Owner) error {
	for number, after := 1, ""; ; number++ {
		page, err := s.Storage.Rows(ctx, owner, after)
		if err != nil {
			return err
		}
		if page.Events > 0 {
			s.Say("note: tenant %q has %d events in topics or on their way to a broker, which this storage is too old to export", owner.Tenant, page.Events)
		}
		if after, page.Next = page.Next, ""; after == "" {
			return nil
		}
		s.Rows[page.Table] += len(page.Rows)
		if err := s.out.addJSON(fmt.Sprintf("%s%s%06d-%s.json", folder, rowsFolder, number, page.Table), page); err != nil {
			return err
		}
	}
}

func (s *saving) saveUsage(ctx context.Context) error {
	names, err := s.Storage.Records(ctx)
	if err != nil {
		return err
	}
	for _, name := range names {
		record, err := s.Storage.Record(ctx, s.owners[s.Tenant], name)
		if err == nil && len(record.Rows) > 0 {
			s.Records++
			err = s.out.addJSON(usageFolder+strings.TrimSuffix(name, ".gz"), record)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
