package netguard

import (
	"net/netip"
	"strconv"
	"strings"
)

// reach is how far from the public internet an address lies.
type reach int

const (
	public    reach = iota
	private         // loopback and local networks: for the machine's own user, or by configuration
	forbidden       // link-local and cloud metadata, which hand out credentials
)

// A Refusal is an address that may not be reached.
type Refusal struct {
	Host string
	// Private says that the address would do where private ones are allowed.
	Private bool
}

func (r *Refusal) Error() string {
	if r.Private {
		return r.Host + " is a loopback or private address"
	}
	return r.Host + " is a link-local, multicast or cloud metadata address, which is never fetched"
}

func (r reach) check(host string, allowPrivate bool) error {
	if r == forbidden || r == private && !allowPrivate {
		return &Refusal{host, r == private}
	}
	return nil
}

// CheckHost applies the address rule as far as it can be without a lookup.
func CheckHost(host string, allowPrivate bool) error {
	r, _ := reachOfHost(host)
	return r.check(host, allowPrivate)
}

func reachOf(addr netip.Addr) reach {
	addr = innerIPv4(addr.WithZone("").Unmap())
	switch {
	case !addr.IsValid(), addr.IsLinkLocalUnicast(), addr.IsMulticast(), within(addr,
		"100.100.100.200/32",                                                 // Alibaba Cloud
		"168.63.129.16/32",                                                   // Azure
		"192.0.0.192/32",                                                     // Oracle Cloud
		"fd00:ec2::/32",                                                      // AWS
		"fd20:ce::254/128",                                                   // Google Cloud
		"fd00:c1::a9fe:a9fe/128", "fd00:a9fe:a9fe::1/128", "fd00:42::42/128", // Oracle, Akamai, Scaleway
	):
		return forbidden
	case addr.IsLoopback(), addr.IsPrivate(), addr.IsUnspecified(), within(addr,
		"0.0.0.0/8", "100.64.0.0/10", "192.0.0.0/24", "198.18.0.0/15", "240.0.0.0/4",
		"64:ff9b:1::/48", "2001::/32", "fec0::/10",
	):
		return private
	}
	return public
}

// innerIPv4 returns the IPv4 address that a gateway would carry addr to, or addr.
func innerIPv4(addr netip.Addr) netip.Addr {
	b := addr.As16()
	switch {
	case addr.IsLoopback(), addr.IsUnspecified():
	case within(addr, "64:ff9b::/96", "64:ff9b:1::/96", "::/96", "::ffff:0:0:0/96"):
		return netip.AddrFrom4([4]byte(b[12:]))
	case within(addr, "2002::/16"):
		return netip.AddrFrom4([4]byte(b[2:6]))
	}
	return addr
}

func within(addr netip.Addr, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if netip.MustParsePrefix(prefix).Contains(addr) {
			return true
		}
	}
	return false
}

// reachOfHost judges a URL's host without a lookup. known is false for a name
// that only a lookup can settle.
func reachOfHost(host string) (r reach, known bool) {
	host = strings.TrimRight(strings.ToLower(host), ".")
	if addr, err := netip.ParseAddr(host); err == nil {
		return reachOf(addr), true
	}
	if addr, ok := parseLooseIPv4(host); ok {
		return reachOf(addr), true
	}
	switch host {
	case "metadata", "metadata.google.internal", "metadata.goog", "metadata.tencentyun.com", "instance-data", "instance-data.ec2.internal":
		return forbidden, true
	}
	if host == "localhost" || strings.HasSuffix(host, ".localhost") {
		return private, true
	}
	return public, false
}

// parseLooseIPv4 reads the spellings that C's resolver, and so a proxy, takes
// for an address: 127.1, 0x7f.0.0.1, 0177.0.0.1, 2130706433.
func parseLooseIPv4(host string) (netip.Addr, bool) {
	parts := strings.Split(host, ".")
	if len(parts) > 4 {
		return netip.Addr{}, false
	}
	var ip uint64
	for i, part := range parts {
		bits := 8
		if i == len(parts)-1 {
			bits = 32 - 8*i
		}
		n, err := strconv.ParseUint(part, 0, bits)
		if err != nil {
			return netip.Addr{}, false
		}
		ip = ip<<bits | n
	}
	return netip.AddrFrom4([4]byte{byte(ip >> 24), byte(ip >> 16), byte(ip >> 8), byte(ip)}), true
}
