package cluster

import (
	"fmt"
	"net/url"
)

// CheckURL refuses an address of one of Lodge's servers that no HTTP client could call.
func CheckURL(server, address string) error {
	if u, err := url.Parse(address); err == nil && u.Host != "" {
		if u.Scheme == "http" || u.Scheme == "https" {
			return nil
		}
	}
	return fmt.Errorf("the %s's URL %q must start with http:// or https://", server, address)
}
