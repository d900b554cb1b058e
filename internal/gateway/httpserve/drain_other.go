//go:build !linux

package httpserve

import "net"

// turnAwayNew has no means here; http.drainDelay lets a load balancer stop sending first.
func turnAwayNew(*net.TCPListener) {}

func backlogged(*net.TCPListener) bool { return false }
