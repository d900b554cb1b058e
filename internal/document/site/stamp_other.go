//go:build !unix

package site

import (
	"fmt"
	"io/fs"
)

func stamp(_ string, info fs.FileInfo) string {
	return fmt.Sprintf("%x %x", info.Size(), info.ModTime().UnixNano())
}
