package serve

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"slices"
	"sync"
)

// An Audience is who gets answers. It always has root and the server's own user,
// who could open the recordings themselves.
type Audience struct {
	Everyone bool
	// Users are the IDs of further users of this machine.
	Users []int
}

// A peer is the owner of a connection's other end.
type peer struct {
	uid int
	// unmapped says that uid may stand for any user outside the server's user namespace.
	unmapped bool
	// entered says that such a user needed power over that namespace to reach its network.
	// This is how kubectl port-forward comes into a pod that has users of its own.
	entered bool
}

func (a Audience) admits(p peer) bool {
	if p.unmapped {
		return p.entered || slices.Contains(a.Users, p.uid)
	}
	return p.uid == 0 || p.uid == os.Geteuid() || slices.Contains(a.Users, p.uid)
}

// Check says why the audience cannot be told from other users on this system.
func (a Audience) Check() error {
	if a.Everyone {
		return nil
	}
	return canKnowPeers()
}

type peerKey struct{}

// notePeer has a connection's first request look up its owner, so that accepting others does not wait.
func notePeer(ctx context.Context, c net.Conn) context.Context {
	return context.WithValue(ctx, peerKey{}, sync.OnceValues(func() (peer, error) { return peerOf(c) }))
}

func (a Audience) protect(next http.Handler) http.Handler {
	if a.Everyone {
		return next
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch p, err := r.Context().Value(peerKey{}).(func() (peer, error))(); {
		case err != nil:
			refuse(w, http.StatusForbidden, fmt.Sprintf("cannot tell which user is asking: %v; latecc serve -share answers everyone", err))
		case !a.admits(p):
			refuse(w, http.StatusForbidden, fmt.Sprintf("this server answers only its own user; to share it, run latecc serve with -allow=%d or -share", p.uid))
		default:
			next.ServeHTTP(w, r)
		}
	})
}
