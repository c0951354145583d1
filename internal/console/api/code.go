package api

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"path"
	"strings"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "lodge.dev/lodge/api/fission/v1"
	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/client/bundle"
	"lodge.dev/lodge/internal/client/deploy"
	"lodge.dev/lodge/internal/client/download"
	"lodge.dev/lodge/internal/client/project"
	"lodge.dev/lodge/internal/console/intake"
	"lodge.dev/lodge/internal/model/runtimes"
	"lodge.dev/lodge/internal/protocol/manage"
)

func (s *Server) serveCode() {
	downloader := download.Downloader{Cluster: s.Cluster, Gateway: s.Gateway}
	handle(s, func(ctx context.Context, c *call, in *manage.DeployCode) (manage.Deployed, error) {
		deployed, err := s.deployCode(ctx, c, downloader, in)
		if err != nil {
			return deployed, s.deployRefusal(ctx, c, err)
		}
		return deployed, nil
	})
	handleFile(s, func(ctx context.Context, _ *call, in *manage.DownloadCode) (manage.File, error) {
		return downloader.Code(ctx, client.ObjectKey{Namespace: in.Tenant, Name: in.Function})
	})
	handle(s, func(ctx context.Context, _ *call, in *manage.GetSource) (manage.Source, error) {
		return downloader.Source(ctx, client.ObjectKey{Namespace: in.Tenant, Name: in.Function})
	})
	handle(s, s.listStarters)
}

func (s *Server) listStarters(_ context.Context, _ *call, in *manage.ListStarters) (manage.Page[manage.Starter], error) {
	tenant, ok := s.Tenants.Get(in.Tenant, in.Tenant)
	if !ok {
		return manage.Page[manage.Starter]{}, unavailable("tenant %q is still being set up", in.Tenant)
	}
	titles := map[string]string{runtimes.Node: "Node.js", runtimes.Python: "Python", runtimes.Go: "Go", runtimes.Binary: "Shell"}
	var starters []manage.Starter
	for _, runtime := range runtimes.All() {
		images, offered := tenant.Status.Runtimes[runtime.Name]
		// Go's starter is a program of its own, which needs a builder and Lodge's runtime.
		runs := runtime.RunsOn == "" || images.Builder != "" && images.Native
		if text, has := project.Starter(runtime.Name); has && offered && runs {
			starters = append(starters, manage.Starter{
				Name: runtime.Name, Title: cmp.Or(titles[runtime.Name], runtime.Name), Runtime: runtime.Name,
				Source: manage.Source{Filename: bundle.UsualName(runtime.Name), Text: text},
			})
		}
	}
	return paged(starters, in.Paging, func(starter manage.Starter) string { return starter.Name })
}

func (s *Server) deployCode(ctx context.Context, c *call, downloader download.Downloader, in *manage.DeployCode) (manage.Deployed, error) {
	request := deploy.Request{Namespace: in.Tenant, Name: in.Function}
	request.Code.Options = bundle.Options{Language: in.Runtime, Entrypoint: in.Entrypoint, Command: in.Command}
	for _, route := range in.Routes {
		request.Routes = append(request.Routes, deploy.Route{Path: route})
	}
	if err := cmp.Or(checkUpload(in), request.Check()); err != nil {
		return manage.Deployed{}, err
	}
	hold := s.intake.Hold(in.Tenant)
	defer hold.Close()
	upload, err := hold.Create()
	if err != nil {
		return manage.Deployed{}, err
	}
	if _, err := io.Copy(upload, in.Content); err != nil {
		return manage.Deployed{}, err
	}

	// A proxy may cut off a request that is silent for long. The deploy goes on, and the same request again joins it.
	ctx, end := s.untilStopping(context.WithoutCancel(ctx), changeTimeout)
	defer end()
	job, err := jobOf(ctx, downloader, &request, in.Filename, upload)
	if err != nil {
		return manage.Deployed{}, err
	}
	deployed := manage.Deployed{Name: in.Function, URLs: []string{}}
	deployer := deploy.Deployer{Cluster: s.Cluster, Gateway: s.Gateway, Customer: true, Timeout: manage.DefaultDeploySeconds * time.Second}
	if request.Parcel, deployed.Warnings, err = pack(ctx, deployer, request, hold, upload, job); err != nil {
		return manage.Deployed{}, stopped(ctx, err)
	}
	upload.Close()
	if err := hold.Memory(memoryFor(request.Parcel)); err != nil {
		return manage.Deployed{}, err
	}
	deployer.Report = func(event deploy.Event) {
		switch e := event.(type) {
		case deploy.Warning:
			deployed.Warnings = append(deployed.Warnings, e.Text)
		case deploy.PathTaken:
			deployed.Warnings = append(deployed.Warnings, e.Message)
		}
	}
	result, err := deployer.Run(ctx, request)
	c.Detail = result.Version
	deployed.URLs, deployed.Version, deployed.Seconds = append(deployed.URLs, result.URLs...), result.Version, result.Took.Seconds()
	return deployed, stopped(ctx, err)
}

// checkUpload refuses what needs no look at the body.
func checkUpload(in *manage.DeployCode) error {
	plainName := fs.ValidPath(in.Filename) && in.Filename != "." && !strings.ContainsAny(in.Filename, "/\\\x00")
	switch {
	case strings.HasPrefix(in.ContentType, "multipart/"):
		return manage.Errorf(http.StatusUnsupportedMediaType, manage.ReasonInvalid, "send the zip or the file itself as the body, and not a form; curl does with -T FILE")
	case in.Filename != "" && !plainName:
		return invalid("filename must be the name of a file without its folder, such as hello.js")
	default:
		return checkRuntime(in.Runtime)
	}
}

func checkRuntime(name string) error {
	if _, known := runtimes.Named(name); name != "" && !known {
		return invalid("there is no runtime %.64q; choose from %s", name, strings.Join(runtimes.Names(), ", "))
	}
	return nil
}

// jobOf takes what the request leaves open from the function, if that exists.
func jobOf(ctx context.Context, downloader download.Downloader, request *deploy.Request, filename string, upload *intake.File) (intake.Job, error) {
	var fn fissionv1.Function
	if err := downloader.Cluster.Get(ctx, client.ObjectKey{Namespace: request.Namespace, Name: request.Name}, &fn); client.IgnoreNotFound(err) != nil {
		return intake.Job{}, err
	}
	language, err := downloader.Language(ctx, &fn)
	if err != nil {
		return intake.Job{}, err
	}
	// To name the runtime that it has is no wish for another Environment.
	job := intake.Job{Filename: filename, Options: request.Code.Options}
	if request.Code.Language == language {
		request.Code.Language = ""
	}
	job.Options.Earlier = fn.Spec.Package.FunctionName
	job.Options.Command = cmp.Or(job.Options.Command, fn.Annotations[lodgev1.AnnotationCommand])

	head := make([]byte, 512)
	n, err := upload.ReadAt(head, 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return intake.Job{}, err
	}
	const tarMagicAt = 257
	tar := bytes.HasPrefix(head, []byte("\x1f\x8b")) || bytes.HasPrefix(head[tarMagicAt:], []byte("ustar"))
	switch isProgram := bytes.HasPrefix(head, []byte("#!")) || bytes.HasPrefix(head, []byte("\x7fELF")); {
	case n == 0:
		return intake.Job{}, invalid("the body is empty; send a zip or one file")
	case tar:
		return intake.Job{}, invalid("the body is a tar or gzip file; send a zip or one file")
	case download.IsZip(head) && path.Ext(filename) == "":
		job.Filename = "code.zip"
	case filename != "":
	case job.Options.Command != "":
		return intake.Job{}, invalid("give filename, since the command calls the file by its name")
	case job.Options.Language == "" && fn.UID == "" && !isProgram:
		return intake.Job{}, invalid("one file of a new function needs its name or its language: add ?filename=hello.js, or ?runtime=node")
	default:
		job.Filename = cmp.Or(bundle.UsualName(cmp.Or(job.Options.Language, language)), request.Name)
	}
	return job, nil
}

// pack assumes a builder, and packs again if there is none.
func pack(ctx context.Context, deployer deploy.Deployer, request deploy.Request, hold *intake.Hold, upload *intake.File, job intake.Job) (*deploy.Parcel, []string, error) {
	parcel, warnings, err := hold.Pack(ctx, upload, job)
	if err != nil || !parcel.ForBuild {
		return parcel, warnings, err
	}
	standing, err := deployer.Standing(ctx, request, parcel.Facts)
	if err != nil || standing.ForBuild {
		return parcel, warnings, err
	}
	if first, ok := parcel.Content.(*intake.File); ok {
		first.Close()
	}
	job.NoBuilder = true
	return hold.Pack(ctx, upload, job)
}
