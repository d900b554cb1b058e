package site

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"hash/crc32"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"

	"github.com/mcpack-dev/mcpack/internal/base/rawjson"
	"github.com/mcpack-dev/mcpack/internal/document/outline"
	"github.com/mcpack-dev/mcpack/internal/search/rank"
)

// indexFormat names the layout of a stored index: a header, four parts that are
// read whole, and the passages, each a checksum and JSON, which are read when needed.
const indexFormat = "index/1"

// The parts that are read whole.
const (
	partPages = iota
	partVocabulary
	partPostings
	partOffsets
	parts
)

type header struct {
	Sizes [parts]uint32
	Sum   uint32
}

var errDamaged = errors.New("the cached index is damaged; delete the cache's folder \"documents\"")

// indexed returns the corpus of the files that are wanted. It reads only those that the stored index lacks, or has with another stamp.
func indexed(root string, wanted []page, opts Options, read func(page) (page, error)) *corpus {
	key := []string{indexFormat, buildVersion(), root, strconv.FormatBool(opts.CheckFile == nil)}
	old := openStored(opts.Shelf.Open(key...), func() { opts.Shelf.Remove(key...) })
	if old == nil {
		old = &stored{corpus: &corpus{close: func() {}}}
	}
	readAll(wanted, adopt(wanted, old.pages), read)
	if len(old.pages) > 0 && slices.EqualFunc(old.pages, wanted, func(a, b page) bool { return a.Name == b.Name && a.Stamp == b.Stamp && a.Problem == b.Problem }) {
		return old.corpus
	}
	old.load()
	old.close()
	var unloaded []int
	whole := byName(old.pages)
	for i, p := range wanted {
		if len(p.passages) < p.Count {
			wanted[i].passages = whole[p.Name].passages
		}
		if len(wanted[i].passages) < p.Count {
			unloaded = append(unloaded, i)
		}
	}
	readAll(wanted, unloaded, read)
	c, words := newCorpus(wanted)
	if opts.Shelf != nil && c.size() > 0 {
		opts.Shelf.Put(encode(wanted, words), key...)
	}
	return c
}

// adopt takes over the known pages whose files have not changed, and returns the positions of the others.
func adopt(wanted, known []page) (changed []int) {
	was := byName(known)
	for i, p := range wanted {
		if old := was[p.Name]; old.Stamp == p.Stamp {
			wanted[i] = old
		} else {
			changed = append(changed, i)
		}
	}
	return changed
}

func byName(pages []page) map[string]page {
	named := make(map[string]page, len(pages))
	for _, p := range pages {
		named[p.Name] = p
	}
	return named
}

// buildVersion keeps an index from outliving the converters that filled it.
func buildVersion() string {
	const module = "github.com/mcpack-dev/mcpack"
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return ""
	}
	if i := slices.IndexFunc(info.Deps, func(m *debug.Module) bool { return m.Path == module }); i >= 0 {
		return info.Deps[i].Version
	}
	return info.Main.Version
}

func encode(pages []page, words *rank.Index) []byte {
	var part [parts][]byte
	var lines []byte
	for _, p := range pages {
		for _, piece := range p.passages {
			part[partOffsets] = binary.LittleEndian.AppendUint64(part[partOffsets], uint64(len(lines)))
			line, _ := rawjson.Encode(piece) // it holds only strings and numbers
			lines = append(binary.LittleEndian.AppendUint32(lines, crc32.ChecksumIEEE(line)), line...)
		}
	}
	part[partOffsets] = binary.LittleEndian.AppendUint64(part[partOffsets], uint64(len(lines)))
	part[partPages], _ = json.Marshal(pages)
	part[partVocabulary], part[partPostings] = words.Encode()
	var h header
	for i, data := range part {
		h.Sizes[i], h.Sum = uint32(len(data)), crc32.Update(h.Sum, crc32.IEEETable, data)
	}
	head, _ := binary.Append(nil, binary.LittleEndian, h)
	return slices.Concat(head, part[partPages], part[partVocabulary], part[partPostings], part[partOffsets], lines)
}

// stored is a corpus whose passages are on disk.
type stored struct {
	*corpus
	lines   *io.SectionReader
	offsets []byte
}

// openStored returns nil if there is no file, or it is damaged. drop is called if damage shows later.
func openStored(f *os.File, drop func()) *stored {
	if f == nil {
		return nil
	}
	s, err := decode(f)
	if err != nil {
		_ = f.Close() // it was only read
		return nil
	}
	s.close = func() {
		_ = f.Close()
		if s.damaged {
			drop()
		}
	}
	return s
}

func decode(f *os.File) (*stored, error) {
	var h header
	info, err := f.Stat()
	if err := errors.Join(err, binary.Read(f, binary.LittleEndian, &h)); err != nil {
		return nil, err
	}
	var part [parts][]byte
	at, sum := int64(binary.Size(h)), uint32(0)
	for i, size := range h.Sizes {
		at += int64(size)
		if at > info.Size() {
			return nil, errDamaged
		}
		part[i] = make([]byte, size)
		if _, err := io.ReadFull(f, part[i]); err != nil {
			return nil, err
		}
		sum = crc32.Update(sum, crc32.IEEETable, part[i])
	}
	s := &stored{&corpus{}, io.NewSectionReader(f, at, info.Size()-at), part[partOffsets]}
	if sum != h.Sum || json.Unmarshal(part[partPages], &s.pages) != nil {
		return nil, errDamaged
	}
	s.ends = endsOf(s.pages)
	words, err := rank.Decode(part[partVocabulary], part[partPostings])
	if err != nil || len(s.offsets) != 8*(s.size()+1) || s.offset(s.size()) != s.lines.Size() {
		return nil, errDamaged
	}
	s.index, s.passage = s.indexOf(words), s.reader()
	return s, nil
}

func (s *stored) offset(i int) int64 { return int64(binary.LittleEndian.Uint64(s.offsets[8*i:])) }

func (s *stored) read(from io.ReaderAt, i int) (p outline.Passage, ok bool) {
	const sumBytes = 4
	data := make([]byte, max(s.offset(i+1)-s.offset(i), sumBytes))
	_, err := from.ReadAt(data, s.offset(i))
	ok = err == nil && binary.LittleEndian.Uint32(data) == crc32.ChecksumIEEE(data[sumBytes:]) && json.Unmarshal(data[sumBytes:], &p) == nil
	return p, ok
}

func (s *stored) reader() func(i int) outline.Passage {
	read := map[int]outline.Passage{}
	return func(i int) outline.Passage {
		p, ok := read[i]
		if !ok {
			p, ok = s.read(s.lines, i)
			read[i], s.damaged = p, s.damaged || !ok
		}
		return p
	}
}

// load gives the pages their passages, as far as those can be read.
func (s *stored) load() {
	if s.size() == 0 {
		return
	}
	data := make([]byte, s.lines.Size())
	_, _ = s.lines.ReadAt(data, 0) // the checksums tell
	all := bytes.NewReader(data)
	inParallel(len(s.pages), runtime.GOMAXPROCS(0), func(n int) {
		for i := s.ends[n] - s.pages[n].Count; i < s.ends[n]; i++ {
			if p, ok := s.read(all, i); ok {
				s.pages[n].passages = append(s.pages[n].passages, p)
			}
		}
	})
}
