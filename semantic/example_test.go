package semantic_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpack-dev/mcpack"
	"github.com/mcpack-dev/mcpack/semantic"
)

// A server whose search_tools ranks by meaning. The model is downloaded in the background when
// it is first needed, and searches go by keyword until then.
func Example() {
	cache, err := os.UserCacheDir()
	if err != nil {
		log.Fatal(err)
	}
	embedder := semantic.NewLocal(&semantic.LocalOptions{Download: true, CacheDir: filepath.Join(cache, "myserver")})
	defer embedder.Close()

	server := mcp.NewServer(&mcp.Implementation{Name: "myserver"}, nil)
	handle, err := mcpack.Wrap(server, &mcpack.Options{Embedder: embedder})
	if err != nil {
		log.Fatal(err)
	}
	defer handle.Close()
	if err := server.Run(context.Background(), &mcp.StdioTransport{}); err != nil {
		log.Print(err)
	}
}

// A model can be a folder, such as one that is shipped beside the program.
func ExampleNewLocal() {
	embedder := semantic.NewLocal(&semantic.LocalOptions{Model: "../internal/search/encoder/testdata/tiny"})
	defer embedder.Close()

	vectors, err := embedder.EmbedDocuments(context.Background(), []string{"Refund a payment.", "List the open issues."})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(embedder.Present(), len(vectors), "vectors of", len(vectors[0]))
	// Output: true 2 vectors of 20
}

func ExampleNewRemote() {
	// This stands in for Ollama at http://localhost:11434.
	ollama := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"data": [{"index": 0, "embedding": [0.6, 0.8]}]}`)
	}))
	defer ollama.Close()

	embedder, err := semantic.NewRemote(&semantic.RemoteOptions{URL: ollama.URL + "/v1", Model: "nomic-embed-text"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(embedder.EmbedQuery(context.Background(), "give the customer their money back"))
	// Output: [0.6 0.8] <nil>
}
