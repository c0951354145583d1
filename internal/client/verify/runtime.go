package verify

import (
	"fmt"
	"path"
	"strings"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/client/advice"
	"lodge.dev/lodge/internal/client/cluster"
	"lodge.dev/lodge/internal/model/runtimes"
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
		if err := cluster.CheckURL("router", o.RouterURL); err != nil {
			return err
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
		toldByImage := o.Language == "" && strings.Contains(repository, l.name)
		if l.name == o.Language || toldByImage {
			return l, nil
		}
	}
	if o.Language == "" {
		return language{}, advice.GiveLanguage.Errorf("the name of image %q does not tell its language", o.Image)
	}
	return language{}, fmt.Errorf("unknown language %q; give binary, node or python", o.Language)
}

// runtime picks the image, and the function's code to go with it.
func (o Options) runtime(installed map[string]lodgev1.RuntimeImages) (image, handler string, err error) {
	if o.Image != "" {
		l, err := o.language()
		return o.Image, l.handler, err
	}
	preferred := languages()
	if runtimes.Stock(installed[runtimes.Binary].Image) {
		// Fission's binary runtime needs root, which the default plan may not allow.
		preferred = append(preferred[1:], preferred[0])
	}
	for _, l := range preferred {
		wanted := o.Language == "" || o.Language == l.name
		if image := installed[l.name].Image; image != "" && wanted {
			return image, l.handler, nil
		}
	}
	return "", "", advice.GiveImage.Errorf("the install names no image for %s", orAny(o.Language))
}

func orAny(language string) string {
	if language == "" {
		return "binary, node or python"
	}
	return language
}
