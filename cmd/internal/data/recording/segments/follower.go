package segments

import (
	"errors"
	"maps"
	"slices"

	"latecc/cmd/internal/data/recording"
	"latecc/runtime/fold"
	"latecc/runtime/layout"
)

// A Follower reads a recording in place while its process writes it, and decodes only what is new.
// Each method takes the file's bytes as they are mapped now.
type Follower struct {
	names *names
	texts map[layout.Ref]string

	// log has the pages that have been seen in it, and how far each has been read. The pages before newestPage are known.
	log []logPosition
	// swept is written and never read: a page that is copied in one sweep then costs no cache miss for each event.
	swept      fold.PageBytes
	newestPage layout.Ref
	samples    []spanSample
}

type logPosition struct {
	ref    layout.Ref
	serial uint64
	offset int
	ended  bool
}

// NewFollower is for one recording.
func NewFollower() *Follower {
	return &Follower{names: newNames(), texts: map[layout.Ref]string{}}
}

// A Part is one saved period, or the sum of some that were merged.
type Part struct {
	First, Last uint64
	// Latest says that it may still grow, if the process is running.
	Latest bool

	segment *segment
}

// ErrBeingSaved says that the process has replaced a period while it was being read.
var ErrBeingSaved = errors.New("a period is being saved")

func (f *Follower) open(data []byte) *file {
	file := newFile(data)
	file.texts, file.nsPerTick = f.texts, recording.TickLength(&file.header.Preamble, file.header.ClockSlip)
	return file
}

// PartsFrom returns at most so many, in order, starting with the one that holds a period.
func (f *Follower) PartsFrom(data []byte, period uint64, most int) (parts []Part, err error) {
	_, pieces := f.open(data).sortPages()
	var heads contents
	pagesOf := map[*segment][]*fold.PageBytes{}
	for _, serial := range slices.Backward(slices.Sorted(maps.Keys(pieces))) {
		pages := pieces[serial]
		i := slices.IndexFunc(pages, func(p *fold.PageBytes) bool { return p.Header().Index == 0 })
		if i < 0 || !isComplete(pages) {
			continue
		}
		if s := (&segment{Head: fold.HeadOf(pages[i][layout.PageHeaderSize:])}); s.Kind == fold.SegmentPeriods && s.Last >= period {
			heads.add(s)
			pagesOf[s] = pages
		}
	}
	for i, head := range heads.periods[:min(len(heads.periods), most)] {
		s := join(pagesOf[head])
		if s == nil || s.Head != head.Head {
			return nil, ErrBeingSaved
		}
		parts = append(parts, Part{s.First, s.Last, i == len(heads.periods)-1, s})
	}
	return parts, nil
}

// Read returns the sum of some parts that follow each other, as the recording of a process that did nothing else.
// It has no timeline, memory in use or goroutines, and does not know which calls were open.
func (f *Follower) Read(data []byte, parts []Part) *recording.Recording {
	file := f.open(data)
	d := &reader{file: file, names: f.names.update(file), contents: &contents{}}
	all, counts := newSum(new(fold.LabelKeys)), newCounts()
	defer all.free()
	defer d.freeTables()
	for _, part := range parts {
		t := d.decode(part.segment)
		counts.add(t)
		all.add(t)
	}
	all.finish()
	r, from, to := d.newRecording(), parts[0].segment.From, parts[len(parts)-1].segment.To
	d.viewOf(all.Table).addTo(r, counts)
	r.Started, r.Wall, r.Part = d.timeOf(from), d.between(from.Tick, to.Tick), true
	if r.CPU, r.WatcherCPU = float64(max(to.CPU-from.CPU, 0)), float64(max(to.WatcherCPU-from.WatcherCPU, 0)); from == d.header.Start {
		r.Costs.SetUp = float64(max(d.header.Costs.SetUp, 0))
	}
	r.InSpans = d.inSpans(f.samples, d.timeOf(from), d.timeOf(to))
	return r
}

// mostSpanSamples is some minutes of a busy process. Older ones lose their spans, and stay in the sums.
const mostSpanSamples = 1 << 16

// NoteSpans keeps the log's new samples that have a span's ID, for Read. The log may forget them within a second.
func (f *Follower) NoteSpans(data []byte) {
	file := f.open(data)
	for ref, page := range list(file, file.header.Pages, func(p *layout.Page) layout.Ref { return p.Next }) {
		if ref == f.newestPage {
			break
		} else if page.Kind != layout.PageSegment {
			f.log = append(f.log, logPosition{ref: ref})
		}
	}
	f.newestPage = file.header.Pages
	for i := range f.log {
		at := &f.log[i]
		bytes := file.bytes(at.ref, 0, layout.PageSize)
		if bytes == nil {
			continue
		}
		page := (*fold.PageBytes)(bytes)
		switch header := *page.Header(); {
		case header.Kind == layout.PageSegment:
			at.ref = 0
		case header.Kind != layout.PageLog || header.Serial == at.serial && at.ended:
		default:
			if header.Serial != at.serial || at.offset == 0 {
				*at = logPosition{ref: at.ref, serial: header.Serial, offset: layout.PageHeaderSize}
			}
			before := len(f.samples)
			copy(f.swept[at.offset:], page[at.offset:])
			f.samples, at.offset, at.ended = appendSpanSamples(f.samples, page, at.offset)
			// The page may have been used again meanwhile.
			if now := page.Header(); now.Kind != layout.PageLog || now.Serial != at.serial {
				f.samples = f.samples[:before]
			}
		}
	}
	f.log = slices.DeleteFunc(f.log, func(at logPosition) bool { return at.ref == 0 })
	f.samples = f.samples[max(len(f.samples)-mostSpanSamples, 0):]
}

// ForgetSpans drops the samples up to the end of a part.
func (f *Follower) ForgetSpans(part Part) {
	f.samples = slices.DeleteFunc(f.samples, func(s spanSample) bool { return s.end <= part.segment.To.Tick })
}
