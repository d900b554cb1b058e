package encoder

import (
	"fmt"

	"github.com/mcpack-dev/mcpack/internal/search/encoder/safetensors"
)

// affine is the parameters of a linear layer or of a layer norm.
type affine struct{ weight, bias []float32 }

type layer struct {
	query, key, value, mix, mixNorm affine // attention
	up, down, downNorm              affine // feed-forward
}

type weights struct {
	words               *safetensors.Table
	positions, segments []float32
	inputNorm           affine
	layers              []layer
}

// tensorReader keeps the first error, so that a list of tensors reads as a list.
type tensorReader struct {
	file   *safetensors.File
	prefix string
	err    error
}

func (r *tensorReader) floats(name string, shape ...int) []float32 {
	if r.err != nil {
		return nil
	}
	var values []float32
	values, r.err = r.file.Floats(r.prefix+name, shape...)
	return values
}

func (r *tensorReader) affine(name string, shape ...int) affine {
	return affine{r.floats(name+".weight", shape...), r.floats(name+".bias", shape[0])}
}

func readWeights(file *safetensors.File, c *config) (weights, error) {
	const words = "embeddings.word_embeddings.weight"
	r := tensorReader{file: file}
	if file.Has("bert." + words) { // saved together with a task's head
		r.prefix = "bert."
	}
	var table *safetensors.Table
	table, r.err = file.Table(r.prefix+words, c.Vocab, c.Width)
	w := weights{
		words:     table,
		positions: r.floats("embeddings.position_embeddings.weight", c.MaxLength, c.Width),
		segments:  r.floats("embeddings.token_type_embeddings.weight", c.Segments, c.Width),
		inputNorm: r.affine("embeddings.LayerNorm", c.Width),
	}
	for i := 0; i < c.Layers && r.err == nil; i++ {
		at := fmt.Sprintf("encoder.layer.%d.", i)
		w.layers = append(w.layers, layer{
			query:    r.affine(at+"attention.self.query", c.Width, c.Width),
			key:      r.affine(at+"attention.self.key", c.Width, c.Width),
			value:    r.affine(at+"attention.self.value", c.Width, c.Width),
			mix:      r.affine(at+"attention.output.dense", c.Width, c.Width),
			mixNorm:  r.affine(at+"attention.output.LayerNorm", c.Width),
			up:       r.affine(at+"intermediate.dense", c.Inner, c.Width),
			down:     r.affine(at+"output.dense", c.Width, c.Inner),
			downNorm: r.affine(at+"output.LayerNorm", c.Width),
		})
	}
	return w, r.err
}
