package deploy

import (
	"bytes"
	"context"
	"errors"
	"io"

	"k8s.io/apimachinery/pkg/util/validation"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	"lodge.dev/lodge/internal/base/code"
	"lodge.dev/lodge/internal/client/bundle"
)

// Parcel is code that has been packed. With one, a deploy needs no files, and holds no large code in memory.
type Parcel struct {
	bundle.Facts
	// Command and ForBuild are what it was packed for. See [Deployer.Standing].
	Command  string
	ForBuild bool
	// Digest is the SHA-256 of the content.
	Digest string
	Size   int64
	// Content may be nil for code that is not inline, if the Package has it already or nothing is to be written.
	Content io.ReaderAt
}

// ParcelOf returns a parcel of code that is in memory.
func ParcelOf(facts bundle.Facts, command string, forBuild bool, data []byte) *Parcel {
	return &Parcel{Facts: facts, Command: command, ForBuild: forBuild, Digest: digestOf(data), Size: int64(len(data)), Content: bytes.NewReader(data)}
}

// Inline reports whether the code goes into the Package itself, and not into storage.
func (p *Parcel) Inline() bool { return p.Size <= fissionv1.MaxLiteralBytes }

func (p *Parcel) reader() io.Reader { return io.NewSectionReader(p.Content, 0, p.Size) }

func (d *deployment) loadForParcel(ctx context.Context) error {
	if err := d.load(ctx); err != nil {
		return err
	}
	if d.Code.Command = d.command(); d.Code.Command != d.Parcel.Command {
		return changedMeanwhile("function", d.Name)
	}
	return nil
}

// Standing is what the cluster has to say to whoever packs a function's code.
type Standing struct {
	// Command is what the code will be started with, and ForBuild whether it will be built.
	Command  string
	ForBuild bool
	// Origin is the [Origin.Path] of the code that the function was named after.
	Origin string
	// Stored has the digests of the code that need not be sent again.
	Stored []string
	// Code is the digest of what the function was last given, and Version what serves.
	Code, Version string
	// Deploying is true while a deploy changes the function, or puts it back.
	Deploying bool
}

// Standing returns it for a request whose code has these facts. What is wrong with the request is left to the deploy.
func (dr Deployer) Standing(ctx context.Context, request Request, facts bundle.Facts) (standing Standing, err error) {
	d := &deployment{Deployer: dr, Request: request}
	if d.tenant, err = d.Cluster.Tenant(ctx, d.Namespace); err != nil {
		return Standing{}, err
	}
	if len(validation.IsDNS1123Label(d.Name)) > 0 || d.Settings.Check() != nil {
		return Standing{Command: d.command()}, nil //nolint:nilerr // the deploy reports it
	}
	if err := errors.Join(d.read(ctx, d.Name, &d.fn), d.read(ctx, d.Name, &d.pkg)); err != nil {
		return Standing{}, err
	}
	standing = Standing{
		Command: d.command(), ForBuild: d.chooseEnvironment(ctx, facts.Language) == nil && d.builds(facts), Origin: d.fn.Annotations[annotationOrigin],
		Code: codeOf(&d.pkg), Version: d.fn.Status.Version, Deploying: d.fn.Annotations[annotationAttempt] != "",
	}
	for _, stored := range []fissionv1.Archive{d.pkg.Spec.Source, d.pkg.Spec.Deployment} {
		if stored.URL != "" && !code.Lost(&d.pkg, stored) {
			standing.Stored = append(standing.Stored, code.Digest(stored))
		}
	}
	return standing, nil
}
