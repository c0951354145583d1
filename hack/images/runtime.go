package main

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/types"
	"sigs.k8s.io/yaml"

	lodgev1 "lodge.dev/lodge/api/lodge/v1"
	"lodge.dev/lodge/internal/model/runtimes"
	sources "lodge.dev/lodge/runtimes"
)

const (
	// ownPrefix keeps Lodge's images apart from copies of Fission's in the same registry.
	ownPrefix = "lodge-"
	// home is the folder of an image that holds runtimes/NAME.
	home = "app"
	// valuesFile selects the images in the chart.
	valuesFile = "runtimes.yaml"
)

// variant is the image that serves a language, or the one that builds it.
type variant struct {
	runtimes.Runtime
	builder    bool
	name, base string
}

// variants returns the catalogue's images by name, each on the base that overrides gives as NAME=IMAGE, or else on its own.
func variants(overrides string) (map[string]variant, error) {
	all := map[string]variant{}
	for _, r := range runtimes.All() {
		all[r.Builder()] = variant{r, true, r.Builder(), r.BuilderBase}
		if r.RunsOn == "" {
			all[r.Image()] = variant{r, false, r.Image(), r.Base}
		}
	}
	for override := range strings.FieldsSeq(overrides) {
		image, base, _ := strings.Cut(override, "=")
		v, known := all[image]
		if !known || base == "" {
			return nil, fmt.Errorf("BASES has %q; want NAME=IMAGE, with a name such as node-env or go-builder", override)
		}
		v.base = base
		all[image] = v
	}
	return all, nil
}

// chosen returns the languages of a list, in which nothing means all.
func chosen(list string) ([]runtimes.Runtime, error) {
	if strings.TrimSpace(list) == "" {
		return runtimes.All(), nil
	}
	var languages []runtimes.Runtime
	for language := range strings.FieldsSeq(list) {
		if r, known := runtimes.Named(language); known {
			languages = append(languages, r)
		} else if language != "none" {
			return nil, fmt.Errorf("RUNTIMES has %q; want none, or some of: %s", language, strings.Join(runtimes.Names(), " "))
		}
	}
	return languages, nil
}

// buildRuntimes publishes the images of the chosen languages, and writes the chart's values for them.
func buildRuntimes(ctx context.Context, o options) error {
	all, err := variants(o.bases)
	if err != nil {
		return err
	}
	languages, err := chosen(o.runtimes)
	if err != nil {
		return err
	}
	// One from an earlier run must not pass for the result of this one.
	if err := os.RemoveAll(filepath.Join(o.out, valuesFile)); err != nil || len(languages) == 0 {
		return err
	}
	own, selected := runtimes.Own(o.repository(ownPrefix), o.tag), map[string]lodgev1.RuntimeImages{}
	var names []string
	for _, r := range languages {
		names, selected[r.Name] = append(names, r.Image(), r.Builder()), own[r.Name]
	}
	slices.Sort(names)
	for _, image := range slices.Compact(names) {
		if err := publish(ctx, o, ownPrefix+image, func(arch string) (v1.Image, error) { return all[image].assemble(ctx, arch, o) }); err != nil {
			return err
		}
	}
	values, err := yaml.Marshal(map[string]any{"runtimes": selected})
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(o.out, valuesFile), values, 0o644)
}

// assemble adds one layer to the base. Nothing in it is written to or owned by the user, so any user id will do.
func (v variant) assemble(ctx context.Context, arch string, o options) (v1.Image, error) {
	base, config, err := pull(ctx, v.base, arch)
	if err != nil {
		return nil, fmt.Errorf("pull the base %s: %w; name another with BASES=%s=IMAGE, or leave languages out with RUNTIMES", v.base, err, v.name)
	}
	files, err := folder(sources.Files(), v.Name)
	if err != nil {
		return nil, err
	}
	config.User, config.WorkingDir, config.Cmd = user, "/", nil
	config.Env = setVariables(config.Env, slices.Concat([]string{"HOME=/tmp"}, v.Env)...)
	var more []file
	switch {
	case v.builder:
		config.Entrypoint = []string{path.Join("/", home, "build")}
		config.Env = setVariables(config.Env, "PATH=/"+home+":"+variable(config.Env, "PATH", "/usr/local/bin:/usr/bin:/bin"))
	case v.Tool == "":
		var program []byte
		program, err = compile(ctx, "runtimes/cmd/"+v.name, arch, o)
		config.Entrypoint, more = []string{path.Join("/", home, v.name)}, []file{{path.Join(home, v.name), 0o755, program}}
	default:
		config.Entrypoint = []string{v.Tool, path.Join("/", home, v.Server)}
		more, err = libraries(ctx, v.Runtime, arch, config.Env, o)
	}
	if err != nil {
		return nil, err
	}

	// A manifest may not mix Docker's media types with OCI's.
	kind := types.OCILayer
	if manifest, err := base.MediaType(); err == nil && manifest == types.DockerManifestSchema2 {
		kind = types.DockerLayer
	}
	top, err := layer(kind, slices.Concat([]file{{home + "/", 0o755, nil}}, files, more)...)
	if err != nil {
		return nil, err
	}
	image, err := mutate.AppendLayers(base, top)
	if err != nil {
		return nil, err
	}
	return mutate.Config(image, config)
}

func pull(ctx context.Context, reference, arch string) (v1.Image, v1.Config, error) {
	ref, err := name.ParseReference(reference)
	if err != nil {
		return nil, v1.Config{}, err
	}
	image, err := remote.Image(ref, remote.WithContext(ctx), remote.WithAuthFromKeychain(authn.DefaultKeychain),
		remote.WithPlatform(v1.Platform{OS: "linux", Architecture: arch}))
	if err != nil {
		return nil, v1.Config{}, err
	}
	config, err := image.ConfigFile()
	if err != nil {
		return nil, v1.Config{}, err
	}
	// A tag that is no index is returned whatever its platform.
	if config.Architecture != arch {
		return nil, v1.Config{}, fmt.Errorf("it is for %s, not for %s", config.Architecture, arch)
	}
	return image, *config.Config.DeepCopy(), nil
}

// folder returns what is in a folder of a tree, as it lies below home.
func folder(tree fs.FS, root string) ([]file, error) {
	tree, err := fs.Sub(tree, root)
	if err != nil {
		return nil, err
	}
	var files []file
	err = fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		// Embedded files have lost their modes, so all may be run.
		f := file{name: path.Join(home, name), mode: 0o755}
		if entry.IsDir() {
			f.name += "/"
		} else {
			f.data, err = fs.ReadFile(tree, name)
		}
		files = append(files, f)
		return err
	})
	return files, err
}

func variable(env []string, name, fallback string) string {
	for _, pair := range env {
		if value, ok := strings.CutPrefix(pair, name+"="); ok {
			return value
		}
	}
	return fallback
}

func setVariables(env []string, pairs ...string) []string {
	for _, pair := range pairs {
		name, _, _ := strings.Cut(pair, "=")
		env = append(slices.DeleteFunc(env, func(old string) bool { return strings.HasPrefix(old, name+"=") }), pair)
	}
	return env
}
