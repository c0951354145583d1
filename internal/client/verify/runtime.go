package verify

import (
	"fmt"
	"net/url"
	"path"
	"strings"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
)

type language struct{ name, handler string }

// languages are in order of preference: binary needs only sh.
func languages() []language {
	return []language{
		{"binary", "#!/bin/sh\necho '" + Answer + "'\n"},
		{"node", "module.exports = async () => ({ status: 200, body: '" + Answer + "\\n' });\n"},
		{"python", "def main():\n    return '" + Answer + "\\n'\n"},
	}
}

// check refuses options that can never work, before anything is created.
func (o Options) check() error {
	if o.RouterURL != "" {
		if u, err := url.Parse(o.RouterURL); err != nil || u.Host == "" || (u.Scheme != "http" && u.Scheme != "https") {
			return fmt.Errorf("the router's URL %q must start with http:// or https://", o.RouterURL)
		}
	}
	if o.Image == "" && o.Language == "" {
		return nil
	}
	_, err := o.language()
	return err
}

func (o Options) language() (language, error) {
	repository, _, _ := strings.Cut(path.Base(o.Image), ":")
	for _, l := range languages() {
		if l.name == o.Language || (o.Language == "" && strings.Contains(repository, l.name)) {
			return l, nil
		}
	}
	if o.Language == "" {
		return language{}, fmt.Errorf("the name of image %q does not tell its language; give --language binary, node or python", o.Image)
	}
	return language{}, fmt.Errorf("unknown language %q; give binary, node or python", o.Language)
}

// runtime picks the image, and the function's code to go with it.
func (o Options) runtime(installed map[string]lodgev1.RuntimeImages) (image, handler string, err error) {
	if o.Image != "" {
		l, err := o.language()
		return o.Image, l.handler, err
	}
	for _, l := range languages() {
		if image := installed[l.name].Image; image != "" && (o.Language == "" || o.Language == l.name) {
			return image, l.handler, nil
		}
	}
	return "", "", fmt.Errorf("the install names no image for %s; give --image", orAny(o.Language))
}

func orAny(language string) string {
	if language == "" {
		return "binary, node or python"
	}
	return language
}
