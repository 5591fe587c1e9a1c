package fold

import (
	"math/bits"

	"latecc/runtime/layout"
)

// MostKept is the number of calls or waits that a row keeps.
const MostKept = 10

// A Detail is what a row knows beyond sums: the longest of its calls or waits, and for calls a histogram.
type Detail struct {
	Max     uint64
	Longest [MostKept]Kept
	octaves [layout.Octaves]uint32
	// shortest is the Wall that a call must beat to be among the Longest.
	shortest uint64
}

// Kept is one call or wait.
type Kept struct {
	Start, Wall, Goroutine uint64
	Row                    uint32 // where it was
	Labels                 uint32 // a text with all of its labels, those of wide keys too
	Waits                  [layout.WaitClasses]uint64
}

// Shortest returns the length that every call or wait which is not among the Longest stayed within, if it could be kept at all.
func (d *Detail) Shortest() uint64 { return d.shortest }

// DetailOf returns a row's Detail, or nil.
func (t *Table) DetailOf(r *Row) *Detail {
	if r.Detail == 0 {
		return nil
	}
	return &t.details.all[r.Detail]
}

func (t *Table) ensureDetail(r *Row) *Detail {
	if r.Detail == 0 {
		r.Detail = t.details.add()
	}
	return &t.details.all[r.Detail]
}

func bucketOf(ticks uint64) uint {
	octave := min(uint(bits.Len64(ticks/layout.OctaveBuckets)), layout.Octaves-1)
	return octave*layout.OctaveBuckets + uint(ticks>>((max(octave, 1)-1)&63)%layout.OctaveBuckets)
}

func (t *Table) count(d *Detail, bucket uint, calls uint64) {
	octave := &d.octaves[bucket/layout.OctaveBuckets]
	if *octave == 0 {
		*octave = t.octaves.add()
	}
	t.octaves.at(*octave)[bucket%layout.OctaveBuckets] += calls
}

// NextBucket returns the first of a histogram's buckets, from one on, that has calls, or 0 calls.
func (t *Table) NextBucket(d *Detail, from int) (bucket int, calls uint64) {
	for bucket = from; bucket < layout.Octaves*layout.OctaveBuckets; bucket++ {
		if octave := d.octaves[bucket/layout.OctaveBuckets]; octave == 0 {
			bucket |= layout.OctaveBuckets - 1
		} else if calls = t.octaves.all[octave][bucket%layout.OctaveBuckets]; calls != 0 {
			break
		}
	}
	return bucket, calls
}

// keep puts one in place of the shortest, which it must be longer than.
func (d *Detail) keep(one *Kept) {
	least := func() *Kept {
		least := &d.Longest[0]
		for i := range d.Longest {
			if d.Longest[i].Wall < least.Wall {
				least = &d.Longest[i]
			}
		}
		return least
	}
	*least() = *one
	d.shortest = least().Wall
}
