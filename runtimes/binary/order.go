package binary

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

const (
	maxOrderBytes = 8 << 20
	// builtServer is where a build leaves a server, which then needs no command.
	builtServer = ".lodge-server"
)

// order is a request to specialize.
type order struct {
	// Path is the code, a file or a folder.
	Path      string            `json:"filepath"`
	Entry     string            `json:"functionName"`
	Command   string            `json:"command"`
	Variables map[string]string `json:"variables"`
}

func readOrder(r *http.Request, root string) (order, error) {
	o := order{Path: "/userfunc/user"}
	if r.URL.Path == "/v2/specialize" {
		if err := json.NewDecoder(io.LimitReader(r.Body, maxOrderBytes)).Decode(&o); err != nil {
			return o, fmt.Errorf("read the request to specialize: %w", err)
		}
	}
	if !strings.HasPrefix(o.Path, root+"/") {
		o.Path = filepath.Join(root, o.Path)
	}
	return o, nil
}

// enter gives this process the function's folder and variables, for its programs to inherit.
func (o order) enter() error {
	for name, value := range o.Variables {
		if err := os.Setenv(name, value); err != nil {
			return fmt.Errorf("variable %q has a name or a NUL byte that no environment can hold: %w", name, err)
		}
	}
	info, err := os.Stat(o.Path)
	if err != nil {
		return err
	}
	folder, parent := o.Path, filepath.Dir(o.Path)
	if !info.IsDir() {
		folder = parent
	}
	if err := os.Chdir(folder); err != nil {
		return err
	}
	return os.Setenv("PATH", strings.Join([]string{os.Getenv("PATH"), o.Path, parent}, ":"))
}

// linkVolumes keeps a relative path to one of the pod's volumes working, where a
// script spells one out: scripts once started in the root.
func linkVolumes(root, script string) {
	text, _ := os.ReadFile(script) // it has just been loaded
	for _, volume := range []string{"secrets", "configs", "userfunc"} {
		if regexp.MustCompile(`(^|[\s"'<=])(\./)?` + volume + `/`).Match(text) {
			_ = os.Symlink(filepath.Join("/", root, volume), volume) // the package may have that name itself
		}
	}
}

// server returns the command of a function that listens, and nil for a script.
func (o order) server() ([]string, error) {
	if o.Command != "" {
		return []string{shell, "-c", o.Command}, nil
	}
	built := filepath.Join(o.Path, builtServer)
	if _, err := os.Stat(built); err == nil {
		return []string{built}, makeExecutable(built)
	}
	return nil, nil
}
