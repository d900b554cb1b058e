package httpserve

import (
	"crypto/tls"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/mcpack-dev/mcpack/internal/config"
)

// certificateRecheck is how soon a renewed certificate is picked up.
const certificateRecheck = time.Minute

func newTLS(files func() config.TLS, log *slog.Logger) (*tls.Config, error) {
	load := func() (*tls.Certificate, error) {
		cert, err := tls.LoadX509KeyPair(files().CertFile, files().KeyFile)
		if err != nil {
			return nil, fmt.Errorf("http.tls needs a certificate and its key, in PEM: %w", err)
		}
		return &cert, nil
	}
	current, err := load()
	if err != nil {
		return nil, err
	}
	var mu sync.Mutex
	loaded := time.Now()
	return &tls.Config{MinVersion: tls.VersionTLS12, GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
		mu.Lock()
		defer mu.Unlock()
		if time.Since(loaded) > certificateRecheck {
			loaded = time.Now()
			if renewed, err := load(); err == nil {
				current = renewed
			} else {
				log.Warn("the last certificate stays in use", "error", err)
			}
		}
		return current, nil
	}}, nil
}
