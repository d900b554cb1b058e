package httpserve

import (
	"bufio"
	"io"
	"log/slog"
	"net"
	"net/http"
	"testing"
	"time"

	"github.com/mcpack-dev/mcpack/internal/config"
)

func TestDrainAnswersWhatABusyServerHasNotAccepted(t *testing.T) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	conn, err := net.Dial("tcp", listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	_, _ = io.WriteString(conn, "GET / HTTP/1.0\r\n\r\n")

	conns := &connections{}
	server := &http.Server{Handler: http.NotFoundHandler(), ConnState: conns.track}
	time.AfterFunc(3*backlogGrace, func() { _ = server.Serve(listener) })
	s := &Server{listener: listener, log: slog.New(slog.DiscardHandler)}
	s.drain(config.HTTP{DrainTimeout: time.Minute}, server, conns, func() {})

	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		t.Fatalf("the waiting request was dropped: %v", err)
	}
	response.Body.Close()
}
