package intake

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"

	"lodge.dev/lodge/internal/client/advice"
	"lodge.dev/lodge/internal/client/bundle"
	"lodge.dev/lodge/internal/client/deploy"
	"lodge.dev/lodge/internal/protocol/manage"
)

const (
	turnTimeout = time.Minute
	packTimeout = time.Minute
	// packMemory is for one packer's process.
	packMemory = 384 << 20
	// maxReportBytes bounds what a packer says beside the code.
	maxReportBytes = 256 << 10
)

// Job says how to pack an upload.
type Job struct {
	// Filename is the upload's, and ends in .zip for a zip.
	Filename string
	Options  bundle.Options
	// NoBuilder keeps what a build would have installed.
	NoBuilder bool
}

// report is what a packer writes to standard error. The code goes to its standard output.
type report struct {
	Facts    bundle.Facts
	Warnings []string
	// Fault is set if the code cannot be packed.
	Fault  string
	Advice advice.Action
}

// Pack makes a parcel of an upload, when it is the tenant's turn. A fault of the upload is a [*bundle.Error].
//
// The work is done by another process of this program, which can open no file. Go cannot recover
// from a stack that overflows, nor stop a goroutine, and a few bytes of TypeScript are enough for either.
func (h *Hold) Pack(ctx context.Context, upload *File, job Job) (*deploy.Parcel, []string, error) {
	waiting, cancel := context.WithTimeout(ctx, turnTimeout)
	defer cancel()
	done, err := h.intake.turns.await(waiting, h.tenant)
	if err != nil && ctx.Err() == nil {
		err = busy("the console is busy packing other code; try again, or use lodge deploy, which packs on your machine")
	}
	if err != nil {
		return nil, nil, err
	}
	defer done()
	packed, err := h.Create()
	if err != nil {
		return nil, nil, err
	}
	said, err := runPacker(ctx, job, upload.file, packed)
	switch {
	case err != nil:
		return nil, nil, err
	case said.Advice != "":
		return nil, nil, &bundle.Error{Err: said.Advice.Errorf("%s", said.Fault)}
	case said.Fault != "":
		return nil, nil, &bundle.Error{Err: errors.New(said.Fault)}
	}
	return &deploy.Parcel{
		Facts: said.Facts, Command: job.Options.Command, ForBuild: said.Facts.WantsBuild() && !job.NoBuilder,
		Digest: packed.Digest(), Size: packed.Size(), Content: packed,
	}, said.Warnings, nil
}

func runPacker(ctx context.Context, job Job, upload *os.File, packed io.Writer) (said report, err error) {
	program, err := os.Executable()
	if err != nil {
		return report{}, err
	}
	order, err := json.Marshal(job)
	if err != nil {
		return report{}, err
	}
	working, cancel := context.WithTimeout(ctx, packTimeout)
	defer cancel()
	cmd := exec.CommandContext(working, program)
	cmd.Args, cmd.Env, cmd.Dir = []string{packerName}, []string{"GOMAXPROCS=2"}, "/"
	cmd.Stdin, cmd.ExtraFiles = bytes.NewReader(order), []*os.File{upload}
	var words bytes.Buffer
	code := &capped{to: packed, room: manage.MaxCodeBytes}
	cmd.Stdout, cmd.Stderr = code, &capped{to: &words, room: maxReportBytes, drop: true}

	const otherwise = "; lodge deploy packs on your own machine, without this limit"
	switch failure := cmd.Run(); {
	case errors.Is(code.err, errFull):
		return report{Fault: fmt.Sprintf("it has more than %d MiB once it is packed", manage.MaxCodeBytes>>20)}, nil
	case code.err != nil:
		return report{}, code.err
	case failure == nil:
		err := json.Unmarshal(words.Bytes(), &said)
		return said, err
	case ctx.Err() != nil:
		return report{}, ctx.Err()
	case working.Err() != nil:
		return report{Fault: fmt.Sprintf("it takes more than %.0f seconds to pack%s", packTimeout.Seconds(), otherwise)}, nil
	case cmd.ProcessState.ExitCode() == exitMemory:
		return report{Fault: fmt.Sprintf("it takes more than %d MiB of memory to unpack and pack%s", packMemory>>20, otherwise)}, nil
	case cmd.ProcessState.ExitCode() == exitCrashed:
		return report{Fault: "it cannot be read: a file is nested too deeply, or is otherwise beyond the parser"}, nil
	default:
		return report{}, fmt.Errorf("run a packer: %w", failure)
	}
}

var errFull = errors.New("no more is taken")

// capped takes so many bytes, and then refuses or drops the rest. It keeps its error, which the end of a process would hide.
type capped struct {
	to   io.Writer
	room int
	drop bool
	err  error
}

func (c *capped) Write(data []byte) (n int, err error) {
	switch c.room -= len(data); {
	case c.room >= 0:
		n, c.err = c.to.Write(data)
	case c.drop:
		n = len(data)
	default:
		c.err = errFull
	}
	return n, c.err
}
