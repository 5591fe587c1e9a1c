package blockmap

import (
	"encoding/binary"
	"errors"
	"slices"
)

// revision starts every encoding. Recordings hold these, so a reader must go on
// reading each revision that was released.
const revision = 1

// ErrDamaged is the answer to bytes that Encode did not make.
var ErrDamaged = errors.New("the map of a function's blocks is damaged, or from a newer latecc")

// Encode returns f as varints.
func (f *Function) Encode() []byte {
	c := coder{data: []byte{revision}, numbers: map[string]int{}}
	c.function(f)
	return c.data
}

// Decode returns a Function in which every index is in range.
func Decode(data []byte) (*Function, error) {
	if len(data) == 0 || data[0] != revision {
		return nil, ErrDamaged
	}
	c, f := coder{data: data[1:], reading: true}, &Function{}
	if c.function(f); c.failed || len(c.data) > 0 || !f.valid() {
		return nil, ErrDamaged
	}
	return f, nil
}

// A coder either writes or reads, so that one walk defines the format for both.
type coder struct {
	data            []byte
	reading, failed bool
	// A text is spelled out once, and then known by its number.
	texts   []string
	numbers map[string]int
}

func (c *coder) function(f *Function) {
	counters := f.Counters() // first, where the runtime can find it
	c.ints(&counters)
	list(c, &f.Copies, func(x *Copy) {
		c.text(&x.Name)
		c.ints(&x.At)
		c.flags(&x.Wrapper, &x.Unprobed)
	})
	list(c, &f.Sites, func(s *Site) {
		c.ints(&s.Copy, &s.Line)
		c.text(&s.File)
	})
	offset := 0
	list(c, &f.Blocks, func(b *Block) {
		c.ints(&b.From, &b.To, &b.Head, &b.Counter, &b.CounterOffset)
		c.flags(&b.Returns)
		list(c, &b.Runs, func(r *Run) { c.run(r, &offset) })
	})
	c.ints(&f.End)
	c.flags(&f.CountsBeforeStackCheck)
	list(c, &f.Source, func(b *SourceBlock) {
		list(c, &b.Next, func(next *int) { c.ints(next) })
		list(c, &b.Marks, func(m *Mark) { c.ints((*int)(&m.Kind), &m.Of) })
		if c.ints((*int)(&b.Match)); b.Match == Kept {
			c.ints(&b.Head)
		}
	})
	list(c, &f.Branches, func(b *Branch) { c.ints(&b.Site, &b.Line, &b.Block, &b.Edge) })
}

func (c *coder) run(r *Run, offset *int) {
	step, incidental := r.Offset-*offset, r.Incidental > 0
	c.ints(&step, &r.Site, &r.Instructions)
	*offset += step
	r.Offset = *offset
	if c.flags(&r.Calls, &r.Origin.Known, &incidental); r.Calls {
		c.text(&r.Callee)
	}
	if r.Origin.Known {
		c.ints(&r.Origin.Block, &r.Origin.Marks)
	}
	if incidental {
		c.ints(&r.Incidental)
	}
}

// ints codes numbers from 0 up to 2³¹.
func (c *coder) ints(all ...*int) {
	for _, n := range all {
		if !c.reading {
			c.data = binary.AppendUvarint(c.data, uint64(*n))
		} else if value, size := binary.Uvarint(c.data); size > 0 && value < 1<<31 {
			*n, c.data = int(value), c.data[size:]
		} else {
			*n, c.failed = 0, true
		}
	}
}

func (c *coder) flags(all ...*bool) {
	bits := 0
	for i, set := range all {
		if *set {
			bits |= 1 << i
		}
	}
	c.ints(&bits)
	for i, set := range all {
		*set = bits>>i&1 != 0
	}
}

// length codes the length of what follows, which takes a byte or more for each element.
func (c *coder) length(n int) int {
	if c.ints(&n); c.reading && (c.failed || n > len(c.data)) {
		c.failed = true
		return 0
	}
	return n
}

func (c *coder) text(s *string) {
	number := c.numbers[*s]
	switch c.ints(&number); {
	case number > len(c.texts):
		c.failed = true
	case number > 0:
		*s = c.texts[number-1]
	case c.reading:
		n := c.length(0)
		*s, c.data = string(c.data[:n]), c.data[n:]
		c.texts = append(c.texts, *s)
	default:
		c.length(len(*s))
		c.data, c.texts = append(c.data, *s...), append(c.texts, *s)
		c.numbers[*s] = len(c.texts)
	}
}

func list[T any](c *coder, all *[]T, element func(*T)) {
	if n := c.length(len(*all)); c.reading && n > 0 {
		*all = make([]T, n)
	}
	for i := 0; i < len(*all) && !c.failed; i++ {
		element(&(*all)[i])
	}
}

func (f *Function) valid() bool {
	ok := len(f.Copies) > 0 && len(f.Blocks) > 0 && len(f.Source) > 0 && f.Vertices() <= 2*len(f.Blocks) && f.Counters() <= len(f.Blocks)
	for i, x := range f.Copies {
		ok = ok && (i == 0 || x.At < len(f.Sites) && f.Sites[x.At].Copy < i)
	}
	for _, s := range f.Sites {
		ok = ok && s.Copy < len(f.Copies)
	}
	for i, b := range f.Blocks {
		ok = ok && b.Head < len(f.Blocks) && (i == 0 || len(b.Runs) > 0)
		for _, r := range b.Runs {
			ok = ok && r.Site < len(f.Sites) && r.Origin.Block < len(f.Source) && r.Incidental <= r.Instructions
		}
	}
	for _, b := range f.Source {
		ok = ok && b.Match < matches && b.Head < len(f.Blocks) && !slices.ContainsFunc(b.Next, func(next int) bool { return next >= len(f.Source) })
		for _, m := range b.Marks {
			ok = ok && m.Kind < markKinds && (m.Kind == InlinedCall && 0 < m.Of && m.Of < len(f.Copies) || m.Kind != InlinedCall && m.Of < len(f.Sites))
		}
	}
	for _, b := range f.Branches {
		ok = ok && b.Site < len(f.Sites) && b.Block < len(f.Source) && b.Edge < len(f.Source[b.Block].Next)
	}
	return ok
}
