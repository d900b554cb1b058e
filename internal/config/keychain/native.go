//go:build darwin || windows

package keychain

// reachable has nothing to check: the keychain is a part of the system.
func reachable() error { return nil }
