package deploy

import (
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
)

// Made reports whether a deploy created obj.
func Made(obj client.Object) bool { return obj.GetLabels()[labelCreatedBy] == creator }

// part is one of a deploy's objects, with what the deploy sets in it.
type part struct {
	client.Object
	kind string
	fill func(client.Object)
}

// change fills the object in, and says what storing it would mean.
func (p part) change() Applied {
	pkg, isPackage := p.Object.(*fissionv1.Package)
	awaitedCode := isPackage && placeholder(pkg)
	before := p.DeepCopyObject()
	p.fill(p.Object)
	outcome := Configured
	switch {
	case p.GetUID() == "", awaitedCode:
		outcome = Created
	case equality.Semantic.DeepEqual(before, p.Object):
		outcome = Unchanged
	}
	return Applied{Kind: p.kind, Name: p.GetName(), Outcome: outcome}
}

func partOf[T client.Object](obj T, kind string, fill func(T)) part {
	return part{obj, kind, func(obj client.Object) { fill(obj.(T)) }}
}

func (d *deployment) environmentPart() part { return partOf(&d.env, "environment", d.fillEnvironment) }

func (d *deployment) packagePart() part { return partOf(&d.pkg, "package", d.fillPackage) }

func (d *deployment) functionPart() part { return partOf(&d.fn, "function", d.fillFunction) }

// claim gives one of the function's own objects the request's labels, and reports whether it is about to be created.
func (d *deployment) claim(object *metav1.ObjectMeta) bool {
	for key, value := range d.Labels {
		metav1.SetMetaDataLabel(object, key, value)
	}
	return claim(object)
}

// claim marks an object that is about to be created, and reports whether it is.
func claim(object *metav1.ObjectMeta) bool {
	if object.UID != "" {
		return false
	}
	metav1.SetMetaDataLabel(object, labelCreatedBy, creator)
	return true
}

func (d *deployment) fillPackage(pkg *fissionv1.Package) {
	d.claim(&pkg.ObjectMeta)
	if d.bearsProof(pkg) {
		delete(pkg.Annotations, lodgev1.AnnotationUpload)
	}
	delete(pkg.Annotations, annotationWithdrawn)
	delete(pkg.Annotations, lodgev1.AnnotationFailedBuild)
	d.reuseArchive()
	if d.rebuild != "" {
		metav1.SetMetaDataAnnotation(&pkg.ObjectMeta, lodgev1.AnnotationRebuild, d.rebuild)
	}
	spec := &pkg.Spec
	spec.Environment = d.reference(d.env.Name)
	if d.build {
		// An earlier deployment stays, and serves until the build succeeds.
		spec.Source = d.archive
	} else {
		spec.Source, spec.Deployment = fissionv1.Archive{}, d.archive
	}
}

func (d *deployment) fillFunction(fn *fissionv1.Function) {
	spec := &fn.Spec
	if d.claim(&fn.ObjectMeta) {
		spec.InvokeStrategy.StrategyType = "execution"
		spec.InvokeStrategy.ExecutionStrategy.ExecutorType = fissionv1.ExecutorPool
	}
	d.fillVersioning(fn)
	if d.reload != "" {
		metav1.SetMetaDataAnnotation(&fn.ObjectMeta, lodgev1.AnnotationReload, d.reload)
	}
	d.fillFunctionSpec(fn)
}

func (d *deployment) fillFunctionSpec(fn *fissionv1.Function) {
	spec := &fn.Spec
	spec.Environment = d.reference(d.env.Name)
	spec.Package.FunctionName = d.entrypoint
	spec.Package.PackageRef.Namespace, spec.Package.PackageRef.Name = d.Namespace, d.pkg.Name
	d.Settings.fill(fn, d.Exact)
}

func (d *deployment) reference(name string) fissionv1.Reference {
	return fissionv1.Reference{Namespace: d.Namespace, Name: name}
}

func storedArchive(url, digest string) fissionv1.Archive {
	return fissionv1.Archive{Type: fissionv1.ArchiveURL, URL: url, Checksum: fissionv1.Checksum{Type: fissionv1.ChecksumSHA256, Sum: digest}}
}
