package legacy

import (
	"fmt"
	"iter"
	"unsafe"

	"latecc/cmd/internal/data/recording"
	"latecc/runtime/layout"
)

// A decoder turns references into checked, shared values. A bad reference
// yields the zero value and marks the recording as damaged.
type decoder struct {
	data      []byte
	header    rawHeader
	nsPerTick float64
	damage    string
	// allowance is the bytes that may still be visited. Sound records do not
	// overlap, so a file that asks for much more is looping.
	allowance int64

	texts     map[layout.Ref]string
	symbols   map[layout.Ref]*recording.Symbol
	sites     map[layout.Ref][]recording.Frame
	labelSets map[layout.Ref]*recording.LabelSet
	// A file can hold millions of stacks and calls, too many for a map to be quick.
	stacks     []*recording.Stack // by the node's offset, in nodes
	stackCount uint32
	spare      []recording.Stack // allocated in bulk
	inChain    []uint64          // a bit for each Ref
}

const nodeSize = uint64(unsafe.Sizeof(rawNode{}))

func newDecoder(data []byte) *decoder {
	return &decoder{
		data:      data,
		header:    headerOf(data),
		allowance: 8*int64(len(data)) + 1<<20,
		texts:     map[layout.Ref]string{},
		symbols:   map[layout.Ref]*recording.Symbol{},
		sites:     map[layout.Ref][]recording.Frame{},
		labelSets: map[layout.Ref]*recording.LabelSet{},
		stacks:    make([]*recording.Stack, uint64(len(data))/nodeSize+1),
		inChain:   make([]uint64, len(data)/layout.RefUnit/64+1),
	}
}

func (d *decoder) damaged(format string, ref layout.Ref) {
	if d.damage == "" {
		d.damage = fmt.Sprintf(format, uint64(ref)*layout.RefUnit)
	}
}

// bytes returns size bytes, skip bytes into the record at ref, or nil.
func (d *decoder) bytes(ref layout.Ref, skip uintptr, size uint64) []byte {
	if ref == 0 {
		return nil
	}
	start := uint64(ref)*layout.RefUnit + uint64(skip)
	if start < uint64(headerSize) || start+size > uint64(len(d.data)) {
		d.damaged("the record at byte %d lies outside the file", ref)
		return nil
	}
	if d.allowance -= int64(size); d.allowance < 0 {
		d.damaged("the records around byte %d overlap or form a loop", ref)
		return nil
	}
	return d.data[start : start+size]
}

// record is the set of types that a Ref can point to.
type record interface {
	rawBenchmark | rawText | rawSymbol | rawSite | rawNode | layout.Cell | rawProcessor |
		rawOctave | rawFunction | rawTiming | rawCall | rawGoroutine | rawActivation |
		rawStop | rawSlowest | rawSample | rawLongestWaits | format2Record |
		rawInUse | rawSighting | rawRing | rawExcerpt
}

// at returns the record at ref, or nil.
func at[R record](d *decoder, ref layout.Ref) *R {
	var zero R
	bytes := d.bytes(ref, 0, uint64(unsafe.Sizeof(zero)))
	return (*R)(unsafe.Pointer(unsafe.SliceData(bytes)))
}

// chain follows a list of records, and stops at one that it has seen.
func chain[R record](d *decoder, ref layout.Ref, next func(*R) layout.Ref) (refs []layout.Ref) {
	for r := at[R](d, ref); r != nil; r = at[R](d, ref) {
		word, bit := &d.inChain[ref/64], uint64(1)<<(ref%64)
		if *word&bit != 0 {
			d.damaged("the list through byte %d is a loop", ref)
			break
		}
		*word |= bit
		refs, ref = append(refs, ref), next(r)
	}
	for _, ref := range refs {
		d.inChain[ref/64] = 0
	}
	return refs
}

// records yields what a chain refers to, which chain has checked.
func records[R record](d *decoder, refs []layout.Ref) iter.Seq2[layout.Ref, *R] {
	return func(yield func(layout.Ref, *R) bool) {
		for _, ref := range refs {
			if !yield(ref, (*R)(unsafe.Pointer(&d.data[uint64(ref)*layout.RefUnit]))) {
				return
			}
		}
	}
}

func list[R record](d *decoder, first layout.Ref, next func(*R) layout.Ref) iter.Seq2[layout.Ref, *R] {
	return records[R](d, chain(d, first, next))
}

func (d *decoder) ns(ticks uint64) float64 { return float64(ticks) * d.nsPerTick }

// between is the time from one tick to another, or 0 if the clock stepped back.
func (d *decoder) between(from, to uint64) float64 {
	return float64(max(int64(to-from), 0)) * d.nsPerTick
}

// amount reads a sum, which damage can have made anything.
func amount(x float64) float64 {
	const belowAnyObservation, beyondAnyRun = 0.5, 1e60
	if x > belowAnyObservation && x < beyondAnyRun {
		return x
	}
	return 0
}

func (d *decoder) text(ref layout.Ref) string {
	s, ok := d.texts[ref]
	if !ok {
		if text := at[rawText](d, ref); text != nil {
			s = string(d.bytes(ref, unsafe.Sizeof(*text), uint64(text.Length)))
		}
		d.texts[ref] = s
	}
	return s
}

func (d *decoder) symbol(ref layout.Ref) *recording.Symbol {
	if s, ok := d.symbols[ref]; ok {
		return s
	}
	raw := at[rawSymbol](d, ref)
	if raw == nil {
		return nil
	}
	s := &recording.Symbol{
		ID: uint64(ref), Name: d.text(raw.Name), StartLine: int(raw.StartLine),
		Wrapper:  raw.Flags&layout.SymbolWrapper != 0,
		Inlined:  raw.Flags&layout.SymbolInlined != 0,
		PureLeaf: raw.Flags&layout.SymbolPureLeaf != 0,
		Probed:   raw.Function != 0,
	}
	if d.header.Version >= 3 {
		s.LinkName = d.text(raw.LinkName)
	}
	d.symbols[ref] = s
	return s
}

// maxInlineDepth is the most frames that the runtime gives a site.
const maxInlineDepth = 32

func (d *decoder) site(ref layout.Ref) []recording.Frame {
	if frames, ok := d.sites[ref]; ok {
		return frames
	}
	raw := at[rawSite](d, ref)
	if raw == nil {
		return nil
	}
	if raw.Depth > maxInlineDepth {
		d.damaged("the site at byte %d has too many frames", ref)
		return nil
	}
	var frames []recording.Frame
	if bytes := d.bytes(ref, unsafe.Sizeof(*raw), uint64(raw.Depth)*uint64(unsafe.Sizeof(layout.Frame{}))); len(bytes) > 0 {
		for _, f := range unsafe.Slice((*layout.Frame)(unsafe.Pointer(&bytes[0])), raw.Depth) {
			if symbol := d.symbol(f.Symbol); symbol != nil {
				frames = append(frames, recording.Frame{Symbol: symbol, File: d.text(f.File), Line: int(f.Line)})
			}
		}
	}
	d.sites[ref] = frames
	return frames
}

func (d *decoder) stack(ref layout.Ref) *recording.Stack {
	var innermost *recording.Stack
	link := &innermost
	for {
		slot := &d.stacks[min(uint64(ref)*layout.RefUnit/nodeSize, uint64(len(d.stacks)-1))]
		if *slot != nil && (*slot).ID == uint64(ref) {
			*link = *slot
			break
		}
		node := at[rawNode](d, ref)
		if node == nil || node.Parent == 0 {
			break
		}
		if *slot != nil {
			d.damaged("the stack at byte %d overlaps another", ref)
			break
		}
		d.stackCount++
		if len(d.spare) == 0 {
			d.spare = make([]recording.Stack, 2048)
		}
		*slot, d.spare = &d.spare[0], d.spare[1:]
		**slot = recording.Stack{ID: uint64(ref), Index: d.stackCount, Frames: d.site(node.Site)}
		*link = *slot
		if node.Parent >= ref {
			d.damaged("the stack at byte %d is its own caller", ref)
			break
		}
		link, ref = &(*link).Caller, node.Parent
	}
	return innermost
}

func (d *decoder) labels(ref layout.Ref) *recording.LabelSet {
	if set, ok := d.labelSets[ref]; ok || ref == 0 {
		return set
	}
	set := &recording.LabelSet{ID: uint64(ref), Labels: recording.DecodeLabels([]byte(d.text(ref)))}
	d.labelSets[ref] = set
	return set
}
