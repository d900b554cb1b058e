package safetensors

import (
	"encoding/binary"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func open(t *testing.T, header, data string) (*File, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "model.safetensors")
	if err := os.WriteFile(path, append(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), header+data...), 0o600); err != nil {
		t.Fatal(err)
	}
	f, err := Open(path)
	if err == nil {
		t.Cleanup(func() { f.Close() })
	}
	return f, err
}

func TestFloats(t *testing.T) {
	const header = `{"__metadata__": {"format": "pt"},
		"f32": {"dtype": "F32", "shape": [1, 2], "data_offsets": [0, 8]},
		"f16": {"dtype": "F16", "shape": [3], "data_offsets": [8, 14]},
		"bf16": {"dtype": "BF16", "shape": [1], "data_offsets": [14, 16]},
		"ints": {"dtype": "I64", "shape": [1], "data_offsets": [0, 8]},
		"short": {"dtype": "F32", "shape": [3], "data_offsets": [0, 8]}}`
	const data = "\x00\x00\x80\x3f\x00\x00\x20\xc0" + "\x00\xbe\x01\x00\x00\x7c" + "\x40\x40"
	for padding := range 4 { // so that the data is both aligned and not
		f, err := open(t, header+strings.Repeat(" ", padding), data)
		if err != nil {
			t.Fatal(err)
		}
		for _, c := range []struct {
			name  string
			shape []int
			want  []float32 // nil for an error
		}{
			{"f32", []int{1, 2}, []float32{1, -2.5}},
			{"f16", []int{3}, []float32{-1.5, 0x1p-24, float32(math.Inf(1))}},
			{"bf16", []int{1}, []float32{3}},
			{"f32", []int{2, 1}, nil},
			{"ints", []int{1}, nil},
			{"short", []int{3}, nil},
			{"absent", []int{1}, nil},
		} {
			if got, err := f.Floats(c.name, c.shape...); !slices.Equal(got, c.want) || (err != nil) != (c.want == nil) {
				t.Errorf("%s%v = %v, %v; want %v", c.name, c.shape, got, err, c.want)
			}
		}
	}
}

func TestTable(t *testing.T) {
	f, err := open(t, `{"f16": {"dtype": "F16", "shape": [2, 2], "data_offsets": [4, 12]},
		"f32": {"dtype": "F32", "shape": [2, 1], "data_offsets": [0, 8]}}`, "xxxx\x00\x00\x20\xc0\x00\xbe\x00\x3c")
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string][]float32{"f16": {-1.5, 1}, "f32": {-2.5}} {
		table, err := f.Table(name, 2, len(want))
		if err != nil {
			t.Fatal(err)
		}
		got := make([]float32, len(want))
		if err := table.Row(got, 1); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: %v, %v; want %v", name, got, err, want)
		}
	}
}

func TestOpenRefusesOffsetsOutsideTheFile(t *testing.T) {
	for _, offsets := range []string{"[0, 8]", "[-4, 0]", "[4, 0]"} {
		if _, err := open(t, `{"t": {"dtype": "F32", "shape": [1], "data_offsets": `+offsets+`}}`, "1234"); err == nil {
			t.Errorf("%s was accepted", offsets)
		}
	}
}
