// Package project reads lodge.yaml, which describes several functions and their stages, and deploys them.
//
// [Load] checks the whole file, [Project.Plan] works out one stage, and a [Deployer] makes the
// cluster match it. Whatever is wrong with the file is a [Mistake], which names its line.
// Labels say which project and stage made a function, and no other takes or removes it.
package project

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"reflect"
	"slices"

	"lodge.dev/lodge/internal/base/text"
)

// FileName is that of the file at the top of a project.
const FileName = "lodge.yaml"

// maxFileBytes bounds that file.
const maxFileBytes = 1 << 20

// Project is a file that has been checked, with the folder around it.
type Project struct {
	tree fs.FS
	file file
}

// Load reads the project at the top of tree, which must follow no link out of itself.
func Load(tree fs.FS) (*Project, error) {
	saved, err := readFile(tree, FileName)
	if err != nil {
		return nil, err
	}
	data, err := text.Decode(saved)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", FileName, err)
	}
	root, err := parse(data)
	if err != nil {
		return nil, err
	}
	p, d := &Project{tree: tree}, &decoder{}
	d.decode("the project", root.Line, root, reflect.ValueOf(&p.file).Elem())
	if err := d.err(); err != nil {
		return nil, err
	}
	if err := p.file.check().err(); err != nil {
		return nil, err
	}
	return p, nil
}

// Stages returns the names of the stages, in the file's order.
func (p *Project) Stages() []string { return inOrder(p.file.Stages) }

func readFile(tree fs.FS, name string) ([]byte, error) {
	in, err := tree.Open(name)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	data, err := io.ReadAll(io.LimitReader(in, maxFileBytes+1))
	if len(data) > maxFileBytes {
		err = errors.Join(err, fmt.Errorf("%s is more than %d MiB", name, maxFileBytes>>20))
	}
	return data, err
}

// inOrder returns a mapping's keys as the file has them.
func inOrder[T interface{ start() int }](m map[string]T) []string {
	return slices.SortedFunc(maps.Keys(m), func(a, b string) int {
		return cmp.Or(cmp.Compare(m[a].start(), m[b].start()), cmp.Compare(a, b))
	})
}
