package fetch

import (
	"bufio"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"
)

const (
	// maxCodings allows for a proxy that compresses again, and bounds the decoders' memory.
	maxCodings = 3

	// maxZstdWindow is above the 8 MB that HTTP permits, as some servers are.
	maxZstdWindow = 32 << 20
)

// readBody reads a response, undoing its content codings.
func readBody(resp *http.Response) (string, error) {
	codings := strings.FieldsFunc(strings.ToLower(strings.Join(resp.Header.Values("Content-Encoding"), ",")),
		func(r rune) bool { return r == ',' || r == ' ' })
	if len(codings) > maxCodings {
		return "", failf(BadInput, "the response is compressed %d times over; download it and pack the file", len(codings))
	}
	body := resp.Body
	for _, coding := range slices.Backward(codings) {
		decoder, err := decompress(coding, bufio.NewReader(http.MaxBytesReader(nil, body, MaxResponse)))
		if err != nil {
			return "", err
		}
		defer decoder.Close()
		body = decoder
	}
	return readAll(body, resp.ContentLength, MaxResponse)
}

func decompress(coding string, r *bufio.Reader) (io.ReadCloser, error) {
	head, err := r.Peek(2)
	if errors.Is(err, io.EOF) {
		return io.NopCloser(r), nil
	} else if err != nil {
		return nil, err
	}
	switch coding {
	case "gzip", "x-gzip":
		if string(head) == "\x1f\x8b" { // otherwise something on the way has undone it already
			return gzip.NewReader(r)
		}
	case "deflate":
		if head[0]&0x0f == 8 && (int(head[0])<<8|int(head[1]))%31 == 0 {
			return zlib.NewReader(r)
		}
		return flate.NewReader(r), nil
	case "br":
		return io.NopCloser(brotli.NewReader(r)), nil
	case "zstd":
		decoder, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
		if err != nil {
			return nil, err
		}
		return decoder.IOReadCloser(), nil
	}
	// Servers also write "none" and "utf-8" here. A real coding that we lack is caught as binary.
	return io.NopCloser(r), nil
}
