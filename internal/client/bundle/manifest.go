package bundle

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// manifest is what a file such as package.json says.
type manifest struct {
	needsBuild bool
	// The rest is Node's: package.json's main, its two scripts, and whether it has devDependencies.
	main, start, build string
	hasTools           bool
}

func (s *Source) readManifest(name string) (manifest, error) {
	data, err := readText(s.tree, name, s.Language)
	if err != nil {
		return manifest{}, err
	}
	switch extension(name) {
	case ".json":
		return parsePackageJSON(data)
	case ".toml":
		return parsePyproject(data)
	}
	for line := range strings.Lines(string(data)) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			return manifest{needsBuild: true}, nil
		}
	}
	return manifest{}, nil
}

func parsePackageJSON(data []byte) (manifest, error) {
	var file struct {
		Main                               string
		Dependencies, OptionalDependencies map[string]string
		// People keep comments of any type among these.
		DevDependencies, Scripts map[string]any
	}
	if err := json.Unmarshal(data, &file); err != nil {
		return manifest{}, fmt.Errorf("it is not valid: %w", err)
	}
	m := manifest{main: file.Main, hasTools: len(file.DevDependencies) > 0}
	m.start, _ = file.Scripts["start"].(string)
	m.build, _ = file.Scripts["build"].(string)
	m.needsBuild = len(file.Dependencies)+len(file.OptionalDependencies) > 0 || m.build != ""
	return m, nil
}

// parsePyproject asks for no build of a file that only configures tools.
func parsePyproject(data []byte) (manifest, error) {
	var file struct {
		Project struct{ Dependencies, Dynamic []string }
		Tool    struct {
			Poetry struct{ Dependencies map[string]any }
		}
	}
	if err := toml.Unmarshal(data, &file); err != nil {
		return manifest{}, fmt.Errorf("it is not valid: %w", err)
	}
	delete(file.Tool.Poetry.Dependencies, "python")
	listed := len(file.Project.Dependencies)+len(file.Tool.Poetry.Dependencies) > 0
	return manifest{needsBuild: listed || slices.Contains(file.Project.Dynamic, "dependencies")}, nil
}
