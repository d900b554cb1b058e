package packtools

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/mcpack-dev/mcpack/internal/document"
	"github.com/mcpack-dev/mcpack/internal/document/fetch"
)

// checkFile is the rule on files. A page can talk an agent into reading secrets,
// and those are seldom kept in documents. path is absolute and real.
func (t *Tools) checkFile(path string) error {
	switch {
	case t.inAllowDirs(path):
		return nil
	case t.cfg.OverHTTP:
		return errors.New("this server opens only files under its pack.allowDirs; pass a URL, or send the text to pack_content")
	case document.Openable(path):
		return nil
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return errors.New("it is a folder; name a file in it")
	}
	return errors.New("pack opens only HTML, Markdown, PDF, DOCX, XLSX, PPTX, EPUB and notebook files, and files under pack.allowDirs; " +
		"add the folder there, save an old .doc, .xls or .ppt in today's format, or start a web address with https://")
}

// checkShare refuses a Windows network path before it is touched: even a look
// at one connects to its host, and offers the user's credentials.
func (t *Tools) checkShare(source string) error {
	path, isFile, _ := fetch.Locate(source)
	if isFile && len(filepath.VolumeName(path)) > len("C:") && !t.inAllowDirs(path) {
		return usageErrorf("a network path is opened only under pack.allowDirs; add its folder there")
	}
	return nil
}

func (t *Tools) inAllowDirs(path string) bool {
	return slices.ContainsFunc(t.cfg.AllowDirs, func(dir string) bool {
		dir, isFile, _ := fetch.Locate(dir)
		if !isFile {
			return false
		}
		dir, err := filepath.Abs(dir)
		if err == nil {
			dir, err = filepath.EvalSymlinks(dir)
		}
		if err != nil {
			return false
		}
		rel, err := filepath.Rel(dir, path)
		return err == nil && filepath.IsLocal(rel)
	})
}
