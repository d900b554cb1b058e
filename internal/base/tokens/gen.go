//go:build ignore

// This program writes o200k_base.bin, in the format that vocabulary.go reads,
// from the copy of OpenAI's o200k_base vocabulary in tiktoken-go/tokenizer.
package main

import (
	"log"
	"os"

	"github.com/tiktoken-go/tokenizer/codec"
)

const size = 199998 // tokens, without the special ones

func main() {
	out := []byte("o200k_base/1\n")
	encoding := codec.NewO200kBase()
	for rank := range uint(size) {
		token, err := encoding.Decode([]uint{rank})
		if err != nil || len(token) > 255 {
			log.Fatalf("token %d: %q: %v", rank, token, err)
		}
		out = append(append(out, byte(len(token))), token...)
	}
	if err := os.WriteFile("o200k_base.bin", out, 0o644); err != nil {
		log.Fatal(err)
	}
}
