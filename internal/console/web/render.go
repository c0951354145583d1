package web

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"html/template"
	"io"
	"io/fs"
	"net/http"
	"strings"
	"time"
)

const writeTimeout = time.Minute

//go:embed templates assets
var files embed.FS

// page is a template, and what it shows.
type page struct {
	template, Title string
	Data            fields
}

type fields map[string]any

// view is the dot of a page's template.
type view struct {
	*visit
	page
	Assets string
	Body   template.HTML
}

func parseTemplates() (*template.Template, error) {
	return template.New("").Funcs(template.FuncMap{
		"fields": pairs, "list": func(items ...string) []string { return items }, "join": strings.Join, "trimPrefix": strings.TrimPrefix, "icon": icon,
		"exact": exact, "sentence": sentence, "isWebURL": isWebURL, "bare": bareURL, "content": content, "uncoloured": uncoloured,
		"count": count, "decimal": decimal, "size": size, "millis": millis, "seconds": seconds, "when": when, "words": words, "capitalised": capitalised,
		"tone": statusTone, "statusText": http.StatusText, "digest": digest,
		"charts": trafficCharts, "sparkline": sparklineOf, "dailyCharts": dailyCharts, "total": total, "byPlan": byPlan,
		"gauge": gaugeOf, "findings": findings,
	}).ParseFS(files, "templates/*.html")
}

// pairs lets a template give a partial several values.
func pairs(items ...any) fields {
	all := fields{}
	for i := 0; i+1 < len(items); i += 2 {
		all[fmt.Sprint(items[i])] = items[i+1]
	}
	return all
}

func icon(name string) template.HTML {
	return template.HTML(`<svg class="icon" aria-hidden="true"><use href="#i-` + template.HTMLEscapeString(name) + `"/></svg>`)
}

func (s *server) serveAssets() error {
	assets, err := fs.Sub(files, "assets")
	if err != nil {
		return err
	}
	entries, err := fs.ReadDir(assets, ".")
	if err != nil {
		return err
	}
	sum := sha256.New()
	for _, entry := range entries {
		data, err := fs.ReadFile(assets, entry.Name())
		if err != nil {
			return err
		}
		sum.Write(data)
	}
	s.assetPath = fmt.Sprintf("/assets/%.6x", sum.Sum(nil))
	s.mux.HandleFunc("GET /assets/{version}/{name}", func(w http.ResponseWriter, r *http.Request) {
		// During an upgrade, another replica's page may ask for another version. This one will do, but must not be kept.
		if strings.HasPrefix(r.URL.Path, s.assetPath+"/") {
			w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
		}
		http.ServeFileFS(w, r, assets, r.PathValue("name"))
	})
	return nil
}

// execute returns HTML in which no character is hidden, whichever field it came from.
func (s *server) execute(name string, data any) (string, error) {
	var html strings.Builder
	err := s.templates.ExecuteTemplate(&html, name, data)
	return reveal(html.String()), err
}

func (v *visit) render(status int, p page) {
	// The answer to a form waits for its panels, since it cannot be asked for again.
	if v.r.Method != http.MethodPost && !v.r.URL.Query().Has("wait") {
		defer time.AfterFunc(patience, func() { v.stopReads(errSlow) }).Stop()
		v.takeNotice()
	}
	whole := view{visit: v, page: p, Assets: v.server.assetPath}
	html, err := v.server.execute(p.template, whole)
	if err == nil {
		whole.Body = template.HTML(html)
		html, err = v.server.execute("layout", whole)
	}
	if err != nil {
		v.server.Log.Error("a page cannot be drawn", "path", v.r.URL.Path, "error", err)
		http.Error(v.w, "This page cannot be drawn. The console's log has the cause.", http.StatusInternalServerError)
		return
	}
	v.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_ = http.NewResponseController(v.w).SetWriteDeadline(time.Now().Add(writeTimeout))
	v.w.WriteHeader(status)
	_, _ = io.WriteString(v.w, html) // fails only when the visitor has gone
}

func (v *visit) redirect(path string) { http.Redirect(v.w, v.r, path, http.StatusSeeOther) }
