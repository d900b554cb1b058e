package gateway

import (
	"context"
	"path/filepath"
	"time"

	"github.com/mcpack-dev/mcpack/internal/base/idle"
	"github.com/mcpack-dev/mcpack/internal/config"
	"github.com/mcpack-dev/mcpack/internal/discovery"
	"github.com/mcpack-dev/mcpack/internal/discovery/dense"
	"github.com/mcpack-dev/mcpack/internal/relay/downstream"
	"github.com/mcpack-dev/mcpack/semantic"
)

// modelWait is how long a first search waits for a local model and its cached
// vectors. Loading them sooner would cost every client's process the memory,
// whether or not it ever searched.
const modelWait = 2 * time.Second

// A semanticIndex is the index and the model behind it. Nil means keywords only.
type semanticIndex struct {
	*dense.Index
	settings config.Search
	local    *semantic.Local // nil for an endpoint
}

// newSemanticIndex returns old if it suits the settings. It loads nothing.
func (g *Gateway) newSemanticIndex(settings config.Search, old *semanticIndex) *semanticIndex {
	settings.MaxResults, settings.Detail = 0, ""
	if old != nil && old.settings == settings {
		return old
	}
	vectors := filepath.Join(g.opts.Dirs.Cache, "vectors")
	switch endpoint := settings.Embeddings; {
	case settings.Semantic == "off":
		return nil
	case endpoint.URL != "":
		remote, err := semantic.NewRemote(&semantic.RemoteOptions{URL: endpoint.URL, Model: endpoint.Model, APIKey: endpoint.APIKey, CacheDir: vectors})
		if err != nil {
			g.log.Warn("search.embeddings cannot be used, so ranking is by keyword", "error", err)
			return nil
		}
		return &semanticIndex{Index: dense.New(remote, g.log), settings: settings}
	}
	local := semantic.NewLocal(&semantic.LocalOptions{Model: settings.Model, Download: settings.Semantic == "on", CacheDir: vectors})
	if settings.Semantic == "auto" && !local.Present() {
		return nil
	}
	return &semanticIndex{Index: dense.New(&tidyModel{Local: local}, g.log), settings: settings, local: local}
}

// A tidyModel gives back the memory that indexing or searching took, once it pauses. The
// embedder cannot do so itself, since in a library the heap is not its own.
type tidyModel struct {
	*semantic.Local
	timer idle.Timer
}

func (m *tidyModel) EmbedQuery(ctx context.Context, text string) ([]float32, error) {
	defer m.timer.After(idle.FreeHeap)
	return m.Local.EmbedQuery(ctx, text)
}

func (m *tidyModel) EmbedDocuments(ctx context.Context, texts []string) ([][]float32, error) {
	defer m.timer.After(idle.FreeHeap)
	return m.Local.EmbedDocuments(ctx, texts)
}

func (s *semanticIndex) close() {
	if s == nil {
		return
	}
	if s.Close(); s.local != nil {
		_ = s.local.Close() // it only unmaps
	}
}

// warm starts to embed the tools that are known. Servers have just listed them, so some may be new.
func (s *setup) warm() {
	if s.semantic != nil && len(s.backends) > 0 && s.cfg.Expose != string(discovery.All) {
		s.semantic.Warm(s.viewFor(downstream.Identity{}, nil).Tools)
	}
}
