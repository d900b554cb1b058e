package clients

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/config"
	"github.com/mcpack-dev/mcpack/internal/discovery"
)

const scriptTool = "run_script"

// A ScriptGap is a rule or hook that guards call_tool and not run_script, by which the same tools can be called.
type ScriptGap struct {
	Client          Client
	Message, Remedy string
}

// ScriptGaps returns the gaps of all clients whose gateway offers scripts.
func ScriptGaps(h Host) []ScriptGap {
	var found []ScriptGap
	for s, entries := range registered(h) {
		for _, r := range entries {
			path, _ := h.gatewayConfig(s.client, r.value)
			if cfg, err := config.Load(path); err == nil && !offersScripts(cfg) {
				continue
			}
			found = append(found, s.scriptGaps(r.entry)...)
		}
	}
	return found
}

func offersScripts(cfg *config.Config) bool {
	if cfg.Scripts.Enabled != nil {
		return *cfg.Scripts.Enabled
	}
	return cfg.Expose == string(discovery.Lazy) && len(cfg.MCPServers) > 0
}

// scriptGaps judges each file by itself. A rule that grants is no guard, nor is a list of the only tools allowed.
func (s *surroundings) scriptGaps(gateway entry) (gaps []ScriptGap) {
	guards := map[string]string{s.main.path: fmt.Sprint(gateway.value["disabled_tools"], gateway.value["excludeTools"], gateway.value["tools"])}
	for _, r := range s.rules {
		if !r.grants && !r.selects {
			guards[r.file] += " " + r.pattern
		}
	}
	for _, file := range slices.Sorted(maps.Keys(guards)) {
		if !strings.Contains(guards[file], discovery.CallTool) || strings.Contains(guards[file], scriptTool) {
			continue
		}
		gaps = append(gaps, ScriptGap{
			Client:  s.client,
			Message: fmt.Sprintf("a rule or hook in %s names call_tool and not run_script, which can call the same tools", s.host.Short(file)),
			Remedy:  `give run_script the same rule, or set "scripts": {"enabled": false} in mcpack's config`,
		})
	}
	return gaps
}
