package test

import (
	"context"
	"crypto/rand"
	"os/exec"
	"path/filepath"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"lodge.dev/lodge/test/framework"
)

func TestFullDisk(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	// Etcd reserves 128 MB at once, which leaves room for a few dozen objects.
	if out, err := exec.Command("mount", "-t", "tmpfs", "-o", "size=170m", "tmpfs", dir).CombinedOutput(); err != nil {
		t.Skipf("needs the right to mount a tmpfs: %v: %s", err, out)
	}
	t.Cleanup(func() { framework.Must(t, exec.Command("umount", "--lazy", dir).Run()) })
	child := start(t, dir, "--bare")
	framework.Must(t, child.AwaitReady())
	c, err := framework.Connect(filepath.Join(dir, "kubeconfig"), framework.Endpoints{})
	framework.Must(t, err)

	ctx, cancel := context.WithTimeout(t.Context(), 2*framework.Timeout)
	defer cancel()
	data := make([]byte, 900<<10)
	rand.Read(data)
	for i := 0; i < 200 && err == nil; i++ {
		err = c.Client.Create(ctx, &corev1.Secret{ObjectMeta: framework.Meta(corev1.NamespaceDefault, framework.Unique("filler")), Data: map[string][]byte{"a": data}})
	}
	wantRefusal(t, child, "error: etcd stopped")
	wantRefusal(t, child, "; the disk of "+dir+" is full")
	t.Log(child.Output())
}
