package relevance

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mcpack-dev/mcpack/internal/discovery/catalog"
)

func TestInEnglish(t *testing.T) {
	var parsed []*catalog.Tool
	for _, name := range []string{"gitlab_delete_branch", "list_directory", "send_email", "create_invoice"} {
		tool, err := catalog.Parse(fmt.Appendf(nil, `{"name":%q,"inputSchema":{"type":"object"}}`, name))
		if err != nil {
			t.Fatal(err)
		}
		parsed = append(parsed, tool)
	}
	tools := catalog.New(parsed)
	for _, c := range []struct{ text, english, tool string }{ // english is empty if the text is
		{"eliminar una rama en GitLab", "delete branch gitlab", "gitlab_delete_branch"},
		{"Verzeichnis auflisten", "directory list", "list_directory"},
		{"отправь письмо бабушке", "send email бабушке", "send_email"},
		{"請求書を作成してください", "invoice create", "create_invoice"},
		{"Γειά σου κόσμε", "Γειά σου κόσμε", ""},
		{"send the pasta recipe", "", "send_email"},
		{"pasta recipe", "", ""},
		{"categories", "", ""},
	} {
		got, foreign := inEnglish(c.text, tools)
		if foreign != (c.english != "") || foreign && got != c.english || !foreign && got != c.text {
			t.Errorf("%q became %q (foreign: %v), want %q", c.text, got, foreign, c.english)
		}
		var found []string
		r := Rank(t.Context(), tools, nil, c.text, 1)
		for _, h := range r.Hits {
			found = append(found, tools.Tools[h.Doc].Name)
		}
		if strings.Join(found, "") != c.tool || r.Foreign != foreign {
			t.Errorf("%q found %v (foreign: %v), want %s", c.text, found, r.Foreign, c.tool)
		}
	}
}
