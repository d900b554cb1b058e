package activity

import (
	"strings"

	"github.com/mcpack-dev/mcpack/internal/store/usage"
)

// These counters outlast the calls that a store keeps. They are named by a
// client, a line break and a tool's full name. The values are stored; never change one.
const (
	clientCalls   usage.Metric = "client_calls"
	clientErrors  usage.Metric = "client_errors"
	clientDenials usage.Metric = "client_denials"
	clientMicros  usage.Metric = "client_micros"
)

// Count adds an agent's call to the counters of its client.
func Count(tally usage.Tally, c Call) {
	name := c.Client + "\n" + c.Tool
	switch c.Outcome {
	case Denied, Declined, Held:
		tally.Add(clientDenials, name, 1)
		return
	case ToolError, Failed, TimedOut:
		tally.Add(clientErrors, name, 1)
	}
	tally.Add(clientCalls, name, 1)
	tally.Add(clientMicros, name, int(c.Micros))
}

// ByClient returns each client's counters of calls, named by the tools' full names.
func ByClient(all usage.Counters) map[string]usage.Counters {
	plain := map[usage.Metric]usage.Metric{clientCalls: usage.Calls, clientErrors: usage.Errors, clientDenials: usage.Denials, clientMicros: usage.CallMicros}
	clients := map[string]usage.Counters{}
	for key, n := range all {
		if metric, ours := plain[key.Metric]; ours {
			client, tool, _ := strings.Cut(key.Name, "\n")
			if clients[client] == nil {
				clients[client] = usage.Counters{}
			}
			clients[client][usage.Key{Metric: metric, Name: tool}] += n
		}
	}
	return clients
}
