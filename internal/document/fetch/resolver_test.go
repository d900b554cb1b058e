package fetch

import (
	"context"
	"encoding/binary"
	"io"
	"net"
	"testing"

	"golang.org/x/net/dns/dnsmessage"

	"github.com/mcpack-dev/mcpack/internal/base/netguard"
)

// getByTable fetches with a name server in memory, which knows two names.
func getByTable(t *testing.T, source string, allowPrivate bool) (*Resource, error) {
	t.Helper()
	g := netguard.Transport{AllowPrivate: allowPrivate}
	g.Resolver = &net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) {
		client, server := net.Pipe()
		go answer(server, map[string][4]byte{"public.test.": {192, 0, 2, 1}, "inner.test.": {127, 0, 0, 1}})
		return client, nil
	}}
	return get(t.Context(), source, g, DefaultTimeout)
}

// answer serves one DNS query on a stream.
func answer(conn net.Conn, table map[string][4]byte) {
	defer conn.Close()
	var size uint16
	if binary.Read(conn, binary.BigEndian, &size) != nil {
		return
	}
	var m dnsmessage.Message
	query := make([]byte, size)
	if _, err := io.ReadFull(conn, query); err != nil || m.Unpack(query) != nil {
		return
	}
	m.Response, m.Authoritative = true, true
	q := m.Questions[0]
	if ip, known := table[q.Name.String()]; !known {
		m.RCode = dnsmessage.RCodeNameError
	} else if q.Type == dnsmessage.TypeA {
		m.Answers = []dnsmessage.Resource{{Header: dnsmessage.ResourceHeader{Name: q.Name, Class: q.Class}, Body: &dnsmessage.AResource{A: ip}}}
	}
	reply, _ := m.Pack()
	_, _ = conn.Write(append(binary.BigEndian.AppendUint16(nil, uint16(len(reply))), reply...))
}
