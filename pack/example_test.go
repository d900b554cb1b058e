package pack_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/mcpack-dev/mcpack/pack"
)

func ExampleSource() {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `<title>Limits</title><script>track()</script>
			<main><h1>Limits</h1><p>Each key may send 60 requests a minute.</p></main>`)
	}))
	defer site.Close()

	// AllowPrivate is needed only because this site is on the local machine.
	doc, err := pack.Source(context.Background(), site.URL, &pack.Options{AllowPrivate: true})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(doc.Text)
	// Output:
	// # Limits
	//
	// Each key may send 60 requests a minute.
}

const manual = `## Install

Download the archive for your system, and unpack it into any folder on your path.

## Limits

Each key may send 60 requests a minute.
`

func ExampleContent() {
	doc, err := pack.Content(context.Background(), manual, &pack.Options{Query: "request limit"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(doc.Text)
	// Output:
	// ## Limits
	//
	// Each key may send 60 requests a minute.
	//
	// ## Install
	//
	// Download the archive for your system, and unpack it into any folder on your path.
}

func ExampleDocument_Page() {
	doc, err := pack.Content(context.Background(), manual, nil)
	if err != nil {
		log.Fatal(err)
	}
	for offset := 0; ; {
		page, err := doc.Page(offset, 25)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%d: %.10s\n", offset, page.Text)
		if offset = page.NextOffset; offset == 0 {
			break
		}
	}
	// Output:
	// 0: ## Install
	// 95: ## Limits
}

func ExampleError() {
	_, err := pack.Source(context.Background(), "no-such-page.html", nil)
	if failed, ok := errors.AsType[*pack.Error](err); ok {
		fmt.Println(failed.Code, failed.Retriable)
	}
	// Output: usage_error false
}

func ExampleSearchDocs() {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, map[string]string{"/": "See the [limits](/usage.md).", "/usage.md": manual}[r.URL.Path])
	}))
	defer site.Close()

	answer, err := pack.SearchDocs(context.Background(), site.URL, "how many requests may a key send?", &pack.SearchOptions{AllowPrivate: true})
	if err != nil {
		log.Fatal(err)
	}
	best := answer.Passages[0]
	fmt.Println(best.Address[len(site.URL):], best.Text)
	// Output: /usage.md#limits Each key may send 60 requests a minute.
}
