package packtools

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/mcpack-dev/mcpack/internal/document"
	"github.com/mcpack-dev/mcpack/internal/document/fetch"
)

var errOnlyAllowDirs = errors.New("this server opens only files under its pack.allowDirs; pass a URL, or send the text to pack_content")

// fileRule returns the rule on files for one call. A page can talk an agent into reading secrets,
// and those are seldom kept in documents. The rule is given an absolute and real path.
func (t *Tools) fileRule() func(path string) error {
	allowed := realFolders(t.cfg.AllowDirs)
	return func(path string) error {
		switch {
		case under(allowed, path):
			return nil
		case t.cfg.OverHTTP:
			return errOnlyAllowDirs
		case document.Openable(path):
			return nil
		}
		return whyNotOpened(path)
	}
}

// folderRule returns the rule on folders for one call. A search opens every
// document in one, so it stays where the user has put the agent to work.
func (t *Tools) folderRule(ctx context.Context) func(path string) error {
	allowed, asked := realFolders(t.cfg.AllowDirs), t.cfg.Workplaces == nil
	return func(path string) error {
		switch {
		case under(allowed, path):
			return nil
		case t.cfg.OverHTTP:
			return errOnlyAllowDirs
		case !asked:
			home := realFolders([]string{"~/"})
			for place := range t.cfg.Workplaces(ctx) {
				dirs := realFolders([]string{place})
				if len(home) == 1 && under(dirs, home[0]) || len(dirs) == 0 || dirs[0] == filepath.Dir(dirs[0]) {
					continue
				}
				allowed = append(allowed, dirs...)
				if under(dirs, path) {
					return nil
				}
			}
			asked = true
		}
		return errors.New("search_docs searches only folders under pack.allowDirs, the client's roots or the working folder, " +
			"unless that is the home folder or above it; add the folder to pack.allowDirs, or name one file")
	}
}

func whyNotOpened(path string) error {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return errors.New("it is a folder; name a file in it, or ask search_docs")
	}
	return errors.New("pack opens only HTML, Markdown, PDF, DOCX, XLSX, PPTX, EPUB and notebook files, and files under pack.allowDirs; " +
		"add the folder there, save an old .doc, .xls or .ppt in today's format, or start a web address with https://")
}

// checkShare refuses a Windows network path before it is touched: even a look
// at one connects to its host, and offers the user's credentials.
func (t *Tools) checkShare(source string) error {
	path, isFile, _ := fetch.Locate(source)
	if isFile && len(filepath.VolumeName(path)) > len("C:") && !under(realFolders(t.cfg.AllowDirs), path) {
		return usageErrorf("a network path is opened only under pack.allowDirs; add its folder there")
	}
	return nil
}

// realFolders leaves out those that do not exist.
func realFolders(dirs []string) (found []string) {
	for _, dir := range dirs {
		dir, isFile, _ := fetch.Locate(dir)
		if !isFile {
			continue
		}
		dir, err := filepath.Abs(dir)
		if err == nil {
			dir, err = filepath.EvalSymlinks(dir)
		}
		if err == nil {
			found = append(found, dir)
		}
	}
	return found
}

func under(dirs []string, path string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool {
		rel, err := filepath.Rel(dir, path)
		return err == nil && filepath.IsLocal(rel)
	})
}
