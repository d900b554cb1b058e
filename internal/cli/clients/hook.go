package clients

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/mcpack-dev/mcpack/internal/config/edit"
)

const (
	hookEvent     = "PostToolUse"
	hookArguments = " hook claude-code"
	// hookName is how a step names the hook. No server can have it.
	hookName = "(hook)"
)

// hookCommand is the line that Claude Code hands to a shell, which on Windows is Git's.
func (h Host) hookCommand() string {
	quote := func(path string) string { return "'" + strings.ReplaceAll(filepath.ToSlash(path), "'", `'\''`) + "'" }
	command := quote(h.Executable) + hookArguments
	// It must store results where the gateway looks for them.
	if dir := h.Getenv("XDG_DATA_HOME"); dir != "" {
		command = "XDG_DATA_HOME=" + quote(dir) + " " + command
	}
	if h.Getenv("MCPACK_HOME") != "" {
		command = "MCPACK_HOME=" + quote(h.Dirs.Config) + " " + command
	}
	return command
}

// findHook returns the place of mcpack's hook among the event's groups and within its group, or -1.
func findHook(settings fields) (group, hook int) {
	groups, _ := object(settings, "hooks")[hookEvent].([]any)
	for i, g := range groups {
		g, _ := g.(fields)
		hooks, _ := g["hooks"].([]any)
		for j, h := range hooks {
			if h, _ := h.(fields); strings.HasSuffix(text(h, "command"), hookArguments) && strings.Contains(text(h, "command"), gatewayName) {
				return i, j
			}
		}
	}
	return -1, -1
}

// offerHook installs the hook if that is wanted, and keeps one that init installed up to date.
func (a *arrangement) offerHook() (err error) {
	if a.Client != ClaudeCode {
		return nil
	}
	if a.settings, err = readFile(a.host.claudeSettings(), ""); err != nil {
		return a.s.refusal
	}
	switch group, hook := findHook(a.settings.root); {
	case group >= 0 && a.record.Hook != nil:
		return a.renewHook(group, hook)
	case group >= 0:
	case a.s.noHooks != "" && a.opts.Hook:
		a.notef("The hook is left out, since %s turns the user's hooks off.", a.s.noHooks)
	case a.opts.Hook:
		return a.addHook()
	default:
		a.CanHook = a.s.noHooks == ""
	}
	return nil
}

func (p *Plan) addHook() error {
	root, text, _ := jsonc{}.tree(p.settings.document)
	layout := edit.LayoutOf(text)
	item := fmt.Sprintf(`{"matcher": "Bash", "hooks": [{"type": "command", "command": %s}]}`, literal(p.host.hookCommand()))
	switch hooks, groups := descend(root, "hooks"), descend(root, "hooks", hookEvent); {
	case hooks.Value == nil:
		text = layout.Append(text, root, 0, `"hooks": {`+layout.Line(2)+literal(hookEvent)+": ["+item+"]"+layout.Line(1)+"}")
	case hooks.Value.Kind() == '{' && groups.Value == nil:
		text = layout.Append(text, hooks, 1, literal(hookEvent)+": ["+item+"]")
	case groups.Value != nil && groups.Value.Kind() == '[':
		text = layout.Append(text, groups, 2, item)
	default:
		return fmt.Errorf("%s: hooks: want an object with a list for each event", p.settings.path)
	}
	p.record.Hook = &record{File: p.settings.path, Created: !p.settings.existed}
	p.step(Add, hookName, "previews the big outputs of Bash; in "+p.host.Short(p.settings.path))
	p.editSettings(text)
	return nil
}

func (p *Plan) renewHook(group, hook int) error {
	root, text, _ := jsonc{}.tree(p.settings.document)
	command := descend(elements(descend(elements(descend(root, "hooks", hookEvent))[group], "hooks"))[hook], "command")
	if command.Value.(hujson.Literal).String() != p.host.hookCommand() {
		p.step(Update, hookName, "runs this mcpack")
		p.editSettings(text[:command.StartOffset] + literal(p.host.hookCommand()) + text[command.EndOffset:])
	}
	return nil
}

func (p *Plan) editSettings(text string) {
	p.record.Hook.Edits = append(p.record.Hook.Edits, spliceBetween(p.settings.text, text))
	p.settings.text = text
}

// removeHook takes out the hook that init installed. If the file has been rewritten since, it goes by what the hook runs.
func (p *Plan) removeHook() (err error) {
	installed := p.record.Hook
	if installed == nil {
		return nil
	}
	p.record.Hook = nil
	if p.settings, err = readFile(installed.File, ""); err != nil {
		return err
	}
	group, hook := findHook(p.settings.root)
	if group < 0 {
		return nil
	}
	p.step(Remove, hookName, "from "+p.host.Short(installed.File))
	root, text, _ := jsonc{}.tree(p.settings.document)
	groups := elements(descend(root, "hooks", hookEvent))
	switch hooks := elements(descend(groups[group], "hooks")); {
	case len(hooks) > 1:
		text = cutItem(text, hooks, hook, hooks[hook].StartOffset)
	case len(groups) > 1:
		text = cutItem(text, groups, group, groups[group].StartOffset)
	case len(edit.Members(descend(root, "hooks"))) > 1:
		text = cutMember(text, descend(root, "hooks"), hookEvent)
	default:
		text = cutMember(text, root, "hooks")
	}
	if exact, err := p.settings.withText(installed.reverse(p.settings.text)); err == nil && !slices.ContainsFunc(texts(exact.root), func(s string) bool { return strings.HasSuffix(s, hookArguments) }) {
		text = exact.text
	}
	p.settings.text = text
	if installed.Created && text == "" && !isLink(installed.File) {
		p.discard = append(p.discard, p.settings)
	}
	return nil
}

func elements(v hujson.Value) []hujson.Value {
	if list, ok := v.Value.(*hujson.Array); ok {
		return list.Elements
	}
	return nil
}
