package clients

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/mcpack-dev/mcpack/internal/discovery"
)

// stopIdle is how long a server of a new set-up may go unused. A shorter time frees memory sooner, and makes more calls wait for a start.
const stopIdle = "10m"

// wrapEntry returns bare with mcpack before its command. w is the wrapping that
// it has now, if any, of which only what follows from the entry is renewed.
func (p *Plan) wrapEntry(s *surroundings, name string, bare fields, w wrapping) fields {
	if w == nil {
		w = p.newWrapping(name, bare)
	}
	w = w.with(flagServer, name).with(flagEnv, strings.Join(variableNames(bare), ","))
	if s.hidesReader(name, bare) != "" {
		w = w.with(flagMaxTokens, "0")
	}
	// Gemini CLI has one limit for starting and for calls.
	start := max(duration("startup_timeout_sec", bare["startup_timeout_sec"]), duration("startup_timeout_ms", bare["startup_timeout_ms"]))
	if p.Client == Gemini {
		start = duration("timeout", bare["timeout"])
	}
	if start > time.Minute {
		w = w.with(flagStartTimeout, durationText(start))
	}
	return w.around(p.executable(), bare)
}

// executable is what the place's entries start mcpack by. A shared file must work on other machines too.
func (p *Plan) executable() string {
	if p.Scope == Project {
		return gatewayName
	}
	return p.host.Executable
}

func (p *Plan) newWrapping(name string, bare fields) wrapping {
	w := wrapping{"wrap", "--expose", "all", flagVerbatim, flagClient, string(p.Client), flagServer, name}
	if p.Scope == User {
		w = w.with(flagConfig, p.Config)
	} else {
		w = w.with(flagStopIdle, stopIdle) // there may be no config to say so
	}
	// The entry's env is the server's, so flags say where this terminal keeps mcpack's files.
	moved := func(name string) bool {
		return name != "HOME" && p.host.Getenv(name) != "" || object(bare, "env")[name] != nil
	}
	if p.Scope != Project && slices.ContainsFunc(strings.Fields("MCPACK_HOME XDG_DATA_HOME XDG_CACHE_HOME HOME"), moved) {
		w = w.with(flagData, p.host.Dirs.Data).with(flagCache, p.host.Dirs.Cache)
	}
	return w
}

// variableNames lists the variables that an entry gives its server.
func variableNames(entry fields) []string {
	names := sortedKeys(object(entry, "env"))
	passed, _ := entry["env_vars"].([]any)
	for _, element := range passed {
		name, _ := element.(string)
		table, _ := element.(fields)
		names = append(names, cmp.Or(name, text(table, "name")))
	}
	return slices.DeleteFunc(names, func(name string) bool { return !isVariableName(name) })
}

// cannotWrap returns why an entry would not work, or not be bound as before, with mcpack before its command.
func (p *Plan) cannotWrap(s *surroundings, e entry, forced bool) string {
	title, command := p.Client.Title(), text(e.value, "command")
	_, listed := e.value["args"].([]any)
	switch {
	case e.value == nil:
		return "is not a server's entry"
	case turnedOff(e.value):
		return "is turned off"
	case p.host.runsMCPack(e.value):
		return s.gatewayReason(e, p.client.document)
	case s.barred(e.name, e.value) != "":
		return s.barred(e.name, e.value)
	case has(e.value, "url", "httpUrl", "serverUrl"):
		return "is remote, so it has no command to wrap; " + title + " goes on connecting to it"
	case command == "" || !listed && e.value["args"] != nil:
		return `needs a "command", and its "args" in a list`
	case holdsArguments(command):
		return errArgumentsInCommand.Error()
	case has(e.value, "sandboxEnabled", "sandbox"):
		return "runs in " + title + "'s sandbox"
	case has(e.value, "dev"):
		return "is in development mode, for which " + title + " needs its own command"
	case !slices.Contains([]string{"", "local"}, cmp.Or(text(e.value, "environment_id"), text(e.value, "experimental_environment"))):
		return "runs on another machine"
	case isBlank(e.name) || strings.HasPrefix(e.name, "-") || strings.ContainsAny(e.name, "$%"):
		return "has a name that cannot be passed as an argument; rename it"
	}
	for _, other := range s.layers(e.name, p.File) {
		if has(other.value, "command", "args") {
			return "takes part of its command from " + other.scope
		}
	}
	if l := s.barring(e.name, p.wrapEntry(s, e.name, e.value, nil)); l != nil {
		return "would not be allowed with mcpack as its command, by " + l.setting
	}
	if s.doubt != "" && !forced {
		return s.doubt + overridable
	}
	return ""
}

// hidesReader names the list of tools, if any, that would keep the model from reading past a preview.
func (s *surroundings) hidesReader(name string, value fields) string {
	for _, layer := range append(s.layers(name, ""), scopedServer{entry: entry{value: value}}) {
		for _, key := range []string{"enabled_tools", "includeTools"} {
			if layer.value[key] != nil && !slices.Contains(texts(layer.value[key]), discovery.ReadResultTool) {
				return "its " + key
			}
		}
	}
	whole := map[string]bool{} // by file
	for _, r := range s.rules {
		if r.selects && r.names(s.client, name) {
			whole[r.file] = whole[r.file] || r.covers(s.client, name, discovery.ReadResultTool)
		}
	}
	for _, file := range sortedKeys(whole) {
		if !whole[file] {
			return "the tools in " + s.host.Short(file)
		}
	}
	return ""
}

// wrap puts mcpack before the command of an entry of the client's file.
func (p *Plan) wrap(s *surroundings, e entry, w wrapping) error {
	if list := s.hidesReader(e.name, e.value); list != "" {
		p.notef("%s gets no previews, since %s is not among %s. To have them, add it there and take %s 0 out of the entry.", e.name, discovery.ReadResultTool, list, flagMaxTokens)
	}
	p.record.Wrapped = replaced(p.record.Wrapped, moved{Name: e.name, Source: e.source, Value: e.value})
	return p.client.patch(e.name, p.wrapEntry(s, e.name, e.value, w))
}

// bareOf returns a wrapped entry as the client would run it alone. ok is false if a key of it is only in the keychain.
func (p *Plan) bareOf(e entry) (bare entry, ok bool) {
	w, value := unwrap(e.value)
	origin := named(p.record.Wrapped, e.name)
	for _, pair := range w.values(flagSecrets) {
		variable, _, _ := strings.Cut(pair, "=")
		key := object(origin.Value, "env")[variable]
		if key == nil {
			return entry{name: e.name, value: value}, false
		}
		env := fields{variable: key}
		maps.Copy(env, object(value, "env"))
		value["env"] = env
	}
	if before := maps.Clone(origin.Value); before != nil {
		if isEmpty(before["args"]) {
			delete(before, "args")
		}
		if same(before, value) {
			return entry{e.name, origin.Value, origin.Source, e.comments}, true
		}
	}
	return entry{e.name, value, p.client.patched(e, value), e.comments}, true
}

// strip takes mcpack out of a wrapped entry, and reports whether it could.
func (p *Plan) strip(e entry) (bool, error) {
	bare, ok := p.bareOf(e)
	if !ok {
		return false, nil
	}
	if w, _ := unwrap(e.value); w.get(flagSecrets) != "" {
		p.noteKeysBack(e.name)
	}
	p.record.Wrapped = without(p.record.Wrapped, e.name)
	return true, p.client.put(bare)
}

func (p *Plan) noteKeysBack(server string) {
	p.notef("%s has its keys in the clear again, as they were before init. The keychain keeps its copies.", server)
}
