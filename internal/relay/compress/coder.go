package compress

import (
	"bytes"
	_ "embed"
	"sync"

	"github.com/klauspost/compress/zstd"
)

// samples are typical messages, written for this purpose. They are the
// dictionary, so they can never change under one Coding.
//
//go:embed dictionary.jsonl
var samples []byte

// dictionary returns the raw zstd dictionary that both ends share: the samples,
// in the form that the coding gives to messages.
func (c Coding) dictionary() []byte {
	// A checkout may have changed the line endings.
	text := bytes.ReplaceAll(samples, []byte("\r\n"), []byte("\n"))
	event := []byte("event: message\ndata: {\"jsonrpc\":\"2.0\"}\n\n")
	if c == JSON {
		return append(text, event...)
	}
	var raw []byte
	for line := range bytes.Lines(text) {
		raw, _ = appendValue(raw, line)
	}
	return appendEvents(raw, event, true)
}

// A coder is what one frame needs for a moment.
type coder struct {
	coding       Coding
	compressor   *zstd.Encoder
	decompressor *zstd.Decoder
	payload      []byte
}

// A pool keeps the last coder warm in the processor's cache, and lets them all go
// when the traffic stops.
var jsonCoders, messagePackCoders sync.Pool

func (c Coding) pool() *sync.Pool {
	if c == JSON {
		return &jsonCoders
	}
	return &messagePackCoders
}

func (c Coding) borrow() *coder {
	if idle, ok := c.pool().Get().(*coder); ok {
		return idle
	}
	return &coder{coding: c}
}

func (c *coder) release() { c.coding.pool().Put(c) }

func (c *coder) compress(out, payload []byte) []byte {
	if c.compressor == nil {
		// The level below does no better than gzip on large messages, and the one above
		// doubles their CPU. There is no checksum, since the transport has its own.
		c.compressor = must(zstd.NewWriter(nil, zstd.WithEncoderDictRaw(0, c.coding.dictionary()),
			zstd.WithEncoderLevel(zstd.SpeedDefault), zstd.WithEncoderCRC(false),
			zstd.WithWindowSize(maxFrameText), zstd.WithEncoderConcurrency(1)))
	}
	return c.compressor.EncodeAll(payload, out)
}

// decompress returns memory that is the coder's own.
func (c *coder) decompress(frame []byte) (payload []byte, err error) {
	if c.decompressor == nil {
		c.decompressor = must(zstd.NewReader(nil, zstd.WithDecoderDictRaw(0, c.coding.dictionary()),
			zstd.WithDecoderMaxMemory(maxPayload), zstd.WithDecoderConcurrency(1)))
	}
	c.payload, err = c.decompressor.DecodeAll(frame, c.payload[:0])
	return c.payload, err
}

// must is for constructors whose options are constants.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
