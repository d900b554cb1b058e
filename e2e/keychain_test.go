//go:build integration && linux

package e2e

import (
	"bufio"
	"strings"
	"testing"

	"github.com/godbus/dbus/v5"
)

// busConfig starts no service by itself, so the only keychain is the test's own.
const busConfig = `<busconfig><type>session</type><listen>unix:dir=/tmp</listen>
<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>`

// startBus gives the home a session bus of its own.
func (h *home) startBus() *dbus.Conn {
	daemon := h.command("dbus-daemon", "--nofork", "--print-address", "--config-file", h.write("bus.conf", busConfig))
	stdout, _ := daemon.StdoutPipe()
	daemon.start(h.t)
	line, _ := bufio.NewReader(stdout).ReadString('\n')
	address := strings.TrimSpace(line)
	h.env = append(h.env, "DBUS_SESSION_BUS_ADDRESS="+address, "XDG_RUNTIME_DIR="+h.dir)
	bus, err := dbus.Connect(address)
	if err != nil {
		h.t.Fatal(err)
	}
	h.t.Cleanup(func() { bus.Close() })
	return bus
}

func (h *home) setSecret(name, value string) (stderr string, status int) {
	p := h.command(h.binary, "secret", "set", name)
	p.Stdin = strings.NewReader(value)
	p.start(h.t)
	if !p.exitsWithin(patience) {
		h.t.Fatal("secret set did not end")
	}
	return p.stderr.String(), p.ProcessState.ExitCode()
}

func TestARealKeychain(t *testing.T) {
	t.Parallel()
	const login = dbus.ObjectPath("/org/freedesktop/secrets/collection/login")
	h := newHome(t, obj{"mcpServers": obj{"s": obj{
		"command": "sh", "args": []string{"-c", `printf %s "$V" >seen; echo "bad key $V" >&2`}, "env": obj{"V": "${keychain:crm}"},
	}}})
	bus := h.startBus()
	wantRefusal := func(value string, parts ...string) {
		t.Helper()
		stderr, status := h.setSecret("crm", value)
		contains(t, stderr, append(parts, "nothing was stored")...)
		equal(t, status != 0, true)
	}
	wantRefusal("x", "keychain cannot be used")

	keyring := h.command("gnome-keyring-daemon", "--foreground", "--unlock", "--components=secrets")
	keyring.Stdin = strings.NewReader("password")
	keyring.start(t)
	service := bus.Object("org.freedesktop.secrets", login)
	eventually(t, "the keychain is open", func() bool {
		locked, err := service.GetProperty("org.freedesktop.Secret.Collection.Locked")
		return err == nil && locked.Value() == false
	})
	report, _, _ := h.run("doctor")
	contains(t, report, "mcpack secret set crm")

	wantRefusal("\n", "empty")
	wantRefusal("a\x00b", "not text")
	const value = `it's "é" $HOME ${X}`
	for _, text := range []string{"replaced", "\uFEFF" + value + "\r\n"} {
		stderr, _ := h.setSecret("crm", text)
		equal(t, stderr, "")
	}
	report, _, _ = h.run("doctor")
	equal(t, h.read("seen"), value)
	contains(t, report, "bad key ***")

	_, _, status := h.run("secret", "remove", "crm")
	equal(t, status, 0)
	_, stderr, _ := h.run("secret", "remove", "crm")
	contains(t, stderr, `has no secret "crm"`)

	err := bus.Object("org.freedesktop.secrets", "/org/freedesktop/secrets").Call("org.freedesktop.Secret.Service.Lock", 0, []dbus.ObjectPath{login}).Err
	equal(t, err, nil)
	wantRefusal("x", "it is locked")
	report, _, _ = h.run("doctor")
	contains(t, report, "it is locked")
}
