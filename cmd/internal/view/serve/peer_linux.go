package serve

import (
	"bufio"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// socketTable lists the TCP sockets of this network namespace. Those of IPv6 are in its twin, with a 6.
const socketTable = "/proc/self/net/tcp"

func canKnowPeers() error {
	_, err := os.Stat(socketTable)
	return err
}

// peerOf finds the other end of a loopback connection among the kernel's sockets.
func peerOf(c net.Conn) (peer, error) {
	from, fromErr := netip.ParseAddrPort(c.RemoteAddr().String())
	to, toErr := netip.ParseAddrPort(c.LocalAddr().String())
	if err := errors.Join(fromErr, toErr); err != nil {
		return peer{}, err
	}
	// A socket of IPv6 can connect to an address of IPv4.
	for _, table := range []string{socketTable, socketTable + "6"} {
		if uid, found := ownerIn(table, from, to); found {
			p := peer{uid: uid, unmapped: mayBeUnmapped(uid)}
			p.entered = p.unmapped && ownsNetwork()
			return p, nil
		}
	}
	return peer{}, errors.New("no process here holds the connection's other end")
}

func ownerIn(table string, from, to netip.AddrPort) (uid int, found bool) {
	file, err := os.Open(table)
	if err != nil {
		return 0, false
	}
	defer file.Close()
	const local, remote, owner, inode = 1, 2, 7, 9
	for lines := bufio.NewScanner(file); lines.Scan(); {
		// A socket that has been closed has no inode, and is listed as root's.
		if row := strings.Fields(lines.Text()); len(row) > inode && row[inode] != "0" && tableAddress(row[local]) == from && tableAddress(row[remote]) == to {
			uid, err := strconv.Atoi(row[owner])
			return uid, err == nil
		}
	}
	return 0, false
}

// tableAddress reads an address that is printed as the machine's 32-bit words. Any other text gives an invalid one.
func tableAddress(text string) netip.AddrPort {
	host, port, _ := strings.Cut(text, ":")
	words, _ := hex.DecodeString(host)
	var raw []byte
	for ; len(words) >= 4; words = words[4:] {
		raw = binary.NativeEndian.AppendUint32(raw, binary.BigEndian.Uint32(words))
	}
	address, _ := netip.AddrFromSlice(raw)
	number, _ := strconv.ParseUint(port, 16, 16)
	return netip.AddrPortFrom(address.Unmap(), uint16(number))
}

// mayBeUnmapped reports whether uid is the one that the kernel shows for users who have none in this user namespace.
func mayBeUnmapped(uid int) bool {
	overflow := 65534
	if text, err := os.ReadFile("/proc/sys/kernel/overflowuid"); err == nil {
		_, _ = fmt.Sscan(string(text), &overflow) // it is a number
	}
	mapping, err := os.ReadFile("/proc/self/uid_map") // a kernel without user namespaces has none
	return uid == overflow && !os.IsNotExist(err) && !slices.Equal(strings.Fields(string(mapping)), []string{"0", "0", "4294967295"})
}

// ownsNetwork reports whether the network namespace belongs to this user namespace.
// If it belongs to one further out, all the users out there can reach it.
func ownsNetwork() bool {
	network, err := os.Open("/proc/self/ns/net")
	if err != nil {
		return false
	}
	defer network.Close()
	owner, err := unix.IoctlRetInt(int(network.Fd()), unix.NS_GET_USERNS)
	if err == nil {
		unix.Close(owner)
	}
	return err == nil
}
