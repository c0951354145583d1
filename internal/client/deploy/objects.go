package deploy

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
)

const (
	// labelCreatedBy is not managed-by, which Helm and others overwrite when they apply a manifest.
	labelCreatedBy = "app.kubernetes.io/created-by"
	creator        = "lodge-deploy"
	// annotationImages records what a deploy wrote, so that the next one leaves the user's own choice alone.
	annotationImages = "lodge.dev/deployed-images"
)

// Made reports whether a deploy created obj.
func Made(obj client.Object) bool { return obj.GetLabels()[labelCreatedBy] == creator }

// Targets returns the functions that a route names, also with a weight of 0.
func Targets(route *fissionv1.HTTPTrigger) []string {
	ref := route.Spec.FunctionReference
	if ref.Type == fissionv1.FunctionReferenceWeights {
		return slices.Sorted(maps.Keys(ref.FunctionWeights))
	}
	return []string{ref.Name}
}

// Path returns a route's path as a [Route] spells it.
func Path(route *fissionv1.HTTPTrigger) string {
	if prefix := route.Spec.Prefix; prefix != "" {
		return strings.TrimSuffix(prefix, "/") + "/*"
	}
	return route.Spec.RelativeURL
}

// part is one of a deploy's objects, with what the deploy sets in it.
type part struct {
	client.Object
	kind string
	fill func()
}

// change fills the object in, and says what storing it would mean.
func (p part) change() Applied {
	pkg, isPackage := p.Object.(*fissionv1.Package)
	awaitedCode := isPackage && placeholder(pkg)
	before := p.DeepCopyObject()
	p.fill()
	outcome := Configured
	switch {
	case p.GetUID() == "", awaitedCode:
		outcome = Created
	case equality.Semantic.DeepEqual(before, p.Object):
		outcome = Unchanged
	}
	return Applied{Kind: p.kind, Name: p.GetName(), Outcome: outcome}
}

// parts are in an order in which none refers to a later one.
func (d *deployment) parts() []part {
	var parts []part
	if d.images != nil {
		parts = append(parts, part{&d.env, "environment", d.fillEnvironment})
	}
	parts = append(parts, part{&d.pkg, "package", d.fillPackage}, part{&d.fn, "function", d.fillFunction})
	if d.routed {
		parts = append(parts, part{&d.route, "httptrigger", func() { d.fillRoute(&d.route) }})
	}
	return parts
}

// claim marks an object that is about to be created, and reports whether it is.
func claim(object *metav1.ObjectMeta) bool {
	if object.UID != "" {
		return false
	}
	metav1.SetMetaDataLabel(object, labelCreatedBy, creator)
	return true
}

func (d *deployment) fillEnvironment() {
	spec := &d.env.Spec
	if claim(&d.env.ObjectMeta) {
		spec.Version, spec.Poolsize = 3, 1
	}
	spec.Runtime.Image, spec.Builder.Image = d.images.Image, d.images.Builder
	metav1.SetMetaDataAnnotation(&d.env.ObjectMeta, annotationImages, imagesOf(&d.env))
}

func imagesOf(env *fissionv1.Environment) string {
	return strings.TrimSpace(env.Spec.Runtime.Image + " " + env.Spec.Builder.Image)
}

func (d *deployment) fillPackage() {
	claim(&d.pkg.ObjectMeta)
	if d.bearsProof(&d.pkg) {
		delete(d.pkg.Annotations, lodgev1.AnnotationUpload)
	}
	d.reuseArchive()
	if d.rebuild != "" {
		metav1.SetMetaDataAnnotation(&d.pkg.ObjectMeta, lodgev1.AnnotationRebuild, d.rebuild)
	}
	spec := &d.pkg.Spec
	spec.Environment = d.reference(d.env.Name)
	if d.build {
		// An earlier deployment stays, and serves until the build succeeds.
		spec.Source = d.archive
	} else {
		spec.Source, spec.Deployment = fissionv1.Archive{}, d.archive
	}
}

func (d *deployment) fillFunction() {
	spec := &d.fn.Spec
	if claim(&d.fn.ObjectMeta) {
		spec.InvokeStrategy.StrategyType = "execution"
		spec.InvokeStrategy.ExecutionStrategy.ExecutorType = fissionv1.ExecutorPool
	}
	metav1.SetMetaDataAnnotation(&d.fn.ObjectMeta, lodgev1.AnnotationPreload, "true")
	if d.reload != "" {
		metav1.SetMetaDataAnnotation(&d.fn.ObjectMeta, lodgev1.AnnotationReload, d.reload)
	}
	d.fillFunctionSpec(&d.fn)
}

func (d *deployment) fillFunctionSpec(fn *fissionv1.Function) {
	spec := &fn.Spec
	spec.Environment = d.reference(d.env.Name)
	spec.Package.FunctionName = d.entrypoint
	spec.Package.PackageRef.Namespace, spec.Package.PackageRef.Name = d.Namespace, d.pkg.Name
	if d.Settings.Secrets != nil {
		spec.Secrets = d.references(d.Settings.Secrets)
	}
	if d.Settings.ConfigMaps != nil {
		spec.ConfigMaps = d.references(d.Settings.ConfigMaps)
	}
}

func (d *deployment) fillRoute(route *fissionv1.HTTPTrigger) {
	spec := &route.Spec
	if claim(&route.ObjectMeta) {
		spec.FunctionReference = fissionv1.FunctionReference{Type: fissionv1.FunctionReferenceName, Name: d.Name}
		spec.RelativeURL = "/" + d.Name
		spec.Methods = []string{"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"}
	}
	if d.Route.Path != "" {
		path := "/" + strings.TrimPrefix(d.Route.Path, "/")
		spec.RelativeURL, spec.Prefix = path, ""
		if prefix, ok := strings.CutSuffix(path, "/*"); ok {
			spec.RelativeURL, spec.Prefix = "", cmp.Or(prefix, "/")
		}
	}
	if len(d.Route.Methods) > 0 {
		spec.Method, spec.Methods = "", nil
		for _, method := range d.Route.Methods {
			spec.Methods = append(spec.Methods, strings.ToUpper(strings.TrimSpace(method)))
		}
	}
}

func (d *deployment) reference(name string) fissionv1.Reference {
	return fissionv1.Reference{Namespace: d.Namespace, Name: name}
}

func (d *deployment) references(names []string) []fissionv1.Reference {
	var refs []fissionv1.Reference
	for _, name := range names {
		refs = append(refs, d.reference(name))
	}
	return refs
}

func storedArchive(url, digest string) fissionv1.Archive {
	return fissionv1.Archive{Type: fissionv1.ArchiveURL, URL: url, Checksum: fissionv1.Checksum{Type: fissionv1.ChecksumSHA256, Sum: digest}}
}

// url is the path alone where the operator has not said how the router is reached.
func (d *deployment) url() string {
	if !d.routed {
		return ""
	}
	path := cmp.Or(d.route.Spec.Prefix, d.route.Spec.RelativeURL)
	if !strings.Contains(path, "{") {
		path = (&url.URL{Path: path}).EscapedPath()
	}
	base := cmp.Or(d.tenant.Status.URL, d.RouterURL)
	if u, err := url.Parse(cmp.Or(base, "http:")); err == nil && d.route.Spec.Host != "" {
		u.Host = d.route.Spec.Host + strings.TrimPrefix(u.Host, u.Hostname())
		base = u.String()
	}
	return strings.TrimRight(base, "/") + path
}
