package web

import (
	"net/http"
	"strings"
)

// link is an entry of a menu.
type link struct {
	Label, Icon, Path string
	Current           bool
}

// Posted reports whether the page answers a form.
func (v *visit) Posted() bool { return v.r.Method == http.MethodPost }

// Path is the page's own.
func (v *visit) Path() string { return v.r.URL.EscapedPath() }

// Query is a parameter of the page's URL.
func (v *visit) Query(name string) string { return strings.TrimSpace(v.r.URL.Query().Get(name)) }

// With is the page's URL with one parameter changed, or removed if the value is empty. A list starts again from its first page.
func (v *visit) With(name, value string) string {
	query := v.r.URL.Query()
	query.Del("page")
	query.Del("wait")
	if query.Set(name, value); value == "" {
		query.Del(name)
	}
	return strings.TrimSuffix(v.Path()+"?"+query.Encode(), "?")
}

// Home is the path of the tenant's overview.
func (v *visit) Home() string { return "/t/" + v.Tenant.Name }

// FunctionPath is the path of a function's overview.
func (v *visit) FunctionPath(name string) string { return v.Home() + "/functions/" + name }

// InTenant reports whether the page is one of a tenant's own, and not the operator's page about it.
func (v *visit) InTenant() bool { return v.Tenant.Name != "" && strings.HasPrefix(v.Path(), "/t/") }

// Menu is the main navigation.
func (v *visit) Menu() []link {
	switch {
	case v.InTenant():
		return v.menu(v.Home(), []link{
			{Label: "Overview", Icon: "grid"}, {Label: "Logs", Icon: "lines", Path: "/logs"},
			{Label: "Queued calls", Icon: "inbox", Path: "/calls"}, {Label: "Secrets", Icon: "lock", Path: "/secrets"},
			{Label: "Domains", Icon: "globe", Path: "/domains"}, {Label: "Usage", Icon: "bars", Path: "/usage"},
			{Label: "Tokens", Icon: "key", Path: "/tokens"}, {Label: "Audit log", Icon: "history", Path: "/audit"},
		})
	case v.Who.Operator:
		return v.menu("/operator", []link{
			{Label: "Tenants", Icon: "grid"}, {Label: "Usage", Icon: "bars", Path: "/usage"},
			{Label: "Plans", Icon: "layers", Path: "/plans"}, {Label: "Runtimes", Icon: "code", Path: "/runtimes"},
			{Label: "Health", Icon: "pulse", Path: "/health"}, {Label: "Tokens", Icon: "key", Path: "/tokens"},
			{Label: "Audit log", Icon: "history", Path: "/audit"},
		})
	default:
		return nil
	}
}

// Tabs are those of a function that the visitor can use.
func (v *visit) Tabs() []link {
	tabs := []link{
		{Label: "Overview"}, {Label: "Logs", Path: "/logs"}, {Label: "Releases", Path: "/releases"},
		{Label: "Variables", Path: "/variables"}, {Label: "Triggers", Path: "/triggers"},
	}
	if v.Trusted() {
		tabs = append(tabs, link{Label: "Code", Path: "/code"})
	}
	if v.CanChange() {
		tabs = append(tabs, link{Label: "Call", Path: "/call"}, link{Label: "Settings", Path: "/settings"})
	}
	return v.menu(v.FunctionPath(v.Function.Name), tabs)
}

// menu puts links below root, and marks the last one that leads towards this page. The first is root itself.
func (v *visit) menu(root string, links []link) []link {
	current := 0
	for i := range links {
		links[i].Path = root + links[i].Path
		if strings.HasPrefix(v.Path(), links[i].Path) {
			current = i
		}
	}
	links[current].Current = true
	return links
}
