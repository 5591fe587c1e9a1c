//go:build latecc

package runtime

import (
	"internal/runtime/atomic"
	"internal/stringslite"
)

// lateccQuota follows what the process's cgroup counts of its CPU quota, from the first beat on.
// Go's own package for cgroups will not do, as it allocates in a build without inlining.
type lateccQuota struct {
	stat  lateccKeptFile
	noted bool
	last  [2]uint64
}

func (q *lateccQuota) note() {
	var scratch [2048]byte
	first, stat := !q.noted, q.stat.read(scratch[:])
	q.noted = true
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

// find looks where cgroups are usually mounted. A container may have its own at the top.
func (q *lateccQuota) find() {
	var list [4096]byte
	lines, mount, group := lateccString(&list[0], len(lateccReadFile("/proc/self/cgroup\x00", list[:]))), "", ""
	for lines != "" {
		var line string
		line, lines, _ = stringslite.Cut(lines, "\n")
		_, line, _ = stringslite.Cut(line, ":")
		if controllers, path, _ := stringslite.Cut(line, ":"); controllers == "cpu" || controllers == "cpu,cpuacct" || controllers == "" && mount == "" {
			mount, group = controllers, path
		}
	}
	if !q.stat.open("/sys/fs/cgroup/", mount, group, "/cpu.stat") {
		q.stat.open("/sys/fs/cgroup/", mount, "/cpu.stat")
	}
}
