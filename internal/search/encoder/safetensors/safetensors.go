// Package safetensors owns reading model weights from a memory-mapped .safetensors file.
package safetensors

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"unsafe"

	"github.com/edsrzf/mmap-go"
)

// lengthSize is the size of the number that opens a file and gives the header's length.
const lengthSize = 8

// A File is an open set of named tensors.
type File struct {
	src     *os.File
	mapped  mmap.MMap
	data    []byte
	tensors map[string]tensor
}

type tensor struct {
	Type    string `json:"dtype"`
	Shape   []int  `json:"shape"`
	Offsets [2]int `json:"data_offsets"`
}

// Open maps the file at path and checks its header.
func Open(path string) (*File, error) {
	src, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	if info, err := src.Stat(); err == nil && info.Size() < lengthSize {
		return nil, errors.Join(fmt.Errorf("%s: the file is cut short", path), src.Close())
	}
	mapped, err := mmap.Map(src, mmap.RDONLY, 0)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("map %s: %w", path, err), src.Close())
	}
	f := &File{src: src, mapped: mapped}
	if err := f.readHeader(); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), f.Close())
	}
	return f, nil
}

func (f *File) readHeader() error {
	length, rest := binary.LittleEndian.Uint64(f.mapped), f.mapped[lengthSize:]
	if length > uint64(len(rest)) {
		return errors.New("not a safetensors file")
	}
	if err := json.Unmarshal(rest[:length], &f.tensors); err != nil {
		return fmt.Errorf("not a safetensors file: %w", err)
	}
	f.data = rest[length:]
	for _, t := range f.tensors {
		if t.Offsets[0] < 0 || t.Offsets[0] > t.Offsets[1] || t.Offsets[1] > len(f.data) {
			return errors.New("the file is cut short")
		}
	}
	return nil
}

// Has reports whether the file holds a tensor of that name.
func (f *File) Has(name string) bool {
	_, ok := f.tensors[name]
	return ok
}

// find returns a tensor that has the given shape, and a type that can be decoded.
func (f *File) find(name string, shape ...int) (tensor, error) {
	t, ok := f.tensors[name]
	if !ok {
		return t, fmt.Errorf("tensor %s is missing", name)
	}
	if !slices.Equal(t.Shape, shape) {
		return t, fmt.Errorf("tensor %s has shape %v, want %v", name, t.Shape, shape)
	}
	width, decode := decoder(t.Type)
	if decode == nil {
		return t, fmt.Errorf("tensor %s has type %s, want F32, F16 or BF16", name, t.Type)
	}
	size := float64(width) // exact wherever it could equal a length, and cannot wrap round
	for _, n := range shape {
		size *= float64(n)
	}
	if length := t.Offsets[1] - t.Offsets[0]; length == 0 || size != float64(length) {
		return t, fmt.Errorf("tensor %s has %d bytes, which does not fit shape %v", name, length, shape)
	}
	return t, nil
}

// Floats returns the values of a tensor, which must have the given shape. They are read-only,
// and valid until Close. Aligned 32-bit values are not copied.
func (f *File) Floats(name string, shape ...int) ([]float32, error) {
	t, err := f.find(name, shape...)
	if err != nil {
		return nil, err
	}
	width, decode := decoder(t.Type)
	raw := f.data[t.Offsets[0]:t.Offsets[1]]
	start := unsafe.Pointer(&raw[0]) // find checked the length
	if isNative(t.Type) && uintptr(start)%4 == 0 {
		return unsafe.Slice((*float32)(start), len(raw)/width), nil
	}
	values := make([]float32, len(raw)/width)
	for i := range values {
		values[i] = decode(raw[i*width:])
	}
	return values, nil
}

// A Table is a matrix of which few rows are needed. They are read from the file, since a fault
// in the mapping also brings in a row's neighbours, and soon the whole table is resident.
type Table struct {
	src   *os.File
	start int64
	dtype string
}

// Table returns a tensor of the given shape, which is valid until Close.
func (f *File) Table(name string, rows, columns int) (*Table, error) {
	t, err := f.find(name, rows, columns)
	if err != nil {
		return nil, err
	}
	return &Table{f.src, int64(len(f.mapped) - len(f.data) + t.Offsets[0]), t.Type}, nil
}

// Row reads a row into dst, which must have the table's number of columns.
func (t *Table) Row(dst []float32, row int) error {
	width, decode := decoder(t.dtype)
	raw := unsafe.Slice((*byte)(unsafe.Pointer(&dst[0])), width*len(dst))
	if _, err := t.src.ReadAt(raw, t.start+int64(row)*int64(len(raw))); err != nil {
		return err
	}
	if isNative(t.dtype) {
		return nil
	}
	for i := range slices.Backward(dst) { // in place, and a value may grow
		dst[i] = decode(raw[i*width:])
	}
	return nil
}

// Close unmaps and closes the file.
func (f *File) Close() error { return errors.Join(f.mapped.Unmap(), f.src.Close()) }

// isNative reports whether values of a type are this processor's float32 as they stand.
func isNative(dtype string) bool {
	return dtype == "F32" && binary.NativeEndian.Uint16([]byte{1, 0}) == 1
}

func decoder(dtype string) (width int, decode func([]byte) float32) {
	switch dtype {
	case "F32":
		return 4, func(b []byte) float32 { return math.Float32frombits(binary.LittleEndian.Uint32(b)) }
	case "BF16":
		return 2, func(b []byte) float32 { return math.Float32frombits(uint32(binary.LittleEndian.Uint16(b)) << 16) }
	case "F16":
		return 2, func(b []byte) float32 { return half(binary.LittleEndian.Uint16(b)) }
	}
	return 0, nil
}

func half(h uint16) float32 {
	sign, rest := uint32(h&0x8000)<<16, uint32(h&0x7fff)<<13
	if h&0x7c00 == 0x7c00 { // infinity or NaN
		return math.Float32frombits(sign | 0x7f800000 | rest)
	}
	return math.Float32frombits(sign|rest) * 0x1p112 // moves the exponent's bias from 15 to 127
}
