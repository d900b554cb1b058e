package semantic

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/mcpack-dev/mcpack/internal/encoder"
	"github.com/mcpack-dev/mcpack/internal/hub"
)

// DefaultModel is the model that [Local] runs unless it is told another. It is 91 MB, for English.
const DefaultModel = "sentence-transformers/all-MiniLM-L6-v2"

// ErrNoModel means that a model has not been downloaded.
var ErrNoModel = errors.New("it is not installed; run `mcpack model pull`")

// hubModel lists the files that the encoder reads, with the weights last.
func hubModel(repo string) hub.Model {
	if repo == DefaultModel {
		return hub.Model{Repo: repo, Commit: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41", Files: []hub.File{
			{Name: "config.json", Size: 612, Sum: "72b987fd805cfa2b58c4c8c952b274a11bfd5a00"},
			{Name: "tokenizer.json", Size: 466247, Sum: "cb202bfe2e3c98645018a6d12f182a434c9d3e02"},
			{Name: "modules.json", Size: 349, Sum: "952a9b81c0bfd99800fabf352f69c7ccd46c5e43"},
			{Name: "1_Pooling/config.json", Size: 190, Sum: "d1514c3162bbe87b343f565fadc62e6c06f04f03"},
			{Name: "sentence_bert_config.json", Size: 53, Sum: "59d594003bf59880a884c574bf88ef7555bb0202"},
			{Name: "config_sentence_transformers.json", Size: 116, Sum: "fd1b291129c607e5d49799f87cb219b27f98acdf", Optional: true},
			{Name: encoder.WeightsFile, Size: 90868376, Sum: "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db"},
		}}
	}
	return hub.Model{Repo: repo, Files: []hub.File{
		{Name: "config.json"},
		{Name: "tokenizer.json"},
		{Name: "modules.json", Optional: true},
		{Name: "1_Pooling/config.json", Optional: true},
		{Name: "sentence_bert_config.json", Optional: true},
		{Name: "config_sentence_transformers.json", Optional: true},
		{Name: encoder.WeightsFile},
	}}
}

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
			return source{Model: hubModel(repo)}
		}
	}
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			name = filepath.Join(home, rest)
		}
	}
	return source{name, hubModel("")}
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
