package web

import (
	"encoding/base64"
	"encoding/json"
	"net/http"
	"strings"
)

// maxNoticeBytes keeps a notice's cookie below the 4 KiB that browsers take.
const maxNoticeBytes = 2800

// notice crosses the redirect after a form in a cookie, so any replica can show it, once.
type notice struct {
	Message  string   `json:"message,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
}

func (s *server) noticeCookie(value string, seconds int) *http.Cookie {
	cookie := &http.Cookie{
		Name: "lodge-notice", Value: value, Path: "/", MaxAge: seconds, HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: s.isSecure(),
	}
	if cookie.Secure {
		// With this prefix, a function on a sibling host cannot put words in the console's mouth.
		cookie.Name = "__Host-" + cookie.Name
	}
	return cookie
}

// leave has the next page show a notice. Its warnings are cut from the end until it fits.
func (v *visit) leave(n notice) {
	data, _ := json.Marshal(n)
	for len(data) > maxNoticeBytes && len(n.Warnings) > 0 {
		last := &n.Warnings[len(n.Warnings)-1]
		if len(*last) > 100 {
			*last = strings.ToValidUTF8((*last)[:len(*last)/2], "") + "…"
		} else {
			n.Warnings = n.Warnings[:len(n.Warnings)-1]
		}
		data, _ = json.Marshal(n)
	}
	http.SetCookie(v.w, v.server.noticeCookie(base64.RawURLEncoding.EncodeToString(data), 60))
}

func (v *visit) takeNotice() {
	expired := v.server.noticeCookie("", -1)
	cookie, err := v.r.Cookie(expired.Name)
	if err != nil {
		return
	}
	http.SetCookie(v.w, expired)
	if data, err := base64.RawURLEncoding.DecodeString(cookie.Value); err == nil {
		_ = json.Unmarshal(data, &v.Notice) // one that is damaged is not shown
	}
}
