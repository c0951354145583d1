// Package pki issues the certificates and keys of the embedded cluster.
package pki

import (
	"crypto"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"time"

	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
)

const lifetime = 10 * 365 * 24 * time.Hour

// Pair names the PEM files of a certificate and its key.
type Pair struct{ Cert, Key string }

// Files names the cluster's credentials.
type Files struct {
	// CA is the certificate that signs the others.
	CA string
	// Server serves 127.0.0.1, for the API server and the node.
	Server Pair
	// Admin is a client in the group system:masters.
	Admin Pair
	// TokenKey signs ServiceAccount tokens.
	TokenKey string
}

// Ensure writes fresh certificates into dir. It keeps the keys that it finds
// there, so credentials that were handed out before a restart stay valid.
func Ensure(dir string) (Files, error) {
	files := Files{
		CA:       filepath.Join(dir, "ca.crt"),
		Server:   Pair{filepath.Join(dir, "server.crt"), filepath.Join(dir, "server.key")},
		Admin:    Pair{filepath.Join(dir, "admin.crt"), filepath.Join(dir, "admin.key")},
		TokenKey: filepath.Join(dir, "token.key"),
	}
	if err := files.write(filepath.Join(dir, "ca.key")); err != nil {
		return Files{}, fmt.Errorf("issue certificates in %s: %w", dir, err)
	}
	return files, nil
}

func (f Files) write(caKeyFile string) error {
	if _, err := ensureKey(f.TokenKey); err != nil {
		return err
	}
	caKey, err := ensureKey(caKeyFile)
	if err != nil {
		return err
	}
	ca, err := cert.NewSelfSignedCACert(cert.Config{CommonName: "lodge-dev", NotBefore: time.Now().Add(-time.Hour)}, caKey)
	if err != nil {
		return err
	}
	if err := writeCert(f.CA, ca.Raw); err != nil {
		return err
	}
	for pair, template := range map[Pair]*x509.Certificate{
		f.Server: {
			Subject:     pkix.Name{CommonName: "lodge-dev-server"},
			ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
			IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
			DNSNames:    []string{"localhost"},
		},
		f.Admin: {
			Subject:     pkix.Name{CommonName: "admin", Organization: []string{"system:masters"}},
			ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth},
		},
	} {
		key, err := ensureKey(pair.Key)
		if err != nil {
			return err
		}
		template.NotBefore, template.NotAfter = ca.NotBefore, ca.NotBefore.Add(lifetime)
		template.KeyUsage = x509.KeyUsageDigitalSignature
		der, err := x509.CreateCertificate(rand.Reader, template, ca, key.Public(), caKey)
		if err != nil {
			return err
		}
		if err := writeCert(pair.Cert, der); err != nil {
			return err
		}
	}
	return nil
}

func ensureKey(file string) (crypto.Signer, error) {
	data, _, err := keyutil.LoadOrGenerateKeyFile(file)
	if err != nil {
		return nil, err
	}
	key, err := keyutil.ParsePrivateKeyPEM(data)
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", file, err)
	}
	signer, ok := key.(crypto.Signer)
	if !ok {
		return nil, fmt.Errorf("read %s: a %T cannot sign", file, key)
	}
	return signer, nil
}

func writeCert(file string, der []byte) error {
	return os.WriteFile(file, pem.EncodeToMemory(&pem.Block{Type: cert.CertificateBlockType, Bytes: der}), 0o600)
}
