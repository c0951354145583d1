package web

import (
	"cmp"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"lodge.dev/lodge/internal/protocol/manage"
)

const (
	// shortFormBytes is all that a stranger may send. A longer form needs one of [longForms].
	shortFormBytes = 16 << 10
	// maxFormBytes leaves room for a mebibyte of text that is percent-encoded throughout.
	maxFormBytes = 4 << 20
	formTimeout  = time.Minute
	// An upload's form has only a few short fields before its file.
	maxUploadFields, maxUploadFieldBytes = 16, 4 << 10
	maxUploadBytes                       = manage.MaxCodeBytes + 1<<20
)

// actions are a page's forms, by the value of their field "do".
type actions map[string]func(*visit) (outcome, error)

// outcome is what a form has done.
type outcome struct {
	notice
	// next is where to go. By default it is the same page.
	next string
	// result is shown in the answer itself, since it is kept nowhere. The script makes a reload of that a GET.
	result any
}

func done(message string) outcome { return outcome{notice: notice{Message: message}} }

func (o outcome) then(next string) outcome {
	o.next = next
	return o
}

// submit runs a form. If that fails, the page is shown again with the cause and with what was typed.
func (v *visit) submit(forms actions, show func(*visit) page) {
	var out outcome
	err := v.readForm()
	if v.longForm {
		defer v.server.longForms.leave(v.Tenant.Name)
	}
	if do := forms[v.field("do")]; err == nil && do != nil {
		out, err = do(v)
	} else if err == nil {
		err = invalid("this page has no such form")
	}
	v.discardBody()
	switch {
	case hasStatus(err, http.StatusUnauthorized):
		v.stop(err)
	case err != nil:
		v.Failure = v.explain(err)
		v.render(v.Failure.Status, show(v))
	case out.result != nil:
		v.Result = out.result
		v.render(http.StatusOK, show(v))
	default:
		v.leave(out.notice)
		v.redirect(cmp.Or(out.next, v.r.URL.RequestURI()))
	}
}

// readForm reads the fields. It stops at a file, which is left to flow through.
func (v *visit) readForm() error {
	v.form = url.Values{}
	limit, timeout, read := int64(maxFormBytes), formTimeout, v.readFields
	var refusal error
	switch {
	case v.api.Token == "":
		limit = shortFormBytes
	case strings.HasPrefix(v.r.Header.Get("Content-Type"), "multipart/form-data"):
		limit, timeout, read = maxUploadBytes, transferTimeout, v.readUpToFile
	case v.r.ContentLength < 0, v.r.ContentLength > shortFormBytes:
		refusal = v.server.longForms.enter(v.Tenant.Name)
		v.longForm = refusal == nil
	}
	_ = http.NewResponseController(v.w).SetReadDeadline(time.Now().Add(timeout))
	v.r.Body = http.MaxBytesReader(v.w, v.r.Body, limit)
	if refusal != nil {
		return refusal
	}
	err := read()
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return manage.Errorf(http.StatusRequestEntityTooLarge, manage.ReasonTooLarge, "the form may have %s", size(limit))
	}
	if err != nil {
		return invalid("the form cannot be read: %v", err)
	}
	return nil
}

func (v *visit) readFields() error {
	err := v.r.ParseForm()
	v.form = v.r.PostForm
	return err
}

func (v *visit) readUpToFile() error {
	parts, err := v.r.MultipartReader()
	if err != nil {
		return err
	}
	for range maxUploadFields {
		part, err := parts.NextPart()
		if err != nil {
			return err
		}
		if part.FormName() == "file" {
			v.upload = part
			return nil
		}
		value, err := io.ReadAll(io.LimitReader(part, maxUploadFieldBytes+1))
		if err != nil {
			return err
		}
		if len(value) > maxUploadFieldBytes {
			return errors.New("a field is too long")
		}
		v.form.Add(part.FormName(), string(value))
	}
	return errors.New("it has too many fields")
}

// discardBody reads what is left of a form that was begun. A browser that is answered while it still sends shows only a broken connection.
func (v *visit) discardBody() {
	if v.form != nil {
		_, _ = io.Copy(io.Discard, v.r.Body)
	}
}

// field is a line of the form, without the space that pasting leaves around it.
func (v *visit) field(name string) string { return strings.TrimSpace(v.form.Get(name)) }

// text is a text area. Browsers send its line ends as CRLF, whatever they were.
func (v *visit) text(name string) string { return strings.ReplaceAll(v.form.Get(name), "\r\n", "\n") }

// list is a field of words with commas or spaces between them.
func (v *visit) list(name string) []string {
	return strings.Fields(strings.ReplaceAll(v.field(name), ",", " "))
}

// confirmed checks that the name of what is about to be destroyed was typed.
func (v *visit) confirmed(name string) error {
	if v.field("confirm") != name {
		return invalid("type %s to confirm", name)
	}
	return nil
}

// Sent reports whether this page answers that form.
func (v *visit) Sent(do string) bool { return v.field("do") == do }

// Typed is what a field of that form had. Templates never ask it for a secret.
func (v *visit) Typed(do, name string) string {
	if !v.Sent(do) {
		return ""
	}
	return v.text(name)
}
