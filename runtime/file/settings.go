//go:build latecc

package runtime

// The wrapper has the linker set these.
var (
	lateccLinkedOut  string // from -out
	lateccLinkedOwn  string // from -own
	lateccLinkedTest string // not empty in a test binary
)

// lateccSettings is what the build and the environment ask for.
type lateccSettings struct {
	mode           lateccMode
	folder         string
	folderIsGiven  bool
	isTest         bool
	limit          uint64
	ringBytes      int64
	rate           int64
	groupMayRead   bool
	monotonicClock bool
}

const (
	lateccDefaultLimit = 256 << 20
	lateccLeastLimit   = 1 << 20
	lateccMostLimit    = 16 << 30
	lateccLeastRing    = 64 << 10
	lateccMostRing     = 1 << 30
	lateccMostRate     = 20_000
)

func lateccReadSettings() lateccSettings {
	s := lateccSettings{mode: lateccModeAuto, folder: "latecc.out", isTest: lateccLinkedTest != "", limit: lateccDefaultLimit, ringBytes: -1}
	if isSecureMode() {
		// The caller chooses the environment and the working directory.
		lateccWarn("not recording: this program runs with more privileges than its caller")
		return lateccSettings{mode: lateccModeOff}
	}
	switch value := gogetenv("LATECC_MODE"); value {
	case "", "auto":
	case "full":
		s.mode = lateccModeFull
	case "count":
		s.mode = lateccModeCount
	case "off":
		return lateccSettings{mode: lateccModeOff}
	default:
		lateccWarn("LATECC_MODE=", value, " is not auto, full, count or off; using auto")
	}
	if value := gogetenv("LATECC_OUT"); value != "" {
		s.folder, s.folderIsGiven = value, true
	} else if lateccLinkedOut != "" {
		s.folder, s.folderIsGiven = lateccLinkedOut, true
	}
	if value := gogetenv("LATECC_LIMIT"); value != "" {
		if n, ok := parseByteCount(value); ok && n >= lateccLeastLimit && n <= lateccMostLimit {
			s.limit = uint64(n)
		} else {
			lateccWarn("LATECC_LIMIT=", value, " is not a size from 1MiB to 16GiB; using 256MiB")
		}
	}
	if value := gogetenv("LATECC_RING"); value != "" {
		if n, ok := parseByteCount(value); ok && (n == 0 || n >= lateccLeastRing && n <= lateccMostRing) {
			s.ringBytes = n
		} else {
			lateccWarn("LATECC_RING=", value, " is not 0 or a size from 64KiB to 1GiB; using the default")
		}
	}
	if value := gogetenv("LATECC_RATE"); value != "" {
		if n, ok := parseByteCount(value); ok && n >= lateccUsualRate && n <= lateccMostRate {
			s.rate = n
		} else {
			lateccWarn("LATECC_RATE=", value, " is not a number from 1111 to 20000; using 1111")
		}
	}

	switch value := gogetenv("LATECC_ACCESS"); value {
	case "", "user":
	case "group":
		s.groupMayRead = true
	default:
		lateccWarn("LATECC_ACCESS=", value, " is not user or group; using user")
	}
	switch value := gogetenv("LATECC_CLOCK"); value {
	case "", "auto":
	case "monotonic":
		s.monotonicClock = true
	default:
		lateccWarn("LATECC_CLOCK=", value, " is not auto or monotonic; using auto")
	}
	return s
}

// lateccWarn writes one line to stderr, whatever bytes the parts hold.
func lateccWarn(parts ...string) {
	var line lateccBuffer
	line.add("latecc: ")
	for _, part := range parts {
		for i := range min(len(part), 512) {
			if part[i] < ' ' || part[i] == 0x7f {
				line.add("?")
			} else {
				line.add(part[i : i+1])
			}
		}
	}
	line.add("\n")
	writeErr(line.bytes[:line.length])
}
