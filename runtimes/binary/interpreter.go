package binary

import (
	"bytes"
	"context"
	"debug/elf"
	"debug/macho"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	goruntime "runtime"
	"slices"
	"strings"

	"lodge.dev/lodge/internal/base/text"
)

const shell = "/bin/sh"

// commandFor returns the command that runs a file, or why none can.
//
// It reads the "#!" itself, since the kernel wants a mode that archives lose,
// passes all arguments as one, and names no cause when the interpreter is missing.
func commandFor(ctx context.Context, path string) ([]string, error) {
	switch is, err := compiled(path); {
	case err != nil:
		return nil, err
	case is:
		return []string{path}, makeExecutable(path)
	}
	script, err := toUnixText(path)
	if err != nil {
		return nil, err
	}
	command := interpreter(script)
	name := filepath.Base(command[0])
	isShell := slices.Contains([]string{"sh", "ash", "bash", "dash", "ksh", "zsh"}, name)
	switch {
	case installed(command[0]):
	case installed(name):
		command[0] = name
	case isShell:
		// Many scripts name bash out of habit, and Fission runs them all with sh.
		command, name = []string{shell}, "sh"
	default:
		return nil, fmt.Errorf("the script's first line asks for %s, which this runtime's image does not have", command[0])
	}
	// Only sh is asked: another shell's syntax may depend on options that the script sets.
	if name == "sh" {
		if out, err := exec.CommandContext(ctx, command[0], "-n", path).CombinedOutput(); err != nil {
			return nil, fmt.Errorf("sh cannot run the function (%w): %s", err, bytes.TrimSpace(out))
		}
	}
	return append(command, path), nil
}

// interpreter returns the words of a script's "#!" line, without an env that only searches the PATH.
func interpreter(script []byte) []string {
	first, _, _ := bytes.Cut(script, []byte("\n"))
	line, ok := strings.CutPrefix(string(first), "#!")
	words := strings.Fields(line)
	if !ok || len(words) == 0 {
		return []string{shell}
	}
	if filepath.Base(words[0]) != "env" || len(words) == 1 {
		return words
	}
	arguments := words[1:]
	if arguments[0] == "-S" && len(arguments) > 1 {
		if strings.ContainsAny(line, `"'\$`) {
			_, quoted, _ := strings.Cut(line, "-S")
			return []string{words[0], "-S" + quoted}
		}
		arguments = arguments[1:]
	}
	if strings.HasPrefix(arguments[0], "-") || strings.Contains(arguments[0], "=") {
		return append([]string{words[0]}, arguments...)
	}
	return arguments
}

func installed(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}

// compiled reports whether a file is machine code. Its error says why this machine cannot run it.
func compiled(path string) (bool, error) {
	if program, err := elf.Open(path); err == nil {
		defer program.Close()
		return true, fits(program)
	}
	program, err := macho.Open(path)
	if err != nil {
		return false, nil
	}
	defer program.Close()
	if goruntime.GOOS != "darwin" {
		return true, wrongTarget("macOS")
	}
	return true, nil
}

func fits(program *elf.File) error {
	if goruntime.GOOS != "linux" {
		return wrongTarget("Linux")
	}
	for machine, arch := range map[elf.Machine]string{elf.EM_X86_64: "amd64", elf.EM_AARCH64: "arm64"} {
		if program.Machine == machine && arch != goruntime.GOARCH {
			return wrongTarget(arch)
		}
	}
	for _, segment := range program.Progs {
		if segment.Type != elf.PT_INTERP {
			continue
		}
		name, err := io.ReadAll(segment.Open())
		if err != nil {
			return err
		}
		if loader := strings.TrimRight(string(name), "\x00"); !installed(loader) {
			return fmt.Errorf("the program needs %s, which this runtime's image does not have; link it statically", loader)
		}
	}
	return nil
}

func wrongTarget(target string) error {
	return fmt.Errorf("the program was compiled for %s, but runs on %s/%s", target, goruntime.GOOS, goruntime.GOARCH)
}

func makeExecutable(path string) error {
	if installed(path) {
		return nil
	}
	program, err := os.ReadFile(path)
	if err == nil {
		err = replace(path, program)
	}
	if err != nil {
		return fmt.Errorf("the program is not executable, and cannot be made so: %w", err)
	}
	return nil
}

// toUnixText mends a script that was saved with a byte order mark or with CRLF, which sh reads as part of a command.
func toUnixText(path string) ([]byte, error) {
	saved, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	mended, err := text.Decode(saved)
	if err != nil {
		return nil, err
	}
	if first, _, _ := bytes.Cut(mended, []byte("\n")); bytes.HasSuffix(first, []byte("\r")) {
		mended = bytes.ReplaceAll(mended, []byte("\r\n"), []byte("\n"))
	}
	if bytes.Equal(mended, saved) {
		return saved, nil
	}
	if err := replace(path, mended); err != nil {
		return nil, fmt.Errorf("the script has CRLF line endings or a byte order mark, and cannot be converted: %w", err)
	}
	return mended, nil
}

// replace puts an executable file in the place of one that may belong to the fetcher's user.
func replace(path string, content []byte) error {
	return errors.Join(os.WriteFile(path+".new", content, 0o755), os.Rename(path+".new", path))
}
