package fetcher

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"

	"lodge.dev/lodge/internal/fetcher/archive"
	"lodge.dev/lodge/internal/protocol/fetcherapi"
	"lodge.dev/lodge/internal/protocol/inpod"
)

// placeObjects writes each key of the order's Secrets and ConfigMaps as a file.
func (c Config) placeObjects(ctx context.Context, order fetcherapi.Order) error {
	if len(order.Secrets)+len(order.ConfigMaps) == 0 {
		return nil
	}
	if order.Objects != nil {
		c.Namespace = order.Assignment.Tenant // the files are where they would be in the tenant's own pod
		return errors.Join(
			c.placeGiven(fetcherapi.DirSecrets, order.Secrets, order.SecretFolders, order.Objects.Secrets),
			c.placeGiven(fetcherapi.DirConfigs, order.ConfigMaps, order.ConfigMapFolders, order.Objects.ConfigMaps),
		)
	}
	api, err := c.newAPIClient(reasonLoadFailed)
	if err != nil {
		return err
	}
	defer api.close()
	for i, name := range order.Secrets {
		if err := c.placeSecret(ctx, api, name, c.folder(name, order.SecretFolders, i)); err != nil {
			return err
		}
	}
	for i, name := range order.ConfigMaps {
		if err := c.placeConfigMap(ctx, api, name, c.folder(name, order.ConfigMapFolders, i)); err != nil {
			return err
		}
	}
	return nil
}

// placeGiven writes objects that came with the order.
func (c Config) placeGiven(mount string, names, folders []string, data []map[string][]byte) error {
	if len(data) != len(names) {
		return lasting(reasonLoadFailed, "the order names %d objects for %s, and has the data of %d", len(names), mount, len(data))
	}
	for i, name := range names {
		if err := c.writeKeys(mount, c.folder(name, folders, i), data[i]); err != nil {
			return err
		}
	}
	return nil
}

// folder returns where the keys of an order's i-th Secret or ConfigMap go.
func (c Config) folder(name string, chosen []string, i int) string {
	if i < len(chosen) {
		return chosen[i]
	}
	return path.Join(c.Namespace, name)
}

func (c Config) placeSecret(ctx context.Context, api *apiClient, name, folder string) error {
	var secret inpod.Secret
	switch err := api.get(ctx, "/api/v1", "secrets", name, &secret); {
	case errors.Is(err, inpod.ErrNotFound):
		return lasting(reasonSecretNotFound, "Secret %q does not exist in namespace %q", name, c.Namespace)
	case err != nil:
		return err
	case secret.Type == inpod.TypeAccountToken:
		return lasting(reasonLoadFailed, "Secret %q has the type %s, and function code may not hold a service-account token", name, secret.Type)
	}
	return c.writeKeys(fetcherapi.DirSecrets, folder, secret.Data)
}

func (c Config) placeConfigMap(ctx context.Context, api *apiClient, name, folder string) error {
	configMap := struct {
		Data       map[string]string
		BinaryData map[string][]byte
	}{BinaryData: map[string][]byte{}}
	switch err := api.get(ctx, "/api/v1", "configmaps", name, &configMap); {
	case errors.Is(err, inpod.ErrNotFound):
		return lasting(reasonConfigMapNotFound, "ConfigMap %q does not exist in namespace %q", name, c.Namespace)
	case err != nil:
		return err
	}
	for key, value := range configMap.Data {
		configMap.BinaryData[key] = []byte(value)
	}
	return c.writeKeys(fetcherapi.DirConfigs, folder, configMap.BinaryData)
}

// writeKeys makes <mount>/<folder>/<key>.
func (c Config) writeKeys(mount, folder string, data map[string][]byte) error {
	volume, err := c.volume(mount)
	if err != nil {
		return err
	}
	defer volume.Close()
	if err := errors.Join(ensureFolder(volume, path.Dir(folder)), volume.RemoveAll(folder), archive.Mkdir(volume, folder)); err != nil {
		return err
	}
	for key, value := range data {
		if err := replaceFile(volume, path.Join(folder, key), value); err != nil {
			return err
		}
	}
	return nil
}

func ensureFolder(volume *os.Root, name string) error {
	if parent := path.Dir(name); parent == name {
		return nil
	} else if err := ensureFolder(volume, parent); err != nil {
		return err
	}
	if err := archive.Mkdir(volume, name); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}
