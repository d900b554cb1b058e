package clients

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Options adjust what init does. The zero value moves all that is safe to move.
type Options struct {
	// Mode is the user's choice. Without one a client keeps its mode, and a new one gets Default, or else Search.
	Mode, Default Mode
	// Keep names servers to leave as they are.
	Keep []string
	// Move names servers to move or wrap although the client has rules that may be about them, or may hold their login.
	Move []string
	// Confirm makes mcpack ask before it runs a destructive tool.
	Confirm bool
	// Hook installs the hook that previews Claude Code's own big outputs.
	Hook bool
	// Keychain moves the keys that are written in the clear into the keychain.
	Keychain bool
	// Always registers mcpack, for its pack tools, in a client that has no servers.
	Always bool
}

// Setup plans to put the servers of a place behind mcpack.
func Setup(h Host, at Place, opts Options) (*Plan, error) {
	p, err := newPlan(h, at)
	if err != nil {
		return nil, err
	}
	if now := h.FileOf(at); !sameFile(now, p.File) {
		return nil, fmt.Errorf("%s: %s was set up with another file, %s; undo that first, or give this one an MCPACK_HOME of its own", now, at.Client.Title(), p.File)
	}
	s, err := p.survey()
	if err != nil {
		return nil, err
	}
	a := &arrangement{Plan: p, s: s, opts: opts}
	if at.Scope == User {
		err = a.setUpUser()
	} else {
		err = a.setUpProject()
	}
	if err != nil {
		return nil, err
	}
	if p.Changes() {
		if err := cmp.Or(s.refusal, p.checkPaths()); err != nil {
			return nil, err
		}
		p.explain(s, a.arrivals)
	}
	return p.finish()
}

// setUpProject only wraps. A move would take the servers from everyone else who
// has the file, and would put a project's text into the user's own config.
func (a *arrangement) setUpProject() error {
	a.Mode, a.Found = Wrap, len(a.client.entries) > 0
	if err := a.arrange(entry{}); err != nil {
		return err
	}
	if a.Scope == Project && a.Changes() {
		a.notef("If this file is shared through version control, everyone who uses it will need mcpack on their PATH.")
		if !a.host.OnPath {
			a.notef("mcpack is not on the PATH of this terminal, and these servers will not start until it is.")
		}
	}
	return nil
}

func (a *arrangement) setUpUser() error {
	was := a.Mode
	a.Mode = cmp.Or(a.opts.Mode, was, a.opts.Default, Search).in(a.Client)
	a.changing = was != "" && was != a.Mode
	a.Found, a.recordOnly = a.client.existed || a.opts.Always, a.changing
	gateway, foreign := a.findGateway()
	// A new config would hide the loss, and undo would take the old servers for removed.
	if o, lost := a.host.orphan(a.Client, gateway.value, fmt.Sprintf("the entry %q", gateway.name)); lost {
		return fmt.Errorf("%s; %s", o.Message, o.Remedy)
	}
	// Under search, a list that bars mcpack everywhere is an error once there is a server to move.
	name := cmp.Or(gateway.name, a.client.freeName(gatewayName))
	barring := a.s.barring(name, a.host.gatewayEntry(a.Client, gateway.value, nil))
	a.obstacle = foreign
	if barring != nil && (barring.project || a.Mode != Search) {
		a.obstacle = "would be lost, since " + barring.setting + " does not let mcpack's own entry run"
	}
	if a.Mode == Auto && a.obstacle == "" && a.s.runsUnasked(gateway) {
		a.obstacle = "would run without asking, as mcpack's own entry does"
	}
	wanted := a.opts.Always && len(a.client.entries) == 0 || gateway.name != "" && a.own.existed || a.opts.Hook && a.Client == ClaudeCode && a.Found
	if err := cmp.Or(a.startConfig(), a.arrange(gateway)); err != nil {
		return err
	}
	a.listOthers()
	if len(a.arrivals) == 0 && !a.client.edited() && len(a.wrapped()) == 0 && !wanted {
		a.own.text = a.own.original
		return nil
	}
	if len(a.arrivals) > 0 && a.s.runsUnasked(gateway) {
		a.notef("%s runs mcpack's tools without asking, and so it will run those of the servers that move. With --mode auto they are wrapped instead.", a.Client.Title())
	}
	switch {
	case barring != nil && a.Mode == Search && (len(a.arrivals) > 0 || gateway.name == ""):
		return barring.gatewayError(a.Client, name)
	case barring == nil && foreign == "":
		if err := a.register(gateway, a.arrivals); err != nil {
			return err
		}
	case barring != nil && gateway.name == "":
		a.notef("The pack tools are left out: %v.", barring.gatewayError(a.Client, name))
	}
	return cmp.Or(a.configure(a.arrivals, a.opts), a.secureKeys(), a.offerHook())
}

// startConfig begins mcpack's config for the client, if there is none.
func (p *Plan) startConfig() error {
	if p.own.existed {
		return nil
	}
	p.own.text = fmt.Sprintf("// How mcpack runs the servers of %s. To take it out: mcpack init --undo --client %s\n{\n  \"stopIdle\": %q,\n  \"mcpServers\": {\n  }\n}\n",
		p.Client.Title(), p.Client, stopIdle)
	return p.own.syntax.parse(p.own.document)
}

// listOthers accounts for the servers that the arrangement did not touch.
func (a *arrangement) listOthers() {
	for _, e := range a.own.entries {
		if !a.Knows(e.name) {
			a.Behind = append(a.Behind, e.name)
		}
	}
	for _, e := range a.s.scoped {
		a.Found = true
		a.step(Stay, e.name, "belongs to "+e.scope)
	}
}

// findGateway returns the entry that runs mcpack on this client's config, or a
// plain one that can be made to. Failing that, foreign says why another that
// runs mcpack is in the way.
func (p *Plan) findGateway() (gateway entry, foreign string) {
	for _, e := range p.client.entries {
		path, ok := p.host.gatewayConfig(p.Client, e.value)
		if !ok {
			continue
		}
		if path == "" && (exists(p.host.Dirs.File()) || len(texts(e.value["args"])) > 1 || !isEmpty(e.value["env"])) {
			path = p.host.Dirs.File()
		}
		switch {
		case path == p.Config && turnedOff(e.value):
			return entry{}, fmt.Sprintf("the entry %q, which runs mcpack, is turned off; turn it on first", e.name)
		case path == p.Config:
			return e, ""
		case path == "":
			gateway = e
		case !turnedOff(e.value):
			foreign = fmt.Sprintf("the entry %q runs mcpack with settings of its own; add this server to %s, or remove that entry", e.name, p.host.Short(path))
		}
	}
	if foreign != "" {
		return entry{}, foreign
	}
	return gateway, ""
}

// register adds mcpack to the client, or brings its entry up to date.
func (p *Plan) register(gateway entry, arrivals []*imported) error {
	value := p.host.gatewayEntry(p.Client, gateway.value, arrivals)
	if same(value, gateway.value) {
		return nil
	}
	action, name := Update, gateway.name
	if name == "" {
		action, name = Add, p.client.freeName(gatewayName)
	} else if path, _ := p.host.gatewayConfig(p.Client, gateway.value); path == "" {
		p.record.Moved = replaced(p.record.Moved, moved{Name: name, Source: gateway.source, Value: gateway.value})
	}
	p.record.Gateway = value
	p.step(action, name, "runs mcpack on "+p.host.Short(p.Config))
	// Only what init itself writes is shown: the user's additions may be secret.
	shown := p.client.syntax.render(&document{section: p.client.section}, name, p.host.gatewayEntry(p.Client, nil, arrivals), nil)
	p.Entry = strings.ReplaceAll(shown, "\n    ", "\n") // without the margin that it has in the file
	return p.client.set(name, value, gateway.comments)
}

// configure writes the settings around the servers in mcpack's config.
func (p *Plan) configure(arrivals []*imported, opts Options) error {
	pristine := !p.own.existed || p.record.Skeleton != "" && skeleton(p.own.document) == p.record.Skeleton
	p.CanConfirm = len(arrivals) > 0 && p.own.root["confirm"] == nil
	if opts.Confirm && p.own.root["confirm"] == nil {
		if err := (jsonc{}).setSetting(p.own.document, "confirm", []any{"@destructive"}); err != nil {
			return err
		}
		p.notef("mcpack will ask before it runs a destructive tool.")
	}
	if err := p.keepSecretsApart(arrivals); err != nil {
		return err
	}
	if pristine {
		p.record.Skeleton = skeleton(p.own.document)
	}
	return nil
}

// keepSecretsApart does for the servers what Codex and Gemini CLI did: each gets
// only the secrets that its own entry names, though mcpack is handed them all.
func (p *Plan) keepSecretsApart(arrivals []*imported) error {
	private := texts(p.own.root["privateEnv"])
	known := len(private)
	for _, server := range arrivals {
		for _, name := range server.needs {
			if (p.Client == Codex || p.Client == Gemini) && soundsSecret(name) && !slices.Contains(private, name) {
				private = append(private, name)
			}
		}
	}
	if len(private) == known {
		return nil
	}
	return jsonc{}.setSetting(p.own.document, "privateEnv", list(private))
}

// skeleton returns a config's text without its servers and its spacing.
func skeleton(d *document) string {
	bare := *d
	for _, e := range d.entries {
		if bare.remove(e.name) != nil {
			return d.text
		}
	}
	return strings.Join(strings.Fields(bare.text), "")
}

func (p *Plan) explainMove(s *surroundings, e entry, server *imported) {
	title := p.Client.Title()
	if trusted(e.value) {
		p.notef("%s ran without asking. %s will now ask, as it does for mcpack.", e.name, title)
	}
	if !isEmpty(e.value["cwd"]) && server.value["cwd"] == nil {
		p.notef("%s has a cwd, which %s ignores, so it is left out.", e.name, title)
	}
	if slices.Sort(server.unset); len(server.unset) > 0 {
		p.notef("%s reads %s, which is not set in this terminal. It needs to be set where %s starts.", e.name, strings.Join(slices.Compact(server.unset), " and "), title)
	}
	if s.shouldStay(e.name, server.value) != "" && server.value["url"] != nil {
		p.notef("If %s needs a login, run: mcpack login %[1]s --client %s", e.name, p.Client)
	}
}

func (p *Plan) explain(s *surroundings, arrivals []*imported) {
	if len(arrivals) > 0 && p.Client.dialect().hiddenSwitches {
		p.notef("Servers and tools that you turned off in %s's own window are not marked in this file, and would be on again. Leave those out with --keep.", p.Client.Title())
	}
	for _, id := range s.plugins {
		p.notef("The plugin %s runs mcpack too. Turn it off with: claude plugin disable %[1]s", id)
	}
	if has(p.own.root, "roles") && slices.ContainsFunc(p.Steps, func(s Step) bool { return s.Action == Move || s.Action == Prefix }) {
		p.notef("%s has roles, which name tools as SERVER__TOOL in every mode; check that they permit these servers' tools.", p.host.Short(p.Config))
	}
}
