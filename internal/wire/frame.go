package wire

import (
	"bytes"
	_ "embed"
	"encoding/binary"
	"fmt"
	"io"
	"sync"

	"github.com/klauspost/compress/zstd"
	"github.com/tinylib/msgp/msgp"
)

const (
	// maxFrameText is the most text in one frame, which bounds the memory of both
	// ends. A longer message travels as plain bytes over several frames, since
	// MessagePack saves nothing at that size.
	maxFrameText = 1 << 20
	// maxPayload bounds a frame before and after decompression. MessagePack can be
	// longer than its JSON, but never by this much.
	maxPayload = 3 * maxFrameText
	// maxCoders bounds the compressors, each of which keeps a few megabytes.
	maxCoders = 4
)

var errFrameSize = fmt.Errorf("a frame holds more than %d bytes", maxFrameText)

// samples are typical messages, written for this purpose. As MessagePack they
// are the dictionary, so they can never change under one Coding.
//
//go:embed dictionary.jsonl
var samples []byte

// dictionary returns the raw zstd dictionary that both ends share.
func dictionary() []byte {
	var raw []byte
	for line := range bytes.Lines(samples) {
		// A checkout may have changed the line endings.
		line = bytes.TrimSpace(line)
		raw = appendEvents(raw, fmt.Appendf(nil, "event: message\ndata: %s\n\n", line), true)
	}
	return raw
}

var compressor = sync.OnceValue(func() *zstd.Encoder {
	// HTTP's transport already checks integrity, so frames carry no checksum.
	return must(zstd.NewWriter(nil, zstd.WithEncoderDictRaw(0, dictionary()), zstd.WithEncoderCRC(false),
		zstd.WithEncoderLevel(zstd.SpeedDefault), zstd.WithWindowSize(maxFrameText), zstd.WithEncoderConcurrency(maxCoders)))
})

var decompressor = sync.OnceValue(func() *zstd.Decoder {
	return must(zstd.NewReader(nil, zstd.WithDecoderDictRaw(0, dictionary()),
		zstd.WithDecoderMaxMemory(maxPayload), zstd.WithDecoderConcurrency(maxCoders)))
})

// must is for constructors whose options are constants.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A frameWriter encodes a body. Each Flush ends a frame. Frames do not depend on
// one another, so an idle stream holds no compressor.
type frameWriter struct {
	dst    io.Writer
	format format
	text   []byte
	// started says that a frame has gone, and midLine that it ended inside a line.
	started, midLine bool
}

func (w *frameWriter) Write(p []byte) (int, error) {
	for rest := p; len(rest) > 0; {
		if len(w.text) == maxFrameText {
			if err := w.Flush(); err != nil {
				return len(p) - len(rest), err
			}
		}
		n := min(len(rest), maxFrameText-len(w.text))
		w.text, rest = append(w.text, rest[:n]...), rest[n:]
	}
	return len(p), nil
}

// Flush writes what is waiting as one frame.
func (w *frameWriter) Flush() error {
	if len(w.text) == 0 {
		return nil
	}
	payload, packed := make([]byte, 0, len(w.text)+msgp.BytesPrefixSize), false
	if w.format == eventFormat {
		payload, packed = appendEvents(payload, w.text, !w.midLine), true
	} else if !w.started {
		// Later parts of a body may look like JSON and yet be inside a string.
		payload, packed = appendValue(payload, w.text)
	}
	if !packed {
		payload = msgp.AppendBytes(payload, w.text)
	}
	w.started, w.midLine = true, w.text[len(w.text)-1] != '\n'

	// The text is spent, so its memory takes the frame, after room for the length.
	const room = binary.MaxVarintLen32
	frame := compressor().EncodeAll(payload, append(w.text[:0], make([]byte, room)...))
	length := binary.AppendUvarint(payload[:0], uint64(len(frame)-room))
	frame, w.text = frame[room-len(length):], nil
	copy(frame, length)
	_, err := w.dst.Write(frame)
	return err
}

// appendEvents appends part of an event stream: the JSON of whole data lines as
// values, and all that lies between them as bytes.
func appendEvents(out, text []byte, atLineStart bool) []byte {
	const field = "data: "
	done, offset := 0, 0
	for line := range bytes.Lines(text) {
		data, isData := bytes.CutPrefix(line, []byte(field))
		data, whole := bytes.CutSuffix(data, []byte("\n"))
		data = bytes.TrimSuffix(data, []byte("\r"))
		// A lone carriage return also ends a line, though JSON takes it for white space.
		if isData && whole && (offset > 0 || atLineStart) && bytes.IndexByte(data, '\r') < 0 && len(data) > 0 {
			if value, ok := appendValue(make([]byte, 0, len(data)), data); ok {
				start := offset + len(field)
				out, done = append(msgp.AppendBytes(out, text[done:start]), value...), start+len(data)
			}
		}
		offset += len(line)
	}
	return msgp.AppendBytes(out, text[done:])
}
