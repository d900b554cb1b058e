package semantic

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/search/encoder"
	"github.com/mcpack-dev/mcpack/internal/search/hub"
)

// DefaultModel is the model that [Local] runs unless it is told another:
// sentence-transformers/all-MiniLM-L6-v2, which reads English.
const DefaultModel = hub.DefaultRepo

// ErrNoModel means that a model has not been downloaded.
var ErrNoModel = errors.New("it is not installed; run `mcpack model pull`")

// A source is where a model comes from: a folder, or else a repository of the hub.
type source struct {
	folder string
	hub.Model
}

// sourceOf reads a model's name. A name that could be a repository's is one, whatever the
// working directory holds.
func sourceOf(name string) source {
	name = cmp.Or(name, DefaultModel)
	for _, repo := range []string{name, "sentence-transformers/" + name} {
		if hub.ValidRepo(repo) {
			return source{Model: hub.SentenceTransformer(repo)}
		}
	}
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			name = filepath.Join(home, rest)
		}
	}
	return source{name, hub.SentenceTransformer("")}
}

func (s source) String() string { return cmp.Or(s.folder, s.Repo) }

// find returns the model's folder without using the network.
func (s source) find() (string, error) {
	if s.folder != "" {
		if !hub.Complete(s.folder, s.Model) {
			return "", fmt.Errorf("it is not a folder with config.json, tokenizer.json and %s", encoder.WeightsFile)
		}
		return s.folder, nil
	}
	client, err := hub.FromEnv()
	if err != nil {
		return "", err
	}
	if dir, ok := client.Find(s.Model); ok {
		return dir, nil
	}
	return "", ErrNoModel
}

func (s source) pull(ctx context.Context, progress func(done, total int64)) (string, error) {
	if s.folder != "" {
		return s.find()
	}
	client, err := hub.FromEnv()
	if err != nil {
		return "", err
	}
	return client.Pull(ctx, s.Model, hub.PullOptions{Progress: progress, Check: encoder.Check})
}

// open loads the model in dir, and checks its weights if their checksum is known.
func (s source) open(dir string) (*encoder.Model, error) {
	m, err := encoder.Load(dir)
	if err == nil {
		want := hub.ExpectedSHA256(s.Model, dir, encoder.WeightsFile)
		if want == "" || want == m.WeightsSHA256() {
			return m, nil
		}
		err = errors.Join(errors.New(encoder.WeightsFile+" does not match its checksum"), m.Close())
	}
	if s.folder == "" && !errors.Is(err, errors.ErrUnsupported) {
		err = fmt.Errorf("%w; run `mcpack model pull` to repair it", err)
	}
	return nil, err
}

// explain names the model in an error, and the way out if it is of the wrong kind.
func (s source) explain(err error) error {
	if errors.Is(err, errors.ErrUnsupported) {
		return fmt.Errorf("model %s: %w; choose a BERT model, or serve this one from an embeddings endpoint", s, err)
	}
	return fmt.Errorf("model %s: %w", s, err)
}
