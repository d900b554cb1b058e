package packtools

import "encoding/json"

// The definitions of pack and search_docs are listed in every conversation, so each word of them costs.
const (
	packOptions = `"query":{"type":"string","description":"Puts matching sections first"},` +
		`"max_tokens":{"type":"integer","description":"0 for all"},` +
		`"offset":{"type":"integer","description":"From next_offset or outline; keep other arguments"},` +
		`"full":{"type":"boolean","description":"Keep menus and comments"},` +
		`"links":{"type":"boolean","description":"false drops URLs"},` +
		`"no_record":{"type":"boolean"}`

	packTool = `{"name":"pack","description":"Read a web page or file (PDF, Office, EPUB, notebook) as compact Markdown.",` +
		`"inputSchema":{"type":"object","properties":{"source":{"type":"string"},` +
		`"pages":{"type":"string","description":"Like 10-20"},` +
		packOptions + `},"required":["source"]},"annotations":{"readOnlyHint":true,"openWorldHint":true}}`

	searchDocsTool = `{"name":"search_docs","description":"Answer a question from a site, folder or file.",` +
		`"inputSchema":{"type":"object","properties":{"source":{"type":"string"},"query":{"type":"string"},` +
		`"max_pages":{"type":"integer"},"max_tokens":{"type":"integer"}},"required":["source","query"]},"annotations":{"readOnlyHint":true}}`

	packContentTool = `{"name":"pack_content","description":"Clean HTML or Markdown that you already have, such as a page that a browser rendered, ` +
		`into compact Markdown. Fetches nothing.",` +
		`"inputSchema":{"type":"object","properties":{"content":{"type":"string","description":"HTML or Markdown"},` +
		`"base_url":{"type":"string","description":"The page's address, for its relative links"},` +
		packOptions + `},"required":["content"]},"annotations":{"readOnlyHint":true,"openWorldHint":false}}`

	statsTool = `{"name":"stats","description":"Report the tokens that mcpack has saved so far: by packing pages, by tool search and by shrinking results.",` +
		`"inputSchema":{"type":"object","properties":{}},"annotations":{"readOnlyHint":true,"openWorldHint":false}}`

	resetStatsTool = `{"name":"reset_stats","description":"Erase mcpack's history of token savings. This cannot be undone.",` +
		`"inputSchema":{"type":"object","properties":{}},` +
		`"annotations":{"readOnlyHint":false,"destructiveHint":true,"idempotentHint":true,"openWorldHint":false}}`
)

// Definitions returns the tools as tools/list shows them.
func (t *Tools) Definitions() []json.RawMessage {
	return []json.RawMessage{[]byte(packTool), []byte(searchDocsTool), []byte(packContentTool), []byte(statsTool), []byte(resetStatsTool)}
}
