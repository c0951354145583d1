package main

import (
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strings"
)

const commandsTop = "# Commands and flags\n\n" + notice + `

This is the help of every ` + "`lodge`" + ` command, the servers included. [The guide](../write/cli.md) shows how to use them.
`

var (
	// All commands that reach a cluster have these, so the page lists them once.
	commonFlag = regexp.MustCompile(`(?m)^ +--(as|context|kubeconfig) .*\n`)
	emptyFlags = regexp.MustCompile(`\n(Global )?Flags:\n(\n|$)`)
	helpHint   = regexp.MustCompile(`(?m)^( +-h, --help |Use ".* \[command\] --help").*\n`)
)

// commandsPage asks the built program, since only its main package has the whole tree of commands.
func commandsPage(program string) (string, error) {
	sample, err := helpOf(program, []string{"list"})
	if err != nil {
		return "", err
	}
	sections, err := commandSections(program, nil)
	common := strings.Join(commonFlag.FindAllString(sample, -1), "")
	return commandsTop + "\nThe commands that reach a cluster also take these flags:\n\n```text\n" + common + "```\n" + sections, err
}

func commandSections(program string, path []string) (string, error) {
	help, err := helpOf(program, path)
	if err != nil {
		return "", err
	}
	shown := commonFlag.ReplaceAllString(helpHint.ReplaceAllString(help, ""), "")
	for emptyFlags.MatchString(shown) {
		shown = emptyFlags.ReplaceAllString(shown, "\n")
	}
	level := strings.Repeat("#", max(2, len(path)+1))
	sections := fmt.Sprintf("\n%s %s\n\n```text\n%s\n```\n", level, strings.Join(slices.Concat([]string{"lodge"}, path), " "), strings.TrimSpace(shown))
	for _, name := range subcommands(help) {
		section, err := commandSections(program, slices.Concat(path, []string{name}))
		if err != nil {
			return "", err
		}
		sections += section
	}
	return sections, nil
}

func helpOf(program string, path []string) (string, error) {
	cmd := exec.Command(program, slices.Concat(path, []string{"--help"})...)
	// Some defaults come from the environment, which must not get into the page.
	cmd.Env = []string{}
	help, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("run %s: %w", cmd, err)
	}
	return string(help), nil
}

// subcommands reads the names that cobra lists below the usage, but for cobra's own.
func subcommands(help string) (names []string) {
	_, lists, _ := strings.Cut(help, "Usage:\n")
	listsCommands := false
	for line := range strings.Lines(lists) {
		name, _, _ := strings.Cut(strings.TrimSpace(line), " ")
		switch {
		case name == "":
		case !strings.HasPrefix(line, " "):
			listsCommands = !slices.Contains([]string{"Aliases:", "Examples:", "Flags:", "Global Flags:"}, strings.TrimSpace(line))
		case listsCommands && name != "help" && name != "completion":
			names = append(names, name)
		}
	}
	return names
}
