package encoder

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// config is what a model's JSON files say about running it.
type config struct {
	Type       string  `json:"model_type"`
	Activation string  `json:"hidden_act"`
	Positions  string  `json:"position_embedding_type"`
	Width      int     `json:"hidden_size"`
	Inner      int     `json:"intermediate_size"`
	Heads      int     `json:"num_attention_heads"`
	Layers     int     `json:"num_hidden_layers"`
	Vocab      int     `json:"vocab_size"`
	Segments   int     `json:"type_vocab_size"`
	MaxLength  int     `json:"max_position_embeddings"`
	Epsilon    float64 `json:"layer_norm_eps"`

	maxTokens int
	lower     bool // lowercase before tokenizing
	poolFirst bool // the vector of [CLS] stands for the text, not the mean of all
	prompts   map[string]string
}

// folder reads a model's small files, and adds each to a digest.
type folder struct {
	dir    string
	digest hash.Hash
}

func (f folder) read(name string) ([]byte, error) {
	data, err := os.ReadFile(filepath.Join(f.dir, filepath.FromSlash(name)))
	if err == nil {
		fmt.Fprintf(f.digest, "%s %d\n", name, len(data))
		f.digest.Write(data)
	}
	return data, err
}

func (f folder) decode(name string, into any) error {
	data, err := f.read(name)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, into); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

func (f folder) decodeIfPresent(name string, into any) error {
	if err := f.decode(name, into); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func unsupported(what, value string) error {
	return fmt.Errorf("%w: %s %q", errors.ErrUnsupported, what, value)
}

func readConfig(f folder) (*config, error) {
	c := &config{Activation: "gelu", Positions: "absolute", Segments: 2, Epsilon: 1e-12}
	if err := f.decode("config.json", c); err != nil {
		return nil, err
	}
	switch {
	case c.Type != "bert":
		return nil, unsupported("model type", c.Type)
	case c.Activation != "gelu":
		return nil, unsupported("activation", c.Activation)
	case c.Positions != "absolute":
		return nil, unsupported("position embedding", c.Positions)
	case min(c.Width, c.Inner, c.Heads, c.Layers, c.Vocab, c.Segments, c.MaxLength-1) < 1 || c.Width%c.Heads != 0:
		return nil, errors.New("config.json: the model's sizes are missing or do not fit together")
	}
	var input struct {
		MaxTokens int  `json:"max_seq_length"`
		Lower     bool `json:"do_lower_case"`
	}
	var usage struct {
		Prompts map[string]string `json:"prompts"`
	}
	if err := errors.Join(
		f.decodeIfPresent("sentence_bert_config.json", &input),
		f.decodeIfPresent("config_sentence_transformers.json", &usage),
		c.readPooling(f),
	); err != nil {
		return nil, err
	}
	c.maxTokens = max(2, min(cmp.Or(input.MaxTokens, c.MaxLength), c.MaxLength))
	c.lower, c.prompts = input.Lower, usage.Prompts
	return c, nil
}

// readPooling follows modules.json. Without one, sentence-transformers takes the mean.
func (c *config) readPooling(f folder) error {
	var modules []struct {
		Path string `json:"path"`
		Type string `json:"type"`
	}
	if err := f.decodeIfPresent("modules.json", &modules); err != nil {
		return err
	}
	for _, m := range modules {
		switch kind := m.Type[strings.LastIndexByte(m.Type, '.')+1:]; {
		case kind == "Transformer" || kind == "Normalize":
		case kind == "Pooling" && filepath.IsLocal(m.Path):
			var settings map[string]any
			if err := f.decode(m.Path+"/config.json", &settings); err != nil {
				return err
			}
			switch mode := poolingMode(settings); mode {
			case "cls", "cls_token":
				c.poolFirst = true
			case "mean", "mean_tokens", "mean_sqrt_len_tokens": // alike once normalised
			default:
				return unsupported("pooling", mode)
			}
		default:
			return unsupported("module", m.Type)
		}
	}
	return nil
}

// poolingMode reads both spellings: one "pooling_mode", or a flag for each mode.
func poolingMode(settings map[string]any) string {
	if mode, ok := settings["pooling_mode"].(string); ok {
		return mode
	}
	var modes []string
	for key, value := range settings {
		if mode, ok := strings.CutPrefix(key, "pooling_mode_"); ok && value == true {
			modes = append(modes, mode)
		}
	}
	return strings.Join(modes, "+")
}
