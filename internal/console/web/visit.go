package web

import (
	"context"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"net/url"
	"time"

	"lodge.dev/lodge/internal/protocol/manage"
)

const (
	rowsPerPage = 50
	// transferTimeout bounds an upload or a download.
	transferTimeout = 15 * time.Minute
)

// visit is one request for a page. Templates see its exported fields and methods.
type visit struct {
	Who manage.Identity
	// Tenant and Function are the path's, if it has them.
	Tenant   manage.Tenant
	Function manage.Function

	// Notice tells what the last form did, and Failure why this one did not. Result is what it has to show.
	Notice  notice
	Failure *failure
	Result  any

	server *server
	w      http.ResponseWriter
	r      *http.Request
	api    manage.Client
	// reads ends the reads of the page's panels.
	reads     context.Context
	stopReads context.CancelCauseFunc

	form   url.Values
	upload *multipart.Part
	// longForm says that the form counts among the server's.
	longForm bool
}

// scope finds what a path names, or says why its page cannot be shown.
type scope func(*visit) error

// public serves a page that needs no session.
func (s *server) public(serve func(*visit)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		v := &visit{server: s, w: w, r: r}
		v.reads, v.stopReads = context.WithCancelCause(r.Context())
		defer v.stopReads(nil)
		serve(v)
	}
}

// visiting serves a page to someone who has signed in.
func (s *server) visiting(enter scope, serve func(*visit)) http.HandlerFunc {
	return s.public(func(v *visit) {
		err := v.identify()
		if err == nil {
			err = enter(v)
		}
		if err != nil {
			v.stop(err)
			return
		}
		serve(v)
	})
}

func (v *visit) identify() (err error) {
	s := v.server
	secret := s.Sessions.Secret(v.r)
	if secret == "" {
		return manage.Errorf(http.StatusUnauthorized, manage.ReasonUnauthenticated, "sign in first")
	}
	v.api = manage.Client{URL: s.URL, Token: secret, Transport: inProcess{s.API, s.Log}}
	v.Who, err = s.Sessions.Identify(v.r.Context(), secret)
	return err
}

func anywhere(*visit) error { return nil }

func asOperator(v *visit) error {
	if !v.Who.Operator {
		return errNoPage()
	}
	return nil
}

func overTenant(v *visit) error {
	if err := asOperator(v); err != nil {
		return err
	}
	return inTenant(v)
}

func inTenant(v *visit) (err error) {
	v.Tenant, err = call(v, manage.GetTenant{InTenant: manage.InTenant{Tenant: v.r.PathValue("tenant")}})
	return err
}

func inFunction(v *visit) (err error) {
	if err := inTenant(v); err != nil {
		return err
	}
	v.Function, err = call(v, manage.GetFunction{InFunction: v.functionNamed(v.r.PathValue("function"))})
	return err
}

func (v *visit) tenant() manage.InTenant { return manage.InTenant{Tenant: v.Tenant.Name} }

func (v *visit) function() manage.InFunction { return v.functionNamed(v.Function.Name) }

func (v *visit) functionNamed(name string) manage.InFunction {
	return manage.InFunction{Tenant: v.Tenant.Name, Function: name}
}

func (v *visit) paging() manage.Paging {
	return manage.Paging{Limit: rowsPerPage, Page: v.Query("page")}
}

// Role is the visitor's in the tenant. It only decides which controls are shown: the API decides what is allowed.
func (v *visit) Role() manage.Role {
	for _, grant := range v.Who.Grants {
		if grant.Tenant == v.Tenant.Name {
			return v.Who.RoleIn(grant.Tenant, grant.UID)
		}
	}
	return v.Who.RoleIn("", "")
}

// Trusted reports whether the visitor may read code and revoke tokens, which a suspension does not stop.
func (v *visit) Trusted() bool { return v.Role().Covers(manage.Deploy) }

// Suspended reports whether the tenant is.
func (v *visit) Suspended() bool { return v.Tenant.State.Health == manage.Suspended }

// CanChange reports whether the visitor may change things now.
func (v *visit) CanChange() bool {
	frozen := v.Suspended() && !v.Who.Operator
	return v.Trusted() && !frozen
}

// call runs one operation. A change goes on when the visitor leaves, so that it is not left half made.
func call[Out any](v *visit, in manage.Request[Out]) (Out, error) {
	ctx := v.r.Context()
	if in.Op().Changes() {
		ctx = context.WithoutCancel(ctx)
	}
	return manage.Call(ctx, v.api, in)
}

// download passes a file on as one to be saved, never to be shown.
func (v *visit) download(in manage.Request[manage.File]) {
	file, err := call(v, in)
	if err != nil {
		v.stop(err)
		return
	}
	defer file.Body.Close()
	v.w.Header().Set("Content-Type", in.Op().Media)
	v.w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": file.Name}))
	_ = http.NewResponseController(v.w).SetWriteDeadline(time.Now().Add(transferTimeout))
	if _, err := io.Copy(v.w, file.Body); err != nil {
		// Only a broken connection tells the browser that the file is not whole.
		panic(http.ErrAbortHandler)
	}
}
