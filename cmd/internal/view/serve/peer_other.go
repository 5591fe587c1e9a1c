//go:build !linux

package serve

import (
	"errors"
	"net"
)

func canKnowPeers() error { return errors.New("only Linux says which user has made a connection") }

func peerOf(net.Conn) (peer, error) { return peer{}, canKnowPeers() }
