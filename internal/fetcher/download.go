package fetcher

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"lodge.dev/lodge/internal/base/problem"
	"lodge.dev/lodge/internal/protocol/fetcherapi"
)

const (
	dialTimeout   = 5 * time.Second
	answerTimeout = time.Minute
	maxRedirects  = 10
)

var errRedirects = fmt.Errorf("more than %d redirects", maxRedirects)

// newTransport leaves bodies as they are, so that a checksum is of the stored bytes.
func newTransport() *http.Transport {
	return &http.Transport{
		DialContext:            (&net.Dialer{Timeout: dialTimeout}).DialContext,
		TLSHandshakeTimeout:    2 * dialTimeout,
		ResponseHeaderTimeout:  answerTimeout,
		MaxResponseHeaderBytes: maxAnswerBytes,
		DisableCompression:     true,
	}
}

// transportFor uses the environment's proxy, but never for Lodge's storage, so that no ticket leaves the cluster.
func transportFor(code fetcherapi.Code) *http.Transport {
	transport := newTransport()
	if code.Ticket == "" {
		transport.Proxy = http.ProxyFromEnvironment
	}
	return transport
}

func isHTTP(address *url.URL) bool { return address.Scheme == "http" || address.Scheme == "https" }

// download streams the code's URL into file and verifies it.
func download(ctx context.Context, code fetcherapi.Code, file *os.File, maxBytes int64) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, code.URL, nil)
	if err != nil || req.URL.Host == "" || !isHTTP(req.URL) {
		return lasting(reasonDownloadFailed, "the archive's URL is not a valid http or https URL")
	}
	if code.Ticket != "" {
		req.Header.Set("Authorization", "Bearer "+code.Ticket)
	}
	client := &http.Client{Transport: transportFor(code), CheckRedirect: keepTicketHome}
	defer client.CloseIdleConnections()
	return retry(ctx, func() error {
		if _, err := file.Seek(0, io.SeekStart); err != nil {
			return err
		}
		if err := file.Truncate(0); err != nil {
			return err
		}
		digest := sha256.New()
		if err := downloadOnce(client, req, io.MultiWriter(file, digest), maxBytes); err != nil {
			return err
		}
		if sum := hex.EncodeToString(digest.Sum(nil)); code.SHA256 != "" && !strings.EqualFold(sum, code.SHA256) {
			return lasting(reasonChecksumMismatch, "%s has the SHA-256 %s, but the Package says %s", shown(req.URL), sum, code.SHA256)
		}
		return nil
	})
}

func downloadOnce(client *http.Client, req *http.Request, w io.Writer, maxBytes int64) error {
	resp, err := client.Do(req)
	if errors.Is(err, errRedirects) {
		return lasting(reasonDownloadFailed, "download %s: %v", shown(req.URL), errRedirects)
	}
	if err != nil {
		return transient(reasonDownloadFailed, "download %s: %v", shown(req.URL), causeOf(req.Context(), err))
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		fail := lasting
		// A ticket that has expired is replaced at the next try.
		ticketRefused := resp.StatusCode == http.StatusUnauthorized && req.Header.Get("Authorization") != ""
		if transientStatus(resp.StatusCode) || ticketRefused {
			fail = transient
		}
		return fail(reasonDownloadFailed, "download %s: %s", shown(req.URL), refusalOf(resp))
	}
	size := resp.ContentLength
	if size <= maxBytes {
		size, err = io.Copy(w, io.LimitReader(resp.Body, maxBytes+1))
	}
	if _, ours := errors.AsType[*fs.PathError](err); ours {
		return err
	}
	switch {
	case size > maxBytes:
		return lasting(reasonBadArchive, "%s is larger than %d bytes, which is the limit", shown(req.URL), maxBytes)
	case err != nil:
		return transient(reasonDownloadFailed, "download %s: %v", shown(req.URL), causeOf(req.Context(), err))
	default:
		return nil
	}
}

// keepTicketHome is stricter than net/http, which sends credentials to other ports and subdomains.
func keepTicketHome(next *http.Request, via []*http.Request) error {
	if len(via) > maxRedirects {
		return errRedirects
	}
	if home := via[0].URL; next.URL.Scheme != home.Scheme || next.URL.Host != home.Host {
		next.Header.Del("Authorization")
	}
	// The last URL may be a signed one.
	next.Header.Del("Referer")
	return nil
}

// shown is a URL without the parts that may hold credentials.
func shown(u *url.URL) string {
	return (&url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path}).String()
}

// causeOf is why a request failed, without the URL that net/http adds.
func causeOf(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		return wrapped.Err
	}
	return err
}

func transientStatus(status int) bool {
	return status >= http.StatusInternalServerError || status == http.StatusTooManyRequests || status == http.StatusRequestTimeout
}

// refusalOf quotes Lodge's own errors, and gives only the status of anyone else's.
func refusalOf(resp *http.Response) string {
	if refusal := problem.FromResponse(resp); refusal != nil {
		return refusal.Error()
	}
	return fmt.Sprintf("the server answered %d %s", resp.StatusCode, http.StatusText(resp.StatusCode))
}
