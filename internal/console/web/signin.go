package web

import (
	"net/http"

	"lodge.dev/lodge/internal/console/signin"
)

func (s *server) serveSignIn() {
	s.mux.HandleFunc("GET /login", s.public(func(v *visit) { v.render(http.StatusOK, showSignIn(v)) }))
	s.mux.HandleFunc("POST /login", s.public(func(v *visit) {
		err := v.readForm()
		if err == nil {
			err = s.Sessions.WithToken(v.w, v.r, v.field("token"))
		}
		v.arrive(v.field("next"), err)
	}))
	s.mux.HandleFunc("GET /login/link", s.public(func(v *visit) { v.arrive("", s.Sessions.WithLink(v.w, v.r, v.Query("code"))) }))
	// This is a link and not a form, since form-action would stop the redirect to the provider.
	s.mux.HandleFunc("GET /login/oidc", s.public(func(v *visit) {
		if err := s.Sessions.BeginOIDC(v.w, v.r, v.Query("next")); err != nil {
			v.arrive("", err)
		}
	}))
	s.mux.HandleFunc("GET "+signin.PathCallback, s.public(func(v *visit) { v.arrive(s.Sessions.FinishOIDC(v.w, v.r)) }))
	s.mux.HandleFunc("POST /logout", s.public(func(v *visit) {
		if err := s.Sessions.End(v.w, v.r); err != nil {
			v.stop(err)
			return
		}
		v.leave(notice{Message: "You have signed out."})
		v.redirect("/login")
	}))
}

func showSignIn(v *visit) page {
	next := v.Query("next")
	if v.Posted() {
		next = v.field("next")
	}
	return page{"signin", "Sign in", fields{"OIDC": v.server.Sessions.OffersOIDC(), "Next": signin.LocalPath(next)}}
}

// arrive ends an attempt to sign in.
func (v *visit) arrive(next string, err error) {
	if err != nil {
		v.Failure = v.explain(err)
		v.render(v.Failure.Status, showSignIn(v))
		return
	}
	v.redirect(signin.LocalPath(next))
}

// home leads to the one place that a visitor has, or lets it choose.
func home(v *visit) {
	switch {
	case v.Who.Operator:
		v.redirect("/operator")
	case len(v.Who.Grants) == 1:
		v.redirect("/t/" + v.Who.Grants[0].Tenant)
	default:
		v.render(http.StatusOK, page{"home", "Your tenants", nil})
	}
}
