// Docs measures search_docs on six manuals: from their folders, and from their
// front pages, served on loopback, with a cold cache. They are in Debian 12's
// git-doc, sqlite3-doc, python-django-doc, postgresql-doc-15, python3.11-doc and apache2-doc.
//
//	go run ./bench/docs [-root DIR] [-split tuning|held-out] [-modes folder,site] [-model] [-questions FILE]
package main

import (
	"cmp"
	"context"
	_ "embed"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"unicode"

	"github.com/mcpack-dev/mcpack/internal/base/tokens"
	"github.com/mcpack-dev/mcpack/pack"
	"github.com/mcpack-dev/mcpack/semantic"
)

//go:embed questions.tsv
var table string

var folders = map[string]string{
	"git": "git-doc", "sqlite": "sqlite3", "django": "python-django-doc/html",
	"postgres": "postgresql-doc-15/html", "python": "python3.11/html", "apache": "apache2-doc/manual/en",
}

type question struct {
	manual, text string
	answers      []string // none if it is off topic
	heldOut      bool
}

func main() {
	root := flag.String("root", "/usr/share/doc", "the `folder` that holds the manuals")
	split := flag.String("split", "all", "the questions to ask: tuning, held-out or all")
	modes := flag.String("modes", "folder,site", "where to search from")
	cache := flag.String("cache", "", "keep the folders' indexes in this `folder` (default: a temporary one)")
	model := flag.Bool("model", false, "reorder with the installed embedding model")
	own := flag.String("questions", "", "ask the questions in this `file`, whose first column is a folder under the root")
	flag.Parse()
	if *own != "" {
		data, err := os.ReadFile(*own)
		if err != nil {
			log.Fatal(err)
		}
		table = string(data)
	}
	if *cache == "" {
		dir, err := os.MkdirTemp("", "docs")
		if err != nil {
			log.Fatal(err)
		}
		defer os.RemoveAll(dir)
		*cache = dir
	}
	asked := slices.DeleteFunc(questions(), func(q question) bool { return *split != "all" && q.heldOut != (*split == "held-out") })
	for mode := range strings.SplitSeq(*modes, ",") {
		opts := pack.SearchOptions{AllowPrivate: true}
		if *model {
			opts.Embedder = semantic.NewLocal(nil)
		}
		if mode == "folder" {
			opts.Cache.Dir = *cache
		}
		measure(mode, *root, asked, &opts)
	}
}

func questions() (all []question) {
	counts := map[bool]int{}
	for line := range strings.Lines(table) {
		if fields := strings.Split(strings.TrimSpace(line), "\t"); !strings.HasPrefix(line, "#") {
			counts[len(fields) > 2]++
			all = append(all, question{fields[0], fields[1], fields[2:], counts[len(fields) > 2]%3 == 0})
		}
	}
	return all
}

func measure(mode, root string, asked []question, opts *pack.SearchOptions) {
	var onTopic, answered, refused, spent int
	var fetches atomic.Int64
	for _, q := range asked {
		source := filepath.Join(root, cmp.Or(folders[q.manual], q.manual))
		server := httptest.NewServer(counting(os.DirFS(source), &fetches, len(q.answers) > 0))
		if mode == "site" {
			source = server.URL + "/"
		}
		reply, err := pack.SearchDocs(context.Background(), source, q.text, opts)
		server.Close()
		if err != nil {
			log.Fatal(err)
		}
		noMatch := strings.HasPrefix(reply.Text, "No match")
		found := slices.ContainsFunc(q.answers, func(a string) bool { return strings.Contains(letters(reply.Text), letters(a)) })
		if len(q.answers) > 0 {
			onTopic, spent = onTopic+1, spent+tokens.Count(reply.Text)
		}
		switch {
		case found:
			answered++
		case noMatch && len(q.answers) == 0:
			refused++
		default:
			fmt.Printf("missed from the %s: %s: %s (no match: %t)\n", mode, q.manual, q.text, noMatch)
		}
	}
	fmt.Printf("%s: %d of %d answered, with %d tokens and %.1f fetches on average; %d of %d off topic got no match\n",
		mode, answered, onTopic, spent/onTopic, float64(fetches.Load())/float64(onTopic), refused, len(asked)-onTopic)
}

// counting serves files as a plain web server does. Go's own would redirect every index.html.
func counting(files fs.FS, fetches *atomic.Int64, counts bool) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if counts {
			fetches.Add(1)
		}
		if strings.HasSuffix(r.URL.Path, "/index.html") {
			r.URL.Path = strings.TrimSuffix(r.URL.Path, "index.html")
		}
		http.FileServerFS(files).ServeHTTP(w, r)
	})
}

// letters drops all that markup could change.
func letters(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, text)
}
