//go:build latecc

package runtime

import (
	"internal/runtime/atomic"
	"internal/stringslite"
	"unsafe"
)

// lateccQuota follows what the process's cgroup counts of its CPU quota, from the first beat on.
// Go's own package for cgroups will not do, as it allocates in a build without inlining.
type lateccQuota struct {
	sought bool
	// The path of its cpu.stat has so many bytes.
	length int
	path   [1024]byte
	last   [2]uint64
}

// note needs a few pages of scratch.
func (q *lateccQuota) note(scratch []byte) {
	first := !q.sought
	if q.sought = true; first {
		q.find(scratch)
	}
	stat := q.read(scratch)
	for i, name := range [...]string{"nr_periods ", "nr_throttled "} {
		_, value, _ := stringslite.Cut(stat, name)
		if now := lateccLeadingNumber(value, 10); now > q.last[i] {
			if !first {
				atomic.Xadd64(&lateccFile.header.Counters[int(lateccQuotaPeriods)+i], int64(now-q.last[i]))
			}
			q.last[i] = now
		}
	}
}

func (q *lateccQuota) read(scratch []byte) string {
	return lateccString(unsafe.SliceData(scratch), len(lateccReadFile(lateccString(&q.path[0], q.length), scratch[:lateccPageSize])))
}

// find looks where cgroups are usually mounted. A container may have its own at the top.
func (q *lateccQuota) find(scratch []byte) {
	list := scratch[lateccPageSize:][:lateccPageSize]
	lines, mount, group := lateccString(&list[0], len(lateccReadFile("/proc/self/cgroup\x00", list))), "", ""
	for lines != "" {
		var line string
		line, lines, _ = stringslite.Cut(lines, "\n")
		_, line, _ = stringslite.Cut(line, ":")
		if controllers, path, _ := stringslite.Cut(line, ":"); controllers == "cpu" || controllers == "cpu,cpuacct" || controllers == "" && mount == "" {
			mount, group = controllers, path
		}
	}
	for _, below := range [...]string{group, ""} {
		q.length = 0
		for _, part := range [...]string{"/sys/fs/cgroup/", mount, below, "/cpu.stat"} {
			q.length += copy(q.path[q.length:len(q.path)-1], part)
		}
		if q.path[q.length], q.length = 0, q.length+1; q.read(scratch) != "" {
			return
		}
	}
}
