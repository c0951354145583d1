package fetcher

import (
	"cmp"
	"crypto/ed25519"
	"encoding/base64"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strconv"

	"lodge.dev/lodge/internal/fetcher/archive"
	"lodge.dev/lodge/internal/protocol/fetcherapi"
	"lodge.dev/lodge/internal/protocol/inpod"
)

const loopback = "127.0.0.1"

// Config is a fetcher's view of its pod.
type Config struct {
	Namespace, Name, UID string
	// Root is the folder under which the volumes appear. It is empty in a container.
	Root string
	// API is the URL of the API server.
	API    string
	Limits archive.Limits
	Log    *slog.Logger

	// The rest is for a function pod, but for Step.
	Kind        fetcherapi.Kind
	Token       string
	PublicKey   ed25519.PublicKey
	Announce    string
	Listen      string
	RuntimePort int

	// Step is the JSON of a build step's settings.
	Step string
}

// ConfigFromEnv reads what the pod's spec and the node have set.
func ConfigFromEnv(getenv func(string) string) (Config, error) {
	key, keyErr := base64.StdEncoding.DecodeString(getenv(fetcherapi.EnvPublicKey))
	fetcherPort, fetcherErr := portFromEnv(getenv, fetcherapi.EnvFetcherPort, fetcherapi.FetcherPort)
	runtimePort, runtimeErr := portFromEnv(getenv, fetcherapi.EnvRuntimePort, fetcherapi.RuntimePort)
	if err := errors.Join(keyErr, fetcherErr, runtimeErr); err != nil {
		return Config{}, fmt.Errorf("read settings: %w", err)
	}
	return Config{
		Namespace:   getenv(fetcherapi.EnvPodNamespace),
		Name:        getenv(fetcherapi.EnvPodName),
		UID:         getenv(fetcherapi.EnvPodUID),
		Root:        getenv(inpod.EnvRoot),
		API:         inpod.APIServer(getenv),
		Limits:      archive.DefaultLimits(),
		Kind:        fetcherapi.Kind(getenv(fetcherapi.EnvKind)),
		Token:       getenv(fetcherapi.EnvToken),
		PublicKey:   key,
		Announce:    getenv(fetcherapi.EnvAnnounce),
		Listen:      inpod.ListenAddress(getenv, fetcherPort),
		RuntimePort: runtimePort,
		Step:        getenv(fetcherapi.EnvStep),
	}, nil
}

func portFromEnv(getenv func(string) string, variable string, usual int) (int, error) {
	port, err := strconv.Atoi(cmp.Or(getenv(variable), strconv.Itoa(usual)))
	if err != nil {
		return 0, fmt.Errorf("%s: %w", variable, err)
	}
	return inpod.Port(getenv, port), nil
}

// path returns where a path of the container really is.
func (c Config) path(elements ...string) string {
	return filepath.Join(append([]string{c.Root}, elements...)...)
}

// volume opens a mount, such that no link that the tenant's containers left there leads out of it.
func (c Config) volume(mount string) (*os.Root, error) {
	return os.OpenRoot(c.path(mount))
}
