// Package cli is mcpack's commands, one to a file.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/mcpack-dev/mcpack/internal/results"
)

// version is set by release builds.
var version string

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); version == "" && ok && strings.HasPrefix(info.Main.Version, "v") {
		return strings.TrimPrefix(info.Main.Version, "v")
	}
	if version == "" {
		return "0.1.0-dev"
	}
	return version
}

// The exit statuses besides 0. The pack command has a third.
const (
	exitFailure = 1
	exitUsage   = 2
)

// An exitError ends the program with a status. With a nil err it prints nothing.
type exitError struct {
	status int
	err    error
}

func (e *exitError) Error() string { return fmt.Sprint(e.err) }
func (e *exitError) Unwrap() error { return e.err }

func usageErrorf(format string, args ...any) error {
	return &exitError{exitUsage, fmt.Errorf(format, args...)}
}

// Main runs the program and returns its exit status.
func Main() int {
	results.ServeJQ()
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the program at once
	a := &app{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr}
	return a.run(ctx, os.Args[1:])
}

func (a *app) run(ctx context.Context, args []string) int {
	defer a.close()
	root := a.rootCommand()
	root.SetArgs(a.implyCommand(root, args))
	ran := false
	root.PersistentPreRunE = func(*cobra.Command, []string) error {
		ran = true
		return a.checkLogFlags()
	}
	cmd, err := root.ExecuteContextC(ctx)
	var exit *exitError
	switch {
	case err == nil:
		return 0
	case !ran: // cobra rejected the command line
		fmt.Fprintf(a.stderr, "mcpack: %v\nSee: %s --help\n", strings.TrimSpace(err.Error()), cmd.CommandPath())
		return exitUsage
	case !errors.As(err, &exit):
		exit = &exitError{exitFailure, err}
	}
	if exit.err != nil {
		fmt.Fprintln(a.stderr, "mcpack:", err)
	}
	return exit.status
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "mcpack",
		Short: "Many MCP servers behind one search; pages and big results packed small",
		Long: `mcpack puts many MCP servers behind one search_tools, and packs pages, files and
big results into compact Markdown.

With no command it serves, unless it is run on a terminal. "mcpack SOURCE" packs
a URL, a document or -.`,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	// Setting one of cobra's templates would link text/template, which stops the
	// linker from dropping unused methods and makes the binary a third larger.
	showVersion := root.Flags().BoolP("version", "v", false, "print the version")
	root.RunE = func(cmd *cobra.Command, _ []string) error {
		if !*showVersion {
			return cmd.Help()
		}
		_, err := fmt.Fprintln(a.stdout, "mcpack", buildVersion())
		return err
	}
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	flags := root.PersistentFlags()
	flags.StringVar(&a.configPath, "config", "", "the config `file` (default: config.json in the user's config folder)")
	flags.StringVar(&a.client, "client", "", "use the config that init made for this `client`")
	flags.StringVar(&a.logLevel, "log-level", os.Getenv("MCPACK_LOG"), "debug, info, warn or error (default: $MCPACK_LOG, or warn; info with --http)")
	flags.StringVar(&a.logFormat, "log-format", "", "text or json (default: text; json with --http)")
	root.AddCommand(a.commands()...)
	return root
}

// implyCommand supplies the command that is left out: pack before a source, and
// serve when a client, not a person, runs the program.
func (a *app) implyCommand(root *cobra.Command, args []string) []string {
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	if cmd, _, err := root.Find(args); err == nil && cmd != root || len(args) > 0 && strings.HasPrefix(args[0], cobra.ShellCompRequestCmd) {
		return args
	}
	if slices.ContainsFunc(args, func(arg string) bool { return slices.Contains([]string{"-h", "--help", "-v", "--version"}, arg) }) {
		return args
	}
	for i, arg := range args {
		if !strings.HasPrefix(arg, "--") && looksLikeSource(arg) && (i == 0 || args[i-1] != "--config") {
			return append([]string{"pack"}, args...)
		}
	}
	if len(args) == 0 && !isTerminal(a.stdin) || len(args) > 0 && strings.HasPrefix(args[0], "-") {
		return append([]string{"serve"}, args...)
	}
	return append([]string{}, args...) // cobra reads nil as os.Args
}
