package usage

// A Client is how a program passes tools and results on to its model. Sizes are
// in characters, as seen in the requests of the versions that the tests run.
type Client struct {
	// Name is as on the command line.
	Name string
	// Schemas and Results say in words what the model gets without mcpack.
	Schemas, Results string

	// wrapping is about what the client adds to a definition.
	wrapping int
	// defers is set if a definition is sent only once the model has looked it up. Until then,
	// with names, the model has the tool's name.
	defers, names bool
	// instructions is how much of a server's instructions the model gets.
	instructions int
	// A result of more than limit is cut to rest. Zero is no limit.
	limit, rest int
	// Structured is set if the model reads structuredContent in place of the text.
	Structured bool
}

const (
	whole = 1 << 30
	// CallChars is what a call costs besides its arguments and its result.
	CallChars = 150
)

// Clients returns the clients whose ways are known, and last the one that stands for all others.
func Clients() [5]Client {
	return [...]Client{
		{
			Name: "claude-code", wrapping: 45, defers: true, names: true, instructions: 2048, limit: 50_000, rest: 2250, Structured: true,
			Schemas: "tools' names, and a definition once it is used", Results: "results of up to 50,000 characters, and 2 KB of a larger one",
		},
		{
			Name: "codex", wrapping: 75, defers: true, instructions: 250, limit: 48_000, rest: 48_000, Structured: true,
			Schemas: "servers' names, and a definition once it is used (all of them for a model that Codex does not know)",
			Results: "48,000 characters of a result (12,000 for such a model)",
		},
		{
			Name: "gemini", wrapping: 275, instructions: whole, limit: 40_000, rest: 40_250,
			Schemas: "every tool's name, description and input schema", Results: "40,000 characters of a result",
		},
		{
			Name: "cursor", wrapping: 45, defers: true, names: true, instructions: whole, limit: 40_000, rest: 2250,
			Schemas: "tools' names, and a definition once it is used", Results: "a long result goes to a file, at a size assumed to be 40,000 characters",
		},
		{
			Name: "other", wrapping: 45, instructions: whole,
			Schemas: "every tool's name, description and input schema (assumed)", Results: "whole results",
		},
	}
}

// ClientNamed returns the ways of a client.
func ClientNamed(name string) Client {
	all := Clients()
	for _, c := range all {
		if c.Name == name {
			return c
		}
	}
	return all[len(all)-1]
}

// WithUnknownModel returns the ways of Codex with a model that it has no settings for.
func (c Client) WithUnknownModel() Client {
	c.defers, c.instructions, c.limit, c.rest = false, whole, 12_000, 12_000
	return c
}

// A Definition is the lengths of a tool's full name, and of its description and input schema.
type Definition struct {
	Name, Body int
	// Eager is a tool that asks not to be deferred, which Claude Code honours.
	Eager bool
}

// Defers reports whether a definition can cost something when it is first used.
func (c Client) Defers() bool { return c.defers }

func (c Client) deferred(d Definition) bool { return c.defers && (!d.Eager || c.Name != "claude-code") }

// Listed is what a tool costs in every conversation.
func (c Client) Listed(d Definition) int {
	switch {
	case !c.deferred(d):
		return d.Name + d.Body + c.wrapping
	case c.names:
		return d.Name + len("\n")
	}
	return 0
}

// FirstUse is what a tool costs besides, in a conversation that uses it.
func (c Client) FirstUse(d Definition) int {
	if !c.deferred(d) {
		return 0
	}
	return CallChars + 2*d.Name + d.Body + c.wrapping
}

// Server is what a server costs in every conversation, apart from its tools.
func (c Client) Server(name, instructions string) int {
	if instructions == "" && (c.names || !c.defers) {
		return 0
	}
	return len("- mcp__: ") + len(name) + min(len(instructions), c.instructions)
}

// Result returns how many of a result's characters reach the model.
func (c Client) Result(chars int) int {
	if c.limit == 0 || chars <= c.limit {
		return chars
	}
	return min(c.rest, chars)
}

// Page returns how many of a raw page's tokens would fit in a result.
func (c Client) Page(tokens int) int {
	if c.limit == 0 {
		return tokens
	}
	return min(tokens, c.limit/CharsPerToken)
}
