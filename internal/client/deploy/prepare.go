package deploy

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/code"
	"lodge.dev/lodge/internal/cli/display"
	"lodge.dev/lodge/internal/client/bundle"
	"lodge.dev/lodge/internal/client/cluster"
)

// deployment is one deploy: what was decided, and the objects as last seen. One that does not exist yet has no UID.
type deployment struct {
	Options
	cluster *cluster.Cluster
	tenant  *lodgev1.Tenant

	env   fissionv1.Environment
	pkg   fissionv1.Package
	fn    fissionv1.Function
	route fissionv1.HTTPTrigger

	// images are set when the Environment is the deploy's to write.
	images *lodgev1.RuntimeImages
	routed bool
	build  bool
	// rebuild and reload are new values for those annotations, or empty.
	rebuild, reload string
	data            []byte
	digest          string
	// archive is empty while the code has yet to be uploaded.
	archive fissionv1.Archive

	// What status said before the deploy, to tell old news from new.
	oldFunction          fissionv1.FunctionStatus
	oldPackage           fissionv1.PackageStatus
	newImage, pkgCreated bool
}

// prepare reads the files and the cluster, and refuses what cannot work before anything is written.
func prepare(ctx context.Context, c *cluster.Cluster, opts Options) (*deployment, error) {
	source, err := bundle.Open(opts.Path, opts.Options)
	if err != nil {
		return nil, err
	}
	defer source.Close()

	d := &deployment{Options: opts, cluster: c}
	d.Name, d.Entrypoint = cmp.Or(opts.Name, source.Name), source.Entrypoint
	if err := d.checkOptions(); err != nil {
		return nil, err
	}
	if d.tenant, err = c.Tenant(ctx, d.Namespace); err != nil {
		return nil, err
	}
	if err := errors.Join(d.read(ctx, d.Name, &d.fn), d.read(ctx, d.Name, &d.pkg), d.read(ctx, d.Name, &d.route)); err != nil {
		return nil, err
	}
	d.oldFunction, d.oldPackage = *d.fn.Status.DeepCopy(), *d.pkg.Status.DeepCopy()
	if err := d.checkNeighbours(ctx); err != nil {
		return nil, err
	}
	if err := d.chooseEnvironment(ctx, source.Language); err != nil {
		return nil, err
	}
	return d, d.pack(source)
}

func (d *deployment) checkOptions() error {
	if d.Name == "" {
		return fmt.Errorf("no function name can be made of %q; give one with --name", d.Path)
	}
	if len(validation.IsDNS1123Label(d.Name)) > 0 {
		return fmt.Errorf("the name %q must be at most 63 lower-case letters, digits and hyphens, like %q", d.Name, cmp.Or(bundle.Label(d.Name), "hello"))
	}
	for _, name := range slices.Concat(d.Secrets, d.ConfigMaps) {
		if len(validation.IsDNS1123Subdomain(name)) > 0 || len(name) > validation.DNS1123LabelMaxLength {
			return fmt.Errorf("%q cannot be the name of a function's Secret or ConfigMap", name)
		}
	}
	return nil
}

func (d *deployment) read(ctx context.Context, name string, obj client.Object) error {
	obj.SetNamespace(d.Namespace)
	obj.SetName(name)
	return client.IgnoreNotFound(d.cluster.Get(ctx, client.ObjectKeyFromObject(obj), obj))
}

// checkNeighbours keeps a deploy from taking over an object of its name that serves something else.
func (d *deployment) checkNeighbours(ctx context.Context) error {
	if d.fn.Spec.Executor() == fissionv1.ExecutorContainer {
		return fmt.Errorf("function %q runs a container image, not code; choose another --name", d.Name)
	}
	if d.pkg.UID != "" && !Made(&d.pkg) {
		users, err := usersOf(ctx, d.cluster, &d.pkg, d.Name)
		if err != nil {
			return err
		}
		if len(users) > 0 {
			return fmt.Errorf("package %q holds the code of function %q; choose another --name", d.Name, users[0])
		}
	}
	// A function that has no route stays private until one is asked for.
	d.routed = !d.NoRoute && (d.fn.UID == "" || d.route.UID != "" || d.Route != "" || len(d.Methods) > 0)
	if d.routed && d.route.UID != "" && !slices.Contains(Targets(&d.route), d.Name) {
		return fmt.Errorf("route %q leads to another function; choose another --name, or give --no-route", d.Name)
	}
	return nil
}

// chooseEnvironment takes the one that was asked for, else the user's own that
// the function already has, else the one named after the language.
func (d *deployment) chooseEnvironment(ctx context.Context, language string) error {
	if name := cmp.Or(d.Environment, d.fn.Spec.Environment.Name); name != "" {
		if err := d.read(ctx, name, &d.env); err != nil {
			return err
		}
		switch exists := d.env.UID != ""; {
		case d.Environment != "" && !exists:
			return fmt.Errorf("%s: namespace %q has no Environment %q", lodgev1.ReasonEnvironmentNotFound, d.Namespace, name)
		case d.Environment != "", exists && !Made(&d.env) && d.Language == "":
			return nil
		}
	}

	if language == "" {
		return fmt.Errorf("%s: it has no .js, .py or .sh file to tell its language by; give --runtime, or name an Environment with --env", d.Path)
	}
	d.env = fissionv1.Environment{}
	if err := d.read(ctx, language, &d.env); err != nil {
		return err
	}
	images, offered := d.tenant.Status.Runtimes[language]
	switch exists := d.env.UID != ""; {
	case offered && (!exists || Made(&d.env) && d.env.Annotations[annotationImages] == imagesOf(&d.env)):
		d.images, d.newImage = &images, images.Image != d.env.Spec.Runtime.Image
	case !exists:
		return fmt.Errorf("this install offers no %s runtime (it has: %s); create an Environment and name it with --env",
			language, cmp.Or(strings.Join(slices.Sorted(maps.Keys(d.tenant.Status.Runtimes)), ", "), "none"))
	}
	return nil
}

func (d *deployment) pack(source *bundle.Source) error {
	builder := d.env.Spec.Builder.Image
	if d.images != nil {
		builder = d.images.Builder
	}
	// A builder for a language that Lodge does not know is there to compile it.
	d.build = builder != "" && (source.Dependencies != "" || source.Language == "")
	if source.Dependencies != "" && !d.build {
		switch vendored, known := source.Vendored(); {
		case known && !vendored:
			return fmt.Errorf("%s lists dependencies, but Environment %q has no builder; run npm install in %s and deploy again",
				source.Dependencies, d.env.Name, d.Path)
		case !known:
			d.say("warning: Environment %q has no builder, so %s has no effect", d.env.Name, source.Dependencies)
		}
	}

	packed, err := source.Pack(d.build)
	if err != nil {
		return fmt.Errorf("%s: %w", d.Path, err)
	}
	for _, warning := range packed.Warnings {
		d.say("warning: %s", warning)
	}
	if packed.Files > 1 {
		d.say("packed %d files into %s", packed.Files, display.Bytes(int64(len(packed.Data))))
	}
	d.data, d.digest = packed.Data, digestOf(packed.Data)

	if d.Force && d.build {
		d.rebuild = rand.Text()
	}
	if len(d.data) <= fissionv1.MaxLiteralBytes {
		d.archive = fissionv1.Archive{Type: fissionv1.ArchiveLiteral, Literal: d.data}
		return nil
	}
	for _, stored := range []fissionv1.Archive{d.pkg.Spec.Source, d.pkg.Spec.Deployment} {
		if code.Digest(stored) == d.digest && !d.Force {
			d.archive = stored
		}
	}
	return nil
}

func (d *deployment) needsUpload() bool { return code.Digest(d.archive) == "" }

func digestOf(data []byte) string { return code.Digest(fissionv1.Archive{Literal: data}) }
