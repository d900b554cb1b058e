package site

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/mcpack-dev/mcpack/internal/base/str"
	"github.com/mcpack-dev/mcpack/internal/document"
	"github.com/mcpack-dev/mcpack/internal/document/extract"
	"github.com/mcpack-dev/mcpack/internal/document/fetch"
	"github.com/mcpack-dev/mcpack/internal/document/gitignore"
)

// A folder past these limits is refused: its index would not fit in memory.
const maxFiles, maxFolderBytes = 200_000, 4 << 30

// errLate marks a file that the time limit left unread.
var errLate = errors.New("out of time")

// A walk lists the files of a folder that may be searched.
type walk struct {
	opts    Options
	files   []page
	bytes   int64
	entered map[string]bool // by real path

	refused, hidden int
	closed          []string // folders that could not be listed
}

func readFile(ctx context.Context, name string, opts Options) (*corpus, error) {
	resolved, info, err := fetch.Permit(name, opts.CheckFile)
	if err != nil {
		return nil, err
	}
	var failure error
	c := indexed(resolved, []page{{Name: filepath.Base(resolved), Stamp: stamp(resolved, info)}}, opts, func(p page) (page, error) {
		p, failure = readPage(ctx, resolved, p, opts)
		return p, failure
	})
	if failure != nil {
		return c, failure
	}
	c.address = func(string) string { return name }
	c.notes = append([]string{"Searched the whole file."}, problems(c.pages)...)
	return c, nil
}

func readFolder(ctx context.Context, name string, opts Options) (*corpus, error) {
	root, err := filepath.EvalSymlinks(name)
	if err == nil {
		root, err = filepath.Abs(root)
	}
	if err == nil && opts.CheckFolder != nil {
		err = opts.CheckFolder(root)
	}
	if err != nil {
		return nil, refuse("cannot open %s: %v", name, err) // as for a file, so that a refusal does not tell what exists
	}
	w := walk{opts: opts, entered: map[string]bool{}}
	if err := w.enter(ctx, root, "", gitignore.Above(root)); err != nil {
		return nil, err
	}
	c := indexed(root, w.files, opts, func(p page) (page, error) {
		if ctx.Err() != nil {
			return p, errLate
		}
		p, err := readPage(ctx, filepath.Join(root, filepath.FromSlash(p.Name)), p, opts)
		failed, ok := errors.AsType[*fetch.Error](err)
		if p.Problem != "" && (ok && failed.Kind == fetch.BadInput || errors.Is(err, extract.ErrShell)) {
			return p, nil // it will fail again until it changes
		}
		if err != nil && ctx.Err() != nil {
			return p, errLate
		}
		return p, err
	})
	c.address = func(page string) string { return filepath.Join(name, filepath.FromSlash(page)) }
	c.notes = w.report(c.pages)
	if c.size() == 0 && ctx.Err() == nil {
		return c, refuse("%s", strings.Join(append([]string{name + " has nothing that can be searched; name a folder of documents."}, c.notes[1:]...), " "))
	}
	return c, nil
}

// readPage fills in p from its file. It sets p.Problem if the fault is in the file's content.
func readPage(ctx context.Context, file string, p page, opts Options) (page, error) {
	res, err := fetch.File(file, opts.CheckFile)
	if err != nil {
		return p, err
	}
	doc, err := opts.Reader.Convert(ctx, res, nil)
	if err != nil {
		p.Problem = err.Error()
		return p, err
	}
	read := newPage(p.Name, doc)
	read.Stamp = p.Stamp
	return read, nil
}

// enter lists dir, a real path, which is known as name within the folder.
func (w *walk) enter(ctx context.Context, dir, name string, ignored gitignore.Rules) error {
	if ctx.Err() != nil || len(w.files) > maxFiles || w.bytes > maxFolderBytes {
		return refuse("the folder is too large to list: the limits are %d files, %d GB and the call's time; name a folder within it", maxFiles, maxFolderBytes>>30)
	}
	w.entered[dir] = true
	entries, err := os.ReadDir(dir)
	if err != nil {
		w.closed = append(w.closed, name+"/")
	}
	ignored = ignored.Within(dir, name)
	// Links come last, so that what they lead to is known by its own name if it has one here.
	slices.SortStableFunc(entries, func(a, b fs.DirEntry) int { return int(a.Type()&fs.ModeSymlink>>1) - int(b.Type()&fs.ModeSymlink>>1) })
	for _, entry := range entries {
		child := path.Join(name, entry.Name())
		if slices.Contains([]string{".git", ".hg", ".svn"}, entry.Name()) || ignored.Ignore(child, entry.IsDir()) {
			continue
		}
		if err := w.visit(ctx, filepath.Join(dir, entry.Name()), child, entry, ignored); err != nil {
			return err
		}
	}
	return nil
}

func (w *walk) visit(ctx context.Context, file, name string, entry fs.DirEntry, ignored gitignore.Rules) error {
	if !entry.IsDir() && !entry.Type().IsRegular() {
		file, _ = filepath.EvalSymlinks(file) // a broken link leaves no name, and is passed over below
	}
	info, err := os.Lstat(file)
	switch {
	case err != nil, w.entered[file]:
	case info.IsDir():
		if w.permits(w.opts.CheckFolder, file) {
			return w.enter(ctx, file, name, ignored)
		}
	case !info.Mode().IsRegular(), isAsset(name):
	case strings.Contains("/"+name, "/.") && !document.Openable(file): // such as .env
		w.hidden++
	case (entry.Type().IsRegular() || w.permits(w.opts.CheckFolder, filepath.Dir(file))) && w.permits(w.opts.CheckFile, file):
		w.entered[file] = true
		w.files, w.bytes = append(w.files, page{Name: name, Stamp: stamp(file, info)}), w.bytes+min(info.Size(), fetch.MaxFile)
	}
	return nil
}

func (w *walk) permits(check func(string) error, file string) bool {
	if check == nil {
		return true
	}
	err := check(file)
	if err != nil {
		w.refused++
	}
	return err == nil
}

// isAsset tells by its extension what holds no text worth a search.
func isAsset(name string) bool {
	const assets = " .png .jpg .jpeg .gif .webp .avif .ico .bmp .svg .css .map .woff .woff2 .ttf .otf .eot .mp3 .mp4 .webm .mov .wav" +
		" .zip .gz .tgz .bz2 .xz .zst .7z .tar .jar .whl .deb .rpm .dmg .msi .exe .dll .so .a .o .pyc .class .wasm .inv "
	name = strings.ToLower(name)
	return path.Ext(name) != "" && strings.Contains(assets, " "+path.Ext(name)+" ") ||
		strings.HasSuffix(name, ".min.js") || path.Base(name) == sphinxIndex
}

func (w *walk) report(pages []page) []string {
	read, late := 0, 0
	for _, p := range pages {
		switch p.Problem {
		case "":
			read++
		case errLate.Error():
			late++
		}
	}
	notes := []string{"Searched " + count(read, "file") + "."}
	if late > 0 {
		notes = append(notes, fmt.Sprintf("Time ran out with %s unread; ask again to go on.", count(late, "file")))
	}
	if w.refused > 0 {
		notes = append(notes, fmt.Sprintf("Not searched: %d that pack may not open (see pack.allowDirs).", w.refused))
	}
	if w.hidden > 0 {
		notes = append(notes, "Not searched: "+count(w.hidden, "hidden file")+".")
	}
	if len(w.closed) > 0 {
		notes = append(notes, "Could not list: "+examples(w.closed)+".")
	}
	return append(notes, problems(pages)...)
}

// problems names the pages that could not be read, and those read only in part.
func problems(pages []page) (notes []string) {
	var unread, partial []string
	describe := func(name, why string) string {
		why, _, _ = strings.Cut(why, ";")
		return name + " (" + str.Clip(strings.TrimPrefix(why, name+" "), titleBytes) + ")"
	}
	for _, p := range pages {
		if p.Problem != "" && p.Problem != errLate.Error() {
			unread = append(unread, describe(p.Name, p.Problem))
		} else if p.Note != "" {
			partial = append(partial, describe(p.Name, p.Note))
		}
	}
	if len(unread) > 0 {
		notes = append(notes, "Could not read: "+examples(unread)+".")
	}
	if len(partial) > 0 {
		notes = append(notes, "Perhaps incomplete: "+examples(partial)+".")
	}
	return notes
}

func examples(names []string) string {
	const shown = 2
	if len(names) <= shown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// readAll fills in the pages at the given positions. One that fails gets a problem, and no stamp, so that it is tried again.
func readAll(pages []page, positions []int, read func(page) (page, error)) {
	inParallel(len(positions), runtime.GOMAXPROCS(0), func(n int) {
		i := positions[n]
		p, err := guarded(func() (page, error) { return read(pages[i]) })
		if err != nil {
			p = page{Name: pages[i].Name, Problem: err.Error()}
		}
		pages[i] = p
	})
}

func inParallel(count, atOnce int, do func(i int)) {
	var next atomic.Int64
	var all sync.WaitGroup
	for range min(count, atOnce) {
		all.Go(func() {
			for i := int(next.Add(1)) - 1; i < count; i = int(next.Add(1)) - 1 {
				do(i)
			}
		})
	}
	all.Wait()
}

// guarded keeps a reader's panic on one document from ending the process, since no caller's recover reaches this goroutine.
func guarded[T any](read func() (T, error)) (result T, err error) {
	defer func() {
		if recover() != nil {
			err = errors.New("mcpack failed on this document; please report it")
		}
	}()
	return read()
}
