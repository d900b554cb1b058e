package netguard

import "testing"

// The rule is tested as a function: none of these addresses is dialled.
func TestReachOfHost(t *testing.T) {
	for want, hosts := range map[reach][]string{
		public: {"93.184.216.34", "172.32.0.1", "2606:4700::1111", "64:ff9b::5db8:d822", "example.com", "1e100.net", "localhost.example.com"},
		private: {
			"127.0.0.1", "127.1", "0x7f.0.0.1", "0177.0.0.1", "2130706433", "0", "0.0.0.0", "::", "::1", "::ffff:127.0.0.1",
			"10.0.0.1", "172.16.0.1", "192.168.1.1", "100.64.0.1", "fc00::1", "2002:a00:1::", "LOCALHOST.", "app.localhost",
		},
		forbidden: {
			"169.254.169.254", "169.254.169.254.", "2852039166", "0xa9fea9fe", "169.254.43518", "::ffff:169.254.169.254", "::169.254.169.254",
			"64:ff9b::a9fe:a9fe", "2002:a9fe:a9fe::", "fe80::1%eth0", "fd00:ec2::254", "fd20:ce::254", "100.100.100.200", "168.63.129.16",
			"224.0.0.1", "Metadata.Google.Internal.",
		},
	} {
		for _, host := range hosts {
			if got, _ := reachOfHost(host); got != want {
				t.Errorf("%s has reach %d, want %d", host, got, want)
			}
			if (CheckHost(host, false) == nil) != (want == public) || (CheckHost(host, true) == nil) != (want != forbidden) {
				t.Errorf("%s is judged against its reach", host)
			}
		}
	}
}

func TestDialIsJudgedByAddressNotName(t *testing.T) {
	g := Transport{}
	for address, allowed := range map[string]bool{"93.184.216.34:443": true, "127.0.0.1:80": false, "[::ffff:10.0.0.1]:80": false, "nonsense": false} {
		if err := g.checkDial("example.com", address); (err == nil) != allowed {
			t.Errorf("%s: %v", address, err)
		}
	}
}
