package deploy

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/base/code"
	"lodge.dev/lodge/internal/base/status"
	"lodge.dev/lodge/internal/client/advice"
	"lodge.dev/lodge/internal/client/bundle"
)

// deployment is one deploy: what was decided, and the objects as last seen. One that does not exist yet has no UID.
type deployment struct {
	Deployer
	Request
	tenant *lodgev1.Tenant

	env fissionv1.Environment
	pkg fissionv1.Package
	fn  fissionv1.Function
	triggers

	// images are set when the Environment is the deploy's to write.
	images     *lodgev1.RuntimeImages
	entrypoint string
	// private means that the function gets no route unless one is asked for.
	private bool
	build   bool
	// rebuild and reload are new values for those annotations, or empty.
	rebuild, reload string
	digest          string
	// archive is empty while the code has yet to be uploaded.
	archive fissionv1.Archive
	// proof is set while the Package may bear it as its upload annotation.
	proof string

	// versioned means that the deploy turns versioning on, and oldServer that the cluster's CRDs lack it.
	versioned, oldServer bool
	// attempt is nil unless the deploy changes a function that serves.
	attempt *attempt
	// heldOutcome is that of the Function's write ahead of the Package's, if there was one.
	heldOutcome Outcome
	wroteCode   bool
	undos       []undo

	// What the cluster held before the deploy, to tell old news from new.
	oldFunction          fissionv1.FunctionStatus
	oldPackage           fissionv1.PackageStatus
	oldCode              string
	newImage, newCommand bool
	lastNews             Event
}

// prepare reads the files and the cluster, and refuses what cannot work before anything is written.
func (dr Deployer) prepare(ctx context.Context, request Request) (*deployment, error) {
	d := &deployment{Deployer: dr, Request: request}
	if d.Name != "" && d.Parcel == nil {
		d.Origin = Origin{}
	}
	if d.Settings.Command == nil && d.Code.Command != "" {
		d.Settings.Command = &request.Code.Command
	}
	command, _ := given(d.Settings.Command, d.Exact)
	d.Code.Command = command
	var (
		source *bundle.Source
		facts  bundle.Facts
		err    error
	)
	if d.Parcel != nil {
		facts, err = d.Parcel.Facts, d.loadForParcel(ctx)
	} else if source, err = d.open(ctx); err == nil {
		defer source.Close()
		facts = source.Facts()
	}
	if err != nil {
		return nil, err
	}
	d.entrypoint = facts.Entrypoint
	d.oldFunction, d.oldPackage, d.oldCode = *d.fn.Status.DeepCopy(), *d.pkg.Status.DeepCopy(), codeOf(&d.pkg)
	// What kept the function from running may have been mended outside its files, or be mended by a restart.
	if d.Force || status.Ready(&d.fn).Status == metav1.ConditionFalse {
		d.reload = rand.Text()
	}
	if err := d.checkNeighbours(ctx); err != nil {
		return nil, err
	}
	if err := d.chooseEnvironment(ctx, facts.Language); err != nil {
		return nil, err
	}
	if err := d.checkShape(facts); err != nil {
		return nil, err
	}
	if err := d.pack(source, facts); err != nil {
		return nil, err
	}
	// Versioning replaces a function's pods, so it waits for a deploy that does that anyway.
	d.versioned = d.changes()
	return d, nil
}

// open looks at the files, and reads the cluster.
func (d *deployment) open(ctx context.Context) (*bundle.Source, error) {
	// What is wrong with the files comes first, unless the function's own command may yet make sense of them.
	source, unreadable := bundle.Open(d.Code)
	d.Name = cmp.Or(d.Name, bundle.Name(d.Code))
	err := d.load(ctx)
	if command := d.command(); command != d.Code.Command {
		if unreadable == nil {
			_ = source.Close() // it was only read
		}
		d.Code.Command = command
		source, unreadable = bundle.Open(d.Code)
	}
	if unreadable == nil && err != nil {
		_ = source.Close()
	}
	return source, cmp.Or(unreadable, err)
}

// command returns the one that was given, else the one that the function has.
func (d *deployment) command() string {
	if command, settled := given(d.Settings.Command, d.Exact); settled {
		return command
	}
	return d.fn.Annotations[lodgev1.AnnotationCommand]
}

// load checks the request, and reads what the cluster has under its name.
func (d *deployment) load(ctx context.Context) (err error) {
	if err := d.Check(); err != nil {
		return err
	}
	if d.tenant, err = d.Cluster.Tenant(ctx, d.Namespace); err != nil {
		return err
	}
	return errors.Join(d.read(ctx, d.Name, &d.fn), d.read(ctx, d.Name, &d.pkg))
}

// checkNeighbours keeps a deploy from taking over an object of its name that serves something else.
func (d *deployment) checkNeighbours(ctx context.Context) error {
	if d.fn.Spec.Executor() == fissionv1.ExecutorContainer {
		return advice.ChangeName.Errorf("function %q runs a container image, not code", d.Name)
	}
	if d.pkg.UID != "" && !Made(&d.pkg) {
		users, err := usersOf(ctx, d.Cluster, &d.pkg, d.Name)
		if err != nil {
			return err
		}
		if len(users) > 0 {
			return advice.ChangeName.Errorf("package %q holds the code of function %q", d.Name, users[0])
		}
	}
	if err := d.checkOrigin(); err != nil {
		return err
	}
	d.private = d.fn.UID != "" && d.fn.Annotations[annotationFirst] != firstRouted
	return d.planTriggers(ctx)
}

// builds reports whether code is to be built in the Environment that has been chosen.
func (d *deployment) builds(facts bundle.Facts) bool {
	return d.effective().Spec.Builder.Image != "" && facts.WantsBuild()
}

// pack gives the deploy a parcel of source, unless it came with one.
func (d *deployment) pack(source *bundle.Source, facts bundle.Facts) error {
	if d.build = d.builds(facts); facts.Dependencies != "" && !d.build {
		switch {
		case facts.Vendored == nil:
			d.report(Warning{fmt.Sprintf("Environment %q has no builder, so %s has no effect", d.env.Name, facts.Dependencies)})
		case !*facts.Vendored:
			return &bundle.Error{Err: fmt.Errorf("%s lists dependencies, but Environment %q has no builder; run npm install beside it and deploy again",
				facts.Dependencies, d.env.Name)}
		}
	}
	if d.Parcel == nil {
		packed, err := d.packShared(source)
		if err != nil {
			return err
		}
		d.Parcel = ParcelOf(facts, d.Code.Command, d.build, packed.Data)
	}
	if d.Parcel.ForBuild != d.build {
		return changedMeanwhile("environment", d.env.Name)
	}
	d.digest = d.Parcel.Digest

	if d.Force && d.build {
		d.rebuild = rand.Text()
	}
	if d.Parcel.Inline() {
		data, err := io.ReadAll(d.Parcel.reader())
		if err != nil {
			return err
		}
		d.archive = fissionv1.Archive{Type: fissionv1.ArchiveLiteral, Literal: data}
	}
	d.reuseArchive()
	d.shareArchive()
	return nil
}

// reuseArchive takes the Package's stored archive if it has the same content. Another copy would restart the function.
func (d *deployment) reuseArchive() {
	if d.Force || len(d.archive.Literal) > 0 {
		return
	}
	for _, stored := range []fissionv1.Archive{d.pkg.Spec.Source, d.pkg.Spec.Deployment} {
		if code.Digest(stored) == d.digest && !code.Lost(&d.pkg, stored) {
			d.archive = stored
		}
	}
}

// codeOf identifies the code that a Package was given, as against what was built of it.
func codeOf(pkg *fissionv1.Package) string {
	return cmp.Or(code.Digest(pkg.Spec.Source), code.Digest(pkg.Spec.Deployment))
}

func (d *deployment) needsUpload() bool { return code.Digest(d.archive) == "" }

func digestOf(data []byte) string { return code.Digest(fissionv1.Archive{Literal: data}) }
