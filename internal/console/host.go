package console

import (
	"fmt"
	"net/url"
	"strings"

	"lodge.dev/lodge/internal/model/routing"
)

// LocalHost is a name that browsers resolve to the loopback address, and that no tenant has, since a tenant's name has no dot.
const LocalHost = "console.lodge.localhost"

// pagesHost returns the host of the pages' URL. It refuses one on which functions are served:
// browsers would send them the console's cookies, whatever the port.
func pagesHost(pages, public, domain string) (string, error) {
	u, err := url.Parse(pages)
	if err != nil || !isOrigin(u) {
		return "", fmt.Errorf("the console's URL %q must be like https://console.example.net, without a path", pages)
	}
	host, domain := routing.NormalHost(u.Host), routing.NormalHost(domain)
	if routers, err := url.Parse(public); err == nil && host == routing.NormalHost(routers.Host) {
		return "", fmt.Errorf("the console's URL and the routers' have the same host, %s, so functions would get its cookies: give it another", host)
	}
	name, below := strings.CutSuffix(host, "."+domain)
	// Any other domain has a wildcard that leads to the routers, which may be of an install that knows nothing of the console.
	aside := domain == "localhost" && strings.Contains(name, ".")
	if tenants := host == domain || below; tenants && !aside {
		return "", fmt.Errorf("the console's host is %s, but functions are served on %s and every name below it: give it another domain", host, domain)
	}
	return host, nil
}

func isOrigin(u *url.URL) bool {
	web := u.Scheme == "http" || u.Scheme == "https"
	return web && u.Hostname() != "" && strings.TrimSuffix(u.String(), "/") == u.Scheme+"://"+u.Host
}
