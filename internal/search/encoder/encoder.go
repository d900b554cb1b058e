// Package encoder owns running a BERT sentence-transformer from its own Hugging Face files,
// without cgo.
package encoder

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/base/idle"
	"github.com/mcpack-dev/mcpack/internal/search/encoder/safetensors"
	"github.com/mcpack-dev/mcpack/internal/search/encoder/unigram"
	"github.com/mcpack-dev/mcpack/internal/search/encoder/wordpiece"
)

// WeightsFile is the name of a model's weights within its folder.
const WeightsFile = "model.safetensors"

// batchTokens is the size of a full batch. A larger one reads and rounds the weights less
// often; a smaller one needs less working memory and notices cancellation sooner.
const batchTokens = 256

var errUnreadable = errors.New(WeightsFile + " changed or became unreadable while in use")

// A tokenizer turns text into the ids that a model reads.
type tokenizer interface {
	Encode(text string, limit int) []int32
	Has(word string) bool
	Fits(rows int) bool
}

func parseTokenizer(data []byte) (tokenizer, error) {
	if unigram.Describes(data) {
		return unigram.Parse(data)
	}
	return wordpiece.Parse(data)
}

// A Model turns texts into unit vectors. It is safe for concurrent use, but for Close.
type Model struct {
	*config
	weights
	file      *safetensors.File
	tokenizer tokenizer
	spare     spares
	resting   idle.Timer

	digest, weightsDigest string
}

// Load opens the model in dir. The weights stay on disk, mapped into memory. The error wraps
// [errors.ErrUnsupported] for a sound model of a kind that this package cannot run.
func Load(dir string) (*Model, error) {
	m, err := describe(dir)
	if err != nil {
		return nil, err
	}
	path := filepath.Join(dir, WeightsFile)
	if m.weightsDigest, err = hashFile(path); err != nil {
		return nil, err
	}
	if m.file, err = safetensors.Open(path); err != nil {
		return nil, err
	}
	if m.weights, err = readWeights(m.file, m.config); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", WeightsFile, err), m.Close())
	}
	return m, nil
}

// Check reports whether the model in dir could be run, from all its files but the weights.
func Check(dir string) error {
	_, err := describe(dir)
	return err
}

// describe returns a model without its weights.
func describe(dir string) (*Model, error) {
	f := folder{dir, sha256.New()}
	c, err := readConfig(f)
	if err != nil {
		return nil, err
	}
	data, err := f.read("tokenizer.json")
	if err != nil {
		return nil, err
	}
	tokenizer, err := parseTokenizer(data)
	if err != nil {
		return nil, fmt.Errorf("tokenizer.json: %w", err)
	}
	if !tokenizer.Fits(c.Vocab) {
		return nil, errors.New("tokenizer.json has more tokens than config.json")
	}
	return &Model{config: c, tokenizer: tokenizer, digest: hex.EncodeToString(f.digest.Sum(nil))}, nil
}

// hashFile streams the file, since hashing the mapping would make all of it resident.
func hashFile(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	h := sha256.New()
	if _, err := io.Copy(h, f); err != nil {
		return "", err
	}
	return hex.EncodeToString(h.Sum(nil)), nil
}

// Digest identifies the contents of all the files that decide the model's output.
func (m *Model) Digest() string { return m.digest + m.weightsDigest }

// WeightsSHA256 is the checksum of [WeightsFile], in hex.
func (m *Model) WeightsSHA256() string { return m.weightsDigest }

// Prompts returns what the model's files say to put before a query and before a document.
func (m *Model) Prompts() (query, document string) {
	return m.prompts["query"], cmp.Or(m.prompts["document"], m.prompts["passage"])
}

// IsWord reports whether the model's vocabulary has word in one piece.
func (m *Model) IsWord(word string) bool { return m.tokenizer.Has(word) }

// Embed returns a unit vector for each text, computed on the calling goroutine. A text that is
// longer than the model's limit is cut to it.
func (m *Model) Embed(ctx context.Context, texts []string) (vectors [][]float32, err error) {
	// Reading a mapped file that has since been truncated must not end the process.
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if r := recover(); r != nil {
			if _, fault := r.(interface{ Addr() uintptr }); !fault {
				panic(r)
			}
			vectors, err = nil, errUnreadable
		}
	}()
	p := m.spare.take(m)
	defer m.spare.put(p)
	defer m.resting.After(m.file.Release)

	vectors = make([][]float32, 0, len(texts))
	for batch := range m.batches(texts) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		done, err := p.run(batch)
		if err != nil {
			return nil, err
		}
		vectors = append(vectors, done...)
	}
	return vectors, nil
}

// batches tokenizes texts, and groups them in order. Only a text on its own exceeds batchTokens.
func (m *Model) batches(texts []string) iter.Seq[[][]int32] {
	return func(yield func([][]int32) bool) {
		var batch [][]int32
		tokens := 0
		for _, text := range texts {
			if m.lower {
				text = strings.ToLower(text)
			}
			ids := m.tokenizer.Encode(text, m.maxTokens)
			if tokens > 0 && tokens+len(ids) > batchTokens {
				if !yield(batch) {
					return
				}
				batch, tokens = batch[:0], 0
			}
			batch, tokens = append(batch, ids), tokens+len(ids)
		}
		if tokens > 0 {
			yield(batch)
		}
	}
}

// Close unmaps the weights. No call of Embed may be running, or follow.
func (m *Model) Close() error {
	m.resting.Stop()
	return m.file.Close()
}
