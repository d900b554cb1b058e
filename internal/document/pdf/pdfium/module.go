package pdfium

import (
	"context"
	"encoding/binary"
	"errors"
	"math"
	"reflect"
	"unicode/utf16"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/webassembly/imports"
	"github.com/tetratelabs/wazero/api"

	"github.com/mcpack-dev/mcpack/internal/document/pdf/layout"
)

// outBytes is the room for what a call writes back, and so the longest text or address that is read.
const outBytes = 128 << 10

// module calls PDFium's C functions. go-pdfium's own wrappers allocate and free
// each result inside the sandbox, which makes up to nine calls of one, and a page takes thousands.
type module struct {
	ctx       context.Context
	lookUp    func(name string) api.Function
	functions map[string]api.Function
	memory    api.Memory
	stack     [8]uint64
	out       uint32 // the address of outBytes of scratch memory
	// err is the first failure. Calls after it do nothing and return zero.
	err error
}

func newModule(ctx context.Context, instance pdfium.Pdfium) (*module, error) {
	// The field is exported, but its type is internal and cannot be named.
	wasm := imports.NewModule(nil)
	reflect.ValueOf(&wasm).Elem().Set(reflect.ValueOf(instance.GetImplementation()).Elem().FieldByName("Module"))
	m := &module{
		ctx:       ctx,
		lookUp:    func(name string) api.Function { return wasm.ExportedFunction(name).(api.Function) },
		functions: map[string]api.Function{},
		memory:    wasm.Memory().(api.Memory),
	}
	m.out = m.allocate(outBytes)
	return m, m.err
}

func (m *module) call(name string, args ...uint32) uint32 { return uint32(m.call64(name, args...)) }

// count calls a function that returns a negative number when it fails.
func (m *module) count(name string, args ...uint32) uint32 {
	return uint32(max(0, int32(m.call(name, args...))))
}

func (m *module) call64(name string, args ...uint32) uint64 {
	if m.err != nil {
		return 0
	}
	f := m.functions[name]
	if f == nil {
		f = m.lookUp(name)
		m.functions[name] = f
	}
	for i, arg := range args {
		m.stack[i] = uint64(arg)
	}
	m.err = f.CallWithStack(m.ctx, m.stack[:])
	if m.err != nil {
		return 0
	}
	return m.stack[0]
}

func (m *module) allocate(size int) uint32 {
	address := m.call("malloc", uint32(size))
	if address == 0 && m.err == nil {
		m.err = errors.New("out of memory")
	}
	return address
}

// key returns the address of a short C string, which holds until the next key.
func (m *module) key(name string) uint32 {
	const room = 32
	address := m.out + outBytes - room
	m.memory.WriteString(address, name+"\x00")
	return address
}

// bytes calls a function whose last arguments are a buffer and its size, and which returns the length.
func (m *module) bytes(name string, args ...uint32) []byte {
	const room = outBytes - 64
	length := m.call(name, append(args, m.out, room)...)
	if length > room {
		return nil
	}
	data, _ := m.memory.Read(m.out, length)
	return data
}

// text is bytes for a function that writes UTF-16.
func (m *module) text(name string, args ...uint32) string {
	data := m.bytes(name, args...)
	var units []uint16
	for ; len(data) > 2; data = data[2:] { // the last unit is the terminator
		units = append(units, binary.LittleEndian.Uint16(data))
	}
	return string(utf16.Decode(units))
}

// word returns the i-th 32 bits that the last call wrote.
func (m *module) word(i uint32) uint32 {
	v, _ := m.memory.ReadUint32Le(m.out + 4*i)
	return v
}

func (m *module) float(i uint32) float64 { return finite(float64(math.Float32frombits(m.word(i)))) }

func (m *module) double(i uint32) float64 {
	v, _ := m.memory.ReadFloat64Le(m.out + 8*i)
	return finite(v)
}

// finite keeps a damaged file's coordinates from upsetting sorts and sums.
func finite(v float64) float64 {
	const far = 1e6
	if math.IsNaN(v) {
		return 0
	}
	return max(-far, min(v, far))
}

// box returns the two corners that the last call wrote, with y turned to grow downwards.
func (m *module) box() layout.Box {
	return pointBox(m.float(0), m.float(1)).Union(pointBox(m.float(2), m.float(3)))
}

func pointBox(x, y float64) layout.Box { return layout.Box{Left: x, Top: -y, Right: x, Bottom: -y} }
