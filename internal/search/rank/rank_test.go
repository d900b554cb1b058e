package rank

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func indexOf(texts ...string) *Index {
	return New([]Field{{Weight: 1, LengthNorm: 0.5, Coverage: 0.3}}, len(texts), func(doc, _ int) string { return texts[doc] })
}

func TestWords(t *testing.T) {
	for text, want := range map[string]string{
		"getUserByID":                  "get user by id",
		"HTTPServer listURLs":          "http server list urls",
		"repo_create-pull.v2":          "repo create pull v2",
		"k8s S3Bucket":                 "k8s s3 bucket",
		"Café Straße ＡＰＩ":              "cafe strasse api",
		"支払いを作成":                       "支払 払い いを を作 作成",
		"git提交 书":                      "git 提交 书",
		"a " + strings.Repeat("x", 65): "a",
	} {
		if got := strings.Join(Words(text), " "); got != want {
			t.Errorf("Words(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestFirstHit(t *testing.T) {
	docs := []string{
		"list_issues", "list_issue_types", "create_pull_request", "merge_pr", "kubernetes pod logs", "delete_repository",
		"send_email", "创建支付订单", "查询用户信息", "Überweisung ausführen", "отправить сообщение", "git_checkout", "get_me", "get_user",
		"financial statements", "결제를 생성합니다",
	}
	x := indexOf(docs...)
	for query, want := range map[string]string{
		"listing the issues":       "list_issues",
		"issue types":              "list_issue_types",
		"create a PR":              "create_pull_request",
		"merge a pull request":     "merge_pr",
		"k8s":                      "kubernetes pod logs",
		"kuberentes":               "kubernetes pod logs",
		"kubern":                   "kubernetes pod logs",
		"remove repo":              "delete_repository",
		"snd emial":                "send_email",
		"支付":                       "创建支付订单",
		"我想查询用户":                   "查询用户信息",
		"uberweisung":              "Überweisung ausführen",
		"СООБЩЕНИЕ":                "отправить сообщение",
		"check out":                "git_checkout",
		"me":                       "get_me",
		"finance":                  "financial statements",
		"결제":                       "결제를 생성합니다",
		"please CreatePullRequest": "create_pull_request",
	} {
		if hits := x.Search(query, 3); len(hits) == 0 || docs[hits[0].Doc] != want {
			t.Errorf("Search(%q) = %v, want %q first", query, hits, want)
		}
	}
}

func TestNoHit(t *testing.T) {
	x := indexOf("sing a tune", "list the orders")
	for _, query := range []string{"", "  ", "?!", "sang", "the zebra", "\xff\x00"} {
		if hits := x.Search(query, 5); len(hits) != 0 {
			t.Errorf("Search(%q) = %v, want none", query, hits)
		}
	}
	if hits := indexOf().Search("orders", 5); len(hits) != 0 {
		t.Errorf("an empty index found %v", hits)
	}
}

func TestTheWordItselfBeatsItsSynonym(t *testing.T) {
	x := indexOf("erase file", "delete file", "delete user", "delete group")
	if hits := x.Search("delete file", 2); hits[0].Doc != 1 || hits[1].Doc != 0 {
		t.Errorf("hits = %v, want documents 1 and 0", hits)
	}
}

func TestARareVerbDoesNotOutweighTheNoun(t *testing.T) {
	x := indexOf("create_customer", "create_order", "create_invoice", "add_invoice_line", "list_customers", "get_customer")
	if hits := x.Search("add a new customer", 1); hits[0].Doc != 0 {
		t.Errorf("hits = %v, want create_customer", hits)
	}
}

// The best few must be the head of the full order, in any index of the same texts.
func TestOrderIsDeterministic(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	words := strings.Fields("create list order invoice user repo file branch")
	texts := make([]string, 1500)
	for i := range texts {
		texts[i] = fmt.Sprint(words[random.IntN(8)], " ", words[random.IntN(8)], " ", words[random.IntN(8)])
	}
	all := indexOf(texts...).Search("list user ordres", len(texts))
	for _, limit := range []int{1, 2, 7, 100} {
		if got := indexOf(texts...).Search("list user ordres", limit); !slices.Equal(got, all[:limit]) {
			t.Errorf("the best %d are %v, want %v", limit, got, all[:limit])
		}
	}
}

func TestSectionsPreferTitlesAndPhrases(t *testing.T) {
	sections := []Section{{"Intro", "limits on the rate are below"}, {"Rate limits", "see the table"}, {"Other", "nothing"}, {"Notes", "our rate limits are below"}}
	var order []int
	for _, h := range Sections("rate limits", sections) {
		order = append(order, h.Doc)
	}
	if want := []int{1, 3, 0}; !slices.Equal(order, want) {
		t.Errorf("order = %v, want %v", order, want)
	}
}

func TestNearest(t *testing.T) {
	known := []string{"command", "args", "mcpServers", "env"}
	for word, want := range map[string]string{"comand": "command", "mcpservers": "mcpServers", "arg": "args", "theme": "", "": ""} {
		if got := Nearest(word, known); got != want {
			t.Errorf("Nearest(%q) = %q, want %q", word, got, want)
		}
	}
}

func FuzzSearch(f *testing.F) {
	f.Add("getUser 用户 café", "usr 用 cafe")
	f.Fuzz(func(t *testing.T, text, query string) {
		for _, h := range indexOf(text, query).Search(query, 2) {
			if !(h.Score > 0) {
				t.Errorf("score %v", h.Score)
			}
		}
	})
}
