package serve

import (
	"net"
	"net/netip"
	"os"
	"testing"
)

func TestPeerIsKnownOnlyWhileItHoldsTheConnection(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	client, err := net.Dial("tcp", listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	accepted, err := listener.Accept()
	if err != nil {
		t.Fatal(err)
	}
	defer accepted.Close()
	if p, err := peerOf(accepted); err != nil || p.uid != os.Geteuid() {
		t.Errorf("the peer is %+v, %v; want user %d", p, err, os.Geteuid())
	}
	client.Close()
	if p, err := peerOf(accepted); err == nil {
		t.Errorf("a closed socket is taken for %+v", p)
	}
}

func TestTableAddress(t *testing.T) {
	for text, want := range map[string]string{
		"0100007F:1B9E": "127.0.0.1:7070", "0000000000000000FFFF00000100007F:1B9E": "127.0.0.1:7070", "00000000000000000000000001000000:1B9E": "[::1]:7070",
	} {
		if got := tableAddress(text); got != netip.MustParseAddrPort(want) {
			t.Errorf("%s is %v, want %s", text, got, want)
		}
	}
}
