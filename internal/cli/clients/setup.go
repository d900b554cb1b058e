package clients

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/config"
)

// Options adjust what init does. The zero value moves all that is safe to move.
type Options struct {
	// Keep names servers to leave in the client.
	Keep []string
	// Move names servers to move although the client has approval rules for them, or may hold their login.
	Move []string
	// Confirm makes mcpack ask before it runs a destructive tool.
	Confirm bool
	// Always registers mcpack, for its pack tools, in a client that has no servers.
	Always bool
}

// Setup plans to move a client's servers behind mcpack.
func Setup(h Host, c Client, opts Options) (*Plan, error) {
	p, err := newPlan(h, c)
	if err != nil {
		return nil, err
	}
	if now := h.File(c); !sameFile(now, p.File) {
		return nil, fmt.Errorf("%s: %s was set up with another file, %s; undo that first, or give this one an MCPACK_HOME of its own", now, c.Title(), p.File)
	}
	s := survey(h, c, p.client.document)
	gateway, foreign := p.findGateway()
	// A new config would hide the loss, and undo would take the old servers for removed.
	if o, lost := h.orphan(c, gateway.value, fmt.Sprintf("the entry %q", gateway.name)); lost {
		return nil, fmt.Errorf("%s; %s", o.Message, o.Remedy)
	}
	p.Found = p.client.existed || opts.Always
	wanted := opts.Always && len(p.client.entries) == 0 || gateway.name != "" && p.own.existed
	if !p.own.existed {
		p.own.text = fmt.Sprintf("// The servers that mcpack runs for %s. To put them back: mcpack init --undo --client %s\n{\n  \"mcpServers\": {\n  }\n}\n", c.Title(), c)
		if err := p.own.syntax.parse(p.own.document); err != nil {
			return nil, err
		}
	}
	arrivals, err := p.moveServers(s, gateway.name, foreign, opts)
	if err != nil {
		return nil, err
	}
	if len(arrivals) == 0 && !wanted {
		p.own.text = p.own.original
		return p, nil
	}
	if err := cmp.Or(p.register(gateway, arrivals), p.configure(arrivals, opts)); err != nil {
		return nil, err
	}
	if p.Changes() {
		if err := cmp.Or(s.refusal, h.checkPaths(c)); err != nil {
			return nil, err
		}
		p.explain(s, arrivals)
	}
	if p.client.edited() {
		p.record.Created = p.record.Created || !p.client.existed
		p.record.Edits = append(p.record.Edits, p.client.edits...)
	}
	return p, p.check()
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

func (p *Plan) moveServers(s *surroundings, gateway, foreign string, opts Options) ([]*imported, error) {
	var arrivals []*imported
	for _, e := range slices.Clone(p.client.entries) {
		if e.name == gateway {
			continue
		}
		server, reason := p.consider(s, e, opts)
		if reason = cmp.Or(reason, foreign); reason != "" {
			p.step(Stay, e.name, reason)
			continue
		}
		if err := cmp.Or(p.own.set(e.name, server.value, e.comments), p.client.remove(e.name)); err != nil {
			return nil, err
		}
		p.remember(moved{e.name, e.source, e.value, server.value})
		p.step(Move, e.name, summary(server.value))
		p.explainMove(s, e, server)
		arrivals = append(arrivals, server)
	}
	for _, e := range s.scoped {
		p.Found = true
		p.step(Stay, e.name, "belongs to "+e.scope)
	}
	return arrivals, nil
}

// consider returns a server as mcpack's config would hold it, or the reason why it stays.
func (p *Plan) consider(s *surroundings, e entry, opts Options) (*imported, string) {
	if slices.Contains(opts.Keep, e.name) {
		return nil, "was named with --keep"
	}
	if reason := s.mustStay(e, p.client.document); reason != "" {
		return nil, reason
	}
	server, err := importServer(p.host, p.Client, e.value)
	if err != nil {
		return nil, err.Error()
	}
	if other, taken := p.own.find(e.name); taken && !same(other.value, server.value) || isBlank(e.name) {
		return nil, "needs a name that no server in " + p.host.Short(p.Config) + " has; rename it"
	}
	if reason := s.shouldStay(e.name, server.value); reason != "" && !slices.Contains(opts.Move, e.name) {
		return nil, reason + "; --move overrides this"
	}
	return server, ""
}

func (p *Plan) remember(m moved) {
	p.record.Moved = append(slices.DeleteFunc(p.record.Moved, func(old moved) bool { return old.Name == m.Name }), m)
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
		p.remember(moved{Name: name, Source: gateway.source, Value: gateway.value})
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
		if err := (jsonc{}).setList(p.own.document, "confirm", []string{"@destructive"}); err != nil {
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
	return jsonc{}.setList(p.own.document, "privateEnv", private)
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
	if e.value["trust"] == true || e.value["default_tools_approval_mode"] == "approve" {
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
	if loaded, err := config.Parse(p.Config, []byte(p.own.text)); err == nil && len(arrivals) > 0 && len(loaded.Roles) > 0 {
		p.notef("%s has roles; check that they permit the tools of the servers that move.", p.host.Short(p.Config))
	}
}
