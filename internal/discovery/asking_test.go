package discovery

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/mcpack-dev/mcpack/internal/discovery/catalog"
	"github.com/mcpack-dev/mcpack/internal/discovery/policy"
)

func office() *Catalog {
	return catalogOf(
		"github get_me Get the signed-in user.", "github create_issue Create an issue.", "github create_branch Create a branch.",
		"github add_issue_comment Comment on an issue.", "github find Find code.",
		"gitlab create_issue Create an issue.", "gitlab create_issue_comment Comment on an issue.", "gitlab follow_up Remind a reviewer.",
		"google-mail send-message Send an email.", "google-mail query Search the inbox.",
		"home turn_on Switch a light.", "home turn_off Switch a light.", "home enable_alarm Set the alarm.", "home disable_alarm Set the alarm.",
		"kit celsius_to_kelvin Convert a temperature.", "kit kelvin_to_celsius Convert a temperature.",
		"kit convert_to_pdf Convert a document.", "kit convert_from_pdf Convert a document.",
		"kit cp_a Copy a file to a container.", "kit cp_b Copy a file from a container.", "kit take_screenshot Take a screenshot.",
	)
}

// unprefixed is a catalogue as the library has it.
func unprefixed(c *Catalog) *Catalog {
	var tools []*catalog.Tool
	for _, t := range c.Tools.Tools {
		own := *t
		own.Server, own.Name = "", t.Original
		tools = append(tools, &own)
	}
	return &Catalog{Tools: catalog.New(tools)}
}

func ask(t *testing.T, c *Catalog, q Query) *Reply {
	return New(Config{}).View(c, Caller{}).Search(t.Context(), q)
}

func withSchemas(r *Reply) string {
	var names []string
	for _, t := range r.Tools {
		names = append(names, t.Name)
	}
	return strings.Join(names, " ")
}

func TestNamesUnderAnyPrefix(t *testing.T) {
	for _, name := range []string{
		"github__get_me", "get_me", "mcp__github__get_me", "mcp__mcpack__github__get_me", "mcp_github_get_me", "mcp_mcpack_github__get_me",
		"github.get_me", "github/get_me", "github:get_me", "github-get_me", "functions.github__get_me", "select:mcp__github__get_me",
		"mcp__claude_ai_GitHub__get_me", "mcp__mcpack__get_me", "`GITHUB__GET_ME`",
	} {
		for want, c := range map[string]*Catalog{"github__get_me": office(), "get_me": unprefixed(office())} {
			if want == "get_me" && name == "github-get_me" {
				continue // which could be a name of its own
			}
			if n := readNames(c.Tools, name); len(n.found) != 1 || c.Tools.Tools[n.found[0][0]].Name != want || withSchemas(ask(t, c, Query{Text: name})) != want {
				t.Errorf("%s is read as %+v, want %s", name, n, want)
			}
		}
	}
	for _, text := range []string{"mcp__jira__create_issue", "jira__create_issue", "batch_find", "a follow-up to find", "gitlab get_me", "https://x.test/github/get_me"} {
		if n := readNames(office().Tools, text); n.found != nil {
			t.Errorf("%s is read as %+v", text, n)
		}
	}
}

func TestSeveralNames(t *testing.T) {
	for text, want := range map[string]string{
		"github__get_me google-mail__send-message":     "github__get_me google-mail__send-message",
		`["turn_on", "mcp__github__get_me"]`:           "home__turn_on github__get_me",
		"query, find and get_me":                       "google-mail__query github__find github__get_me",
		"schemas for get_me and turn_off, please":      "github__get_me home__turn_off",
		"gitlab create_issue":                          "gitlab__create_issue",
		"create_issue get_me":                          "github__create_issue github__get_me gitlab__create_issue",
		"get_me get_me":                                "github__get_me",
		"call get_me, then take a screenshot":          "github__get_me kit__take_screenshot",
		"find query turn_on turn_off get_me cp_a cp_b": "github__find google-mail__query home__turn_on home__turn_off github__get_me kit__cp_a kit__cp_b",
	} {
		if got := withSchemas(ask(t, office(), Query{Text: text})); got != want {
			t.Errorf("%s gave %s, want %s", text, got, want)
		}
	}
	if r := ask(t, office(), Query{Text: "get_me, github__get_you"}); withSchemas(r) != "github__get_me" || !slices.Equal(r.Notices, []string{"no tool is named github__get_you"}) {
		t.Errorf("got %s", r.Text())
	}
}

func many(count int, description string) (c *Catalog, names []string) {
	var lines []string
	for i := range count {
		lines, names = append(lines, fmt.Sprintf("big tool_%03d %s", i, description)), append(names, fmt.Sprintf("big__tool_%03d", i))
	}
	return catalogOf(lines...), names
}

func TestFiftyNamesStayWithinTheBudgetAndNoneIsLost(t *testing.T) {
	for _, description := range []string{"Short.", strings.Repeat("Long words ", 150)} {
		c, names := many(50, description)
		var got []string
		for q := (Query{Text: strings.Join(names, ", ")}); ; {
			r := ask(t, c, q)
			if len(r.Text()) > askedBudget+mentionBudget+1000 || q.Offset+len(r.Tools)+len(r.More) != 50 || (r.NextOffset > 0) != strings.Contains(r.Hint, "do not fit") {
				t.Fatalf("%d characters: %s", len(r.Text()), r.Text())
			}
			got = append(got, strings.Fields(withSchemas(r))...)
			if q.Offset = r.NextOffset; q.Offset == 0 {
				break
			}
		}
		if !slices.Equal(got, names) {
			t.Errorf("the pages hold %v", got)
		}
	}
}

func TestBrowsing(t *testing.T) {
	c, names := many(300, strings.Repeat("Words ", 40))
	var got []string
	for q := (Query{Server: "BIG"}); ; {
		r := ask(t, c, q)
		if len(r.Text()) > pageBudget+300 || len(r.Tools) > 0 || r.TotalAvailable != 300 {
			t.Fatalf("%d characters: %s", len(r.Text()), r.Text())
		}
		for _, m := range r.More {
			got = append(got, m.Name)
		}
		if q.Offset = r.NextOffset; q.Offset == 0 {
			break
		}
	}
	if !slices.Equal(got, names) {
		t.Errorf("the pages hold %v", got)
	}
	if r := ask(t, c, Query{Server: "big", Offset: 10, Limit: 2}); shape(r) != "(big__tool_010) (big__tool_011)" || r.NextOffset != 12 {
		t.Errorf("got %s", r.Text())
	}
	for _, q := range []Query{{Server: "big", Offset: 300}, {Text: "words", Offset: 1 << 30}} {
		if r := ask(t, c, q); shape(r) != "" || !strings.Contains(r.Hint, "past the end") {
			t.Errorf("got %s", r.Text())
		}
	}
	if r := ask(t, unprefixed(office()), Query{Server: "anything"}); len(r.More) != r.TotalAvailable || len(r.Notices) != 1 {
		t.Errorf("the library's list is %s", r.Text())
	}
}

func TestNarrowing(t *testing.T) {
	for _, text := range []string{"create an issue", "create_issue"} {
		if r := ask(t, office(), Query{Text: text, Server: "gitlab"}); r.Tools[0].Name != "gitlab__create_issue" || strings.Contains(shape(r), "github") {
			t.Errorf("got %s", shape(r))
		}
	}
	if r := ask(t, office(), Query{Server: "Google Mail"}); len(r.More) != 2 {
		t.Errorf("got %s", r.Text())
	}
}

func TestAForbiddenServerReadsLikeAMissingOne(t *testing.T) {
	roles, _ := policy.NewRoles(map[string][]string{"dev": {"github__get_me", "gitlab__*"}})
	see := func(q Query) *Reply {
		r := New(Config{Roles: roles}).View(office(), Caller{Role: "dev"}).Search(t.Context(), q)
		r.SessionID = ""
		return r
	}
	for _, text := range []string{"", "turn on"} {
		if got := see(Query{Server: "home", Text: text}).Text(); got != see(Query{Server: "nope", Text: text}).Text() || !strings.Contains(got, ": github, gitlab.") {
			t.Errorf("got %s", got)
		}
	}
	if got := shape(see(Query{Server: "github"})); got != "(github__get_me)" {
		t.Errorf("got %s", got)
	}
}

func TestSplittingSteps(t *testing.T) {
	for text, want := range map[string]string{
		"create a branch and open a pull request":            "create a branch|open a pull request",
		"first read the file, then email it to Bob":          "read the file|email it to Bob",
		"list orders, refund the last one, and notify sales": "list orders|refund the last one|notify sales",
		"stage and commit my changes":                        "stage my changes|commit my changes",
		"1. get the logs\n2. file a bug":                     "get the logs|file a bug",
		"weather in Oslo; flights to Rome":                   "weather in Oslo|flights to Rome",
		"Find the invoice. After that, send it":              "Find the invoice|send it",
		"profit and loss report":                             "",
		"list issues and pull requests":                      "",
		"get the name and type of a column":                  "",
		"get the next page":                                  "",
		"then":                                               "",
	} {
		if got := strings.Join(splitSteps(text), "|"); got != want {
			t.Errorf("%q is cut into %q, want %q", text, got, want)
		}
	}
}

func TestEachStepGetsItsTool(t *testing.T) {
	for text, want := range map[string]string{
		"take a screenshot and send it by email":                          "google-mail__send-message kit__take_screenshot",
		"create a gitlab issue, then comment on it":                       "gitlab__create_issue gitlab__create_issue_comment",
		"create a branch, take a screenshot, and then turn the light off": "github__create_branch home__turn_off kit__take_screenshot",
	} {
		if got := strings.Fields(withSchemas(ask(t, office(), Query{Text: text}))); strings.Join(slices.Sorted(slices.Values(got)), " ") != want {
			t.Errorf("%s gave %s, want %s", text, got, want)
		}
	}
	r := ask(t, office(), Query{Text: "take a screenshot, then bake lasagna"})
	if withSchemas(r) != "kit__take_screenshot" || !slices.Equal(r.Notices, []string{`no tool fits the step "bake lasagna"`}) {
		t.Errorf("got %s", r.Text())
	}
}

func TestSmallWordsTellTwinsApart(t *testing.T) {
	for text, want := range map[string]string{
		"turn on the light": "turn_on", "turn the light off": "turn_off", "switch the light on": "turn_on", "turn off the light on the porch": "turn_off",
		"turn the alarm on": "enable_alarm", "turn off the alarm": "disable_alarm",
		"convert celsius to kelvin": "celsius_to_kelvin", "convert kelvin into celsius": "kelvin_to_celsius", "get celsius from kelvin": "kelvin_to_celsius",
		"convert a page to PDF": "convert_to_pdf", "convert from a PDF": "convert_from_pdf", "convert a pdf to text": "convert_from_pdf",
		"copy a file to the container": "cp_a", "copy a file from the container": "cp_b",
	} {
		if r := ask(t, office(), Query{Text: text}); len(r.Tools) == 0 || !strings.HasSuffix(r.Tools[0].Name, "__"+want) {
			t.Errorf("%s gave %s, want %s", text, shape(r), want)
		}
	}
}

func TestAQueryThatCannotBeReadGetsAHint(t *testing.T) {
	for text, want := range map[string]bool{
		"发送电子邮件": true, "отправить письмо": true, "在 github 上创建一个问题": true, "crear una incidencia en github": true,
		"Erstelle einen neuen Branch": true, "envoyer un courriel": true, "zrób zrzut ekranu": true,
		"send an email": false, "bake lasagna": false, "email José at the café": false, "send the message 你好": false, "flights to Los Angeles": false,
	} {
		if hint := ask(t, office(), Query{Text: text}).Hint; strings.Contains(hint, "English") != want {
			t.Errorf("%s has the hint %q", text, hint)
		}
	}
	if r := ask(t, catalogOf("a x 发送电子邮件", "a y 删除文件"), Query{Text: "发送邮件"}); withSchemas(r) != "a__x" || r.Hint != "" {
		t.Errorf("in the tools' own language: %s", r.Text())
	}
}
