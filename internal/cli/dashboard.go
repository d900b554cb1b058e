package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/spf13/cobra"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/cli/clients"
	"github.com/mcpack-dev/mcpack/internal/cli/dashboard"
	"github.com/mcpack-dev/mcpack/internal/config"
	"github.com/mcpack-dev/mcpack/internal/discovery"
	"github.com/mcpack-dev/mcpack/internal/discovery/policy"
	"github.com/mcpack-dev/mcpack/internal/gateway"
	"github.com/mcpack-dev/mcpack/internal/relay/upstream"
	"github.com/mcpack-dev/mcpack/internal/store"
	"github.com/mcpack-dev/mcpack/internal/store/usage"
)

const (
	// dashboardAddress is fixed so that the page can be bookmarked.
	dashboardAddress = "127.0.0.1:7878"
	// shownDescription is about what the page's two lines hold.
	shownDescription = 300
)

func (a *app) dashboardCommand() *cobra.Command {
	var t target
	var address string
	cmd := &cobra.Command{
		Use:   "dashboard",
		Short: "Show savings and tool use in a browser",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			source, err := a.openDashboardSource(&t)
			if err != nil {
				return err
			}
			listener, err := dashboard.Listen(cmp.Or(address, dashboardAddress))
			if err != nil && address == "" { // most likely taken by another dashboard
				listener, err = dashboard.Listen("0")
			}
			if err != nil {
				return usageErrorf("--http: %w", err)
			}
			source.gateway.Prepare()
			fmt.Fprintf(a.stdout, "The dashboard is at http://%s/ until you press Ctrl-C.\n", listener.Addr())
			return serveUntil(cmd.Context(), listener, dashboard.Handler(source))
		},
	}
	t.addFlags(cmd)
	cmd.Flags().StringVar(&address, "http", "", "listen at this loopback `address` or port (default "+dashboardAddress+", or any free port)")
	return cmd
}

func serveUntil(ctx context.Context, listener net.Listener, handler http.Handler) error {
	server := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second}
	defer context.AfterFunc(ctx, func() { server.Close() })()
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// A dashboardSource shows a gateway to the dashboard.
type dashboardSource struct {
	gateway *gateway.Gateway
	store   store.Store
	// undecided is set when several clients have a config. The history is shared, so it can be shown all the same.
	undecided error
}

func (a *app) openDashboardSource(t *target) (*dashboardSource, error) {
	s := &dashboardSource{}
	cfg, err := t.config(a)
	if errors.Is(err, config.ErrSeveralClients) {
		cfg, s.undecided = config.Default(), err
		a.logger().Warn("no servers are shown: " + err.Error())
	} else if err != nil {
		return nil, err
	}
	s.gateway, err = a.openGateway(cfg, gateway.Options{Unrecorded: true})
	s.store = a.store
	return s, err
}

func (s *dashboardSource) Usage(ctx context.Context) (usage.Counters, error) {
	return s.store.Usage(ctx, store.Scope{Everyone: true})
}

func (s *dashboardSource) Catalog(context.Context) (dashboard.Catalog, error) {
	cfg := s.gateway.Config()
	c := dashboard.Catalog{Config: cfg.Path}
	if host, err := clients.LocalHost(config.Dirs{}); err == nil {
		c.Config = host.Short(cfg.Path)
	}
	if s.undecided != nil {
		return c, s.undecided
	}
	for _, info := range s.gateway.Servers() {
		server := dashboard.Server{Name: info.Name, Tools: len(info.Tools), Tokens: info.Tokens}
		// Whether this process happens to run a server says nothing of the clients' own.
		if info.Failure != nil {
			server.State, server.Problem = string(info.State), info.Failure.Cause
		} else if info.Listing == nil {
			server.State = string(upstream.Starting)
		}
		c.Servers = append(c.Servers, server)
	}
	pinned, err := policy.NewSet(cfg.Pinned)
	for _, t := range s.gateway.Tools().Tools {
		c.Tools = append(c.Tools, dashboard.Tool{
			Name: t.Name, Description: str.ClipChars(t.Description, shownDescription),
			Tokens: t.Chars() / usage.CharsPerToken, Pinned: cfg.Expose == string(discovery.All) || pinned.Has(t),
		})
	}
	return c, err
}

func (s *dashboardSource) Search(ctx context.Context, text string) (json.RawMessage, error) {
	query, err := discovery.ParseQuery(rawjson.Object{{Key: "query", Value: rawjson.Quote(text)}}.JSON())
	if err := cmp.Or(s.undecided, err); err != nil {
		return nil, err
	}
	s.gateway.AwaitSemantic(ctx)
	return json.RawMessage(s.gateway.View().Search(ctx, query).Text()), nil
}
