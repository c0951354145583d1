// Package intake takes in strangers' code, and keeps each tenant to its share of the console's disk, memory and time.
//
// An upload is written to a file without a name, which goes with the process however that ends. It counts by
// the bytes that have arrived, so a slow one holds no turn. The console itself never unpacks or compiles
// code: that is done by the lodge command before it sends any, or else by a process of its own (see [Hold.Pack]).
package intake

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"os"

	"lodge.dev/lodge/internal/protocol/manage"
)

// What one replica gives to deploys.
const (
	// A tenant has room for the largest upload, and for the same again once it has been packed.
	tenantDisk = 2 * manage.MaxCodeBytes
	totalDisk  = 2 << 30

	tenantMemory = 64 << 20
	totalMemory  = 256 << 20

	packers = 2
)

// Intake is shared by all of a console's requests.
type Intake struct {
	disk, memory, bodies *budget
	turns                *turns
}

// New returns an intake that holds nothing.
func New() *Intake {
	return &Intake{
		disk: newBudget("disk", "deploy", tenantDisk, totalDisk), memory: newBudget("memory", "deploy", tenantMemory, totalMemory),
		bodies: newBudget("memory", "request", tenantMemory, totalMemory), turns: newTurns(packers),
	}
}

// Hold is what one request has of a tenant's share. It is for one goroutine, and must be closed.
type Hold struct {
	intake         *Intake
	tenant         string
	memory, bodies int64
	files          []*File
}

// Hold begins a request.
func (in *Intake) Hold(tenant string) *Hold { return &Hold{intake: in, tenant: tenant} }

// Memory counts so many bytes until the request ends, or refuses them.
func (h *Hold) Memory(bytes int64) error {
	if err := h.intake.memory.take(h.tenant, bytes); err != nil {
		return err
	}
	h.memory += bytes
	return nil
}

// Close gives everything back.
func (h *Hold) Close() {
	h.intake.memory.give(h.tenant, h.memory)
	h.intake.bodies.give(h.tenant, h.bodies)
	for _, file := range h.files {
		file.Close()
	}
	h.memory, h.bodies, h.files = 0, 0, nil
}

// File is code on disk.
type File struct {
	hold *Hold
	file *os.File
	sum  hash.Hash
	size int64
}

// Create returns an empty file.
func (h *Hold) Create() (*File, error) {
	file, err := os.CreateTemp("", "lodge-upload-")
	if err != nil {
		return nil, fmt.Errorf("spool code: %w", err)
	}
	if err := os.Remove(file.Name()); err != nil {
		return nil, fmt.Errorf("spool code: %w", errors.Join(err, file.Close()))
	}
	h.files = append(h.files, &File{hold: h, file: file, sum: sha256.New()})
	return h.files[len(h.files)-1], nil
}

// Write adds to the file, or refuses what its tenant has no room for.
func (f *File) Write(data []byte) (int, error) {
	if err := f.hold.intake.disk.take(f.hold.tenant, int64(len(data))); err != nil {
		return 0, err
	}
	f.size += int64(len(data))
	f.sum.Write(data)
	return f.file.Write(data)
}

// ReadAt implements [io.ReaderAt].
func (f *File) ReadAt(buffer []byte, offset int64) (int, error) { return f.file.ReadAt(buffer, offset) }

// Size is the number of bytes written.
func (f *File) Size() int64 { return f.size }

// Digest is their SHA-256.
func (f *File) Digest() string { return hex.EncodeToString(f.sum.Sum(nil)) }

// Close gives the file's room back before its request ends.
func (f *File) Close() {
	_ = f.file.Close() // nobody needs what it holds
	f.hold.intake.disk.give(f.hold.tenant, f.size)
	f.size = 0
}
