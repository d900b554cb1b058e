package dashboard

import (
	"context"
	"encoding/json"
	"time"

	"github.com/mcpack-dev/mcpack/internal/cli/roster"
	"github.com/mcpack-dev/mcpack/internal/store/activity"
	"github.com/mcpack-dev/mcpack/internal/store/usage"
)

// A Source is what the page shows. With an error, its methods still return what they could read.
type Source interface {
	Usage(ctx context.Context) (usage.Counters, error)
	Catalog(ctx context.Context) Catalog
	Calls(ctx context.Context, q activity.Query) (activity.Page, error)
	// Search returns the reply of a client's search_tools in a new session, without recording it.
	Search(ctx context.Context, client, query string) (json.RawMessage, error)
}

// A Catalog is the servers and tools of this moment.
type Catalog struct {
	// Configs are the paths of the files that name them.
	Configs []string
	Servers []roster.Server
	// Tools has a tool once for each client that has it.
	Tools []Tool
	Held  []Change
	// SearchesIn names the set-up that answers a client's search. That of "" answers for all others.
	SearchesIn map[string]string
	// Problems say what is wrong with a config or a store.
	Problems []string
}

// A Tool is one entry of the catalogue.
type Tool struct {
	Name        string `json:"name"`
	Server      string `json:"server"`
	Description string `json:"description"`
	// Tokens is the size of its whole definition, and SentTokens that of what a model gets of it.
	Tokens     int `json:"tokens"`
	SentTokens int `json:"sent_tokens"`

	// Client is empty if any client may use the tool's config.
	Client string `json:"-"`
	// Original is its server's own name for it.
	Original string `json:"-"`
	Pinned   bool   `json:"-"`
	// Denied says that its config's default role denies it.
	Denied bool `json:"-"`
}

// A Change is a changed definition that is held.
type Change struct {
	Client  string    `json:"client"`
	Subject string    `json:"subject"`
	Kind    string    `json:"kind"`
	Time    time.Time `json:"time"`
	Reasons []string  `json:"reasons"`
	Diff    string    `json:"diff"`
	// Command approves it.
	Command string `json:"command"`
}
