// Package config reads mcpack's config file, and clients' own MCP files, into
// checked settings. It also knows the folders that mcpack keeps its state in.
package config

import "time"

// Config is the whole file. The tags drive the decoder and the JSON Schema:
// doc describes a key, enum lists its values, min bounds a number, bare takes
// numbers and booleans as text, loose takes a duration without its unit, and
// guard marks a key whose loss would widen access.
type Config struct {
	Schema      string              `json:"$schema" doc:"Where editors find this schema."`
	MCPServers  map[string]Server   `json:"mcpServers" doc:"The upstream servers, by name."`
	Servers     map[string]Server   `json:"servers" doc:"VS Code's name for mcpServers."`
	Inputs      Ignored             `json:"inputs" doc:"VS Code's prompts. mcpack cannot ask them."`
	PrivateEnv  []string            `json:"privateEnv" guard:"true" doc:"Variables that a server does not inherit; it gets one only by naming it as ${VAR}."`
	Roles       map[string][]string `json:"roles" guard:"true" doc:"Each role's entries: a tool name, a glob, another role, @readonly, or !pattern."`
	DefaultRole string              `json:"defaultRole" doc:"The role of a caller that has no other."`
	Expose      string              `json:"expose" enum:"lazy,search,all" doc:"What tools/list shows."`
	Pinned      []string            `json:"pinned" doc:"Tools that are listed under their own names."`
	Confirm     []string            `json:"confirm" guard:"true" doc:"Tools that run only after the user accepts: patterns, or @destructive."`
	Changes     string              `json:"changes" guard:"true" enum:"risky,all,none" doc:"Which changed tool definitions are held until mcpack approve."`
	StopIdle    time.Duration       `json:"stopIdle" doc:"Stops a server that has been idle this long, if it has had only read-only calls and holds no subscription or task. Off by default."`
	Search      Search              `json:"search" doc:"How search_tools answers."`
	Session     Session             `json:"session" doc:"Search sessions."`
	Results     Results             `json:"results" doc:"Big results."`
	Pack        Pack                `json:"pack" doc:"The pack tools."`
	Scripts     Scripts             `json:"scripts" doc:"run_script."`
	Usage       Usage               `json:"usage" doc:"Usage analytics."`
	Store       string              `json:"store" doc:"A redis:// or rediss:// URL. The default is embedded SQLite."`
	Auth        Auth                `json:"auth" guard:"true" doc:"Who may call over HTTP."`
	HTTP        HTTP                `json:"http" doc:"Serving over HTTP."`
	Limits      Limits              `json:"limits" doc:"Limits for each caller over HTTP."`

	// Path is the file that this came from; empty for the defaults.
	Path string `json:"-"`
	// Warnings are faults that did not stop the file from loading.
	Warnings []string `json:"-"`

	// written is what the file says, before flags change any of the above.
	written outline
}

// Search holds the settings of search_tools.
type Search struct {
	MaxResults int        `json:"maxResults" min:"1" doc:"The most hits that one search returns."`
	Detail     string     `json:"detail" enum:"auto,full" doc:"full sends the schema of every hit."`
	Semantic   string     `json:"semantic" enum:"auto,on,off" doc:"auto uses a model that is present; on downloads it if needed."`
	Model      string     `json:"model" doc:"A Hugging Face model id or a local folder, in place of the default model."`
	Learn      bool       `json:"learn" doc:"Whether ranking learns from the hits that a caller goes on to use. Off when usage.enabled or usage.recordQueries is."`
	Embeddings Embeddings `json:"embeddings" doc:"An OpenAI-compatible endpoint, in place of a local model."`
}

// Embeddings is an OpenAI-compatible embeddings endpoint.
type Embeddings struct {
	URL    string `json:"url" doc:"The base URL, such as http://localhost:11434/v1."`
	Model  string `json:"model" doc:"The model's name at that endpoint."`
	APIKey string `json:"apiKey" doc:"A bearer key, best given as ${VAR}."`
}

// Session holds the settings of search sessions.
type Session struct {
	TTL time.Duration `json:"ttl" min:"1" doc:"How long an idle session lives."`
}

// Results holds the settings for big results.
type Results struct {
	MaxTokens int            `json:"maxTokens" doc:"A larger result is stored and previewed. 0 turns that off."`
	Tools     map[string]int `json:"tools" doc:"Budgets for tools, by name or glob. The longest match wins."`
	TTL       time.Duration  `json:"ttl" min:"1" doc:"How long a stored result lives."`
	MaxMB     int            `json:"maxMB" min:"1" doc:"The total size of stored results. The oldest go first."`
}

// Pack holds the settings of the pack tools.
type Pack struct {
	Enabled      bool     `json:"enabled" guard:"true" doc:"Whether serve offers pack, search_docs, pack_content, stats and reset_stats."`
	AllowDirs    []string `json:"allowDirs" doc:"Folders in which pack may read any file, and which search_docs may search."`
	AllowPrivate bool     `json:"allowPrivate" doc:"Lets callers over HTTP fetch loopback and private addresses."`
	Engine       string   `json:"engine" enum:"builtin,ctxpack" doc:"ctxpack runs an installed ctxpack in place of the built-in engine."`
	// Render is empty unless the file sets it, since its default depends on who calls.
	Render               string `json:"render" enum:"auto,always,off" doc:"When a page is rendered in a browser. The default is auto, and off over HTTP."`
	RenderWithoutSandbox bool   `json:"renderWithoutSandbox" doc:"Lets the browser run without its sandbox, as it must for root."`
}

// Scripts holds the settings of run_script.
type Scripts struct {
	// Enabled is nil unless the file sets it, since its default depends on who calls.
	Enabled  *bool         `json:"enabled" guard:"true" doc:"Whether run_script is offered. By default it is, under expose: lazy and not over HTTP."`
	Timeout  time.Duration `json:"timeout" min:"1" doc:"How long a script may run, less the time in which the user is asked."`
	MaxCalls int           `json:"maxCalls" min:"1" doc:"The most calls that one script makes."`
	MemoryMB int           `json:"memoryMB" min:"1" doc:"The most memory that one script's values take."`
}

// Usage holds the settings of usage analytics.
type Usage struct {
	Enabled       bool          `json:"enabled" doc:"Whether searches and calls are counted."`
	RecordQueries bool          `json:"recordQueries" doc:"Whether the text of missed searches and of pack queries is kept."`
	Retention     time.Duration `json:"retention" min:"1" doc:"How long daily figures, queries and packed sources are kept. Totals stay."`
}

// Auth says who may call over HTTP.
type Auth struct {
	Tokens []Token `json:"tokens" guard:"true" doc:"Static bearer tokens, made by mcpack token create."`
	OIDC   OIDC    `json:"oidc" guard:"true" doc:"Access tokens from an OpenID Connect issuer."`
}

// Configured reports whether callers must authenticate.
func (a Auth) Configured() bool { return len(a.Tokens) > 0 || a.OIDC.Issuer != "" }

// A Token is a static bearer token, known only by its hash.
type Token struct {
	Name   string `json:"name" doc:"The caller's name, in logs and as the owner of its sessions and results."`
	Role   string `json:"role" guard:"true" doc:"The caller's role. The default is defaultRole."`
	SHA256 string `json:"sha256" doc:"The token's SHA-256 digest, in hex."`
}

// OIDC says which access tokens to accept.
type OIDC struct {
	Issuer    string            `json:"issuer" guard:"true" doc:"The issuer's URL."`
	Audience  string            `json:"audience" doc:"The audience that a token must name."`
	RoleClaim string            `json:"roleClaim" guard:"true" doc:"The claim that holds the role or groups; dots reach into objects."`
	RoleMap   map[string]string `json:"roleMap" guard:"true" doc:"Claim values to roles. Without it, a value is itself the role."`
	Scopes    []string          `json:"scopes" doc:"The scopes that clients are told to ask for."`
}

// HTTP holds the settings of serve --http.
type HTTP struct {
	PublicURL      string        `json:"publicUrl" doc:"The URL that clients use, when behind a proxy."`
	AllowedHosts   []string      `json:"allowedHosts" doc:"Further Host values to accept."`
	AllowedOrigins []string      `json:"allowedOrigins" doc:"Further browser origins to accept."`
	TLS            TLS           `json:"tls" guard:"true" doc:"Serve HTTPS."`
	ReadTimeout    time.Duration `json:"readTimeout" min:"1" doc:"How long a client may stall while it sends or receives."`
	DrainDelay     time.Duration `json:"drainDelay" doc:"How long to keep accepting after /readyz starts failing."`
	DrainTimeout   time.Duration `json:"drainTimeout" doc:"How long running calls get to finish at shutdown."`
}

// TLS names a certificate and its key.
type TLS struct {
	CertFile string `json:"certFile" guard:"true" doc:"The certificate chain, in PEM."`
	KeyFile  string `json:"keyFile" doc:"The private key, in PEM."`
}

// Limits apply to each caller over HTTP.
type Limits struct {
	RequestsPerMinute int `json:"requestsPerMinute" doc:"Shared by replicas. 0 is no limit."`
	Concurrent        int `json:"concurrent" doc:"Requests in flight on one replica. 0 is no limit."`
	MaxBodyMB         int `json:"maxBodyMB" min:"1" doc:"The largest request."`
}

// Ignored is a key that belongs to a client, with a value of any shape.
type Ignored struct{}

// Default returns the settings of an empty file.
func Default() *Config {
	const day = 24 * time.Hour
	return &Config{
		Expose:  "lazy",
		Pinned:  []string{"pack"},
		Changes: "risky",
		Search:  Search{MaxResults: 10, Detail: "auto", Semantic: "auto", Learn: true},
		Session: Session{TTL: 2 * time.Hour},
		Results: Results{MaxTokens: 8000, TTL: day, MaxMB: 512},
		Pack:    Pack{Enabled: true, Engine: "builtin"},
		Scripts: Scripts{Timeout: time.Minute, MaxCalls: 200, MemoryMB: 256},
		Usage:   Usage{Enabled: true, RecordQueries: true, Retention: 90 * day},
		Auth:    Auth{OIDC: OIDC{RoleClaim: "role"}},
		HTTP:    HTTP{ReadTimeout: 10 * time.Second, DrainTimeout: 30 * time.Second},
		Limits:  Limits{Concurrent: 256, MaxBodyMB: 64},
	}
}
