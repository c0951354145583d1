package domain

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"
	"time"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
)

const (
	lookupTimeout = 5 * time.Second
	// maxQuoted bounds how many of the records that were found instead go into a message.
	maxQuoted = 3
)

// question asks whether a record exists. Its value is a TXT record's, or else the targets, separated by commas.
type question struct {
	tenant string
	record lodgev1.DNSRecord
	// claimed makes a renewed claim a new question, which is asked at once.
	claimed time.Time
}

// answer says in instead what there is, unless the record was found.
type answer struct {
	found   bool
	instead string
}

// resolver asks for rooted names only, so no search path leads it into the cluster. It dials none of them.
type resolver struct{ *net.Resolver }

func newResolver(address string) resolver {
	r := &net.Resolver{PreferGo: true}
	if address != "" {
		r.Dial = func(ctx context.Context, network, _ string) (net.Conn, error) {
			return (&net.Dialer{}).DialContext(ctx, network, address)
		}
	}
	return resolver{r}
}

func (r resolver) resolve(ctx context.Context, q question) answer {
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	if q.record.Type == "TXT" {
		return r.text(ctx, q.record)
	}
	return r.points(ctx, q.record.Name, strings.Split(q.record.Value, ","))
}

func (r resolver) text(ctx context.Context, want lodgev1.DNSRecord) answer {
	values, err := r.LookupTXT(ctx, want.Name+".")
	if err != nil {
		return failure(err)
	}
	for i, value := range values {
		// Some providers keep the quotes and spaces that were pasted.
		if strings.Trim(value, "\" \t") == want.Value {
			return answer{found: true}
		}
		values[i] = fmt.Sprintf("%.80q", value)
	}
	return answer{instead: "found " + some(values)}
}

// points wants every address to be the platform's: a stray one would take a share of the calls, and fail the certificate's challenge.
func (r resolver) points(ctx context.Context, host string, targets []string) answer {
	addresses, err := r.LookupNetIP(ctx, "ip", host+".")
	if err != nil {
		return failure(err)
	}
	var own []netip.Addr
	for _, target := range targets {
		if address, err := netip.ParseAddr(target); err == nil {
			own = append(own, address)
			continue
		}
		// A load balancer's name may give other addresses each time.
		rooted := strings.TrimSuffix(target, ".") + "."
		if alias, err := r.LookupCNAME(ctx, host+"."); err == nil && strings.EqualFold(alias, rooted) {
			return answer{found: true}
		}
		resolved, err := r.LookupNetIP(ctx, "ip", rooted)
		if err != nil {
			return answer{instead: "the platform's own name " + target + " does not resolve"}
		}
		own = append(own, resolved...)
	}
	var stray []string
	for _, address := range addresses {
		if !slices.ContainsFunc(own, func(other netip.Addr) bool { return other.Unmap() == address.Unmap() }) {
			stray = append(stray, address.Unmap().String())
		}
	}
	if len(stray) == 0 {
		return answer{found: true}
	}
	return answer{instead: "it leads to " + some(stray)}
}

// failure leaves out the error's text, which has the resolver's address.
func failure(err error) answer {
	switch cause, ok := errors.AsType[*net.DNSError](err); {
	case ok && cause.IsNotFound:
		return answer{instead: "there is no such record"}
	case ok && cause.IsTimeout:
		return answer{instead: "the lookup timed out"}
	default:
		return answer{instead: "the lookup failed; the domain's name servers or the platform's resolver may be at fault"}
	}
}

// some sorts, since servers rotate their records and a new message is a write.
func some(items []string) string {
	if slices.Sort(items); len(items) > maxQuoted {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:maxQuoted], ", "), len(items)-maxQuoted)
	}
	return strings.Join(items, ", ")
}
