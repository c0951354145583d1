package storage

import (
	"bufio"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"log"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"lodge.dev/lodge/internal/protocol/ticket"
	"lodge.dev/lodge/internal/storage/bucket"
	"lodge.dev/lodge/internal/storage/database"
)

// The variables that turn this test binary into a server.
const (
	childBucket   = "STORAGE_TEST_BUCKET"
	childFileSize = "STORAGE_TEST_FILE_SIZE"
)

func serveAsChild(address string) {
	if size, err := strconv.ParseUint(os.Getenv(childFileSize), 10, 64); err == nil {
		if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: size, Max: size}); err != nil {
			log.Fatal(err)
		}
	}
	b, err := bucket.Open(context.Background(), address)
	if err != nil {
		log.Fatal(err)
	}
	db, err := database.Open(database.Off)
	if err != nil {
		log.Fatal(err)
	}
	s, err := newServer(context.Background(), Config{Log: slog.Default()}, b, db)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(httptest.NewServer(s.archivePort()).URL)
	_, _ = io.Copy(io.Discard, os.Stdin) // ends with the parent
}

type child struct {
	endpoint
	cmd *exec.Cmd
}

func startChild(t *testing.T, address string, env ...string) child {
	cmd := exec.Command(os.Args[0])
	cmd.Env, cmd.Stderr = slices.Concat(os.Environ(), env, []string{childBucket + "=" + address}), t.Output()
	_, err := cmd.StdinPipe()
	must(t, err)
	out, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	c := child{endpoint{t: t}, cmd}
	t.Cleanup(c.kill)
	line, err := bufio.NewReader(out).ReadString('\n')
	must(t, err)
	c.url = strings.TrimSpace(line)
	return c
}

func (c child) kill() {
	_ = c.cmd.Process.Signal(syscall.SIGKILL)
	_ = c.cmd.Wait()
}

func (c child) peakMiB() int {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", c.cmd.Process.Pid))
	if err != nil {
		c.t.Skip("measuring memory needs Linux")
	}
	kib, err := strconv.Atoi(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]))
	must(c.t, err)
	return kib >> 10
}

// pattern is an endless archive in which no two reads are alike for long.
type pattern struct{ offset *int }

func (p pattern) Read(data []byte) (int, error) {
	clear(data)
	if p.offset != nil && len(data) > 0 {
		*p.offset++
		data[0] = byte(*p.offset)
	}
	return len(data), nil
}

func TestKill9(t *testing.T) {
	t.Parallel()
	address := volume(t)
	first := startChild(t, address)
	body, sender := io.Pipe()
	defer sender.Close()
	go first.post(body)
	_, err := io.CopyN(sender, pattern{}, 1<<20)
	must(t, err)
	eventually(t, "half an archive is on the disk", func() bool {
		return slices.Contains(slices.Collect(maps.Values(files(address))), 1<<20)
	})
	id := first.store("acknowledged")
	first.kill()

	startChild(t, address).get(id).want(t, http.StatusOK, "acknowledged")
	if got := files(address); len(got) != 1 {
		t.Errorf("the volume holds %v, want %s alone", got, id)
	}
}

func TestFullDisk(t *testing.T) {
	t.Parallel()
	address := volume(t)
	c := startChild(t, address, childFileSize+"=4096")
	c.post(io.LimitReader(pattern{}, 8192)).want(t, http.StatusInsufficientStorage, "StorageFull")
	if got := files(address); len(got) != 0 {
		t.Errorf("the volume holds %v, want nothing", got)
	}
	c.store("small enough")
}

func TestBigPackage(t *testing.T) {
	if build, _ := debug.ReadBuildInfo(); slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("the race detector multiplies memory")
	}
	onBothBuckets(t, func(t *testing.T, address string) {
		const size, allowedMiB = 300 << 20, 50
		c := startChild(t, address)
		c.get(c.store("warm up")).want(t, http.StatusOK)
		before := c.peakMiB()

		sent, received := sha256.New(), sha256.New()
		got := c.post(io.TeeReader(io.LimitReader(pattern{new(int)}, size), sent)).receipt(t)
		resp, err := http.Get(ticket.ArchiveURL(c.url, got.ID))
		must(t, err)
		defer resp.Body.Close()
		_, err = io.Copy(received, resp.Body)
		must(t, err)

		want := fmt.Sprintf("%x", sent.Sum(nil))
		if read := fmt.Sprintf("%x", received.Sum(nil)); got.SHA256 != want || read != want || got.Size != size {
			t.Errorf("sent %s, stored %+v, read %s", want, got, read)
		}
		rise := c.peakMiB() - before
		t.Logf("peak memory rose by %d MiB", rise)
		if rise > allowedMiB {
			t.Errorf("want at most %d MiB", allowedMiB)
		}
	})
}
