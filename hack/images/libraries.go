package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"lodge.dev/lodge/internal/model/runtimes"
)

// libraries returns what a runtime's requirements.txt lists, if it has one, to lie beside its server.
// No image is run: this machine's pip fetches the wheels for the base's Python and architecture.
func libraries(ctx context.Context, r runtimes.Runtime, arch string, baseEnv []string, o options) ([]file, error) {
	requirements := filepath.Join("runtimes", r.Name, "requirements.txt")
	if _, err := os.Stat(requirements); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	switch o.pythonPackages {
	case "":
	case "base":
		return nil, nil
	default:
		dir := strings.ReplaceAll(o.pythonPackages, "{arch}", arch)
		files, err := folder(os.DirFS(dir), ".")
		if err != nil {
			return nil, fmt.Errorf("read PYTHON_PACKAGES %s: %w", dir, err)
		}
		return files, nil
	}

	const otherwise = "set PYTHON_PACKAGES to a folder that holds the packages, or to \"base\" if the base has them"
	version := variable(baseEnv, "PYTHON_VERSION", "")
	if version == "" {
		return nil, errors.New("the base does not set PYTHON_VERSION, so the wheels cannot be chosen; " + otherwise)
	}
	target, err := os.MkdirTemp("", "lodge-wheels")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(target)
	machine := strings.NewReplacer("amd64", "x86_64", "arm64", "aarch64").Replace(arch)
	cmd := exec.CommandContext(ctx, "python3", "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--no-compile",
		"--requirement", requirements, "--target", target, "--only-binary", ":all:", "--python-version", version,
		"--platform", "manylinux2014_"+machine, "--platform", "manylinux_2_28_"+machine)
	cmd.Env = append(os.Environ(), "PIP_ROOT_USER_ACTION=ignore")
	cmd.Stderr = os.Stderr
	if err := cmd.Run(); err != nil {
		return nil, fmt.Errorf("pip install --requirement %s: %w; mend pip's configuration, or %s", requirements, err, otherwise)
	}
	// Its scripts would start this machine's interpreter.
	if err := os.RemoveAll(filepath.Join(target, "bin")); err != nil {
		return nil, err
	}
	return folder(os.DirFS(target), ".")
}
