package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/cli/clients"
	"github.com/mcpack-dev/mcpack/internal/config"
	"github.com/mcpack-dev/mcpack/internal/config/keychain"
	"github.com/mcpack-dev/mcpack/internal/search/hub"
	"github.com/mcpack-dev/mcpack/semantic"
)

const approvalsNote = `Approvals change: a client will ask about call_tool, and not about each tool, so
"always allow" there covers every server. It is safer to allow only
call_readonly_tool for good. mcpack can also ask before each destructive tool (--confirm).`

// An initRun is one run of mcpack init.
type initRun struct {
	*app
	options                           clients.Options
	mode                              string
	dryRun, yes, undo, model, project bool

	host    clients.Host
	answers *bufio.Reader
	failed  bool
}

func (a *app) initCommand() *cobra.Command {
	r := &initRun{app: a}
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Put your clients' servers behind mcpack, or back with --undo",
		Long: `init finds the MCP configs of your clients, shows the change and, after a yes,
puts their servers behind mcpack. It keeps backups.

  --mode wrap    each entry stays, with its name and rules, and runs through mcpack
  --mode search  the servers move behind one entry, and are found by search
  --mode auto    wrap for Claude Code, Codex and Cursor; search for the others,
                 with wrap for the servers that cannot move

A client that is set up keeps its mode. For a new one the default is auto on a
terminal, and otherwise, or with --yes, search.

--client chooses among them, with commas between several:
` + strings.Join(clients.Names(), ", "),
		Example: "  mcpack init\n  mcpack init --client codex --mode wrap --keep github --yes\n  mcpack init --project\n  mcpack init --undo",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return r.run(cmd.Context()) },
	}
	flags := cmd.Flags()
	flags.StringVar(&r.mode, "mode", "", "auto, wrap or search")
	flags.BoolVar(&r.project, "project", false, "wrap the working folder's servers, and not the user's")
	flags.BoolVar(&r.options.Hook, "hook", false, "have Claude Code preview the big outputs of its own commands")
	flags.BoolVar(&r.options.Keychain, "keychain", false, "move keys that are written in the clear into the system's keychain")
	flags.BoolVar(&r.dryRun, "dry-run", false, "show the change and stop")
	flags.BoolVarP(&r.yes, "yes", "y", false, "make the change without asking")
	flags.BoolVar(&r.undo, "undo", false, "put the servers back and take mcpack out")
	flags.StringArrayVar(&r.options.Keep, "keep", nil, "leave this `server` as it is")
	flags.StringArrayVar(&r.options.Move, "move", nil, "move or wrap this `server` although the client may have rules for it, or may hold its login")
	flags.BoolVar(&r.options.Confirm, "confirm", false, "have mcpack ask before each destructive tool")
	flags.BoolVar(&r.model, "model", false, "download the model for semantic search")
	return cmd
}

func (r *initRun) run(ctx context.Context) error {
	chosen, err := r.prepare()
	if err != nil {
		return err
	}
	r.host.StoreKey = func(name, value string) error { return keychain.Set(ctx, name, value) }
	if r.options.Keychain && !r.dryRun {
		if err := keychain.Check(ctx); err != nil {
			return fmt.Errorf("nothing was changed: %w", err)
		}
	}
	var found []*clients.Plan
	for _, at := range chosen {
		if p, err := r.plan(at); err != nil {
			r.fail(at.Client, err)
		} else if p.Found {
			found = append(found, p)
			r.show(p)
		}
	}
	if err := r.checkServerNames(found); err != nil {
		return err
	}
	switch {
	case slices.ContainsFunc(found, (*clients.Plan).Changes):
		err = r.change(ctx, found)
	case len(found) > 0:
		r.printf("Nothing to change.\n")
		r.mentionOffers(found)
	case r.failed:
	case r.undo:
		r.printf("There is nothing to undo.\n")
	default:
		r.reportNoneFound(chosen)
	}
	if folders := r.host.OtherProjects(); r.undo && !r.project && len(folders) > 0 {
		r.printf("These projects still use mcpack. To undo that, run mcpack init --undo --project in each:\n  %s\n", str.Printable(strings.Join(folders, "\n  ")))
	}
	if err == nil && r.model && !r.dryRun {
		err = r.pullModel(ctx, "")
	}
	if err == nil && r.failed {
		return &exitError{status: exitFailure}
	}
	return err
}

// prepare checks the flags, and returns the places that they choose.
func (r *initRun) prepare() (places []clients.Place, err error) {
	if err := r.checkFlags(); err != nil {
		return nil, err
	}
	if r.host, err = r.app.host(); err != nil {
		return nil, err
	}
	r.answers, r.options.Always = bufio.NewReader(r.stdin), r.client != ""
	if !r.yes && isTerminal(r.stdin) {
		r.options.Default = clients.Auto
	}
	for _, name := range splitNames(cmp.Or(r.client, strings.Join(clients.Names(), ","))) {
		c, err := clients.Parse(name)
		if err != nil {
			return nil, &exitError{exitUsage, err}
		}
		for _, at := range r.host.ProjectPlaces(c) {
			// A project's file that someone else set up changes only when it is asked for.
			if r.project || r.undo && r.host.Recorded(at) {
				places = append(places, at)
			}
		}
		if !r.project {
			places = append(places, clients.Place{Client: c})
		}
	}
	return places, nil
}

func (r *initRun) checkFlags() (err error) {
	o := &r.options
	switch o.Mode, err = clients.ParseMode(r.mode); {
	case err != nil:
		return &exitError{exitUsage, err}
	case r.configPath != "":
		return usageErrorf("init makes a config for each client, so it takes --client and not --config")
	case r.undo && (r.model || o.Confirm || o.Hook || o.Keychain || o.Mode != "" || len(o.Keep)+len(o.Move) > 0):
		return usageErrorf("--undo goes only with --client, --project, --dry-run and --yes")
	case r.project && o.Mode == clients.Search:
		return usageErrorf("a project's servers can be wrapped but not moved, since others who have the project would lose them; leave out --mode search")
	case r.project && (o.Confirm || o.Hook || o.Keychain):
		return usageErrorf("--confirm, --hook and --keychain are about the user's own files; give them without --project")
	case o.Hook && r.client != "" && !slices.Contains(splitNames(r.client), string(clients.ClaudeCode)):
		return usageErrorf("--hook is for Claude Code, which --client leaves out")
	}
	return nil
}

func (r *initRun) plan(at clients.Place) (*clients.Plan, error) {
	if r.undo {
		return clients.Undo(r.host, at)
	}
	return clients.Setup(r.host, at, r.options)
}

func (r *initRun) reportNoneFound(places []clients.Place) {
	if r.project {
		r.printf("This folder has no servers of its own. These files were looked in:\n")
	} else {
		r.printf("No client's config was found. These files were looked for:\n")
	}
	for _, at := range places {
		r.printf("  %-14s  %s\n", at.Client, r.host.Short(r.host.FileOf(at)))
	}
	if !r.project {
		r.printf("To register mcpack all the same: mcpack init --client NAME\n")
	}
}

// checkServerNames catches a misspelt --keep before it moves the very server that was to stay.
func (r *initRun) checkServerNames(plans []*clients.Plan) error {
	unknown := slices.Concat(r.options.Keep, r.options.Move)
	for _, p := range plans {
		unknown = slices.DeleteFunc(unknown, p.Knows)
	}
	if len(unknown) > 0 {
		return usageErrorf("no client has a server named %q, so nothing was changed", unknown[0])
	}
	return nil
}

// change asks, and then applies the plans.
func (r *initRun) change(ctx context.Context, plans []*clients.Plan) error {
	canConfirm := slices.ContainsFunc(plans, func(p *clients.Plan) bool { return p.CanConfirm })
	if canConfirm {
		r.printf("%s\n\n", approvalsNote)
	}
	if r.dryRun {
		r.printf("This was a dry run, so nothing was changed.\n")
		return nil
	}
	if !r.yes {
		switch yes, err := r.ask(ctx, "Make this change?"); {
		case err != nil:
			return usageErrorf("there was no answer, so nothing was changed; to go ahead without one, add --yes")
		case !yes:
			r.model = false
			r.printf("Nothing was changed.\n")
			return nil
		case canConfirm && !r.options.Confirm:
			r.options.Confirm, _ = r.ask(ctx, "Should mcpack ask you before each destructive tool?")
		}
		r.offer(ctx, plans)
	}
	if ctx.Err() != nil {
		return errors.New("interrupted, so nothing was changed")
	}
	var done []*clients.Plan
	for _, shown := range plans {
		if p, err := r.apply(shown); err != nil {
			r.fail(shown.Client, err)
		} else if p.Changes() {
			done = append(done, p)
		}
	}
	if len(done) > 0 {
		r.conclude(ctx, done)
	}
	return nil
}

// apply plans afresh, since a running client saves its file while the user
// reads, and goes ahead if that comes to what the user saw.
func (r *initRun) apply(shown *clients.Plan) (*clients.Plan, error) {
	p, err := r.plan(shown.Place)
	if err != nil {
		return nil, err
	}
	if !p.MovesLike(shown) {
		return nil, fmt.Errorf("%s: %w", p.File, clients.ErrChanged)
	}
	backup, err := p.Apply()
	if err != nil || !p.Changes() {
		return p, err
	}
	if r.printf("%s is done.", p.Client.Title()); backup != "" {
		r.printf(" Backup: %s", r.host.Short(backup))
	}
	r.printf("\n")
	return p, nil
}

func (r *initRun) conclude(ctx context.Context, done []*clients.Plan) {
	var titles []string
	for _, p := range done {
		titles = append(titles, p.Client.Title())
	}
	r.printf("\nTo pick up the change, restart %s.\n", strings.Join(slices.Compact(titles), ", "))
	if r.undo {
		return
	}
	r.mentionOffers(done)
	if r.project {
		r.printf("  Check the servers:  mcpack doctor\n  Go back:            mcpack init --undo --project\n")
		return
	}
	flag := ""
	if path, _ := r.host.Dirs.Find(""); path != done[0].Config {
		flag = " --client " + string(done[0].Client)
	}
	r.printf("  Check the servers:  mcpack doctor%s\n  See what it saves:  mcpack dashboard%[1]s\n  Go back:            mcpack init --undo\n", flag)

	searching := max(slices.IndexFunc(done, func(p *clients.Plan) bool { return p.Mode != clients.Wrap }), 0)
	cfg, err := config.Load(done[searching].Config)
	if r.model || err != nil || len(cfg.MCPServers) == 0 || cfg.Search != config.Default().Search || semantic.NewLocal(nil).Present() {
		return
	}
	r.printf("\nSearch goes by keyword. With a local model (a %s download) it also goes by meaning.\n", hub.DefaultSize())
	if !r.yes {
		r.model, _ = r.ask(ctx, "Download it now?")
	}
	if !r.model {
		r.printf("To get it later: mcpack model pull\n")
	}
}

func (r *initRun) show(p *clients.Plan) {
	r.printf("%s  %s", p.Client.Title(), r.host.Short(p.File))
	if p.Scope == clients.Local {
		r.printf(", for this project")
	}
	if !r.undo {
		r.printf("  (mode: %s)", p.Mode)
	}
	r.printf("\n")
	width := 0
	for _, s := range p.Steps {
		width = max(width, len(s.Server))
	}
	for _, s := range p.Steps {
		r.printf("  %-7s %-*s  %s\n", s.Action, width, str.Printable(s.Server), str.Printable(s.Detail))
	}
	if len(p.Behind) > 0 && !r.undo {
		r.printf("  Behind mcpack already: %s\n", str.Printable(strings.Join(p.Behind, ", ")))
	} else if len(p.Steps) == 0 && !p.Changes() {
		r.printf("  No servers.\n")
	}
	for line := range strings.Lines(p.Entry) {
		r.printf("    + %s\n", str.Printable(strings.TrimSuffix(line, "\n")))
	}
	for _, note := range p.Notes {
		r.printf("  Note: %s\n", str.Printable(note))
	}
	r.printf("\n")
}

// ask returns whether the answer is yes. It fails if none comes.
func (r *initRun) ask(ctx context.Context, question string) (bool, error) {
	r.printf("%s [y/N] ", question)
	answer := make(chan string, 1)
	go func() {
		line, _ := r.answers.ReadString('\n')
		answer <- line
	}()
	var line string
	select {
	case line = <-answer:
	case <-ctx.Done():
	}
	if line == "" || !isTerminal(r.stdin) {
		r.printf("\n")
	}
	if line == "" {
		return false, cmp.Or(ctx.Err(), errors.New("no answer"))
	}
	return slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(line))), nil
}

// fail reports a client that is left as it was. The others go on.
func (r *initRun) fail(c clients.Client, err error) {
	r.failed = true
	fmt.Fprintf(r.stderr, "mcpack: %s is left as it is: %s\n", c.Title(), str.Printable(err.Error()))
}

func (r *initRun) printf(format string, args ...any) { fmt.Fprintf(r.stdout, format, args...) }

func (a *app) setupCommands() []*cobra.Command {
	return append([]*cobra.Command{a.initCommand()}, a.manageCommands()...)
}
