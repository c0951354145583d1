package signin

import (
	"net/http"
	"net/url"
	"time"
)

// cookie is for the console's host alone, and hidden from script.
type cookie struct {
	name   string
	secure bool
}

func newCookie(purpose string, origin *url.URL) cookie {
	c := cookie{name: "lodge_" + purpose, secure: origin.Scheme == "https"}
	if port := origin.Port(); port != "" {
		// Ports share their cookies, and two consoles on one machine would sign each other out.
		c.name += "_" + port
	}
	if c.secure {
		// No other host can set a cookie of such a name, not even one under the same domain.
		c.name = "__Host-" + c.name
	}
	return c
}

// read returns "" if there are two, since one of them was set by another host.
func (c cookie) read(r *http.Request) string {
	if found := r.CookiesNamed(c.name); len(found) == 1 {
		return found[0].Value
	}
	return ""
}

func (c cookie) set(w http.ResponseWriter, value string, life time.Duration) {
	c.write(w, value, max(1, int(life.Seconds())))
}

func (c cookie) clear(w http.ResponseWriter) { c.write(w, "", -1) }

func (c cookie) write(w http.ResponseWriter, value string, seconds int) {
	// A Strict cookie would not come back from the provider, nor with a link in a mail.
	http.SetCookie(w, &http.Cookie{Name: c.name, Value: value, Path: "/", MaxAge: seconds, Secure: c.secure, HttpOnly: true, SameSite: http.SameSiteLaxMode})
}
