package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/spf13/cobra"

	"github.com/mcpack-dev/mcpack/internal/cli/dashboard"
)

// dashboardAddress is fixed so that the page can be bookmarked.
const dashboardAddress = "127.0.0.1:7878"

func (a *app) dashboardCommand() *cobra.Command {
	var t target
	var address string
	cmd := &cobra.Command{
		Use:   "dashboard",
		Short: "Show calls, servers' health and savings in a browser, live",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			listener, err := a.listenForDashboard(address)
			if err != nil {
				return err
			}
			defer listener.Close()
			source, err := a.openLookout(cmd.Context(), &t)
			if err != nil {
				return err
			}
			fmt.Fprintf(a.stdout, "The dashboard is at http://%s/ until you press Ctrl-C.\n", listener.Addr())
			return serveUntil(cmd.Context(), listener, dashboard.Handler(source))
		},
	}
	t.addFlags(cmd)
	cmd.Flags().StringVar(&address, "http", "", "listen at this loopback `address` or port (default "+dashboardAddress+", or any free port)")
	return cmd
}

func (a *app) listenForDashboard(address string) (net.Listener, error) {
	listener, err := dashboard.Listen(cmp.Or(address, dashboardAddress))
	if _, refused := errors.AsType[*net.OpError](err); refused && address != "" {
		return nil, usageErrorf("--http: %w; choose another port, or leave out --http for a free one", err)
	} else if refused {
		fmt.Fprintf(a.stderr, "mcpack: %s is in use, perhaps by another dashboard, so this one takes a free port\n", dashboardAddress)
		listener, err = dashboard.Listen("0")
	}
	if err != nil {
		return nil, usageErrorf("--http: %w", err)
	}
	return listener, nil
}

func serveUntil(ctx context.Context, listener net.Listener, handler http.Handler) error {
	server := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second}
	defer context.AfterFunc(ctx, func() { server.Close() })()
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
