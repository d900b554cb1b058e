package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/mcpack-dev/mcpack/internal/config"
	"github.com/mcpack-dev/mcpack/internal/gateway"
	"github.com/mcpack-dev/mcpack/internal/gateway/httpserve"
	"github.com/mcpack-dev/mcpack/internal/relay/pipe"
)

type serveFlags struct {
	target
	http string
	wrap *wrapFlags // nil for serve
}

func (f *serveFlags) apply(cfg *config.Config) error {
	if err := f.target.apply(cfg); err != nil || f.wrap == nil {
		return err
	}
	return f.wrap.apply(cfg)
}

// load returns the config to serve. A wrapped server has none unless one is named, or its client has one.
func (f *serveFlags) load(a *app) (cfg *config.Config, watcher *config.Watcher, err error) {
	if f.wrap != nil && a.configPath == "" && a.client == "" {
		dirs, _ := a.dirs()
		path := dirs.ClientFile(f.wrap.client)
		if _, err := os.Stat(path); f.wrap.client == "" || errors.Is(err, fs.ErrNotExist) {
			cfg = config.Default()
			return cfg, nil, f.apply(cfg)
		}
		a.configPath = path
	}
	if path, err := a.configFile(); err == nil {
		watcher = config.NewWatcher(path)
	}
	if cfg, err = a.loadConfig(); err != nil {
		return nil, nil, err
	}
	return cfg, watcher, f.apply(cfg)
}

func (f *serveFlags) addServeFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.http, "http", "", "serve Streamable HTTP at this `address` (a bare port is on loopback), not stdio")
	cmd.Flags().StringVar(&f.engine, "engine", "", "the pack tools' engine: builtin or ctxpack")
}

func (a *app) serveCommand() *cobra.Command {
	var f serveFlags
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve the config's servers behind one search",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return a.serve(cmd.Context(), &f) },
	}
	f.addFlags(cmd)
	f.addServeFlags(cmd)
	return cmd
}

func (a *app) wrapCommand() *cobra.Command {
	f := serveFlags{wrap: &wrapFlags{}}
	cmd := &cobra.Command{
		Use:     "wrap [flags] -- COMMAND [ARG…]",
		Short:   "Serve one server behind a search, with its names kept",
		Example: "  mcpack wrap -- npx -y @modelcontextprotocol/server-memory\n  mcpack wrap --url https://example.com/mcp",
		RunE: func(cmd *cobra.Command, args []string) error {
			if rest := f.takeCommand(cmd, args); len(rest) > 0 && len(f.command) > 0 {
				return usageErrorf("%q is not a flag; the server's command goes after --", rest[0])
			} else if len(rest) > 0 {
				f.command = rest
			}
			if !f.single() {
				return usageErrorf("wrap needs a server: mcpack wrap -- COMMAND [ARG…], or mcpack wrap --url URL")
			}
			return a.serve(cmd.Context(), &f)
		},
	}
	cmd.SetFlagErrorFunc(explainFlagError)
	f.addServerFlags(cmd)
	f.addServeFlags(cmd)
	f.wrap.addFlags(cmd, a)
	return cmd
}

func explainFlagError(_ *cobra.Command, err error) error {
	return fmt.Errorf("%w; the server's command and its own flags go after --", err)
}

func (a *app) serve(ctx context.Context, f *serveFlags) error {
	// A client that closes our output should end us in good order, not by SIGPIPE.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	opts := gateway.Options{Wrap: f.single(), ManyClients: f.http != "", Strangers: f.http != ""}
	if f.wrap != nil {
		opts.Client, opts.VerbatimNames = f.wrap.client, f.wrap.verbatim
	}
	var metrics *httpserve.Metrics
	if opts.ManyClients {
		a.logLevel, a.logFormat, metrics = cmp.Or(a.logLevel, "info"), cmp.Or(a.logFormat, "json"), httpserve.NewMetrics()
	}
	log := a.logger()
	opts.Observe = func(e gateway.Event) {
		if httpserve.Audit(log, e); metrics != nil {
			metrics.Observe(e)
		}
	}

	var readAhead []byte
	if f.wrap == nil && f.http == "" {
		readAhead = a.chooseByCaller(ctx)
	}
	cfg, watcher, err := f.load(a)
	if err == nil && !opts.Wrap && cfg.Path != "" {
		err = refuseRecursion(cfg.Path)
	}
	if err != nil {
		return err
	}
	g, err := a.openGateway(cfg, opts)
	if err != nil {
		return err
	}
	watching, stop := context.WithCancel(ctx)
	defer stop()
	if !opts.ManyClients {
		go a.reload(watching, watcher, g, f.apply)
		stdin, stdout, restore := pipe.Standard(a.stdin, a.stdout)
		defer restore()
		go pipe.AdaptProcessors(watching, stdin)
		if len(readAhead) > 0 {
			stdin = io.MultiReader(bytes.NewReader(readAhead), stdin)
		}
		return g.Server().ServeStdio(ctx, stdin, stdout)
	}

	server, err := httpserve.Listen(f.http, g, a.store, metrics, log)
	if err != nil {
		return &exitError{exitUsage, err}
	}
	go a.reload(watching, watcher, g, func(cfg *config.Config) error { return cmp.Or(f.apply(cfg), server.Accepts(cfg)) })
	g.Prepare()
	log.Info("listening", "url", server.URL(), "authentication", cfg.Auth.Configured())
	return server.Serve(ctx)
}

// reload puts each new version of the config in force, if prepare accepts it.
func (a *app) reload(ctx context.Context, watcher *config.Watcher, g *gateway.Gateway, prepare func(*config.Config) error) {
	if watcher == nil {
		return
	}
	log, first := a.logger(), g.Config()
	watcher.Run(ctx, g.Config, func(cfg *config.Config, err error) {
		if err == nil {
			err = prepare(cfg)
		}
		if err == nil {
			err = g.Reload(cfg)
		}
		if err != nil {
			log.Error("the changed config cannot be used, so the old one stays: " + err.Error())
			return
		}
		a.warn(cfg)
		log.Info("the config is reloaded")
		if cfg.Store != first.Store || cfg.Results.TTL != first.Results.TTL || cfg.Results.MaxMB != first.Results.MaxMB || cfg.Usage.Retention != first.Usage.Retention {
			log.Warn("store, results.ttl, results.maxMB and usage.retention take effect when mcpack is restarted")
		}
	})
}
