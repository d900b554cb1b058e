package activity

import (
	"maps"
	"slices"
	"strings"
	"sync"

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

// maxClients bounds the counters, since over HTTP each caller says what its client is called.
const maxClients = 32

// A Counter counts calls by client. Its zero value is ready.
type Counter struct {
	mu      sync.Mutex
	clients []string
}

func (k *Counter) admit(client string) string {
	k.mu.Lock()
	defer k.mu.Unlock()
	if !slices.Contains(k.clients, client) {
		if len(k.clients) == maxClients {
			return "other"
		}
		k.clients = append(k.clients, client)
	}
	return strings.ReplaceAll(client, "\n", " ")
}

// Count adds an agent's call to the counters of its client.
func (k *Counter) Count(tally usage.Tally, c Call) {
	name := k.admit(c.Client) + "\n" + c.Tool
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

// ByClient returns each client's counters of calls, named by the tools' full names. The
// rest is what gateways that tell no clients apart have counted, under the names that they list.
func ByClient(all usage.Counters) (clients map[string]usage.Counters, rest usage.Counters) {
	plain := map[usage.Metric]usage.Metric{clientCalls: usage.Calls, clientErrors: usage.Errors, clientDenials: usage.Denials, clientMicros: usage.CallMicros}
	metrics := slices.Collect(maps.Values(plain))
	clients, rest = map[string]usage.Counters{}, usage.Counters{}
	for key, n := range all {
		if metric, ours := plain[key.Metric]; ours {
			client, tool, _ := strings.Cut(key.Name, "\n")
			if clients[client] == nil {
				clients[client] = usage.Counters{}
			}
			clients[client][usage.Key{Metric: metric, Name: tool}] += n
		} else if slices.Contains(metrics, key.Metric) {
			rest[usage.Key{Metric: key.Metric, Name: key.Name}] += n
		}
	}
	for _, counters := range clients {
		for key, n := range counters {
			_, bare, _ := strings.Cut(key.Name, "__") // as wrap lists it
			for _, name := range []string{key.Name, bare} {
				listed := usage.Key{Metric: key.Metric, Name: name}
				same := min(n, rest[listed])
				rest[listed], n = rest[listed]-same, n-same
			}
		}
	}
	return clients, rest.Where(func(key usage.Key) bool { return rest[key] > 0 })
}
