package report

import "github.com/mcpack-dev/mcpack/internal/store/usage"

// A ClientCost is the tokens that reach one client's model in a conversation that uses one tool.
type ClientCost struct {
	Client   string `json:"client"`
	Baseline string `json:"baseline"`
	// Lazy has one search in it. All is with expose: all. Both have mcpack's own tools.
	Lazy usage.Balance `json:"lazy"`
	All  usage.Balance `json:"all"`
}

// A Cost returns the characters of a conversation without mcpack and with it, less any search.
type Cost func(usage.Client) (without, with int)

// AddLazy measures each client with a search of the mean size.
func (r *Report) AddLazy(cost Cost) {
	search := usage.CallChars + r.Aggregate.After.Chars/max(len(r.Queries), 1)
	for _, client := range usage.Clients() {
		without, with := cost(client)
		r.Clients = append(r.Clients, ClientCost{Client: client.Name, Baseline: client.Schemas, Lazy: balance(without, with+search)})
	}
}

// AddAll measures each client with every tool listed, and advises the named one.
func (r *Report) AddAll(cost Cost, own string) {
	for i, client := range usage.Clients() {
		c := &r.Clients[i]
		if c.All = balance(cost(client)); client == usage.ClientNamed(own) {
			r.ExposeAllCheaper, r.advised = c.All.With < c.Lazy.With, client.Name
		}
	}
}

func balance(without, with int) usage.Balance {
	return usage.SchemaBalance(int64(without), int64(with))
}
