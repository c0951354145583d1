package courier

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"mime/multipart"
	"slices"
	"sync"
	"time"

	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/base/sleep"
	"lodge.dev/lodge/internal/client/cluster"
	"lodge.dev/lodge/internal/client/deploy"
	"lodge.dev/lodge/internal/client/project"
	"lodge.dev/lodge/internal/protocol/manage"
)

const (
	// chunkBytes is how much is sent between two reports.
	chunkBytes = 64 << 10
	// undoTimeout is a little more than the console takes to put a function back.
	undoTimeout = 40 * time.Second
	maxAttempts = 5
)

// sendInTurn waits out a console that is busy, which turns a deploy away before it has any effect.
func (t *trip) sendInTurn(ctx context.Context) (arrived bool, err error) {
	for attempt := 1; ; attempt++ {
		arrived, err = t.send(ctx)
		refusal := problem.As(err)
		if refusal == nil || refusal.Reason != manage.ReasonTooMany || attempt == maxAttempts {
			return arrived, err
		}
		if len(t.functions) > 0 {
			t.report(t.functions[0].Name, deploy.Warning{Text: refusal.Detail})
		}
		if !sleep.For(ctx, time.Duration(attempt*refusal.RetryAfter)*time.Second) {
			return false, ctx.Err()
		}
	}
}

// send makes the request and takes its events. It reports whether the whole request may have arrived.
func (t *trip) send(ctx context.Context) (arrived bool, err error) {
	parcels, total := t.needed()
	if total > manage.MaxCodeBytes {
		return false, fmt.Errorf("the code has %d MiB, and the API takes %d MiB in one deploy", total>>20, manage.MaxCodeBytes>>20)
	}
	body, pipe := io.Pipe()
	form := multipart.NewWriter(pipe)
	var writing sync.WaitGroup
	writing.Go(func() {
		err := t.writeForm(form, parcels)
		arrived = err == nil
		pipe.CloseWithError(err)
	})
	// No event comes before the end of the request, so the two never report at once.
	take := func(news manage.DeployEvent) {
		_ = body.Close()
		writing.Wait()
		t.take(news)
	}
	in, upload := manage.InTenant{Tenant: t.tenant}, manage.Upload{Content: body, ContentType: form.FormDataContentType()}
	if t.dryRun {
		err = manage.Follow(ctx, t.API, manage.PreviewDeploy{InTenant: in, Upload: upload}, take)
	} else {
		err = manage.Follow(ctx, t.API, manage.RunDeploy{InTenant: in, Upload: upload}, take)
	}
	_ = body.Close()
	writing.Wait()
	return arrived, err
}

// needed returns a function for each piece of code that the console cannot do without, and the size of all.
func (t *trip) needed() (functions []project.Function, total int64) {
	for i, fn := range t.functions {
		stored := !t.spec.Force && slices.Contains(t.standings[i].Stored, fn.Parcel.Digest)
		spared := !fn.Parcel.Inline() && (t.dryRun || stored)
		shared := slices.ContainsFunc(functions, func(other project.Function) bool { return other.Parcel.Digest == fn.Parcel.Digest })
		if !spared && !shared {
			functions, total = append(functions, fn), total+fn.Parcel.Size
		}
	}
	return functions, total
}

func (t *trip) writeForm(form *multipart.Writer, functions []project.Function) error {
	part, err := form.CreateFormField(manage.PartSpec)
	if err != nil {
		return err
	}
	if err := json.NewEncoder(part).Encode(t.spec); err != nil {
		return err
	}
	for _, fn := range functions {
		if part, err = form.CreateFormFile(manage.PartCode, fn.Parcel.Digest); err != nil {
			return err
		}
		if err := t.writeCode(part, fn); err != nil {
			return err
		}
	}
	return form.Close()
}

func (t *trip) writeCode(part io.Writer, fn project.Function) error {
	parcel := fn.Parcel
	report := func(event deploy.Event) {
		if !parcel.Inline() {
			t.report(fn.Name, event)
		}
	}
	defer report(deploy.UploadEnded{})
	for sent := int64(0); sent < parcel.Size; {
		n, err := io.Copy(part, io.NewSectionReader(parcel.Content, sent, min(chunkBytes, parcel.Size-sent)))
		if sent += n; err != nil {
			return err
		}
		report(deploy.Uploading{Sent: sent, Total: parcel.Size})
	}
	return nil
}

// awaitUndoing follows an interrupt or a lost connection, on which the console puts back the function that it was at.
// The stream is gone, and another replica may answer, so it goes by the function itself.
func (t *trip) awaitUndoing(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), undoTimeout)
	defer cancel()
	var now []manage.Standing
	err := cluster.Await(ctx, func(ctx context.Context) (err error) {
		now, err = t.ask(ctx)
		if err == nil && slices.ContainsFunc(now, func(s manage.Standing) bool { return s.Deploying }) {
			return cluster.Pending("it is still being put back")
		}
		return err
	})
	for i, fn := range t.functions {
		outcome := project.Outcome{Result: deploy.Result{Name: fn.Name}, State: project.Interrupted, Unknown: err != nil}
		if err == nil {
			before := t.standings[i]
			outcome.Version, outcome.Serves = now[i].Version, now[i].Version != ""
			if fn.Name == t.current && t.changed && now[i].Code == before.Code && now[i].Version == before.Version {
				t.report(fn.Name, deploy.Restored{Name: fn.Name})
			}
		}
		if len(t.outcomes) <= i {
			t.outcomes = append(t.outcomes, outcome)
		}
	}
	if err != nil {
		// The cause is not wrapped, or a deadline here would pass for the user's interrupt.
		return fmt.Errorf("what has become of the deploy is not known; deploy again: %s", err.Error())
	}
	return nil
}
