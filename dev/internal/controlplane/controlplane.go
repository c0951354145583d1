// Package controlplane embeds etcd, kube-apiserver and the controllers that Lodge relies on.
//
// It is the only package that links k8s.io/kubernetes. The API server keeps
// global state, so a process has one control plane, which ends with the process.
// Nothing is lost that way, since etcd acknowledges a write only once it is on
// disk, and it is instant where an orderly shutdown waits for every watch.
package controlplane

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"k8s.io/client-go/rest"

	"lodge.dev/lodge/dev/internal/pki"
)

// Config says where the control plane keeps its data.
type Config struct {
	// DataDir is etcd's.
	DataDir string
	PKI     pki.Files
	// Disposable trades durability for speed: etcd does not sync its writes.
	Disposable bool
	// Log takes etcd's messages. Kubernetes' go to klog.
	Log io.Writer
	// Fail is told if etcd or the API server stops.
	Fail func(error)
	// Abort is told if etcd cannot go on, as when its disk is full. It must end the process.
	Abort func(error)
}

// Start returns an administrator's credentials once the API server is ready.
// The controllers run until ctx ends.
func Start(ctx context.Context, config Config) (*rest.Config, error) {
	etcd, err := startEtcd(ctx, config)
	if err != nil {
		return nil, fmt.Errorf("start etcd: %w", err)
	}
	admin, err := startAPIServer(ctx, config, etcd)
	if err != nil {
		return nil, fmt.Errorf("start the API server: %w", err)
	}
	if err := startControllers(ctx, admin); err != nil {
		return nil, fmt.Errorf("start Kubernetes' controllers: %w", err)
	}
	return admin, nil
}

// Cleanup removes what a control plane with this data leaves outside its folder.
func Cleanup(dataDir string) {
	link := socketLink(dataDir)
	if dir, err := os.Readlink(link); err == nil {
		_ = os.Remove(filepath.Join(dir, socketName))
		_ = os.Remove(dir)
		_ = os.Remove(link)
	}
}
