package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"slices"

	"golang.org/x/term"

	"github.com/mcpack-dev/mcpack/internal/cli/clients"
	"github.com/mcpack-dev/mcpack/internal/config"
	"github.com/mcpack-dev/mcpack/internal/gateway"
	"github.com/mcpack-dev/mcpack/internal/store"
)

// An app is what the commands share. It opens each part on first need, and
// closes them all when the command is over.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer

	// The global flags.
	configPath, client  string
	logLevel, logFormat string

	// dataDir and cacheDir replace the user's folders.
	dataDir, cacheDir string
	// unconfigured says that none of the clients' configs is for this process.
	unconfigured bool

	log      *slog.Logger
	store    store.Store
	storeURL string
	closers  []func()
}

func (a *app) close() {
	for _, closer := range slices.Backward(a.closers) {
		closer()
	}
}

func (a *app) checkLogFlags() error {
	if err := new(slog.Level).UnmarshalText([]byte(cmp.Or(a.logLevel, "warn"))); err != nil {
		return usageErrorf("the log level is %q; use debug, info, warn or error", a.logLevel)
	}
	if a.logFormat != "" && a.logFormat != "text" && a.logFormat != "json" {
		return usageErrorf("--log-format is %q; use text or json", a.logFormat)
	}
	return nil
}

// logger writes to standard error, since standard output may be the protocol's.
func (a *app) logger() *slog.Logger {
	if a.log != nil {
		return a.log
	}
	level := slog.LevelWarn
	if a.logLevel != "" {
		_ = level.UnmarshalText([]byte(a.logLevel)) // checked before the command ran
	}
	if a.logFormat == "json" {
		a.log = slog.New(slog.NewJSONHandler(a.stderr, &slog.HandlerOptions{Level: level}))
	} else {
		a.log = slog.New(newPlainHandler(a.stderr, level))
	}
	return a.log
}

func (a *app) dirs() (config.Dirs, error) {
	dirs, err := config.UserDirs()
	if a.dataDir != "" && a.cacheDir != "" {
		err = nil // a server's environment need not have a home
	}
	dirs.Data, dirs.Cache = cmp.Or(a.dataDir, dirs.Data), cmp.Or(a.cacheDir, dirs.Cache)
	return dirs, err
}

// configFile returns the path of the config in use, which need not exist unless it was named.
func (a *app) configFile() (string, error) {
	if a.configPath != "" && a.client != "" {
		return "", usageErrorf("give --config or --client, not both")
	}
	if a.configPath != "" {
		return a.configPath, nil
	}
	dirs, err := a.dirs()
	if err != nil {
		return "", err
	}
	if a.unconfigured {
		return dirs.File(), nil
	}
	path, err := dirs.Find(a.client)
	if err != nil {
		return "", &exitError{exitUsage, err}
	}
	return path, nil
}

// readConfig loads the config, or the defaults if there is none. It logs nothing.
func (a *app) readConfig() (*config.Config, error) {
	path, err := a.configFile()
	if err != nil {
		return nil, err
	}
	cfg, err := config.Load(path)
	if errors.Is(err, fs.ErrNotExist) && a.configPath == "" {
		return config.Default(), nil
	} else if err != nil {
		return nil, &exitError{exitUsage, err}
	}
	return cfg, nil
}

// loadConfig is readConfig with the config's warnings logged.
func (a *app) loadConfig() (*config.Config, error) {
	cfg, err := a.readConfig()
	if err == nil {
		a.warn(cfg)
	}
	return cfg, err
}

func (a *app) warn(cfg *config.Config) {
	for _, warning := range cfg.Warnings {
		a.logger().Warn(warning)
	}
}

// settings is the config for a command that uses none of its servers. Such a
// command works with the defaults when several clients have one.
func (a *app) settings() (*config.Config, error) {
	cfg, err := a.readConfig()
	if errors.Is(err, config.ErrSeveralClients) {
		return config.Default(), nil
	}
	return cfg, err
}

func (a *app) openStore(cfg *config.Config) (store.Store, error) {
	if a.store != nil && a.storeURL == cfg.Store {
		return a.store, nil
	}
	dirs, err := a.dirs()
	if err != nil {
		return nil, err
	}
	st, err := gateway.OpenStore(cfg, dirs, a.logger())
	if err != nil {
		return nil, err
	}
	a.store, a.storeURL, a.closers = st, cfg.Store, append(a.closers, func() { st.Close() })
	return st, nil
}

// openGateway fills in the options that every command has in common.
func (a *app) openGateway(cfg *config.Config, opts gateway.Options) (g *gateway.Gateway, err error) {
	if opts.Store, err = a.openStore(cfg); err != nil {
		return nil, err
	}
	if g, err = a.newGateway(cfg, opts); err == nil {
		a.closers = append(a.closers, g.Close)
	}
	return g, err
}

// newGateway is openGateway for one who brings a store, and closes the gateway.
func (a *app) newGateway(cfg *config.Config, opts gateway.Options) (g *gateway.Gateway, err error) {
	if opts.Dirs, err = a.dirs(); err != nil {
		return nil, err
	}
	opts.Client = cmp.Or(opts.Client, clientNamedBy(cfg.Path))
	opts.Recognize = func(greeting string) string { return string(clients.Recognize(greeting)) }
	opts.Version, opts.Log = buildVersion(), a.logger()
	if g, err = gateway.New(cfg, opts); err != nil {
		return nil, &exitError{exitUsage, err}
	}
	return g, nil
}

// printJSON writes v indented, with <, > and & as they are.
func (a *app) printJSON(v any) error {
	enc := json.NewEncoder(a.stdout)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	return enc.Encode(v)
}

func isTerminal(stream any) bool {
	f, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}
