package clients

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mcpack-dev/mcpack/internal/config"
)

// exportServer writes a server of mcpack's config as a client's entry, for one
// that was added or changed there. It also returns the settings that the client
// has no place for. was is the entry that the server came from, if any.
func exportServer(c Client, server, was fields) (entry fields, dropped []string, err error) {
	d := c.dialect()
	if turnedOff(server) && c != Codex {
		return nil, nil, fmt.Errorf("is turned off, which %s's file cannot say", d.title)
	}
	server = clone(server)
	if server["timeout"] == d.callLimit {
		delete(server, "timeout")
	}
	entry = fields{}
	for _, key := range append(d.inert, "description", "env_vars") {
		if was[key] != nil {
			entry[key] = was[key]
		}
	}
	if c == Codex {
		exportVariables(server, entry)
	}
	for _, key := range sortedKeys(server) {
		name, v := exportSetting(c, key, server[key])
		switch {
		case isEmpty(server[key]) || key == "type" || key == "enabled" || key == "disabled":
		case slices.Contains(d.keys, name) && v != nil || key == "description" && c == Gemini:
			entry[name] = mapTexts(v, func(s string) string {
				s, failure := untranslate(c, s)
				err = cmp.Or(err, failure)
				return s
			})
		case name == "url":
			return nil, nil, fmt.Errorf("is a remote server, which %s's file cannot hold", d.title)
		case name == "envFile" || name == "cwd":
			return nil, nil, fmt.Errorf("needs its %s, which %s has no setting for", name, d.title)
		default:
			dropped = append(dropped, key)
		}
	}
	if turnedOff(server) {
		entry["enabled"] = false
	}
	return entry, dropped, cmp.Or(err, exportType(c, server, entry))
}

func turnedOff(entry fields) bool { return entry["disabled"] == true || entry["enabled"] == false }

func exportType(c Client, server, entry fields) error {
	switch sse := server["type"] == config.SSE; {
	case sse && c == Codex:
		return errors.New("speaks SSE, which Codex does not")
	case sse:
		entry["type"] = config.SSE
	case c.dialect().typed && entry["url"] != nil:
		entry["type"] = config.Streamable
	case c.dialect().typed:
		entry["type"] = config.Stdio
	}
	return nil
}

// exportSetting returns a setting under the client's name and in its unit.
func exportSetting(c Client, key string, v any) (string, any) {
	switch key {
	case "httpUrl", "serverUrl":
		key = "url"
	case "disabledTools":
		key = "excludeTools"
	case "args", "env", "headers":
		v = quoteScalars(v)
	}
	if c == Codex {
		key = cmp.Or(map[string]string{"headers": "http_headers", "includeTools": "enabled_tools", "excludeTools": "disabled_tools",
			"timeout": "tool_timeout_sec", "startTimeout": "startup_timeout_sec"}[key], key)
	}
	if strings.Contains(key, "timeout") {
		d, err := time.ParseDuration(fmt.Sprint(v))
		if err != nil {
			return key, nil
		}
		v = timeoutValue(key, d)
	}
	return key, v
}

// timeoutValue is the inverse of duration.
func timeoutValue(key string, d time.Duration) json.Number {
	if strings.HasSuffix(key, "_sec") {
		return json.Number(literal(d.Seconds()))
	}
	return json.Number(literal(d.Milliseconds()))
}

// quoteScalars turns the bare numbers and switches that mcpack accepts into the strings that clients want.
func quoteScalars(v any) any {
	switch v := v.(type) {
	case []any:
		for i := range v {
			v[i] = quoteScalars(v[i])
		}
	case fields:
		for key := range v {
			v[key] = quoteScalars(v[key])
		}
	case json.Number, bool:
		return fmt.Sprint(v)
	}
	return v
}

// exportVariables moves references out of server and into the settings by which Codex names variables.
func exportVariables(server, entry fields) {
	env, headers := object(server, "env"), object(server, "headers")
	for _, key := range sortedKeys(env) {
		if name, ok := wholeVariable(text(env, key)); ok && name == key {
			if passed, _ := entry["env_vars"].([]any); !slices.Contains(texts(passed), name) {
				entry["env_vars"] = append(slices.Clip(passed), name)
			}
			delete(env, key)
		}
	}
	named := fields{}
	for _, key := range sortedKeys(headers) {
		value, bearer := strings.CutPrefix(text(headers, key), "Bearer ")
		switch name, ok := wholeVariable(value); {
		case ok && bearer && strings.EqualFold(key, "Authorization"):
			entry["bearer_token_env_var"] = name
		case ok && !bearer:
			named[key] = name
		default:
			continue
		}
		delete(headers, key)
	}
	if len(named) > 0 {
		entry["env_http_headers"] = named
	}
}
