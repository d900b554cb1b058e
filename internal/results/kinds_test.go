package results_test

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/mcpack-dev/mcpack/internal/results"
	"github.com/mcpack-dev/mcpack/internal/results/jsontree"
)

// accounts prints n rows in a format that takes a name and a state. The one two thirds of the way through is suspended.
func accounts(n int, sep, format string) string {
	return repeat(n, sep, func(i int) string {
		state := []string{"active", "trial"}[i%2]
		if i == n*2/3 {
			state = "suspended"
		}
		return fmt.Sprintf(format, fmt.Sprint("user-", i), state)
	})
}

func printedRows(n int) map[string]string {
	return map[string]string{
		"Python":       "[" + accounts(n, ", ", "{'name': '%s', 'state': '%s', 'note': None}") + "]",
		"Python lines": accounts(n, "\n", "{'name': '%s', 'state': '%s'}"),
		"YAML":         accounts(n, "\n", "- name: %s\n  kind: Account\n  state: %s"),
		"YAML stream":  accounts(n, "\n---\n", "name: %s\nstate: %s"),
		"psql":         "   name    |   state\n-----------+-----------\n" + accounts(n, "\n", " %-9s | %s") + "\n(some rows)\n",
		"Markdown":     "Accounts:\n\n| name | state |\n|---|---|\n" + accounts(n, "\n", "| %s | %s |"),
		"columns":      "name       state\n---------  ---------\n" + accounts(n, "\n", "%-9s  %s"),
		"CSV":          "name,state,state\n" + accounts(n, "\n", "%s,%s,open"),
	}
}

func TestRowsHoweverTheyArePrinted(t *testing.T) {
	const filter = `.[] | select(.state == "suspended") | .name`
	for name, text := range printedRows(1200) {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, 2000)
			contains(t, f.shrink(textResult(text)).data(), "user-800", "suspended ×1")
			contains(t, f.read(`"jq":%q`, filter).data(), `"user-800"`)
			found := f.read(`"query":"suspended"`).data()
			offset, _ := strconv.Atoi(passageOffset.FindStringSubmatch(found)[1])
			contains(t, found, "user-800")
			contains(t, text[offset:offset+30], "user-800")

			contains(t, f.shrink(textResult(`{"body":`+jsontree.Quote(text)+`}`)).data(), "…fromtext", "user-800")
			contains(t, f.read(`"jq":%q`, ".body | fromtext | "+filter).data(), `"user-800"`)
		})
	}
}

func TestWhatJQTookItStillTakes(t *testing.T) {
	f, rows := newFixture(t, 2000), "["+accounts(1200, ",", `{"name":%q,"state":%q}`)+"]"
	for filter, text := range map[string]string{".body | fromjson": `{"body":` + jsontree.Quote(rows) + `}`, "fromjson": jsontree.Quote(rows)} {
		contains(t, f.shrink(textResult(text)).data(), "…fromjson", "user-800")
		contains(t, f.read(`"jq":%q`, filter+" | length").data(), "1200")
	}
	events := "[" + accounts(1200, ",", `{"message":"{\"name\":\"%s\",\"state\":\"%s\"}"}`) + "]"
	contains(t, f.shrink(textResult(events)).data(), "user-800")

	text := printedRows(1200)["Python"]
	f.shrink(`{"content":[` + textBlock(text) + `],"structuredContent":{"result":` + jsontree.Quote(text) + `}}`)
	keys := f.read(`"jq":"keys"`)
	contains(t, keys.note()+keys.data(), "structuredContent", `["result"]`)
	contains(t, f.read(`"jq":".[800].state"`).data(), "suspended")
}

func TestTablesStayApart(t *testing.T) {
	f := newFixture(t, 2000)
	text := "NAME        STATUS\n" + accounts(900, "\n", "%-9s   %s") + "\n\nHOST   ZONE\n" + repeat(600, "\n", func(i int) string { return fmt.Sprintf("h%-3d   north", i) })
	first, second, _ := strings.Cut(f.shrink(textResult(text)).data(), "HOST")
	contains(t, first, "user-600", "suspended ×1")
	contains(t, second, "[ZONE: north ×600]")
	contains(t, f.read(`"jq":"map(length)"`).data(), "[900,600]")
	if found := f.read(`"query":"h123"`).data(); !strings.HasPrefix(found, "HOST") {
		t.Errorf("a row stands under another table's header:\n%s", found)
	}
}

func TestAFieldKeepsItsRecord(t *testing.T) {
	for name, format := range map[string]string{
		"paragraphs":     "Name: %s\nKind: account\nPlan: basic\nZone: north\nOwner: shop\nSeats: many\nState: %s\n",
		"flat":           "Name: %s\nKind: account\nPlan: basic\nZone: north\nOwner: shop\nSeats: many\nState: %s",
		"psql, expanded": "-[ RECORD 1 ]---\nname  | %s\nkind  | account\nplan  | basic\nzone  | north\nowner | shop\nstate | %s",
		"broken YAML":    "- kind: Pod: odd\n  metadata:\n    name: %s\n  spec:\n    a: b\n    c: d\n  status:\n    phase: %s",
	} {
		for _, state := range []string{"Failed", "suspended"} {
			text := strings.Replace(accounts(600, "\n", format), "suspended", state, 1)
			above, _, found := strings.Cut(newFixture(t, 2000).shrink(textResult(text)).data(), state)
			if !found || !strings.HasPrefix(above[strings.LastIndex(above, "user-"):], "user-400") {
				t.Errorf("%s: %s does not stand under its name:\n%s", name, state, above)
			}
		}
	}
}

func TestPassingTestsAreNoErrors(t *testing.T) {
	for _, c := range []struct{ pass, fail string }{
		{"ok # - fails if % is an error", "not ok 601 - rounds to cents"},
		{"  error handling of %\n    ✓ throws an exception (# ms)", "    ✕ rounds to cents (2 ms)"},
		{"test_# (%)\nRaises an error. ... ok", "rounds to cents ... FAIL"},
	} {
		lines := strings.Split(repeat(1000, "\x00", func(i int) string {
			return strings.NewReplacer("#", strconv.Itoa(i), "%", string([]rune{'a' + rune(i%26), 'a' + rune(i/26%26)})).Replace(c.pass)
		}), "\x00")
		f := newFixture(t, 2000)
		contains(t, f.shrink(textResult(strings.Join(lines, "\n")+"\n# fail 0")).note(), "(0 read as errors")
		lines[600] = c.fail
		v := f.shrink(textResult(strings.Join(lines, "\n")))
		contains(t, v.note()+v.data(), "(1 read as errors", "rounds to cents")
	}
}

func sampleDiff(files int) string {
	return "commit 5d1c0de\n\n    Rework pricing\n\n" + repeat(files, "", func(i int) string {
		return fmt.Sprintf("diff --git a/src/f%d.sql b/src/f%[1]d.sql\n--- a/src/f%[1]d.sql\n+++ b/src/f%[1]d.sql\n@@ -1,21 +1,40 @@\n--- a comment\n", i) +
			strings.Repeat("-select the old price\n+select the new price\n+  and its tax\n", 20)
	}) + "diff --git a/old name b/new name\nrename from old name\nrename to new name\n" +
		"diff --git a/logo.png b/logo.png\nnew file mode 100644\nBinary files /dev/null and b/logo.png differ\n"
}

func TestADiffListsItsFiles(t *testing.T) {
	f := newFixture(t, 8000)
	f.call.Tool, f.call.Description = "git_show", "Shows the contents of a commit, or of a file at a revision"
	f.call.Arguments = json.RawMessage(`{"repo_path":".","revision":"HEAD"}`)
	got := f.shrink(textResult(sampleDiff(300))).data()
	contains(t, got, "Rework pricing", "302 files, +12000 -6300", "new name +0 -0 (renamed from old name)", "logo.png +0 -0 (new, binary)")
	for i := range 300 {
		contains(t, got, fmt.Sprintf("\nsrc/f%d.sql +40 -21 at ", i))
	}
	contains(t, f.shrink(textResult(sampleDiff(650))).data(), "\nsrc/ at 36: f0.sql +40 -21, ", ", f649.sql +40 -21\n")
	contains(t, f.shrink(textResult(sampleDiff(1200))).data(), "not listed: ", "1202 files")
	bare := strings.Repeat("\n--- None\n+++ a.py\n@@ -0,0 +1,900 @@\n"+strings.Repeat("+print('a line')\n", 900), 3)
	contains(t, f.shrink(textResult("Commit: 'abc'\n"+bare)).data(), "3 files", "a.py +900 -0 (new)")

	f.call.Arguments = json.RawMessage(`{"repo_path":".","revision":"HEAD:fix.patch"}`)
	if text := sampleDiff(300); !strings.HasPrefix(text, f.shrink(textResult(text)).data()) {
		t.Error("a patch that is read as a file must be verbatim")
	}
}

func sampleSnapshot(n int) string {
	return "- Page URL: https://shop.example/\n```yaml\n- generic [ref=e1]:\n  - searchbox \"Search\" [ref=e2]\n" + repeat(n, "", func(i int) string {
		return fmt.Sprintf(`  - heading "Lamp %d" [level=2] [ref=h%[1]d]
  - paragraph [ref=p%[1]d]: %s
  - link "Reviews of lamp %[1]d" [ref=l%[1]d] [cursor=pointer]:
    - /url: /lamps/%[1]d
  - button "Add to cart" [ref=b%[1]d]
`, i, strings.Repeat("It gives a warm light. ", 9))
	}) + "  - heading [level=2] [ref=e7]:\n    - text: \"Class:\"\n    - link \"Desk\" [ref=e8]:\n      - /url: /desk\n  - 'button \"Next: " + strings.Repeat("pay ", 60) + "\" [ref=e9]'\n```"
}

func TestASnapshotKeepsItsControls(t *testing.T) {
	f := newFixture(t, 8000)
	got := f.shrink(textResult(sampleSnapshot(150))).data()
	contains(t, got, "https://shop.example/", `searchbox "Search" [ref=e2]`, "[ref=e7]: Class: Desk\n", "… [ref=e9]", "[ref=b0] [×150]", "0 controls, 0 headings")
	for i := range 150 {
		contains(t, got, fmt.Sprintf(`heading "Lamp %d" [level=2] [ref=h%[1]d]`, i))
	}
	devTools := repeat(2000, "\n", func(i int) string { return fmt.Sprintf(`  uid=1_%d StaticText "Some words"`, i) })
	contains(t, f.shrink(textResult(devTools+"\n  uid=1_x textbox \"Email\" required\n"+devTools)).data(), `uid=1_x textbox "Email" required`)
}

func TestAsJSON(t *testing.T) {
	for text, want := range map[string]string{
		"\ufeff {\"a\": 9007199254740993}\n": `{"a": 9007199254740993}`,
		`[{'a': None}, (1.10,)]`:             `[{"a":null},[1.10]]`,
		`"text"`:                             `"text"`,
		"plain":                              "",
		"[{'a': 1}, {'a': 2}] and more":      "",
		"{\"a\":1}\n{\"a\":2}":               "",
	} {
		if got, ok := results.AsJSON(text); string(got) != want || ok != (want != "") {
			t.Errorf("%q gave %s, %v", text, got, ok)
		}
	}
}
