package node

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// refreshInterval is how often projected files, tokens among them, are written anew.
const refreshInterval = time.Minute

// file is one file of a projected volume.
type file struct {
	path    string
	content []byte
	mode    *int32
}

// awaitVolumes returns false if the pod is stopped before its volumes are there.
func (p *pod) awaitVolumes() bool {
	var reported string
	for delay := firstRetry; ; delay = min(2*delay, lastRetry) {
		err := p.writeVolumes(p.wanted)
		if err == nil || p.wanted.Err() != nil {
			return p.wanted.Err() == nil
		}
		// As on a real node, the status says only that the containers wait, and an Event has the cause.
		p.change(func() {})
		if cause := err.Error(); cause != reported && p.warn("FailedMount", cause) {
			reported = cause
		}
		sleep(p.wanted, delay)
	}
}

func (p *pod) refreshVolumes() {
	for sleep(p.wanted, refreshInterval) {
		if err := p.writeVolumes(p.wanted); err != nil && p.wanted.Err() == nil {
			p.node.Log.Info("cannot refresh a volume", "namespace", p.obj.Namespace, "pod", p.obj.Name, "error", err)
		}
	}
}

func (p *pod) volumeDir(name string) string { return filepath.Join(p.dir, "volumes", name) }

func (p *pod) writeVolumes(ctx context.Context) error {
	for _, volume := range p.obj.Spec.Volumes {
		if err := p.writeVolume(ctx, volume); err != nil {
			return fmt.Errorf("MountVolume.SetUp failed for volume %q: %w", volume.Name, err)
		}
	}
	return nil
}

func (p *pod) writeVolume(ctx context.Context, volume corev1.Volume) error {
	projection, err := asProjection(volume.VolumeSource)
	if err != nil {
		return err
	}
	dir := p.volumeDir(volume.Name)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	for _, source := range projection.Sources {
		files, err := p.project(ctx, source)
		if err != nil {
			return err
		}
		for _, f := range files {
			mode := fs.FileMode(*cmp.Or(f.mode, projection.DefaultMode, new(int32(0o644))))
			if err := p.replaceFile(filepath.Join(dir, f.path), f.content, mode); err != nil {
				return err
			}
		}
	}
	return nil
}

// asProjection puts every supported kind of volume in the terms of a projected one.
func asProjection(v corev1.VolumeSource) (*corev1.ProjectedVolumeSource, error) {
	one := func(mode *int32, source corev1.VolumeProjection) (*corev1.ProjectedVolumeSource, error) {
		return &corev1.ProjectedVolumeSource{DefaultMode: mode, Sources: []corev1.VolumeProjection{source}}, nil
	}
	switch {
	case v.EmptyDir != nil:
		return &corev1.ProjectedVolumeSource{}, nil
	case v.Projected != nil:
		return v.Projected, nil
	case v.Secret != nil:
		return one(v.Secret.DefaultMode, corev1.VolumeProjection{Secret: &corev1.SecretProjection{
			LocalObjectReference: corev1.LocalObjectReference{Name: v.Secret.SecretName}, Items: v.Secret.Items, Optional: v.Secret.Optional,
		}})
	case v.ConfigMap != nil:
		return one(v.ConfigMap.DefaultMode, corev1.VolumeProjection{ConfigMap: &corev1.ConfigMapProjection{
			LocalObjectReference: v.ConfigMap.LocalObjectReference, Items: v.ConfigMap.Items, Optional: v.ConfigMap.Optional,
		}})
	case v.DownwardAPI != nil:
		return one(v.DownwardAPI.DefaultMode, corev1.VolumeProjection{DownwardAPI: &corev1.DownwardAPIProjection{Items: v.DownwardAPI.Items}})
	}
	return nil, errors.New("lodge-dev supports only emptyDir, secret, configMap, downwardAPI and projected volumes")
}

func (p *pod) project(ctx context.Context, source corev1.VolumeProjection) ([]file, error) {
	switch {
	case source.Secret != nil:
		data, err := p.secret(ctx, source.Secret.Name, source.Secret.Optional)
		if err != nil {
			return nil, err
		}
		return keysToFiles(data, source.Secret.Items, source.Secret.Optional)
	case source.ConfigMap != nil:
		data, err := p.configMap(ctx, source.ConfigMap.Name, source.ConfigMap.Optional, true)
		if err != nil {
			return nil, err
		}
		return keysToFiles(data, source.ConfigMap.Items, source.ConfigMap.Optional)
	case source.ServiceAccountToken != nil:
		token, err := p.token(ctx, source.ServiceAccountToken)
		return []file{{path: source.ServiceAccountToken.Path, content: []byte(token)}}, err
	case source.DownwardAPI != nil:
		return p.downwardFiles(source.DownwardAPI.Items)
	}
	return nil, errors.New("lodge-dev does not support this kind of projection")
}

func keysToFiles(data map[string][]byte, items []corev1.KeyToPath, optional *bool) ([]file, error) {
	var files []file
	if len(items) == 0 {
		for key, content := range data {
			files = append(files, file{path: key, content: content})
		}
	}
	for _, item := range items {
		if content, ok := data[item.Key]; ok {
			files = append(files, file{item.Path, content, item.Mode})
		} else if !isSet(optional) {
			return nil, fmt.Errorf("references non-existent key: %s", item.Key)
		}
	}
	return files, nil
}

func (p *pod) downwardFiles(items []corev1.DownwardAPIVolumeFile) ([]file, error) {
	var files []file
	for _, item := range items {
		var value string
		var err error
		if item.FieldRef == nil {
			value = p.resource(item.ResourceFieldRef, "")
		} else if value, err = p.field(item.FieldRef.FieldPath); err != nil {
			return nil, err
		}
		files = append(files, file{item.Path, []byte(value), item.Mode})
	}
	return files, nil
}

// replaceFile never lets a reader see half a file.
func (p *pod) replaceFile(path string, content []byte, mode fs.FileMode) error {
	draft := filepath.Join(p.dir, "draft")
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	// The one user here stands in for owner, group and others alike.
	if err := errors.Join(os.WriteFile(draft, content, 0o600), os.Chmod(draft, mode|0o400)); err != nil {
		return err
	}
	return os.Rename(draft, path)
}

// mount makes the container's root afresh, with a link to each volume under its mount path.
func (c *container) mount() error {
	if err := removeAll(c.root); err != nil {
		return err
	}
	// Outer mounts come first, so that inner ones land inside them.
	mounts := slices.SortedFunc(slices.Values(c.spec.VolumeMounts), func(a, b corev1.VolumeMount) int {
		return cmp.Compare(c.inRoot(a.MountPath), c.inRoot(b.MountPath))
	})
	for _, mount := range mounts {
		source, target := filepath.Join(c.pod.volumeDir(mount.Name), mount.SubPath), c.inRoot(mount.MountPath)
		if _, err := os.Stat(source); err != nil {
			if err := os.MkdirAll(source, 0o755); err != nil {
				return err
			}
		}
		if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
			return err
		}
		if err := os.Symlink(source, target); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return errors.Join(os.MkdirAll(c.inRoot("/tmp"), 0o755), os.MkdirAll(filepath.Dir(c.inRoot(c.spec.TerminationMessagePath)), 0o755))
}

// removeAll also removes folders that a build has made read-only.
func removeAll(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	return os.RemoveAll(dir)
}
