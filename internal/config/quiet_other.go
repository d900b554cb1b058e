//go:build !linux

package config

import "context"

// restWhileQuiet returns at once, which leaves the watcher polling.
func restWhileQuiet(context.Context, string, func() bool) {}
