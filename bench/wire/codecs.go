//go:build unix

package main

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"io"
	"slices"

	"github.com/klauspost/compress/zstd"

	"github.com/mcpack-dev/mcpack/internal/relay/compress"
)

// A codec encodes each message by itself, as HTTP needs, and reuses its coders.
type codec struct {
	name   string
	encode func(m message) []byte
	decode func(out *bytes.Buffer, m message) error
}

func newCodecs() []codec {
	return []codec{
		{"JSON", func(m message) []byte { return m.body }, func(out *bytes.Buffer, m message) error {
			_, err := out.Write(m.body)
			return err
		}},
		gzipCodec("JSON + gzip", gzip.DefaultCompression),
		gzipCodec("JSON + gzip, fastest", gzip.BestSpeed),
		zstdCodec("JSON + zstd"),
		wireCodec("JSON + zstd + dictionary", compress.JSON),
		wireCodec("MessagePack + zstd + dictionary", compress.MessagePack),
	}
}

func wireCodec(name string, coding compress.Coding) codec {
	return codec{name + " (" + string(coding) + ")", func(m message) []byte { return coding.Encode(m.header, m.body) }, func(out *bytes.Buffer, m message) error {
		_, err := out.ReadFrom(coding.Decode(m.header, io.NopCloser(bytes.NewReader(m.body)), 1<<30))
		return err
	}}
}

func gzipCodec(name string, level int) codec {
	writer, err := gzip.NewWriterLevel(nil, level)
	check(err)
	var reader gzip.Reader
	return codec{name, func(m message) []byte {
		var out bytes.Buffer
		writer.Reset(&out)
		_, err := writer.Write(m.body)
		check(errors.Join(err, writer.Close()))
		return out.Bytes()
	}, func(out *bytes.Buffer, m message) error {
		if err := reader.Reset(bytes.NewReader(m.body)); err != nil {
			return err
		}
		_, err := out.ReadFrom(&reader)
		return err
	}}
}

func zstdCodec(name string) codec {
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderCRC(false), zstd.WithEncoderConcurrency(1))
	check(err)
	decoder, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1))
	check(err)
	return codec{name, func(m message) []byte { return encoder.EncodeAll(m.body, nil) }, func(out *bytes.Buffer, m message) error {
		text, err := decoder.DecodeAll(m.body, out.AvailableBuffer())
		out.Write(text)
		return err
	}}
}

// sameValues compares two bodies token by token, since MessagePack does not keep
// white space or the spelling of escapes.
func sameValues(a, b []byte) bool { return slices.Equal(tokensOf(a), tokensOf(b)) }

func tokensOf(body []byte) (tokens []json.Token) {
	for line := range bytes.Lines(body) {
		data := bytes.TrimPrefix(line, []byte("data: "))
		if !json.Valid(data) {
			tokens = append(tokens, string(line))
			continue
		}
		decoder := json.NewDecoder(bytes.NewReader(data))
		decoder.UseNumber()
		for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
			tokens = append(tokens, token)
		}
	}
	return tokens
}
