//go:build !linux && !darwin

package site

import "io/fs"

func changedAt(fs.FileInfo) int64 { return 0 }
