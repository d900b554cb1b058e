package mcpack

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/discovery"
	"github.com/mcpack-dev/mcpack/internal/discovery/catalog"
	"github.com/mcpack-dev/mcpack/internal/rpc"
)

// A toolCache follows the server's tools by listing them on every request. That
// is cheap, because the SDK hands out the same pointers until a tool changes,
// and it is the only reliable way: list_changed fires only for subscribers.
type toolCache struct {
	log *slog.Logger

	mu      sync.Mutex
	listed  []*mcp.Tool
	parsed  map[*mcp.Tool]*catalog.Tool
	catalog *discovery.Catalog
}

func (c *toolCache) current(ctx context.Context, next mcp.MethodHandler, session *mcp.ServerSession, extra *mcp.RequestExtra) (*discovery.Catalog, error) {
	var listed []*mcp.Tool
	for params := (&mcp.ListToolsParams{}); ; {
		result, err := next(ctx, rpc.ListTools, &mcp.ListToolsRequest{Session: session, Params: params, Extra: extra})
		if err != nil {
			return nil, err
		}
		page, ok := result.(*mcp.ListToolsResult)
		if !ok {
			return nil, fmt.Errorf("mcpack: tools/list returned %T; call Wrap once, before middleware that replaces results", result)
		}
		if listed = append(listed, page.Tools...); page.NextCursor == "" {
			return c.update(listed), nil
		}
		params = &mcp.ListToolsParams{Cursor: page.NextCursor}
	}
}

func (c *toolCache) update(listed []*mcp.Tool) *discovery.Catalog {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.catalog != nil && slices.Equal(listed, c.listed) {
		return c.catalog
	}
	parsed := make(map[*mcp.Tool]*catalog.Tool, len(listed))
	var tools []*catalog.Tool
	for _, def := range listed {
		t, known := c.parsed[def]
		if !known {
			var err error
			if t, err = parse(def); err != nil {
				c.log.Warn("a tool is left out", "tool", def.Name, "error", err)
			}
		}
		if parsed[def] = t; t != nil {
			tools = append(tools, t)
		}
	}
	c.listed, c.parsed, c.catalog = listed, parsed, &discovery.Catalog{Tools: catalog.New(tools)}
	return c.catalog
}

func parse(def *mcp.Tool) (*catalog.Tool, error) {
	raw, err := rawjson.Encode(def)
	if err != nil {
		return nil, err
	}
	t, err := catalog.Parse(raw)
	if err == nil {
		t.Name = discovery.WrappedName(t.Name)
	}
	return t, err
}

func (c *toolCache) last() *discovery.Catalog {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.catalog == nil {
		return &discovery.Catalog{Tools: catalog.New(nil)}
	}
	return c.catalog
}
