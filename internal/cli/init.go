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
	"github.com/mcpack-dev/mcpack/semantic"
)

const approvalsNote = `Approvals change: a client will ask about call_tool, and not about each tool, so
"always allow" there covers every server. It is safer to allow only
call_readonly_tool for good. mcpack can also ask before each destructive tool (--confirm).`

// An initRun is one run of mcpack init.
type initRun struct {
	*app
	options                  clients.Options
	dryRun, yes, undo, model bool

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
moves each client's servers into an mcpack config of its own. It keeps backups.

--client chooses among them, with commas between several:
` + strings.Join(clients.Names(), ", "),
		Example: "  mcpack init\n  mcpack init --client codex --keep github --yes\n  mcpack init --undo",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return r.run(cmd.Context()) },
	}
	flags := cmd.Flags()
	flags.BoolVar(&r.dryRun, "dry-run", false, "show the change and stop")
	flags.BoolVarP(&r.yes, "yes", "y", false, "make the change without asking")
	flags.BoolVar(&r.undo, "undo", false, "put the servers back and take mcpack out")
	flags.StringArrayVar(&r.options.Keep, "keep", nil, "leave this `server` in the client")
	flags.StringArrayVar(&r.options.Move, "move", nil, "move this `server` although the client has rules for it, or may hold its login")
	flags.BoolVar(&r.options.Confirm, "confirm", false, "have mcpack ask before each destructive tool")
	flags.BoolVar(&r.model, "model", false, "download the model for semantic search")
	return cmd
}

func (r *initRun) run(ctx context.Context) error {
	chosen, err := r.prepare()
	if err != nil {
		return err
	}
	var found []*clients.Plan
	for _, c := range chosen {
		if p, err := r.plan(c); err != nil {
			r.fail(c, err)
		} else if p.Found {
			found = append(found, p)
			r.show(p)
		}
	}
	if err := r.checkServerNames(found); err != nil {
		return err
	}
	switch changes := slices.DeleteFunc(slices.Clone(found), func(p *clients.Plan) bool { return !p.Changes() }); {
	case len(changes) > 0:
		err = r.change(ctx, changes)
	case len(found) > 0:
		r.printf("Nothing to change.\n")
	case r.failed:
	case r.undo:
		r.printf("There is nothing to undo.\n")
	default:
		r.printf("No client's config was found. These files were looked for:\n")
		for _, c := range chosen {
			r.printf("  %-14s  %s\n", c, r.host.Short(r.host.File(c)))
		}
		r.printf("To register mcpack all the same: mcpack init --client NAME\n")
	}
	if err == nil && r.model && !r.dryRun {
		err = r.pullModel(ctx, "")
	}
	if err == nil && r.failed {
		return &exitError{status: exitFailure}
	}
	return err
}

// prepare checks the flags, and returns the clients that they choose.
func (r *initRun) prepare() ([]clients.Client, error) {
	if r.configPath != "" {
		return nil, usageErrorf("init makes a config for each client, so it takes --client and not --config")
	}
	if r.undo && (r.model || r.options.Confirm || len(r.options.Keep)+len(r.options.Move) > 0) {
		return nil, usageErrorf("--undo goes only with --client, --dry-run and --yes")
	}
	dirs, err := r.dirs()
	if err == nil {
		r.host, err = clients.LocalHost(dirs)
	}
	r.answers, r.options.Always = bufio.NewReader(r.stdin), r.client != ""
	if err != nil || r.client == "" {
		return clients.All(), err
	}
	var chosen []clients.Client
	for name := range strings.SplitSeq(r.client, ",") {
		c, err := clients.Parse(strings.TrimSpace(name))
		if err != nil {
			return nil, &exitError{exitUsage, err}
		}
		if !slices.Contains(chosen, c) {
			chosen = append(chosen, c)
		}
	}
	return chosen, nil
}

func (r *initRun) plan(c clients.Client) (*clients.Plan, error) {
	if r.undo {
		return clients.Undo(r.host, c)
	}
	return clients.Setup(r.host, c, r.options)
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
	}
	if ctx.Err() != nil {
		return errors.New("interrupted, so nothing was changed")
	}
	var done []*clients.Plan
	for _, p := range plans {
		if err := r.apply(p); err != nil {
			r.fail(p.Client, err)
		} else {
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
func (r *initRun) apply(shown *clients.Plan) error {
	p, err := r.plan(shown.Client)
	if err != nil {
		return err
	}
	if !slices.Equal(p.Steps, shown.Steps) {
		return fmt.Errorf("%s: %w", p.File, clients.ErrChanged)
	}
	backup, err := p.Apply()
	if err != nil {
		return err
	}
	if r.printf("%s is done.", p.Client.Title()); backup != "" {
		r.printf(" Backup: %s", r.host.Short(backup))
	}
	r.printf("\n")
	return nil
}

func (r *initRun) conclude(ctx context.Context, done []*clients.Plan) {
	var titles []string
	for _, p := range done {
		titles = append(titles, p.Client.Title())
	}
	r.printf("\nTo pick up the change, restart %s.\n", strings.Join(titles, ", "))
	if r.undo {
		return
	}
	flag := ""
	if path, _ := r.host.Dirs.Find(""); path != done[0].Config {
		flag = " --client " + string(done[0].Client)
	}
	r.printf("  Check the servers:  mcpack doctor%s\n  See what it saves:  mcpack dashboard%[1]s\n  Go back:            mcpack init --undo\n", flag)

	cfg, err := config.Load(done[0].Config)
	if r.model || err != nil || len(cfg.MCPServers) == 0 || cfg.Search != config.Default().Search || semantic.NewLocal(nil).Present() {
		return
	}
	r.printf("\nSearch goes by keyword. With a local model (a 91 MB download) it also goes by meaning.\n")
	if !r.yes {
		r.model, _ = r.ask(ctx, "Download it now?")
	}
	if !r.model {
		r.printf("To get it later: mcpack model pull\n")
	}
}

func (r *initRun) show(p *clients.Plan) {
	r.printf("%s  %s\n", p.Client.Title(), r.host.Short(p.File))
	width := 0
	for _, s := range p.Steps {
		width = max(width, len(s.Server))
	}
	for _, s := range p.Steps {
		r.printf("  %-7s %-*s  %s\n", s.Action, width, str.Printable(s.Server), str.Printable(s.Detail))
	}
	if len(p.Behind) > 0 && !r.undo {
		r.printf("  In %s already: %s\n", r.host.Short(p.Config), str.Printable(strings.Join(p.Behind, ", ")))
	} else if len(p.Steps) == 0 && !p.Changes() {
		r.printf("  No servers to move.\n")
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

func (a *app) setupCommands() []*cobra.Command { return []*cobra.Command{a.initCommand()} }
