package rpc

import (
	"encoding/json"
	"slices"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
)

// MCP has two generations. The legacy one opens with initialize and keeps a
// session; in the modern one every request stands alone.
const (
	Modern       = "2026-07-28"
	LatestLegacy = "2025-11-25"
)

// Versions returns the protocol versions that mcpack speaks, newest first.
func Versions() []string {
	return []string{Modern, LatestLegacy, "2025-06-18", "2025-03-26", "2024-11-05"}
}

// IsLegacy reports whether version is a known one of the first generation.
func IsLegacy(version string) bool { return version != Modern && slices.Contains(Versions(), version) }

// The methods of requests.
const (
	Initialize    = "initialize"
	Discover      = "server/discover"
	Ping          = "ping"
	ListTools     = "tools/list"
	CallTool      = "tools/call"
	ListPrompts   = "prompts/list"
	GetPrompt     = "prompts/get"
	ListResources = "resources/list"
	ListTemplates = "resources/templates/list"
	ReadResource  = "resources/read"
	Subscribe     = "resources/subscribe"
	Unsubscribe   = "resources/unsubscribe"
	Listen        = "subscriptions/listen"
	Complete      = "completion/complete"
	SetLevel      = "logging/setLevel"
	Elicit        = "elicitation/create"
	Sample        = "sampling/createMessage"
	ListRoots     = "roots/list"
	GetTask       = "tasks/get"
	CancelTask    = "tasks/cancel"
	UpdateTask    = "tasks/update" // modern only
	TaskResult    = "tasks/result" // legacy only
)

// The methods of notifications.
const (
	Initialized      = "notifications/initialized"
	Cancelled        = "notifications/cancelled"
	Progress         = "notifications/progress"
	Log              = "notifications/message"
	ToolsChanged     = "notifications/tools/list_changed"
	PromptsChanged   = "notifications/prompts/list_changed"
	ResourcesChanged = "notifications/resources/list_changed"
	ResourceUpdated  = "notifications/resources/updated"
	RootsChanged     = "notifications/roots/list_changed"
	TaskStatus       = "notifications/tasks/status"
	ElicitationDone  = "notifications/elicitation/complete"
	Acknowledged     = "notifications/subscriptions/acknowledged"
)

// The keys of _meta that describe one hop, in the modern generation.
const (
	MetaVersion      = "io.modelcontextprotocol/protocolVersion"
	MetaClientInfo   = "io.modelcontextprotocol/clientInfo"
	MetaCapabilities = "io.modelcontextprotocol/clientCapabilities"
	MetaLogLevel     = "io.modelcontextprotocol/logLevel"
	MetaServerInfo   = "io.modelcontextprotocol/serverInfo"
	MetaSubscription = "io.modelcontextprotocol/subscriptionId"
)

// The extensions that change what is relayed.
const (
	TasksExtension = "io.modelcontextprotocol/tasks"
	AppsExtension  = "io.modelcontextprotocol/ui"
)

// WithMeta returns o with its _meta replaced, or removed if meta is empty.
func WithMeta(o, meta rawjson.Object) rawjson.Object {
	if len(meta) == 0 {
		return o.Without("_meta")
	}
	return o.With("_meta", meta.JSON())
}

// Severity orders log levels from 1 (debug) up. An unknown level is 0.
func Severity(level string) int {
	return 1 + slices.Index([]string{"debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"}, level)
}

// CapabilityFor names the client capability that a server's request needs, or "".
func CapabilityFor(method string) string {
	return map[string]string{Elicit: "elicitation", Sample: "sampling", ListRoots: "roots"}[method]
}

// NeedsInput reports whether a result is a round of questions, not the answer.
func NeedsInput(result json.RawMessage) bool {
	return rawjson.String(rawjson.Field(result, "resultType")) == "input_required"
}
