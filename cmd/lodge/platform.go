package main

import (
	"errors"
	"fmt"
	"net/url"
	"slices"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"

	"lodge.dev/lodge/internal/model/podspec"
)

func bindPlatform(cmd *cobra.Command, platform *podspec.Platform) {
	flags := cmd.Flags()
	flags.BoolVar(&platform.OpenShift, "openshift", false, "leave pods' users to OpenShift, and let them reach its DNS")
	flags.StringSliceVar(&platform.PullSecrets, "tenant-pull-secrets", nil, "pull secrets that each tenant's namespace has for Lodge's images")
	flags.StringVar(&platform.Proxy, "download-proxy", "", "HTTP proxy for archives' URLs and for builds")
	flags.StringSliceVar(&platform.NoProxy, "download-no-proxy", nil, "hosts, domains and ranges that are reached without that proxy")
}

func checkPlatform(platform podspec.Platform) error {
	for _, name := range platform.PullSecrets {
		if len(validation.IsDNS1123Subdomain(name)) > 0 {
			return fmt.Errorf("--tenant-pull-secrets: %q is not the name of a Secret", name)
		}
	}
	// The URL is not quoted, since it may have a password.
	switch proxy, err := url.Parse(platform.Proxy); {
	case platform.Proxy == "" && len(platform.NoProxy) > 0:
		return errors.New("--download-no-proxy needs --download-proxy")
	case platform.Proxy == "":
		return nil
	case err != nil || proxy.Hostname() == "" || !slices.Contains([]string{"http", "https"}, proxy.Scheme):
		return errors.New("--download-proxy is not a URL such as http://proxy.example.com:3128")
	case proxy.User != nil:
		return errors.New("--download-proxy has a login, which every tenant could read in its pods")
	default:
		return nil
	}
}
