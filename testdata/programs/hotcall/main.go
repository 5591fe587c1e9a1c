// Hotcall has four functions that are too large for a plain build to inline.
// Three of them are called often.
package main

var sink uint64

func hot(x uint64) uint64 {
	x ^= x>>3 + x<<5 + x>>7 + x<<11 + x>>13 + x<<17
	x ^= x>>19 + x<<23 + x>>29 + x<<31 + x>>37 + x<<41
	x ^= x>>2 + x<<4 + x>>6 + x<<8 + x>>10 + x<<12
	x ^= x>>14 + x<<16 + x>>18 + x<<20 + x>>22 + x<<24
	return x
}

func generic[T ~uint32 | ~uint64](x T) T {
	x ^= x>>3 + x<<5 + x>>7 + x<<11 + x>>13 + x<<17
	x ^= x>>19 + x<<23 + x>>29 + x<<31 + x>>1 + x<<9
	x ^= x>>2 + x<<4 + x>>6 + x<<8 + x>>10 + x<<12
	x ^= x>>14 + x<<16 + x>>18 + x<<20 + x>>22 + x<<24
	return x
}

func cold(x uint64) uint64 {
	x += x>>3 ^ x<<5 ^ x>>7 ^ x<<11 ^ x>>13 ^ x<<17
	x += x>>19 ^ x<<23 ^ x>>29 ^ x<<31 ^ x>>37 ^ x<<41
	x += x>>2 ^ x<<4 ^ x>>6 ^ x<<8 ^ x>>10 ^ x<<12
	x += x>>14 ^ x<<16 ^ x>>18 ^ x<<20 ^ x>>22 ^ x<<24
	return x
}

func main() {
	x := cold(1)
	for range 2_000_000 {
		x = hot(x)
		x = generic(x)
		x = small(x)
	}
	sink = x
}

// small is inlined in a plain build. Once inner is inlined into it, it is not small.
func small(x uint64) uint64 { return inner(x) }

func inner(x uint64) uint64 {
	x -= x>>3 ^ x<<5 ^ x>>7 ^ x<<11 ^ x>>13 ^ x<<17
	x -= x>>19 ^ x<<23 ^ x>>29 ^ x<<31 ^ x>>37 ^ x<<41
	x -= x>>2 ^ x<<4 ^ x>>6 ^ x<<8 ^ x>>10 ^ x<<12
	x -= x>>14 ^ x<<16 ^ x>>18 ^ x<<20 ^ x>>22 ^ x<<24
	return x
}
