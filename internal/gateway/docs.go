package gateway

import (
	"cmp"
	"context"
	"iter"

	"github.com/mcpack-dev/mcpack/internal/config"
	"github.com/mcpack-dev/mcpack/pack"
	"github.com/mcpack-dev/mcpack/semantic"
)

// NewBrowser returns the browser that the settings ask for, or nil. It starts nothing.
func NewBrowser(settings config.Pack, overHTTP bool) *pack.Browser {
	if settings.Render == "off" || settings.Render == "" && overHTTP {
		return nil
	}
	return pack.NewBrowser(&pack.BrowserOptions{Always: settings.Render == "always", WithoutSandbox: settings.RenderWithoutSandbox})
}

// browserFor keeps the old setup's browser if it suits the settings.
func (g *Gateway) browserFor(settings config.Pack, old *setup) *pack.Browser {
	if was := cmp.Or(old.cfg, &config.Config{}).Pack; old.browser != nil && was.Render == settings.Render && was.RenderWithoutSandbox == settings.RenderWithoutSandbox {
		return old.browser
	}
	return NewBrowser(settings, g.opts.ManyClients)
}

// PassageModel returns the embedder that reorders passages, or nil if local is nil
// or not installed. An endpoint is never used: passages may be private.
func PassageModel(local *semantic.Local) pack.Embedder {
	if local == nil || !local.Present() {
		return nil
	}
	return unstored{local}
}

// unstored keeps passages out of the cache of tools' vectors.
type unstored struct{ *semantic.Local }

func (u unstored) EmbedDocuments(ctx context.Context, texts []string) ([][]float32, error) {
	return u.EmbedWords(ctx, texts)
}

func (s *setup) passageModel() pack.Embedder {
	if s.semantic == nil {
		return nil
	}
	return PassageModel(s.semantic.local)
}

// workplaces yields the working folder and then, only if more are wanted, asks the client for its roots.
func (g *Gateway) workplaces(ctx context.Context) iter.Seq[string] {
	return func(yield func(string) bool) {
		client := g.soleClient()
		if !yield(g.opts.WorkDir) || client == nil || !g.opener.Load().Capabilities.Has("roots") {
			return
		}
		ctx, cancel := context.WithTimeout(ctx, rootsWait)
		defer cancel()
		folders, _ := listRoots(ctx, client) // without an answer, the folder is refused
		for _, folder := range folders {
			if !yield(folder) {
				return
			}
		}
	}
}
