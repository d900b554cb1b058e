//go:build !darwin && !windows

package keychain

import (
	"errors"

	"github.com/godbus/dbus/v5"
)

// reachable keeps the library from launching a session bus, which would have no
// open keychain and would outlive mcpack.
func reachable() error {
	conn, err := dbus.SessionBusPrivateNoAutoStartup()
	if err != nil {
		return errors.New("there is no D-Bus session here, as is usual over SSH and in containers")
	}
	return conn.Close()
}
