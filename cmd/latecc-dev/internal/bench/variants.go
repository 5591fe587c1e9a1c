package bench

// A variant is a build and the way to run it.
type variant struct {
	name  string
	about string // for the page
	build *build
	mode  string // LATECC_MODE
	// writes is the variable that names where its findings go, in its scratch folder.
	writes, file string
	// heavy variants slow a kernel many times, so they run a shorter one.
	heavy bool
	// share, unless 0, makes it sit rounds out while it has had more than that
	// multiple of the plain build's time.
	share float64
}

const (
	// baselineShare is small, as the baselines' ratios are far from any limit.
	baselineShare = 0.35
	// fullShare gives full mode several runs, for a median of the header's estimate.
	fullShare = 1.5
)

var (
	plain       = variant{name: "plain", build: plainBuild}
	control     = variant{name: "control", about: "The plain binary again, to show the noise", build: plainBuild}
	off         = variant{name: "off", about: "latecc, recording nothing", build: lateccBuild, mode: "off"}
	count       = variant{name: "count", about: "latecc, timing no call", build: lateccBuild, mode: "count", writes: "LATECC_OUT"}
	blocks      = variant{name: "blocks", about: "latecc with `-blocks`, timing no call", build: blocksBuild, mode: "count", writes: "LATECC_OUT"}
	auto        = variant{name: "auto", about: "latecc's default", build: lateccBuild, mode: "auto", writes: "LATECC_OUT"}
	full        = variant{name: "full", about: "latecc, timing every call", build: lateccBuild, mode: "full", writes: "LATECC_OUT", heavy: true, share: fullShare}
	pprof       = variant{name: "pprof", about: "`runtime/pprof`'s CPU profile", build: observedBuild, writes: "OBSERVER_PPROF", file: "cpu.pprof"}
	flight      = variant{name: "flight", about: "`runtime/trace`'s flight recorder", build: observedBuild, writes: "OBSERVER_FLIGHT", file: "flight.out"}
	trace       = variant{name: "trace", about: "`runtime/trace`", build: observedBuild, writes: "OBSERVER_TRACE", file: "trace.out", share: baselineShare}
	coverCount  = variant{name: "cover-count", about: "`-covermode=count` on all packages", build: coverCountBuild, writes: "GOCOVERDIR", share: baselineShare}
	coverAtomic = variant{name: "cover-atomic", about: "`-covermode=atomic` on all packages", build: coverAtomicBuild, writes: "GOCOVERDIR", heavy: true, share: baselineShare}
	early       = variant{name: "early", about: "A deferred timer in each function's source", build: earlyBuild, heavy: true, share: baselineShare}

	timedVariants = []variant{plain, control, off, count, blocks, auto, full, pprof, flight, trace, coverCount, coverAtomic, early}

	shortPlain    = plain.builtAs(plainBuild, "plain-short")
	doubled       = plain.builtAs(plainBuild, "doubled")
	wrapped       = plain.builtAs(lateccBuild, "latecc") // for timing the build itself
	plainNoInline = plain.builtAs(plainNoInlineBuild, "plain-l")
	autoNoInline  = auto.builtAs(lateccNoInlineBuild, "auto-l")
	earlyNoInline = early.builtAs(earlyNoInlineBuild, "early-l")
	// witnessed is only built, for tests that run Go's own tools and latecc in one process.
	witnessed = auto.builtAs(witnessedBuild, "witnessed")
)

func (v variant) builtAs(kind *build, name string) variant {
	v.build, v.name = kind, name
	return v
}

func namesOf(variants []variant) (names []string) {
	for _, v := range variants {
		names = append(names, v.name)
	}
	return names
}
