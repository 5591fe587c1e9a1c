// This file joins a scratch copy of go.starlark.net/starlark, in place of three
// functions that latecc compare found hot and too costly to inline. See
// scripts/follow-advice.sh.
package starlark

import (
	"math"
	"math/big"
)

// smallSpan is the size of the addresses that stand for small integers. It is 0
// if they could not be reserved, so that the common case needs one test.
var smallSpan = min(smallints, 1) << 32

// A box holds a small integer where there are no such addresses. A true big
// integer is never zero.
type box struct {
	zero  big.Int
	small int64
}

func boxed(small int64) *box { return &box{small: small} }

func (i Int) get() (int64, *big.Int) {
	if offset := uintptr(i.impl) - smallints; offset < smallSpan {
		return int64(offset) + math.MinInt32, nil
	}
	if large := (*big.Int)(i.impl); large.Bits() != nil {
		return 0, large
	}
	return (*box)(i.impl).small, nil
}

func (thread *Thread) beginProfSpan() {
	if profiler.events != nil {
		thread.beginProfSpanAsBefore()
	}
}

func (thread *Thread) endProfSpan() {
	if profiler.events != nil {
		thread.endProfSpanAsBefore()
	}
}
