package semantic

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/gofrs/flock"
)

// A cache file holds one model's vectors: a header, then records of one size, appended under
// a file lock. Readers take no lock, and trust a record only if its key and checksum are right,
// so a torn write or a damaged disk costs a recomputation and nothing more.
//
//	header: magic, width (uint32), generation (uint64; new each time the file starts over)
//	record: key, width × float32, CRC-32 of both
//
// Numbers are little-endian.
const (
	cacheVersion = "v1" // in the file's name too, so that two versions of mcpack do not fight over it
	cacheMagic   = "mcpack vectors " + cacheVersion + "\n"
	headerSize   = len(cacheMagic) + 4 + 8
	keySize      = 16
	maxWidth     = 1 << 16

	// maxCacheBytes is when a file starts over, which is how vectors of tools that are gone
	// leave it. It holds about 170,000 vectors of the default model.
	maxCacheBytes = 256 << 20

	// Clients start their servers together, so a process waits for one that is embedding the
	// same texts, but not for one that is suspended.
	lockPatience = 15 * time.Second
	lockPoll     = 20 * time.Millisecond
)

type cacheKey [keySize]byte

func keyOf(text string) cacheKey {
	sum := sha256.Sum256([]byte(text))
	return cacheKey(sum[:keySize])
}

// A cache keeps vectors on disk by the hash of their text. Its failures are not errors: what
// it cannot read or write is computed. A nil cache keeps nothing.
type cache struct {
	path  string
	limit int64 // in bytes

	mu      sync.Mutex
	header  [headerSize]byte
	records map[cacheKey]int64 // position in the file
	scanned int64              // the end of the last whole record that was read
	record  []byte             // room to read one
}

// newCache returns the cache in dir for the model that identity names, or nil if dir is empty.
func newCache(dir, identity string) *cache {
	if dir == "" {
		return nil
	}
	return &cache{limit: maxCacheBytes, path: filepath.Join(dir, fmt.Sprintf("%x.%s.vectors", keyOf(identity), cacheVersion))}
}

// through returns the vector of each text, and calls embed for those that it lacks.
func (c *cache) through(ctx context.Context, texts []string, embed func([]string) ([][]float32, error)) ([][]float32, error) {
	if c == nil {
		return embed(texts)
	}
	vectors := make([][]float32, len(texts))
	lock := flock.New(c.path + ".lock")
	defer lock.Close()
	var missing []string
	for deadline := time.Now().Add(lockPatience); ; {
		if missing = c.fill(texts, vectors); len(missing) == 0 {
			return vectors, nil
		}
		if lock.Locked() || time.Now().After(deadline) || os.MkdirAll(filepath.Dir(c.path), 0o700) != nil {
			break
		}
		if locked, err := lock.TryLock(); err != nil {
			break
		} else if locked {
			continue // to see what the last holder wrote
		}
		select {
		case <-time.After(lockPoll):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}

	computed, err := embed(missing)
	if err != nil {
		return nil, err
	}
	if lock.Locked() {
		_ = c.append(missing, computed) // they are computed again next time
	}
	for i := range vectors {
		if vectors[i] == nil {
			vectors[i], computed = computed[0], computed[1:]
		}
	}
	return vectors, nil
}

// fill sets those of vectors that are nil and on disk, and returns the texts of the rest.
func (c *cache) fill(texts []string, vectors [][]float32) (missing []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	f, err := os.Open(c.path)
	if err == nil {
		defer f.Close()
		err = c.scan(f)
	}
	for i, text := range texts {
		if vectors[i] == nil && err == nil {
			vectors[i] = c.read(f, keyOf(text))
		}
		if vectors[i] == nil {
			missing = append(missing, text)
		}
	}
	return missing
}

func (c *cache) width() int { return int(binary.LittleEndian.Uint32(c.header[len(cacheMagic):])) }

func (c *cache) recordSize() int { return keySize + 4*c.width() + crc32.Size }

// scan notes the records that have been added since it last ran.
func (c *cache) scan(f *os.File) error {
	var header [headerSize]byte
	if _, err := f.ReadAt(header[:], 0); err != nil {
		return err
	}
	info, err := f.Stat()
	if err != nil {
		return err
	}
	if header != c.header || info.Size() < c.scanned {
		c.header, c.records, c.scanned = header, map[cacheKey]int64{}, int64(headerSize)
	}
	if string(header[:len(cacheMagic)]) != cacheMagic || c.width() < 1 || c.width() > maxWidth {
		return errors.New("not a vector cache")
	}
	for size := int64(c.recordSize()); c.scanned+size <= info.Size(); c.scanned += size {
		var key cacheKey
		if _, err := f.ReadAt(key[:], c.scanned); err != nil {
			return err
		}
		c.records[key] = c.scanned
	}
	return nil
}

func (c *cache) read(f io.ReaderAt, key cacheKey) []float32 {
	at, ok := c.records[key]
	if !ok {
		return nil
	}
	c.record = slices.Grow(c.record[:0], c.recordSize())
	record := c.record[:c.recordSize()]
	body, sum := record[:len(record)-crc32.Size], record[len(record)-crc32.Size:]
	if _, err := f.ReadAt(record, at); err != nil || cacheKey(body) != key || crc32.ChecksumIEEE(body) != binary.LittleEndian.Uint32(sum) {
		return nil
	}
	vector := make([]float32, c.width())
	for i := range vector {
		vector[i] = math.Float32frombits(binary.LittleEndian.Uint32(body[keySize+4*i:]))
	}
	return vector
}

// append needs the file lock.
func (c *cache) append(texts []string, vectors [][]float32) (err error) {
	width := len(vectors[0])
	if width > maxWidth || slices.ContainsFunc(vectors, func(v []float32) bool { return len(v) != width }) {
		return errors.New("the vectors do not fit a cache file")
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	f, err := os.OpenFile(c.path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, f.Close()) }()

	data := make([]byte, 0, headerSize+len(vectors)*(keySize+4*width+crc32.Size))
	var at int64
	if c.scan(f) == nil && c.width() == width && c.scanned < c.limit {
		at = c.scanned // over the remains of a torn write, if there are any
	} else if err := f.Truncate(0); err != nil {
		return err
	} else {
		data = binary.LittleEndian.AppendUint32(append(data, cacheMagic...), uint32(width))
		data = binary.LittleEndian.AppendUint64(data, uint64(time.Now().UnixNano()))
	}
	for i, vector := range vectors {
		key, start := keyOf(texts[i]), len(data)
		data = append(data, key[:]...)
		for _, v := range vector {
			data = binary.LittleEndian.AppendUint32(data, math.Float32bits(v))
		}
		data = binary.LittleEndian.AppendUint32(data, crc32.ChecksumIEEE(data[start:]))
	}
	_, err = f.WriteAt(data, at)
	return err
}

// discard forgets every vector, for all processes.
func (c *cache) discard() error {
	if err := os.Truncate(c.path, 0); !errors.Is(err, os.ErrNotExist) {
		return err
	}
	return nil
}
