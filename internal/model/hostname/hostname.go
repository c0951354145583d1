// Package hostname reads the hosts of custom domains, and names the DNS record that proves control of one.
package hostname

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/idna"
	"golang.org/x/net/publicsuffix"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
)

const (
	proofLabel = "_lodge-challenge."
	maxLength  = 253
	// invisible comes along when a name is copied from a page or a file.
	invisible = " \t\r\n\u00a0\u200b\ufeff"
)

var (
	// served is any host that a request can name, with the port and the final dot that a request may add.
	served = regexp.MustCompile(`^([a-z0-9_-]+(?:\.[a-z0-9_-]+)*|\[[0-9a-f:.]+\])\.?(?::[0-9]+)?$`)
	// inURL finds the host in what was copied from a browser.
	inURL   = regexp.MustCompile(`^(?:[A-Za-z]+://)?([^/:?#@]+)(?::[0-9]+)?(?:[/?#].*)?$`)
	numeric = regexp.MustCompile(`(^|\.)[0-9]+$`)
)

// Parse returns a DNS name as a person gives it in the form that requests have: ASCII, lower case, no final dot.
func Parse(text string) (string, error) {
	text = strings.Trim(text, invisible)
	host, err := parse(text)
	if err != nil {
		return "", fmt.Errorf("host %.100q %w", text, err)
	}
	return host, nil
}

func parse(text string) (string, error) {
	const bare = "must be a DNS name, without a scheme, a port or a path"
	switch parts := inURL.FindStringSubmatch(text); {
	case text == "":
		return "", errors.New("is empty; give a name such as www.example.com")
	case strings.Contains(text, "*"):
		return "", errors.New("is a wildcard, and those are not served; add each host by its name")
	case strings.Count(text, ":") > 1 && isAddress(text):
		return "", errAddress
	case parts == nil:
		return "", errors.New(bare)
	case parts[1] != text:
		return "", fmt.Errorf("%s: give %.100q alone", bare, parts[1])
	}
	host, err := idna.Lookup.ToASCII(text)
	host = strings.TrimSuffix(host, ".")
	tooLong := len(host) > maxLength || slices.ContainsFunc(strings.Split(host, "."), func(label string) bool { return len(label) > 63 })
	switch {
	case tooLong:
		return "", fmt.Errorf("is too long: a DNS name has at most %d characters, and 63 between two dots", maxLength)
	case err != nil, !utf8.ValidString(text), len(validation.IsDNS1123Subdomain(host)) > 0:
		return "", errors.New("must be a DNS name: letters, digits and inner hyphens, in parts between single dots")
	}
	return host, nil
}

var errAddress = errors.New("is an IP address; give a DNS name")

func isAddress(text string) bool {
	_, err := netip.ParseAddr(strings.Trim(text, "[]"))
	return err == nil
}

// Claimable is [Parse] for a host whose control a tenant could prove.
func Claimable(text string) (string, error) {
	host, err := Parse(text)
	if err != nil {
		return "", err
	}
	suffix, _ := publicsuffix.PublicSuffix(host)
	top := host[strings.LastIndexByte(host, '.')+1:]
	switch {
	case numeric.MatchString(host):
		err = errAddress
	case slices.Contains([]string{"localhost", "local", "svc", "arpa"}, top):
		err = fmt.Errorf("is not in the public DNS: .%s is reserved", top)
	case suffix == host:
		err = fmt.Errorf("is a public suffix, which no one customer owns; give a name below it, such as example.%s", host)
	case len(proofLabel+host) > maxLength:
		err = fmt.Errorf("is too long to have a record below it: at most %d characters", maxLength-len(proofLabel))
	default:
		return host, nil
	}
	return "", fmt.Errorf("host %q %w", host, err)
}

// Granted returns the host that an item of the operator's annotation stands for. It takes all that a request
// can name, such as an address, so it is laxer than [Parse]. But it converts nothing.
func Granted(item string) (string, error) {
	if parts := served.FindStringSubmatch(strings.ToLower(item)); parts != nil && len(parts[1]) <= maxLength {
		return parts[1], nil
	}
	host, err := Parse(item)
	if err == nil {
		err = fmt.Errorf("host %.100q must be written as %s", item, host)
	}
	return "", err
}

// Proof returns the record by which the Namespace with this UID proves control of a host. It needs no
// secret: whoever else publishes it only helps that tenant, and it is good for no other tenant or host.
func Proof(tenant types.UID, host string) lodgev1.DNSRecord {
	sum := sha256.Sum256([]byte(string(tenant) + "/" + host))
	return lodgev1.DNSRecord{Type: "TXT", Name: proofLabel + host, Value: "lodge-verify=" + hex.EncodeToString(sum[:16])}
}
