package doctor

import (
	"context"
	"time"

	"github.com/mcpack-dev/mcpack/internal/config"
	"github.com/mcpack-dev/mcpack/semantic"
)

// embedTimeout allows for an endpoint that has to load its model first.
const embedTimeout = 30 * time.Second

// checkModel embeds a query, so that a model that is present but broken shows. It downloads nothing.
func (r *Report) checkModel(ctx context.Context, settings config.Search) {
	const subject, query = "model", "list the files"
	ctx, cancel := context.WithTimeout(ctx, embedTimeout)
	defer cancel()
	if settings.Semantic == "off" {
		r.add(Fine, subject, "semantic search is off", "")
		return
	}
	if e := settings.Embeddings; e.URL != "" {
		remote, err := semantic.NewRemote(&semantic.RemoteOptions{URL: e.URL, Model: e.Model, APIKey: e.APIKey})
		if err == nil {
			_, err = remote.EmbedQuery(ctx, query)
		}
		if err != nil {
			r.add(Error, subject, err.Error(), "start the endpoint, or correct search.embeddings; until then ranking is by keyword")
		} else {
			r.add(Fine, subject, "the embeddings endpoint answers", "")
		}
		return
	}
	local := semantic.NewLocal(&semantic.LocalOptions{Model: settings.Model})
	defer local.Close()
	if !local.Present() {
		r.add(Warning, subject, local.Model()+" is not installed, so ranking is by keyword", "run mcpack model pull")
	} else if _, err := local.EmbedQuery(ctx, query); err != nil {
		r.add(Error, subject, err.Error(), "run mcpack model pull, which replaces damaged files")
	} else {
		r.add(Fine, subject, local.Model(), "")
	}
}
