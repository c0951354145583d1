package controlplane

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"

	"go.etcd.io/etcd/server/v3/embed"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
)

const socketName = "etcd"

// socketLink remembers the socket's folder, so that it is removed even after a crash.
func socketLink(dataDir string) string { return dataDir + ".socket" }

// startEtcd returns etcd's endpoint: a socket that only this user can reach. It
// lies in a temporary folder because a socket's path is limited to about 100 bytes.
func startEtcd(ctx context.Context, config Config) (string, error) {
	Cleanup(config.DataDir)
	dir, err := os.MkdirTemp("", "lodge-etcd-")
	if err != nil {
		return "", err
	}
	if err := os.Symlink(dir, socketLink(config.DataDir)); err != nil {
		return "", err
	}
	endpoint := url.URL{Scheme: "unix", Path: filepath.Join(dir, socketName)}

	c := embed.NewConfig()
	c.Dir = config.DataDir
	c.ListenClientUrls = []url.URL{endpoint}
	c.ListenPeerUrls = nil
	c.EnableGRPCGateway = false
	c.UnsafeNoFsync = config.Disposable
	encoder := zapcore.NewConsoleEncoder(zap.NewDevelopmentEncoderConfig())
	core := zapcore.NewCore(encoder, zapcore.AddSync(config.Log), zap.ErrorLevel)
	last := lastWords(config.Abort)
	c.ZapLoggerBuilder = embed.NewZapLoggerBuilder(zap.New(core, zap.WithFatalHook(last), zap.WithPanicHook(last)))

	etcd, err := embed.StartEtcd(c)
	if err != nil {
		return "", err
	}
	select {
	case <-etcd.Server.ReadyNotify():
	case err := <-etcd.Err():
		return "", err
	case <-ctx.Done():
		return "", context.Cause(ctx)
	}
	go func() { config.Fail(fmt.Errorf("etcd stopped: %w", <-etcd.Err())) }()
	return endpoint.String(), nil
}

// lastWords gets the message with which etcd would end the process. The log may be unable to take it.
type lastWords func(error)

func (abort lastWords) OnWrite(entry *zapcore.CheckedEntry, fields []zapcore.Field) {
	err := fmt.Errorf("etcd stopped: %s", entry.Message)
	for _, field := range fields {
		if cause, ok := field.Interface.(error); ok {
			err = fmt.Errorf("%w: %w", err, cause)
		}
	}
	abort(err)
}
